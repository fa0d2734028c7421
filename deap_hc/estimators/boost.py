"""HC-Boost."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from deap_hc._types import Floats
from deap_hc.algorithms import GeneticAlgorithm, Monitor, boosting
from deap_hc.algorithms.boosting.loop import BEST_CUT_SEARCH, FULL_SEARCH
from deap_hc.estimators.base import RuleClassifier
from deap_hc.estimators.settings import COMMON_SETTINGS, Setting, count, number, one_of
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.objectives import ObjectiveLike, resolve_objective
from deap_hc.evaluation.pool import pooled
from deap_hc.rules import TrainingSet, VotingRules
from deap_hc.rules.documents import StrPath
from deap_hc.rules.grid import HISTOGRAM_BINS
from deap_hc.toolbox import disposable, make_boosting_toolbox

MAX_RULES = 100_000


@dataclass(repr=False, eq=False)
class HCBoostClassifier(RuleClassifier):
    """Rules that vote: the same rules and operators as HC-GA, evolved against a loss's gradient.

    See ``RuleClassifier`` for the settings that all estimators take.

    Parameters
    ----------
    max_rules : int, default=1000
        A hard limit. More are grown, and the least useful dropped.
    max_conditions : int, optional
        A hard limit per rule. By default 7; on multi-label data, one per 1500 rows, from 2 to 7.
    learning_rate : float, optional
        By default 0.3, or 0.15 on multi-label data.
    early_stopping : bool, default=True
        Grow fewer rules if more do not help on held-out rows.
    class_weight : dict or "balanced", optional
        For single-label data. Probabilities are then calibrated for the weighted classes.
    objective : str or callable, default="gain"
        What each round maximises. ``RuleStats`` then describes a sample of the rows, and also has
        ``gradient`` and ``curvature``.
    search : {"auto", "best-cut", "full"}, default="auto"
        How a round finds its rule. "best-cut" takes the best of the seeded rules through 28 moves
        of ``mutBestCut``. "full" runs 2 generations with crossover (0.9), mutation (0.3) and 8
        moves each. "auto" is "best-cut", which is more accurate in the same time, unless you give
        an objective, an operator or one of the two rates.
    population_size : int, default=16
    n_generations : int, optional
    crossover_rate, mutation_rate : float, optional
        By default, as ``search`` says.
    checkpoint : path, optional
        A file to save finished rules in. If it exists, the fit goes on from it.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3]] * 5, ["moss", "moss", "tree/oak", "tree/elm"] * 5
    >>> HCBoostClassifier(random_state=0).fit(X, y).predict([[0], [3]]).tolist()
    ['moss', 'tree/elm']
    """

    _settings: ClassVar[dict[str, Setting]] = COMMON_SETTINGS | {
        "max_rules": count(1, MAX_RULES),
        "learning_rate": number(0.001, 1).or_none(),
        "search": one_of("auto", "best-cut", "full"),
        "n_generations": count(0).or_none(),
        "crossover_rate": number(0, 1).or_none(),
        "mutation_rate": number(0, 1).or_none(),
        "early_stopping": one_of(True, False),
        "class_weight": Setting(
            lambda value: value == "balanced" or isinstance(value, Mapping), "a dict, 'balanced'"
        ).or_none(),
    }

    max_rules: int = 1000
    max_conditions: int | None = None
    learning_rate: float | None = None
    early_stopping: bool = True
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    objective: ObjectiveLike = "gain"
    search: Literal["auto", "best-cut", "full"] = "auto"
    population_size: int = 16
    n_generations: int | None = None
    crossover_rate: float | None = None
    mutation_rate: float | None = None
    checkpoint: StrPath | None = None

    def check_settings(self) -> None:
        super().check_settings()
        resolve_objective(self.objective)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn rules. A ``sample_weight`` of 2 counts a row twice, and 0 leaves it out."""
        return self._fit(X, y, sample_weight=sample_weight)

    def _learn(self, data: TrainingSet, monitor: Monitor, **fit_options: Any) -> VotingRules:
        weights = _checked_weights(fit_options["sample_weight"], len(data))
        weights = weights * self._class_weights(data, weights)
        distinct, merged = _merge_copies(data, weights)
        longest = min(7, max(2, len(distinct) // 1500)) if data.codec.multilabel else 7
        evaluator = Evaluator(
            distinct,
            min_coverage=1,
            max_coverage=len(distinct),
            max_conditions=self.max_conditions or longest,
            max_bins=HISTOGRAM_BINS,
        )
        evolve, n_moves = self._search()
        toolbox = make_boosting_toolbox(evaluator, self.objective, self.operators, n_moves)
        with disposable(toolbox), pooled(toolbox, self.n_jobs):
            model = boosting(
                toolbox,
                evolve,
                max_rules=self.max_rules,
                learning_rate=self.learning_rate,
                weights=merged,
                early_stopping=self.early_stopping,
                monitor=monitor,
                checkpoint=self._checkpoint(self.checkpoint, distinct, merged),
            )
        if len(distinct) < len(data):
            blocks = model.matcher.blocks(data.X)
            counts = [covered[:, weights[rows] > 0].sum(axis=1) for rows, covered in blocks]
            model.support = np.sum(counts, axis=0)
        return model

    def _search(self) -> tuple[GeneticAlgorithm, int]:
        """Give the generation loop of a round, and the best-cut moves in each generation."""
        own_objective = resolve_objective(self.objective).name != "gain"
        own = own_objective or self.operators or self.crossover_rate or self.mutation_rate
        full = self.search == "full" or (self.search == "auto" and own)
        preset, n_moves = (FULL_SEARCH, 8) if full else (BEST_CUT_SEARCH, 28)
        names = "population_size", "n_generations", "crossover_rate", "mutation_rate"
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return replace(preset, **given), n_moves

    def _class_weights(self, data: TrainingSet, weights: Floats) -> Floats:
        if self.class_weight is None:
            return np.ones(len(data))
        if data.codec.multilabel:
            raise ValueError("class_weight needs single labels; use sample_weight instead.")
        codes, classes = data.targets.codes, data.codec.classes.tolist()
        if self.class_weight == "balanced":
            return np.asarray(1 / np.bincount(codes, weights).clip(min=1e-300)[codes])
        unknown = [label for label in self.class_weight if label not in classes]
        if unknown and len(self.class_weight) - len(unknown) < len(classes):
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not among the labels.")
        by_class = [self.class_weight.get(label, 1.0) for label in classes]
        return _checked_weights(np.array(by_class)[codes], len(data), "class_weight")


def _checked_weights(given: Any, n_rows: int, name: str = "sample_weight") -> Floats:
    weights = np.ones(n_rows) if given is None else np.asarray(given, dtype=float)
    if weights.shape != (n_rows,):
        raise ValueError(f"{name} must have shape ({n_rows},), not {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError(f"{name} must be finite and not negative, and not all weights zero.")
    return weights


def _merge_copies(data: TrainingSet, weights: Floats) -> tuple[TrainingSet, Floats]:
    """Make equal rows one, with their weights summed, in an order that their content decides.

    So a weight of 2 gives the same model as a repeated row, and no held-out row has a fitted twin.
    """
    keys = pd.util.hash_array(data.targets.codes)
    for column in data.X.T:
        keys = pd.util.hash_array(keys ^ (column + 0.0).view(np.uint64))
    counted = np.flatnonzero(weights)
    if not len(counted):
        raise ValueError("sample_weight and class_weight leave every row with a weight of zero.")
    _, first, copy_of = np.unique(keys[counted], return_index=True, return_inverse=True)
    return data.take(counted[first]), np.bincount(copy_of, weights[counted]).astype(float)
