"""Rules applied to one fixed set of rows."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from deap_hc._types import Bits, Bools, Floats, Ints
from deap_hc.evaluation import bitsets
from deap_hc.evaluation.bitsets import Memo
from deap_hc.rules import Population, Rule, TrainingSet
from deap_hc.rules.bits import as_marks, pack_bits, unpack_bits
from deap_hc.rules.grid import Grid

MEMO_SLOTS = 768


class Layout:
    """An index of some rows, sorted by label so that a label is a range of bits."""

    def __init__(self, data: TrainingSet, grid: Grid, rows: Ints) -> None:
        self.data, self.grid = data, grid
        self.rows = rows = rows[np.argsort(data.targets.codes[rows], kind="stable")]
        self.index = bitsets.build_index(grid.attributes, rows)
        codec = data.codec
        self.positions = np.full(len(data), -1)
        self.positions[rows] = np.arange(len(rows))
        if codec.multilabel:
            self.marks = as_marks(data.targets.nodes)
            self.width = len(codec.hierarchy)
        else:
            self.ends = np.bincount(data.targets.codes[rows], minlength=len(codec.classes)).cumsum()
            self.marks = as_marks(hstack([codec.class_marks, eye_array(len(codec.classes))]))
            self.width = len(codec.hierarchy) + len(codec.classes)
        self.ancestors = as_marks(codec.hierarchy.ancestors)

    @cached_property
    def nodes(self) -> csr_array:
        """A sparse matrix of bits x nodes."""
        return self.data.targets.nodes[self.rows]


class Coverage:
    """The rows that count, and what each rule covers of them. New rows need a new ``Coverage``.

    Attributes
    ----------
    rows : ndarray
        Positions in the training set.
    residuals : ndarray or None
        In boosting, the gradient and the curvature of each of ``rows``.
    """

    _counts: Ints | None
    _sums: Floats | None
    _last: Population | None

    def __init__(self, layout: Layout, rows: Ints, residuals: Floats | None = None) -> None:
        self.layout, self.rows, self.residuals = layout, rows, residuals
        self._bits = layout.positions[rows]
        live = np.zeros(len(layout.rows), dtype=bool)
        live[self._bits] = True
        self.index = layout.index._replace(live=pack_bits(live))
        self._n_slots = MEMO_SLOTS if residuals is None else MEMO_SLOTS // 8
        self._forget(self._n_slots)

    def memo(self, n_rules: int) -> Memo:
        """Give the memo, with room for this many new rules."""
        if self._memo.sizes[-1] + n_rules > len(self._memo.masks):
            self._forget(max(self._n_slots, n_rules))
        return self._memo

    def sizes(self, rules: Population) -> Ints:
        """Count the rows that each rule covers."""
        slots = self._slots(rules)
        return self._memo.sizes[slots]

    def masks(self, rules: Population) -> Bools:
        """Give rules x ``rows``."""
        return unpack_bits(self.words(rules), len(self.layout.rows)).take(self._bits, axis=1)

    def words(self, rules: Population) -> Bits:
        """Give rules x words, with a bit for each row of the layout."""
        slots = self._slots(rules)
        return self._memo.masks.take(slots, axis=0)

    def counts(self, rules: Population) -> Ints:
        """Count each rule's rows by node and then, on single-label data, by class."""
        slots, layout = self._slots(rules), self.layout
        if self._counts is None:
            self._counts = np.empty((len(self._memo.masks), layout.width), dtype=np.int64)
            self._counts[:, 0] = -1
        if layout.data.codec.multilabel:
            bitsets.count_rows(self._memo.masks, slots, layout.rows, layout.marks, self._counts)
        else:
            bitsets.count_runs(self._memo.masks, slots, layout.ends, layout.marks, self._counts)
        return self._counts.take(slots, axis=0)

    def sums(self, rules: Population) -> Floats:
        """Sum the gradient and the curvature of each rule's rows."""
        slots = self._slots(rules)
        if self._sums is None:
            self._sums = np.full((len(self._memo.masks), 2), np.nan)
        bitsets.sum_rows(self._memo.masks, slots, self.residuals_by_bit, self._sums)
        return self._sums.take(slots, axis=0)

    @cached_property
    def totals(self) -> Ints:
        """``counts`` for a rule that covers every row."""
        totals: Ints = self.counts(Population.of([Rule()], self.layout.grid))[0]
        totals.setflags(write=False)
        return totals

    @cached_property
    def X(self) -> Floats:
        """The values of ``rows``."""
        return self.layout.data.X[self.rows]

    @cached_property
    def residuals_by_bit(self) -> Floats:
        """``residuals`` in the order of the index."""
        if self.residuals is None:
            raise ValueError("Gradients exist only in boosting; choose another objective.")
        by_bit = np.zeros((len(self.layout.rows), 2), dtype=np.float32)
        by_bit[self._bits] = self.residuals
        return by_bit

    def _slots(self, rules: Population) -> Ints:
        if rules is not self._last:
            memo = self.memo(len(rules))
            self._last_slots = bitsets.locate(self.index, memo, rules.genes, rules.starts)
            self._last = rules
        return self._last_slots

    def _forget(self, n_slots: int) -> None:
        self._memo = bitsets.new_memo(n_slots, len(self.index.live))
        self._counts = self._sums = self._last = None
