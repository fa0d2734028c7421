"""What all estimators share: checking input, seeding, watching the run, and predicting."""

import hashlib
import pickle
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from deap.tools import Logbook
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from deap_hc._random import seeded
from deap_hc._types import Array, Floats
from deap_hc.algorithms import Checkpoint, Monitor
from deap_hc.algorithms.monitor import Callback, as_logbook
from deap_hc.estimators.progress import progress_bar
from deap_hc.estimators.settings import COMMON_SETTINGS, Setting, check_settings
from deap_hc.hierarchy import Hierarchy
from deap_hc.rules import Model, TrainingSet
from deap_hc.rules.documents import StrPath
from deap_hc.toolbox import Operators


@dataclass(repr=False, eq=False, kw_only=True)
class RuleClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """The base of all estimators. A subclass is a dataclass of its settings, with a ``_learn``.

    Every estimator takes these settings.

    Parameters
    ----------
    hierarchy : Hierarchy, optional
        By default, the tree that the labels' paths spell out.
    sep : str or None, default="/"
        What separates the parts of a path. With ``None``, labels are flat.
    operators : dict, optional
        Toolbox entries to replace, such as ``{"mutate": f}``.
    callbacks : sequence of callable, optional
        Each gets a ``Progress`` after every generation and rule, and returns ``True`` to stop.
    max_evaluations : int, optional
        A budget for the whole fit.
    random_state : int, RandomState or None
        One seed gives one model, for any ``n_jobs``.
    n_jobs : int, optional
        Processes for costly objectives; -1 is one per core.
    verbose : bool, default=False
        Show a progress bar on standard error.

    Attributes
    ----------
    rules_ : Model
        The fitted rules; print them.
    classes_ : ndarray
    hierarchy_ : Hierarchy
    logbook_ : deap.tools.Logbook
        A record per generation.
    n_evaluations_ : int
    feature_importances_ : ndarray
        In the order of the columns; ``rules_.importances()`` gives the table.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Only if ``X`` had names.
    """

    _settings: ClassVar[dict[str, Setting]] = COMMON_SETTINGS

    hierarchy: Hierarchy | None = None
    sep: str | None = "/"
    operators: Operators | None = None
    callbacks: Sequence[Callback] | None = None
    max_evaluations: int | None = None
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    def check_settings(self) -> None:
        """Raise ``ValueError`` for settings that are wrong whatever the data."""
        check_settings(self.get_params(deep=False), self._settings)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn rules.

        Parameters
        ----------
        X : array-like or DataFrame
            Numeric, text, boolean or categorical columns. NaN or ``None`` is missing.
        y : array-like
            Path strings, flat labels, rows of path parts, sets, or strings joined by ``@``.
        """
        return self._fit(X, y)

    def predict(self, X: Any) -> Array:
        """Give each row's label, in the form that ``y`` had. It may be an inner node."""
        return self._model.predict(X)

    def predict_proba(self, X: Any) -> Floats:
        """Give rows x ``classes_``. On single-label data each row sums to 1."""
        return self._model.predict_proba(X)

    def predict_node_proba(self, X: Any) -> pd.DataFrame:
        """Give a column per node. No node is likelier than any of its parents."""
        return self._model.predict_node_proba(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the hierarchical F-measure, which is accuracy on flat labels."""
        return self._model.score(X, y, sample_weight)

    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """Give the rule or rules behind each prediction; at most ``top`` a row."""
        return self._model.explain(X, top)

    def save(self, path: StrPath) -> None:
        """Write the fitted rules as JSON, for ``load_model``."""
        self._model.save(path)

    @property
    def feature_importances_(self) -> Floats:
        return np.asarray(self._model.importances()["importance"][self._model.schema.names])

    @property
    def logbook_(self) -> Logbook:
        check_is_fitted(self)
        return as_logbook(self._records)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {name: _picklable(state[name]) for name in self.get_params(deep=False)}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _learn(self, data: TrainingSet, monitor: Monitor, **fit_options: Any) -> Model:
        """Run the method. The generators are seeded."""

    def _fit(self, X: Any, y: Any, **fit_options: Any) -> Self:
        self.check_settings()
        data = self._training_set(X, y)
        seed = int(check_random_state(self.random_state).randint(2**31))
        with seeded(seed), self._monitor() as monitor:
            self.rules_ = self._learn(data, monitor, **fit_options)
        self._records, self.n_evaluations_ = monitor.records, monitor.n_evaluations
        self.classes_, self.hierarchy_ = self.rules_.classes_, self.rules_.hierarchy
        self.n_features_in_ = len(data.schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if data.schema.named:
            self.feature_names_in_ = np.array(data.schema.names, dtype=object)
        return self

    def _training_set(self, X: Any, y: Any) -> TrainingSet:
        return TrainingSet.of(X, y, self.hierarchy, self.sep)

    @property
    def _model(self) -> Model:
        check_is_fitted(self)
        return self.rules_

    @contextmanager
    def _monitor(self) -> Iterator[Monitor]:
        monitor = Monitor(self.callbacks or (), self.max_evaluations)
        if not self.verbose:
            yield monitor
            return
        with progress_bar(type(self).__name__.removesuffix("Classifier")) as advance:
            monitor.callbacks.append(advance)
            yield monitor

    def _checkpoint(self, path: StrPath | None, data: TrainingSet, *extra: Array) -> Checkpoint:
        """Tie a checkpoint to the data, and to the settings that decide the rules."""
        if path is None:
            return Checkpoint()
        free = {"callbacks", "checkpoint", "conflict", "max_evaluations", "n_jobs", "verbose"}
        settings = {k: _stable(v) for k, v in self.get_params(deep=False).items() if k not in free}
        digest = hashlib.sha256(repr((type(self).__name__, settings, data.schema)).encode())
        nodes = data.targets.nodes
        for array in (data.X.T, nodes.indices.astype(np.int64), data.targets.codes, *extra):
            digest.update(np.ascontiguousarray(array).data)
        return Checkpoint(path, digest.hexdigest())


def _picklable(setting: Any) -> Any:
    """Let a setting that holds a lambda or a local function be pickled."""
    try:
        pickle.dumps(setting)
    except (pickle.PicklingError, AttributeError):
        return _ByValue(setting)
    return setting


@dataclass
class _ByValue:
    setting: Any

    def __reduce__(self) -> tuple[Any, ...]:
        import dill

        return dill.loads, (dill.dumps(self.setting, recurse=True),)


def _stable(value: Any) -> Any:
    """Describe a setting without the memory addresses that differ between processes."""
    if isinstance(value, dict):
        return {key: _stable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_stable(item) for item in value]
    if hasattr(value, "keywords"):
        return _stable([value.func, value.args, value.keywords])
    if isinstance(value, Hierarchy):
        return value.to_mapping()
    if callable(value) or " at 0x" in repr(value):
        return getattr(value, "__qualname__", type(value).__name__)
    return value
