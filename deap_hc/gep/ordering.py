"""The second phase: from the archived rules of all classes to a decision list."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from deap_hc._types import Bools, Floats, Ints
from deap_hc.gep.formula import Formula
from deap_hc.rules.antecedent import Antecedent, AntecedentKinds
from deap_hc.rules.decision_list import DecisionList, first_match
from deap_hc.rules.documents import Json, require
from deap_hc.rules.model import Matcher
from deap_hc.rules.training import TrainingSet


def order_rules(covers: Bools, codes: Ints, min_gain: float = 0.02) -> list[int]:
    """Take the most precise rule, drop the rows that it covers, rank again, and repeat.

    Rows are weighted so that all classes weigh the same, and precision is Laplace-corrected. Only
    a rule that raises balanced accuracy, with the best default after it, can be taken.

    Parameters
    ----------
    covers : ndarray of shape (rules, rows)
    codes : ndarray
        Each row's class.
    min_gain : float
        How much a rule must add to the sum of the classes' recalls.

    Returns
    -------
    list of int
        The positions of the chosen rules, in their order.
    """
    sizes = np.maximum(np.bincount(codes), 1)
    row_weight = np.mean(1 / sizes)

    def weigh(marks: Bools, rows: Ints) -> Floats:
        by_rule = [np.bincount(codes[rows[mark]], minlength=len(sizes)) for mark in marks]
        weighed: Floats = np.reshape(by_rule, (-1, len(sizes))) / sizes
        return weighed

    remaining, chosen = np.arange(len(codes)), list[int]()
    covered = weigh(covers, remaining)
    while len(covers):
        total = np.bincount(codes[remaining], minlength=len(sizes)) / sizes
        right = covered.max(axis=1)
        helps = right + (total - covered).max(axis=1) > total.max() + min_gain + 1e-9
        if not helps.any():
            break
        precision = (right + row_weight) / (covered.sum(axis=1) + 2 * row_weight)
        chosen.append(int(np.where(helps, precision, -1).argmax()))
        taken = covers[chosen[-1], remaining]
        covered -= weigh(covers[:, remaining[taken]], remaining[taken])
        remaining = remaining[~taken]
    return chosen


class BalancedList(DecisionList):
    """A decision list over flat classes that all weigh the same, however many rows they have.

    Each training row is counted once, by the rule that decides it, so the default rule counts
    the rows that no other covers.
    """

    kind = "balanced list"

    @classmethod
    def fit(cls, antecedents: Sequence[Antecedent], data: TrainingSet) -> Self:
        """Count the rows that reach each rule. If none reach the default, the last rule is it."""
        n_classes = len(data.codec.classes)
        reached, rule = np.unique(first_match(Matcher(antecedents), data.X), return_inverse=True)
        cells = rule * n_classes + data.targets.codes
        counts = np.bincount(cells, minlength=len(reached) * n_classes).reshape(-1, n_classes)
        kept = [antecedents[i] for i in reached[:-1]]
        return cls(data.schema, data.codec, kept, counts.astype(float), counts.sum(axis=1))

    @cached_property
    def consequents(self) -> Floats:
        """The class shares of each rule's rows, were all classes of one size."""
        recall = self.counts / np.maximum(self.counts.sum(axis=0), 1)
        shares: Floats = recall / recall.sum(axis=1, keepdims=True)
        return shares

    @cached_property
    def confidence(self) -> Floats:
        """The share of each rule's training rows that have its class, without any weighting."""
        own = np.take_along_axis(self.counts, self.consequents.argmax(axis=1)[:, None], axis=1)
        shares: Floats = own[:, 0] / self.counts.sum(axis=1)
        return shares

    def choose(self, outputs: Floats) -> Ints:
        nodes: Ints = self.codec.class_nodes[outputs.argmax(axis=1)]
        return nodes

    @classmethod
    def from_json(cls, data: Json, kinds: AntecedentKinds) -> Self:
        model = super().from_json(data, kinds)
        require(not model.codec.multilabel, "a balanced list cannot be multi-label")
        return model


def make_list(formulas: Sequence[Formula], data: TrainingSet) -> BalancedList:
    """Fit a list whose default is, if possible, the larger of its last two classes.

    The last rule and the default split the same rows either way round. This way the formula
    describes the rare class, and a missing value raises no false alarm.
    """
    model = BalancedList.fit(formulas, data)
    if len(model) != len(formulas) or not formulas:
        return model
    last, default = model.counts.sum(axis=0)[model.consequents[-2:].argmax(axis=1)]
    if last <= default:
        return model
    turned = BalancedList.fit([*formulas[:-1], formulas[-1].opposite()], data)
    return turned if np.array_equal(turned.counts[-2:], model.counts[:-3:-1]) else model
