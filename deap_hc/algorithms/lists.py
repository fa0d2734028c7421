"""Whole decision lists as individuals: their hF, and the operators that change them."""

from typing import Any, NamedTuple

import numpy as np

from deap_hc._jit import kernel, lowest_bit
from deap_hc._types import Bits, Floats, Ints
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.bitsets import locate
from deap_hc.rules import DecisionList, Population

N_CANDIDATES = 200
LEAST_GAIN = 0.01  # above the rounding of sums of worth


class RuleList(NamedTuple):
    """Rules in order, with what their refitted consequents do on the training rows.

    A prediction's *worth* for a row is its right nodes, less a price for each of its nodes. At a
    price of hF / 2, hF rises exactly when the total worth does.
    """

    rules: Population
    hF: float
    deciding: Ints  # per row; the default rule is last
    worth: Floats  # per row
    loss: Floats  # per rule: the worth lost if later rules took over its rows


class Lists:
    """Scores and varies lists on an evaluator's rows.

    Parameters
    ----------
    evaluator : Evaluator
    pool : Population
        The rules that may be inserted.
    rng : numpy.random.Generator
    """

    def __init__(self, evaluator: Evaluator, pool: Population, rng: np.random.Generator) -> None:
        self.evaluator, self.pool, self.rng = evaluator, pool, rng
        evaluator.reset()
        self._coverage, data = evaluator.coverage, evaluator.data
        _, examples, self._labels = np.unique(
            data.targets.codes, return_index=True, return_inverse=True
        )
        self._codec, nodes = data.codec, data.targets.nodes[examples]
        self._label_nodes: Any = nodes if data.codec.multilabel else nodes.toarray()
        self._n_true = float(data.targets.nodes.sum())
        self._threshold = DecisionList.fit((), data).threshold

    def scored(self, rules: Population) -> RuleList:
        """Refit the consequents, and the default's on the rows that are left."""
        coverage, labels, n_labels = self._coverage, self._labels, self._label_nodes.shape[0]
        memo = coverage.memo(len(rules))
        slots = locate(coverage.index, memo, rules.genes, rules.starts)
        first, second = _first_two(memo.masks, slots, coverage.layout.rows)
        cells = first * n_labels + labels
        counts = np.bincount(cells, minlength=(len(rules) + 1) * n_labels).reshape(-1, n_labels)
        support = counts.sum(axis=1)
        predicted = self.predicted(counts @ self._label_nodes, support)
        hits, sizes = predicted @ self._label_nodes.T, predicted.sum(axis=1)
        score = 2 * float((hits * counts).sum()) / (float(sizes @ support) + self._n_true)
        worths = (hits - score / 2 * sizes[:, None]).ravel()
        worth = worths[cells]
        loss = np.bincount(first, worth - worths[second * n_labels + labels], len(rules) + 1)
        return RuleList(rules, score, first, worth, loss[:-1].astype(float))

    def grown(self, parent: RuleList) -> RuleList:
        """At a random place, insert the rule from a sample of the pool that gains most there."""
        rules, rng = parent.rules, self.rng
        place = int(rng.integers(len(rules) + 1))
        rows = np.flatnonzero(parent.deciding >= place)
        if not len(rows) or not len(self.pool):
            return parent
        candidates = self.pool.take(rng.integers(len(self.pool), size=N_CANDIDATES))
        self.evaluator.focus(rows, parent.worth[rows, None].repeat(2, axis=1))  # to be summed
        stats = self.evaluator.stats(candidates)
        counts, support = stats.node_counts, stats.n_covered
        gains = self._worth(counts, support, parent.hF)
        if place < len(rules):
            gains -= stats.gradient
        else:  # the default rule may say something else of the rows that it keeps
            left = stats.remaining_node_counts - counts, len(rows) - support
            gains += self._worth(*left, parent.hF) - parent.worth[rows].sum()
        gains[support < self.evaluator.min_coverage] = 0
        if gains.max() < LEAST_GAIN:
            return parent
        order = np.insert(np.arange(len(rules)), place, len(rules) + gains.argmax())
        return self.scored((rules + candidates).take(order))

    def pruned(self, parent: RuleList, n_dropped: int = 1) -> RuleList:
        """Drop the least useful rules."""
        kept = np.sort(parent.loss.argsort(kind="stable")[n_dropped:])
        return self.scored(parent.rules.take(kept))

    def crossed(self, head: RuleList, tail: RuleList) -> RuleList:
        """Join the first rules of one list to the last of another, cut at the same share."""
        share = self.rng.random()
        first, last = (round(share * len(parent.rules)) for parent in (head, tail))
        order = np.r_[:first, len(head.rules) + last : len(head.rules) + len(tail.rules)]
        return self.scored((head.rules + tail.rules).take(order))

    def _worth(self, counts: Ints, support: Ints, score: float) -> Floats:
        surplus = counts - score / 2 * support[:, None]
        return np.asarray((self.predicted(counts, support) * surplus).sum(axis=1))

    def predicted(self, counts: Any, support: Ints) -> Floats:
        shares, hierarchy = counts / np.maximum(support, 1)[:, None], self._codec.hierarchy
        if self._codec.multilabel:
            return np.asarray(shares >= self._threshold, dtype=float)
        return np.asarray(hierarchy.ancestors[hierarchy.deepest_majority(shares)].toarray())


@kernel
def _first_two(masks: Bits, slots: Ints, rows: Ints) -> Ints:
    """Give 2 x rows: the first and the second rule that cover each row, or the number of rules."""
    found = np.empty((2, len(rows)), np.int64)
    for row in range(len(rows)):
        found[0, row] = found[1, row] = len(slots)
    seen = np.zeros((2, masks.shape[1]), np.uint64)
    for rule in range(len(slots)):
        for word in range(masks.shape[1]):
            bits = masks[slots[rule], word] & ~seen[1, word]
            once = seen[0, word]
            seen[0, word], seen[1, word] = once | bits, seen[1, word] | (once & bits)
            while bits:
                bit = lowest_bit(bits)
                found[(once >> np.uint64(bit)) & np.uint64(1), rows[64 * word + bit]] = rule
                bits &= bits - np.uint64(1)
    return found
