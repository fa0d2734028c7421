"""Grow more rules than asked for, prune them, and evolve the rest again in place."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from deap_hc._random import draw_seed, reseed, seeded
from deap_hc._types import Floats
from deap_hc.algorithms.boosting.ensemble import Ensemble, Member
from deap_hc.algorithms.boosting.loss import Vote
from deap_hc.algorithms.checkpoint import Checkpoint
from deap_hc.algorithms.evolution import GeneticAlgorithm
from deap_hc.algorithms.monitor import Monitor
from deap_hc.algorithms.steps import Steps
from deap_hc.evaluation import Evaluator
from deap_hc.rules import Population, Rule, VotingRules
from deap_hc.rules.model import best_threshold

FULL_SEARCH = GeneticAlgorithm(population_size=16, n_generations=2, n_elite=1, patience=None)
BEST_CUT_SEARCH = replace(FULL_SEARCH, n_generations=1, crossover_rate=0, mutation_rate=0)

SAMPLE_ROWS = 3000
REFINE_SAMPLE_ROWS = 8000
SPARE_RULES = 1000
REFINE_ROUNDS = 1000
MAX_REFINE_PASSES = 10
PRUNE_STEP = 0.85
REHEARSAL_ROWS = 3000
MIN_ROWS_TO_HOLD_OUT = 50
MIN_ROUNDS = 30
MIN_PROGRESS = 0.01


def boosting(
    toolbox: Any,
    evolve: GeneticAlgorithm | None = None,
    *,
    max_rules: int = 1000,
    learning_rate: float | None = None,
    weights: Floats | None = None,
    early_stopping: bool = True,
    monitor: Monitor | None = None,
    checkpoint: Checkpoint | None = None,
) -> VotingRules:
    """Evolve rules whose votes add up.

    A rehearsal on part of the rows, judged on the rest, first finds how many rounds are worth
    running and the scale at which the votes give calibrated probabilities.

    Parameters
    ----------
    toolbox : deap.base.Toolbox
        From ``make_boosting_toolbox``. Its evaluator has all its rows back afterwards.
    evolve : GeneticAlgorithm, optional
        The generation loop of one round; by default one generation of 16 rules, in which only
        ``toolbox.improve`` acts. Pass ``FULL_SEARCH`` for crossover and mutation too.
    max_rules : int
    learning_rate : float, optional
        By default 0.3, or 0.15 on multi-label data.
    weights : ndarray, optional
        A positive weight per row.
    early_stopping : bool
        Whether the rehearsal may cut the number of rounds.
    """
    evaluator: Evaluator = toolbox.evaluator
    data, monitor = evaluator.data, monitor or Monitor()
    evolve = evolve or BEST_CUT_SEARCH
    weights = np.ones(len(data)) if weights is None else weights / weights.mean()
    with checkpoint or Checkpoint() as run:
        seed = run.start(draw_seed() >> 10, data.schema, monitor)
        evaluator.reset()
        try:
            booster = _Booster(Steps(toolbox), evolve, learning_rate, monitor, run, seed)
            with seeded(seed):
                ensemble, scale = booster.fit(weights, _Size.of(max_rules), early_stopping)
        finally:
            evaluator.reset()
    model = ensemble.model(scale)
    sample = slice(None, None, 1 + len(data) // 2000)
    model.threshold = best_threshold(
        model.node_proba(model.outputs(data.X[sample])), weights[sample]
    )
    return model


@dataclass(frozen=True)
class _Size:
    """How many rules to grow and to keep, and how often to evolve each kept one again."""

    grown: int
    kept: int
    passes: int
    head_start: float  # a small model underfits, and needs less of this guard against noise

    @classmethod
    def of(cls, max_rules: int) -> "_Size":
        grown = max_rules + min(max(max_rules, SPARE_RULES), 10 * max_rules)
        passes = min(MAX_REFINE_PASSES, REFINE_ROUNDS // (max_rules + 1))
        return cls(grown, max_rules, passes, 2.5 if max_rules >= 500 else 0.5)

    def times(self, share: float) -> "_Size":
        return replace(self, grown=ceil(share * self.grown), kept=ceil(share * self.kept))

    @property
    def rounds(self) -> int:
        return self.grown + self.passes * self.kept * (self.grown > self.kept)


class _Trial(NamedTuple):
    """A model of the rehearsal. ``benefit`` is how far it lowers the held-out loss."""

    benefit: float
    grown: int
    pruned: bool
    scale: float


def _milestones(size: _Size) -> list[int]:
    """Give the numbers of rules at which the rehearsal is judged."""
    geometric = (ceil(MIN_ROUNDS * 1.3**step) for step in range(40))
    return sorted({size.kept, size.grown, *(goal for goal in geometric if goal < size.grown)})


class _Booster:
    """One run. Everything but the evolved rules follows from the seed, so it resumes by replay."""

    def __init__(
        self,
        steps: Steps,
        evolve: GeneticAlgorithm,
        rate: float | None,
        monitor: Monitor,
        run: Checkpoint,
        seed: int,
    ) -> None:
        self.steps, self.evolve, self.rate = steps, evolve, rate
        self.monitor, self.run, self.seed = monitor, run, seed
        self.evaluator: Evaluator = steps.toolbox.evaluator
        self.everything = self.evaluator.coverage
        self.round, self.n_rounds = 0, 1

    def fit(self, weights: Floats, size: _Size, early_stopping: bool) -> tuple[Ensemble, float]:
        """Give the ensemble, and the scale for its votes."""
        weights = weights[self.everything.layout.rows]
        ensemble, scale = Ensemble(self.everything, weights, size.head_start), 1.0
        if len(weights) >= MIN_ROWS_TO_HOLD_OUT:
            share = float(np.clip(REHEARSAL_ROWS / len(weights), 0.2, 0.8))
            # The index has the rows in order of label, so evenly spaced ones are stratified.
            fitted = np.diff(np.ceil(share * np.arange(len(weights) + 1))) > 0
            rehearsal = Ensemble(self.everything, weights * fitted, size.head_start)
            self.n_rounds = size.times(share).rounds + size.rounds
            best = self._rehearse(rehearsal, size.times(share), weights, early_stopping)
            limit = size.grown if best.pruned else size.kept
            size, scale = replace(size, grown=min(limit, ceil(best.grown / share))), best.scale
            if self.monitor.stopped:
                for member in rehearsal.members:
                    ensemble.add(member.rule, self.rate)
        elif early_stopping:
            size = replace(size, grown=min(size.grown, 2 * MIN_ROUNDS))
        self.n_rounds = self.round + size.rounds
        self._grow(ensemble, size.grown)
        self._prune(ensemble, size)
        return ensemble, 1.0 if self.monitor.stopped else scale

    def _rehearse(self, ensemble: Ensemble, size: _Size, weights: Floats, may_stop: bool) -> _Trial:
        """Find on held-out rows how many rules to grow, whether to prune, and the scale."""
        _, baseline = ensemble.loss.calibrate(weights)

        def trial(grown: int, *, pruned: bool) -> _Trial:
            scale, loss = ensemble.loss.calibrate(weights)
            return _Trial(baseline - loss, grown, pruned, scale)

        best = plain = _Trial(-np.inf, size.kept, False, 1.0)
        for goal in _milestones(size) if may_stop else (size.kept, size.grown):
            self._grow(ensemble, goal)
            now = trial(goal, pruned=False)
            if now.benefit > best.benefit + MIN_PROGRESS * abs(now.benefit) or not may_stop:
                best, plain = now, now if goal <= size.kept else plain
            elif goal >= 2 * best.grown + MIN_ROUNDS or self.monitor.stopped:
                break
        if best is plain:
            return plain
        grown = len(ensemble)
        self._prune(ensemble, size)
        pruned = trial(grown, pruned=True)
        allowance = ensemble.regime.pruning_allowance  # refitting overfits noisy data
        return plain if allowance * plain.benefit > pruned.benefit else pruned

    def _grow(self, ensemble: Ensemble, n_rules: int) -> None:
        while len(ensemble) < n_rules and not self.monitor.stopped:
            direction = ensemble.direction(self.seed + 3 * self.round)
            if rule := self._find(ensemble, direction, SAMPLE_ROWS):
                ensemble.add(rule, self.rate)

    def _prune(self, ensemble: Ensemble, size: _Size) -> None:
        if len(ensemble) <= size.kept:
            return
        while len(ensemble) > size.kept:
            ensemble.refit()
            ensemble.keep(max(size.kept, int(PRUNE_STEP * len(ensemble))))
        for _ in range(size.passes):
            ensemble.refit()
            for member in ensemble.members:
                self._refine(ensemble, member)
        ensemble.refit()
        ensemble.refit()

    def _refine(self, ensemble: Ensemble, member: Member) -> None:
        """Evolve a rule again along its own vote, against what all the others leave."""
        outputs, values = member.vote
        if self.monitor.stopped or not values.any():
            return
        ensemble.withdraw(member)
        direction = Vote(outputs, values / np.abs(values).max())
        if rule := self._find(ensemble, direction, REFINE_SAMPLE_ROWS, member.rule):
            mask = self.everything.words(rule)[0]
            if ensemble.benefit(mask, member.vote) > ensemble.benefit(member.mask, member.vote):
                member.rule, member.mask = rule, mask
        ensemble.loss.add(member.mask, member.vote)
        ensemble.refit_member(member)

    def _find(
        self, ensemble: Ensemble, direction: Vote, n_rows: int, start: Population | None = None
    ) -> Population | None:
        """Run one round: evolve a rule on a sample of the residuals along a direction."""
        seed = self.seed + 3 * self.round
        if self.round == len(self.run.rules):
            rows, residuals = ensemble.loss.sample(direction, n_rows, seed + 1)
            rule = Rule()
            if len(rows):
                self.evaluator.focus(self.everything.layout.rows[rows], residuals)
                reseed(seed + 2)
                search = self.evolve.run(self.steps, self.monitor, start)
                if search is None:
                    return None
                rule = search.rule if search.feasible else rule
            rule.seed = -1
            self.run.add(rule, self.monitor)
            self.monitor.end_rule(done=min(1.0, (self.round + 1) / self.n_rounds))
        self.round += 1
        return self.evaluator.pack([self.run.rules[self.round - 1]])
