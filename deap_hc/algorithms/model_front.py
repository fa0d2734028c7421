"""The model front: NSGA-II on whole lists, for hF against the number of rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from deap_hc._random import draw_seed
from deap_hc._types import Floats, Ints
from deap_hc.algorithms.crowding import rank_and_crowding, tournament_by_position
from deap_hc.algorithms.lists import LEAST_GAIN, Lists, RuleList
from deap_hc.evaluation import Evaluator
from deap_hc.rules import Condition, Conjunction, DecisionList, Rule, ScoreTable, TrainingSet
from deap_hc.rules.simplify import simplify

N_GENERATIONS, CROSSOVER_RATE = 30, 0.1
#: Insertions tried for each size of the first lists, and for each child.
SEED_TRIES, CHILD_TRIES = 4, 3
#: The first lists stop growing after this many rounds without a useful rule.
SEED_PATIENCE = 10


@dataclass(frozen=True, eq=False, repr=False)
class ModelFront:
    """Decision lists, smallest first, each better on held-out rows than all before it.

    Attributes
    ----------
    models : tuple of DecisionList
        With consequents refitted on the training and the held-out rows together.
    scores : ndarray
        Each one's hF on the held-out rows, before that. The front was chosen on those rows, so
        these lean a little high.
    """

    models: tuple[DecisionList, ...]
    scores: Floats

    def __len__(self) -> int:
        return len(self.models)

    def __iter__(self) -> Iterator[DecisionList]:
        return iter(self.models)

    def __repr__(self) -> str:
        return f"<ModelFront: {len(self)} lists of {self.sizes[0]} to {self.sizes[-1]} rules>"

    @property
    def sizes(self) -> Ints:
        """Each list's number of rules."""
        return np.array([len(model) for model in self])

    def table(self) -> pd.DataFrame:
        """Give a line per list: its rules, its conditions and its held-out hF."""
        conditions = [model.n_conditions for model in self]
        return pd.DataFrame({"rules": self.sizes, "conditions": conditions, "hF": self.scores})

    def best(self, max_rules: float = np.inf, max_conditions: float = np.inf) -> DecisionList:
        """Give the best list within these limits."""
        within = [m for m in self if len(m) <= max_rules and m.n_conditions <= max_conditions]
        if not within:
            raise ValueError("The limits on rules and conditions cannot be below 0.")
        return within[-1]


def hold_out(data: TrainingSet, fraction: float) -> tuple[Ints, Ints]:
    """Split the rows at random in training and held-out ones, with each class in proportion."""
    n_held = max(1, round(fraction * len(data)))
    if n_held >= len(data):
        raise ValueError(f"Holding out {n_held} of {len(data)} samples leaves none to learn from.")
    chance = np.random.default_rng(draw_seed()).random(len(data))
    by_class = np.lexsort((chance, data.targets.codes))
    held = by_class[((np.arange(n_held) + 0.5) * len(data) / n_held).astype(int)]
    return np.delete(np.arange(len(data)), held), np.sort(held)


def evolve_model_front(
    pool: Iterable[Rule],
    evaluator: Evaluator,
    data: TrainingSet,
    held_out: Ints,
    *,
    start: Iterable[Rule] = (),
    max_rules: int = 200,
    population_size: int = 30,
    n_generations: int = N_GENERATIONS,
) -> ModelFront:
    """Evolve lists of the pool's rules, and keep those that held-out rows bear out.

    Parameters
    ----------
    pool : iterable of Rule
    evaluator : Evaluator
        On the rows that made the rules. The lists are evolved there.
    data : TrainingSet
        Those rows and the held-out ones.
    held_out : ndarray
        The positions of the latter.
    start : iterable of Rule, optional
        A list, such as covering's, whose pruned forms join the first population.
    max_rules, population_size, n_generations : int
    """
    lists = Lists(evaluator, evaluator.pack(pool), np.random.default_rng(draw_seed()))
    archive = _Archive(lists, max_rules)
    try:
        archive.grow()
        archive.shrink(lists.scored(evaluator.pack(start)))
        _evolve(archive, population_size, n_generations)
        archive.fill()
    finally:
        evaluator.reset()

    @cache
    def simplified(conditions: tuple[Condition, ...]) -> Conjunction:
        return simplify(conditions, data.X)[0]

    validation, models, scores = data.take(held_out), [], [-1.0]
    for size in sorted(archive.best):
        rules = [tuple(rule) for rule in archive.best[size].rules]
        score = _score(_fit(map(Conjunction, rules), evaluator.data), validation)
        if score > scores[-1]:
            models.append(_fit(map(simplified, rules), data))
            scores.append(score)
    return ModelFront(tuple(models), np.array(scores[1:]))


class _Archive:
    """Makes lists, and keeps the best of each size."""

    def __init__(self, lists: Lists, max_rules: int) -> None:
        self.lists, self.max_rules = lists, max_rules
        self.best: dict[int, RuleList] = {}

    def keep(self, found: RuleList) -> RuleList:
        size = len(found.rules)
        if size <= self.max_rules and (size not in self.best or found.hF > self.best[size].hF):
            self.best[size] = found
        return found

    def vary(self, child: RuleList, n_tries: int, limit: int) -> RuleList:
        """Insert rules, then drop the useless ones and those over the limit."""
        for _ in range(n_tries):
            child = self.lists.grown(child)
        limit = min(max(limit, 1), self.max_rules)
        while len(child.rules) > limit or child.loss.min(initial=np.inf) < LEAST_GAIN:
            child = self.lists.pruned(child)
        return self.keep(child)

    def grow(self) -> None:
        """Build a list up from no rule, for as long as it finds useful ones."""
        found, idle = self.keep(self.lists.scored(self.lists.pool.empty())), 0
        while len(found.rules) < self.max_rules and idle < SEED_PATIENCE:
            n_sizes = len(self.best)
            found = self.vary(found, SEED_TRIES, len(found.rules) + 1)
            idle = 0 if len(self.best) > n_sizes else idle + 1

    def shrink(self, found: RuleList) -> None:
        """Prune a list down to no rule, in long steps while it is far too large."""
        while len(self.keep(found).rules):
            found = self.lists.pruned(found, max(1, (len(found.rules) - self.max_rules) // 8))

    def fill(self) -> None:
        """Carry each gain down to the smaller sizes, of which a population holds only some."""
        for size in range(max(self.best), 0, -1):
            if size in self.best:
                self.keep(self.lists.pruned(self.best[size]))


def _evolve(archive: _Archive, population_size: int, n_generations: int) -> None:
    size, rng = min(population_size, len(archive.best)), archive.lists.rng
    population = _survivors([*archive.best.values()], size)
    for _ in range(n_generations):
        children = []
        for first, second in tournament_by_position(len(population), 2 * size, 2).reshape(-1, 2):
            child = population[first]
            if rng.random() < CROSSOVER_RATE:
                child = archive.lists.crossed(child, population[second])
            limit = len(child.rules) + int(rng.integers(-1, 2))
            children.append(archive.vary(child, CHILD_TRIES, limit))
        population = _survivors(population + children, size)


def _survivors(population: list[RuleList], size: int) -> list[RuleList]:
    distinct = {(each.hF, -len(each.rules)): each for each in population}
    scores, members = ScoreTable.of(list(distinct), np.zeros(len(distinct))), [*distinct.values()]
    return [members[i] for i in rank_and_crowding(scores, size)]


def _fit(antecedents: Iterable[Conjunction], data: TrainingSet) -> DecisionList:
    """Fit a list whose default rule, unlike covering's, has the consequent of the rows left."""
    model = DecisionList.fit([*antecedents, Conjunction(())], data)
    if model.antecedents[-1].n_conditions:  # no row is left
        return model
    parts = model.antecedents[:-1], model.counts[:-1], model.support[:-1]
    return DecisionList(
        data.schema, data.codec, *parts, smoothing=model.smoothing, threshold=model.threshold
    )


def _score(model: DecisionList, data: TrainingSet) -> float:
    deciding, true = model.deciding_rule(data.X), data.targets.nodes
    predicted = model.predicted[deciding]
    return float(2 * (predicted * true).sum() / (predicted.sum() + true.sum()))
