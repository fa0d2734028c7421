"""The rules found so far and their votes: adding, refitting and dropping them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deap_hc._types import Bits, Floats, Ints
from deap_hc.algorithms.boosting.loss import Loss, Vote
from deap_hc.evaluation.coverage import Coverage
from deap_hc.rules import Conjunction, Population, VotingRules
from deap_hc.rules.simplify import simplify
from deap_hc.rules.voting import strength

REFIT_STEP = 0.7
DECIMALS = 2


class Regime(NamedTuple):
    """The constants of boosting. Sparse multi-label data is noisier, and needs more caution."""

    learning_rate: float
    max_votes: int  # per rule
    kept_gain: float  # the share of its gain that a vote keeps, if max_votes allows
    vote_penalty: float  # the ridge on a new rule's vote
    refit_penalty: float
    pruning_allowance: float  # pruning is used if it reaches this share of the plain benefit


SINGLE_LABEL = Regime(0.3, 16, 0.97, 0.3, 8.0, 0.9)
MULTI_LABEL = Regime(0.15, 100, 0.99, 2.0, 60.0, 1.05)


@dataclass(slots=True)
class Member:
    """A rule, the rows that it covers, and its vote."""

    rule: Population
    mask: Bits
    vote: Vote
    usefulness: float = 0.0


class Ensemble:
    """Rules with votes, and the loss that they leave.

    Parameters
    ----------
    everything : Coverage
        Of all training rows.
    weights : ndarray
        Per row, in the order of the index. Rows of weight 0 are held out.
    head_start : float
        See ``Loss``.
    """

    def __init__(self, everything: Coverage, weights: Floats, head_start: float) -> None:
        self.everything, layout = everything, everything.layout
        self.multilabel = layout.data.codec.multilabel
        self.regime = MULTI_LABEL if self.multilabel else SINGLE_LABEL
        self.loss = Loss(layout.data.targets.take(layout.rows), weights, head_start)
        self.members: list[Member] = []
        self.shift = np.zeros(len(self.loss.prior))
        self._known_branches: dict[int, list[Ints]] = {}

    def __len__(self) -> int:
        return len(self.members)

    def direction(self, seed: int) -> Vote:
        """Draw what to search along: an output that is often wrong, and its companions.

        These are a random branch of the hierarchy around it or, on multi-label data, the nodes
        that are wrong on the same rows.
        """
        output = self.loss.draw_output(seed)
        if not self.multilabel:
            branches = self._branches(output)
            outputs = branches[np.random.default_rng(seed).integers(len(branches))]
            return Vote(outputs, np.ones(len(outputs)))
        gradient, _ = self.loss.sums(self.loss.rows_with(output))
        outputs = np.argsort(-np.abs(gradient))[: self.regime.max_votes // 3]
        return Vote(outputs, gradient[outputs] / (np.linalg.norm(gradient[outputs]) or 1))

    def add(self, rule: Population, learning_rate: float | None) -> None:
        """Give a new rule a shrunken Newton vote."""
        mask = self.everything.words(rule)[0]
        gradient, curvature = self.loss.sums(mask)
        curvature += self.regime.vote_penalty
        rate = learning_rate or self.regime.learning_rate
        vote = self._sparse((rate * gradient / curvature).clip(-3, 3), curvature)
        self.loss.add(mask, vote)
        self.members.append(Member(rule, mask, vote))

    def refit(self) -> None:
        """Take a damped Newton step on the starting scores, then on each rule's vote."""
        everywhere = self.everything.index.live
        gradient, curvature = self.loss.sums(everywhere)
        step = 0.5 * (gradient / (curvature + 1)).clip(-1, 1)
        self.loss.add(everywhere, Vote(np.arange(len(step)), step))
        self.shift += step
        for member in self.members:
            self.refit_member(member)

    def refit_member(self, member: Member) -> None:
        """Take a damped Newton step on one vote, under a ridge penalty."""
        old = self._dense(member.vote)
        gradient, curvature = self.loss.sums(member.mask)
        curvature += self.regime.refit_penalty
        step = (REFIT_STEP * (gradient - self.regime.refit_penalty * old) / curvature).clip(-1, 1)
        member.vote = vote = self._sparse(old + step, curvature)
        member.usefulness = float(vote.values**2 @ curvature[vote.outputs])
        change = self._dense(vote) - old
        (changed,) = change.nonzero()
        self.loss.add(member.mask, Vote(changed, change[changed]))

    def benefit(self, mask: Bits, vote: Vote) -> float:
        """Give how far the loss can fall, if the rows in a mask get a multiple of a vote."""
        gradient, curvature = self.loss.sums(mask)[:, vote.outputs]
        slope = gradient @ vote.values
        return float(
            slope * abs(slope) / ((curvature + self.regime.refit_penalty) @ vote.values**2)
        )

    def withdraw(self, member: Member) -> None:
        """Take a member's vote out of the loss."""
        self.loss.add(member.mask, Vote(member.vote.outputs, -member.vote.values))

    def keep(self, n_rules: int) -> None:
        """Drop all but the rules that were the most useful when last refitted."""
        ranked = np.argsort([-member.usefulness for member in self.members], kind="stable")
        for position in ranked[n_rules:]:
            self.withdraw(self.members[position])
        self.members = [self.members[position] for position in np.sort(ranked[:n_rules])]

    def model(self, scale: float) -> VotingRules:
        """Simplify the rules, merge equal ones, scale and round the votes; strongest first."""
        layout = self.everything.layout
        data, always = layout.data, Conjunction(())
        votes: dict[Conjunction, Floats] = {always: self.shift.copy()}
        support = {}
        for member in self.members:
            antecedent, covered = simplify(layout.grid.decode(member.rule.genes), data.X)
            votes[antecedent] = votes.get(antecedent, 0) + self._dense(member.vote)
            support[antecedent] = len(covered)
        start = (self.loss.prior + scale * votes.pop(always)).round(DECIMALS)
        table = (scale * np.reshape(list(votes.values()), (-1, len(start)))).round(DECIMALS)
        antecedents, sizes = list(votes), np.array([support[each] for each in votes], np.int64)
        strengths = strength(table, sizes)
        order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]
        kept = [antecedents[position] for position in order]
        return VotingRules(data.schema, data.codec, kept, start, table[order], sizes[order])

    def _branches(self, output: int) -> list[Ints]:
        """Give the class alone, and those under each node on its path, unless that is all."""
        if output not in self._known_branches:
            marks = self.everything.layout.data.codec.class_marks
            under = marks[:, marks[[output]].indices].T.toarray()
            sets = {(output,), *(tuple(row.nonzero()[0]) for row in under if not row.all())}
            self._known_branches[output] = list(map(np.array, sorted(sets)))
        return self._known_branches[output]

    def _dense(self, vote: Vote) -> Floats:
        values = np.zeros(len(self.shift))
        values[vote.outputs] = vote.values
        return values

    def _sparse(self, values: Floats, curvature: Floats) -> Vote:
        """Keep the few outputs that carry nearly all of a vote's gain."""
        gains = values * values * curvature
        order = (-gains).argsort()[: self.regime.max_votes]
        outputs = order[
            : gains[order].cumsum().searchsorted(self.regime.kept_gain * gains.sum()) + 1
        ]
        return Vote(outputs, values[outputs])
