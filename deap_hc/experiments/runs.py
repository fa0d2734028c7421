"""One run: fit a method on one fold with one seed, and score it."""

import platform
import time
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numba.core import event
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from deap_hc import metrics
from deap_hc._random import seeded
from deap_hc._types import Array
from deap_hc.estimators.covering import CoveringClassifier
from deap_hc.evaluation.objectives import resolve_objectives
from deap_hc.experiments.baselines import Baseline
from deap_hc.experiments.methods import last_step, params_named
from deap_hc.experiments.store import Outcome
from deap_hc.hierarchy import Hierarchy
from deap_hc.io import Dataset
from deap_hc.labels import encode_labels, parse_labels

# Nearly every gene has all three, so the field leaves them out of AU(PRC) (Vens et al. 2008).
_GO_ROOTS = {"GO0003674", "GO0005575", "GO0008150"}

Finished = dict[str, Outcome]


@dataclass(frozen=True)
class Run:
    """A fit, and the keys of the records that it fills.

    A second key is for the same rules under first-match prediction.
    """

    keys: tuple[str, ...]
    estimator: Any
    fold: int
    seed: int
    versions: dict[str, str]


@cache
def deciding_versions() -> dict[str, str]:
    """Give the versions whose change makes every stored run stale."""
    return {name: version(name) for name in ("deap-hc", "scikit-learn")}


def execute(run: Run, data: Dataset) -> Finished:
    """Do a run on one thread. An exception becomes its outcome."""
    try:
        if run.versions != deciding_versions():
            raise RuntimeError(f"The worker has {deciding_versions()}, not {run.versions}.")
        with warnings.catch_warnings(record=True) as caught, threadpool_limits(1), seeded(run.seed):
            warnings.simplefilter("always", UserWarning)
            outcomes = _fit_and_score(run, data)
    except (Exception, SystemExit) as error:
        return failed(run.keys, error)
    for outcome in outcomes:
        outcome.warnings = sorted({_first_line(warning.message) for warning in caught})
        outcome.versions = _versions()
    return dict(zip(run.keys, outcomes, strict=True))


def failed(keys: tuple[str, ...], error: BaseException) -> Finished:
    """Give the outcome of a run that ended in ``error``."""
    trace = "".join(traceback.format_exception(error))
    return dict.fromkeys(
        keys, Outcome(error=_first_line(error), traceback=trace, versions=_versions())
    )


def _fit_and_score(run: Run, data: Dataset) -> list[Outcome]:
    assert data.folds is not None
    assert data.hierarchy is not None
    train, test = data.folds[run.fold - 1]
    estimator = clone(run.estimator)
    for name, value in {"hierarchy": data.hierarchy, "random_state": run.seed}.items():
        estimator.set_params(**dict.fromkeys(params_named(estimator, name), value))
    model = (
        estimator if params_named(estimator, "hierarchy") else Baseline(estimator, data.hierarchy)
    )
    X, y = data.X.iloc[train], data.y[train]
    with event.install_listener("numba:compiler_lock", watch := _Stopwatch()):
        model.fit(X, y)
    times = watch.read()
    final = last_step(estimator)
    views = [model] if len(run.keys) == 1 else [model, final.rules_.first_match()]
    multilabel = parse_labels(data.y).multilabel
    outcomes = [
        _score(view, data.X.iloc[test], data.y[test], data.hierarchy, multilabel) for view in views
    ]
    objectives = _objectives(final)
    for outcome in outcomes:
        outcome.measures |= _size(final) | times
        outcome.objectives = objectives
    return outcomes


def _score(
    model: Any, X: pd.DataFrame, y: Array, hierarchy: Hierarchy, multilabel: bool
) -> Outcome:
    predicted = model.predict(X)
    measures = metrics.hierarchical_scores(y, predicted, hierarchy=hierarchy)._asdict()
    if hierarchy.depths.max() > 1:
        levels = metrics.level_f(y, predicted, hierarchy=hierarchy)
        measures |= {f"level_{level}": f for level, f in levels.items()}
    measures["leaf_f"] = metrics.leaf_f(y, predicted, hierarchy=hierarchy)
    if multilabel:
        roots = [node for node in hierarchy.nodes if node.replace(":", "") in _GO_ROOTS]
        area = metrics.make_scorer("AUPRC", hierarchy=hierarchy, exclude=roots)
        measures["AUPRC"] = area(getattr(model, "best_estimator_", model), X, y)
        return Outcome(measures=measures)
    pairs = Counter(zip(_nodes(y, hierarchy), _nodes(predicted, hierarchy), strict=True))
    confusion = [(*pair, rows) for pair, rows in sorted(pairs.items())]
    return Outcome(measures=measures | class_balance(confusion), confusion=confusion)


def class_balance(confusion: list[tuple[str, str, int]]) -> dict[str, float]:
    """Give the measures that weigh every class alike, from counts of true and predicted labels."""
    true, predicted, rows = map(np.array, zip(*confusion, strict=True))
    return {
        measure.__name__: measure(true, predicted, sep=None, sample_weight=rows)
        for measure in (metrics.balanced_accuracy, metrics.geometric_mean)
    }


def _nodes(y: Array, hierarchy: Hierarchy) -> list[str]:
    targets = encode_labels(y, hierarchy)
    return [hierarchy.nodes[node] for node in targets.codec.class_nodes[targets.codes]]


def _size(estimator: Any) -> dict[str, float]:
    """Count rules and conditions. A decision tree has a rule for each leaf."""
    if hasattr(getattr(estimator, "rules_", None), "n_conditions"):
        rules, conditions = len(estimator.rules_), estimator.rules_.n_conditions
    elif tree := getattr(estimator, "tree_", None):
        rules = tree.n_leaves
        conditions = (tree.compute_node_depths() - 1)[tree.children_left < 0].sum()
    else:
        return {}
    return {
        "rules": float(rules),
        "conditions": float(conditions),
        "conditions_per_rule": float(conditions / max(rules, 1)),
    }


def _objectives(estimator: Any) -> dict[str, list[float]]:
    """Give each objective's value for the rules of a decision list, as each was learned."""
    if not isinstance(estimator, CoveringClassifier) or not getattr(estimator, "objectives", None):
        return {}
    names = [objective.name for objective in resolve_objectives(vars(estimator)["objectives"])]
    if len(set(names)) < len(names):
        names = [f"{name} {i}" for i, name in enumerate(names, 1)]
    best = {record["rule"]: record["best"] for record in estimator.logbook_}
    rules = [values for rule, values in best.items() if rule < len(estimator.rules_)]
    return {name: [values[i] for values in rules] for i, name in enumerate(names)}


class _Stopwatch(event.Listener):
    """Wall and CPU time, less what numba takes to compile or load kernels."""

    def __init__(self) -> None:
        self._start, self._depth = self._now(), 0

    def on_start(self, _event: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._paused = self._now()

    def on_end(self, _event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._start += self._now() - self._paused

    def read(self) -> dict[str, float]:
        wall, cpu = (self._now() - self._start).tolist()
        return {"seconds": wall, "cpu_seconds": cpu}

    @staticmethod
    def _now() -> Array:
        return np.array([time.perf_counter(), time.process_time()])


@cache
def _versions() -> dict[str, str]:
    others = {name: version(name) for name in ("deap", "numba", "numpy", "pandas", "scipy")}
    return {"python": platform.python_version()} | deciding_versions() | others


def _first_line(problem: object) -> str:
    text = str(problem).strip().partition("\n")[0]
    return f"{type(problem).__name__}: {text}"
