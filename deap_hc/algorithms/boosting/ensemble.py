"""The rules found so far and their votes: adding, refitting and dropping them."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from deap_hc._types import Bits, Floats
from deap_hc.algorithms.boosting.loss import Loss, Vote
from deap_hc.evaluation.coverage import Coverage
from deap_hc.rules import Conjunction, Population, VotingRules
from deap_hc.rules.simplify import simplify

KEPT_GAIN = 0.95
MAX_VOTES = 8
MAX_MULTILABEL_VOTES = 30
NEW_VOTE_PENALTY = 0.3
MULTILABEL_VOTE_PENALTY = 5.0
REFIT_PENALTY = 8.0
REFIT_STEP = 0.7
DECIMALS = 2
CARRIED = 3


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
    """

    def __init__(self, everything: Coverage, weights: Floats) -> None:
        self.everything, layout = everything, everything.layout
        self.multilabel = layout.data.codec.multilabel
        self.loss = Loss(layout.data.targets.take(layout.rows), weights)
        self.members: list[Member] = []
        self.carried: dict[int, deque[Population]] = defaultdict(lambda: deque(maxlen=CARRIED))
        self.shift = np.zeros(len(self.loss.prior))

    def __len__(self) -> int:
        return len(self.members)

    def add(self, rule: Population, learning_rate: float) -> None:
        """Give a new rule a shrunken Newton vote."""
        mask = self.everything.words(rule)[0]
        gradient, curvature = self.loss.sums(mask)
        curvature += MULTILABEL_VOTE_PENALTY if self.multilabel else NEW_VOTE_PENALTY
        vote = self._sparse((learning_rate * gradient / curvature).clip(-3, 3), curvature)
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
        curvature += REFIT_PENALTY
        step = (REFIT_STEP * (gradient - REFIT_PENALTY * old) / curvature).clip(-1, 1)
        member.vote = vote = self._sparse(old + step, curvature)
        member.usefulness = float(vote.values**2 @ curvature[vote.outputs])
        change = self._dense(vote) - old
        (changed,) = change.nonzero()
        self.loss.add(member.mask, Vote(changed, change[changed]))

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
        votes, support = {always: self.shift.copy()}, {}
        for member in self.members:
            antecedent, covered = simplify(layout.grid.decode(member.rule.genes), data.X)
            votes[antecedent] = votes.get(antecedent, 0) + self._dense(member.vote)
            support[antecedent] = len(covered)
        start = (self.loss.prior + scale * votes.pop(always)).round(DECIMALS)
        table = (scale * np.reshape(list(votes.values()), (-1, len(start)))).round(DECIMALS)
        antecedents, sizes = list(votes), np.array([support[each] for each in votes], np.int64)
        strength = sizes * (table**2).sum(axis=1)
        order = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
        kept = [antecedents[position] for position in order]
        return VotingRules(data.schema, data.codec, kept, start, table[order], sizes[order])

    def _dense(self, vote: Vote) -> Floats:
        values = np.zeros(len(self.shift))
        values[vote.outputs] = vote.values
        return values

    def _sparse(self, values: Floats, curvature: Floats) -> Vote:
        """Keep the few outputs that carry nearly all of a vote's gain."""
        gains = values * values * curvature
        order = (-gains).argsort()[: MAX_MULTILABEL_VOTES if self.multilabel else MAX_VOTES]
        outputs = order[: gains[order].cumsum().searchsorted(KEPT_GAIN * gains.sum()) + 1]
        return Vote(outputs, values[outputs])
