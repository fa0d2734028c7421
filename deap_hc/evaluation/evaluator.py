"""The problem that rules are evolved for: the rows that remain, and the limits on a rule."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from deap_hc._types import Bools, Floats, Ints
from deap_hc.evaluation.coverage import Coverage, Layout
from deap_hc.evaluation.stats import RuleStats
from deap_hc.hierarchy import Hierarchy
from deap_hc.rules import Population, Rule, TrainingSet
from deap_hc.rules.grid import MAX_BINS, Grid

INDEX_BYTES = 256 * 2**20
COMPACT_BELOW = 0.75


class Evaluator:
    """Applies whole populations to the training rows, on bitsets.

    Parameters
    ----------
    X, y : array-like
        As for the estimators. ``X`` may be a ``TrainingSet``, without ``y``.
    hierarchy : Hierarchy, optional
    sep : str or None
        What separates the parts of a path.
    min_coverage : int, optional
        A rule that covers fewer rows loses to any that covers enough. By default the size of the
        smallest class, kept between 5 and max(10, rows / 200). On multi-label data, where a rule
        estimates a share for every node, at least min(rows / 20, 2 sqrt(rows)).
    max_coverage : int, optional
        Local search narrows a rule that covers more. By default the size of the largest class, or
        of the largest top-level node on multi-label data.
    max_conditions : int, optional
    max_bins : int, optional
        Cut each column in at most this many quantiles.
    index_bytes : int
        Cuts are exact while the index fits in this, and quantiles (at least 16) beyond it.

    Examples
    --------
    >>> from deap_hc import Condition
    >>> evaluator = Evaluator([[1.0], [2.0], [3.0]], ["a/x", "a/y", "b"])
    >>> evaluator.stats([Rule([Condition(0, upper=2.0)])]).label_counts
    array([[1, 1, 0]])
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        hierarchy: Hierarchy | None = None,
        sep: str | None = "/",
        min_coverage: int | None = None,
        max_coverage: int | None = None,
        max_conditions: int | None = None,
        max_bins: int = MAX_BINS,
        index_bytes: int = INDEX_BYTES,
    ) -> None:
        self.data = X if isinstance(X, TrainingSet) else TrainingSet.of(X, y, hierarchy, sep)
        _check_counts(
            min_coverage=min_coverage,
            max_coverage=max_coverage,
            max_conditions=max_conditions,
            max_bins=max_bins,
        )
        self.min_coverage, self.max_coverage = _limits(self.data, min_coverage, max_coverage)
        max_cuts = index_bytes // (8 * -(-len(self.data) // 64))
        self.grid = Grid(self.data.schema, self.data.X, max_cuts, min(max_bins, MAX_BINS))
        self.max_conditions = int(max_conditions or len(self.grid.attributes.nominal))
        self._layout: Layout | None = None
        self._coverage: Coverage | None = None
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_layout": None, "_coverage": None}

    def __deepcopy__(self, memo: Any) -> "Evaluator":
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _coverage=None)  # the rest is never changed in place
        return twin

    @property
    def n_remaining(self) -> int:
        """The number of rows that remain."""
        return len(self.rows)

    @property
    def coverage(self) -> Coverage:
        """The index of the remaining rows, rebuilt smaller once enough of them are gone."""
        if self._coverage is None:
            if self._layout is None or not self._fits(self._layout):
                self._layout = None  # frees the old index first
                rows = self.rows if self.residuals is None else np.arange(len(self.data))
                self._layout = Layout(self.data, self.grid, rows)
            self._coverage = Coverage(self._layout, self.rows, self.residuals)
        return self._coverage

    def pack(self, rules: Iterable[Rule]) -> Population:
        """Give rules as a population on this evaluator's grid."""
        return Population.of(rules, self.grid)

    def stats(self, rules: Iterable[Rule]) -> RuleStats:
        """Give the counts that objectives are made of."""
        return RuleStats(self.coverage, self.pack(rules))

    def violation(self, stats: RuleStats) -> Floats:
        """Give, per rule, the rows that it lacks plus the conditions that it has too many."""
        lacking = np.maximum(float(self.min_coverage) - stats.n_covered, 0.0)
        violation: Floats = lacking + np.maximum(stats.n_conditions - self.max_conditions, 0)
        return violation

    def covers(self, rule: Rule) -> Bools:
        """Mark those of ``rows`` that a rule covers."""
        mask: Bools = self.stats([rule]).masks[0]
        return mask

    def remove(self, rule: Rule) -> None:
        """Drop the rows that a rule covers."""
        self.focus(self.rows[~self.covers(rule)])

    def reset(self) -> None:
        """Bring back all rows."""
        self.focus(np.arange(len(self.data)))

    def focus(self, rows: Ints, residuals: Floats | None = None) -> None:
        """Count only some rows.

        In boosting, ``residuals`` holds each one's gradient and curvature.
        """
        self.rows = np.array(rows, dtype=np.int64)
        self.rows.setflags(write=False)
        self.residuals = residuals
        self._coverage = None

    def _fits(self, layout: Layout) -> bool:
        sparse = len(self.rows) < COMPACT_BELOW * len(layout.rows) and len(layout.rows) > 512
        if sparse and self.residuals is None:
            return False
        return bool((layout.positions[self.rows] >= 0).all())


def _check_counts(**counts: Any) -> None:
    for name, value in counts.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def _limits(data: TrainingSet, smallest: int | None, largest: int | None) -> tuple[int, int]:
    n_rows = len(data)
    if data.codec.multilabel:
        sizes = data.targets.nodes.sum(axis=0)
    else:
        sizes = np.bincount(data.targets.codes)
    if smallest is None:
        floor = min(5, max(1, n_rows // 10))
        smallest = int(np.clip(sizes[sizes > 0].min(), floor, max(10, n_rows // 200)))
        if data.codec.multilabel:
            smallest = max(smallest, min(n_rows // 20, int(2 * n_rows**0.5)))
        smallest = min(smallest, largest or smallest)
    largest = largest or max(smallest, int(sizes.max()))
    if smallest > n_rows:
        raise ValueError(f"min_coverage is {smallest}, but there are only {n_rows} rows.")
    if smallest > largest:
        raise ValueError(f"min_coverage ({smallest}) cannot exceed max_coverage ({largest}).")
    return int(smallest), int(largest)
