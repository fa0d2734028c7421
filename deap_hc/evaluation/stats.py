"""What objectives know about rules."""

from functools import cached_property

import numpy as np

from deap_hc._jit import kernel
from deap_hc._types import Array, Bools, Floats, Ints
from deap_hc.evaluation.coverage import Coverage
from deap_hc.hierarchy import Hierarchy
from deap_hc.rules import Population
from deap_hc.rules.bits import Marks


class RuleStats:
    """Counts for a batch of rules, over the rows that remain. Each is computed when first read.

    The first axis of a per-rule array is the rule. Labels are in the order of ``classes``, and
    nodes in that of ``hierarchy.nodes``. The arrays are shared between objectives and read-only.
    """

    def __init__(self, coverage: Coverage, rules: Population) -> None:
        self._coverage, self._rules = coverage, rules
        self._data = coverage.layout.data

    def __len__(self) -> int:
        return len(self._rules)

    @cached_property
    def n_covered(self) -> Ints:
        """Per rule, the rows that it covers."""
        return _frozen(self._coverage.sizes(self._rules))

    @property
    def n_conditions(self) -> Ints:
        """Per rule, its conditions; an interval is one."""
        return self._rules.n_conditions

    @property
    def label_counts(self) -> Ints:
        """Rules x labels: the covered rows with that label."""
        return self._by_label(self._counts)

    @property
    def node_counts(self) -> Ints:
        """Rules x nodes: the covered rows at or below that node."""
        return self._counts[:, : len(self.hierarchy)]

    @cached_property
    def consequents(self) -> Floats:
        """Rules x nodes: the share of the covered rows at or below that node."""
        return _frozen(self.node_counts / np.maximum(self.n_covered, 1)[:, None])

    @property
    def n_remaining(self) -> int:
        """The number of rows that remain."""
        return len(self._coverage.rows)

    @property
    def remaining_label_counts(self) -> Ints:
        """Per label, the remaining rows."""
        return self._by_label(self._coverage.totals)

    @property
    def remaining_node_counts(self) -> Ints:
        """Per node, the remaining rows."""
        return self._coverage.totals[: len(self.hierarchy)]

    @property
    def hierarchy(self) -> Hierarchy:
        """The hierarchy, with the nodes' ``weights`` and ``depths``."""
        return self._data.codec.hierarchy

    @property
    def classes(self) -> Array:
        """The labels."""
        return self._data.codec.classes

    @cached_property
    def masks(self) -> Bools:
        """Rules x remaining rows: whether the rule covers the row. Far slower than the counts."""
        return _frozen(self._coverage.masks(self._rules))

    @property
    def rows(self) -> Ints:
        """The position in the training set of each column of ``masks``."""
        return self._coverage.rows

    @property
    def X(self) -> Floats:
        """The remaining rows' values; a category is its position, and a missing value NaN."""
        return self._coverage.X

    @property
    def labels(self) -> Ints:
        """Each remaining row's position in ``classes``; if multi-label, a number for its set."""
        return self._data.targets.codes[self.rows]

    @property
    def gradient(self) -> Floats:
        """In boosting, per rule: the sum of the covered rows' gradients."""
        return self._sums[:, 0]

    @property
    def curvature(self) -> Floats:
        """In boosting, per rule: the sum of the covered rows' curvatures."""
        return self._sums[:, 1]

    @cached_property
    def agreement(self) -> Floats:
        """3 x rules: over the covered rows, the nodes predicted rightly, predicted, and true."""
        if self._data.codec.multilabel:
            counts, predicted = self.node_counts, self.consequents >= 0.5
            hits, sizes = (counts * predicted).sum(axis=1), predicted.sum(axis=1)
            return _frozen(np.array([hits, sizes * self.n_covered, counts.sum(axis=1)], float))
        chosen = self.hierarchy.deepest_majority(self.consequents)
        ancestors = self._coverage.layout.ancestors
        return _frozen(_agreement(self._counts, self.n_covered, chosen, ancestors))

    @cached_property
    def _counts(self) -> Ints:
        return _frozen(self._coverage.counts(self._rules))

    @cached_property
    def _sums(self) -> Floats:
        return _frozen(self._coverage.sums(self._rules))

    def _by_label(self, counts: Ints) -> Ints:
        codec = self._data.codec
        return counts[..., codec.class_nodes if codec.multilabel else np.s_[len(self.hierarchy) :]]


def _frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array


@kernel
def _agreement(counts: Ints, n_covered: Ints, chosen: Ints, ancestors: Marks) -> Floats:
    """``counts`` is rules x (nodes, then classes); each rule predicts ``chosen`` and above."""
    totals = np.empty((3, len(chosen)))
    for rule in range(len(chosen)):
        first, last = ancestors.starts[chosen[rule]], ancestors.starts[chosen[rule] + 1]
        hits, true = 0, 0
        for mark in range(first, last):
            hits += counts[rule, ancestors.columns[mark]]
        for node in range(len(ancestors.starts) - 1):
            true += counts[rule, node]
        totals[0, rule], totals[2, rule] = hits, true
        totals[1, rule] = n_covered[rule] * (last - first)
    return totals
