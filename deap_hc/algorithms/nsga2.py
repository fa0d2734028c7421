"""The evolution of one rule for several objectives at once, by NSGA-II (Deb et al. 2002)."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from deap_hc._types import Floats
from deap_hc.algorithms.crowding import selCrowdedTournament, selRankAndCrowding
from deap_hc.algorithms.evolution import Search
from deap_hc.algorithms.monitor import Monitor
from deap_hc.algorithms.steps import Steps
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.scoring import as_scoring
from deap_hc.rules import Population, Rule

#: The ``operators`` that make a toolbox select as NSGA-II does.
NSGA2_OPERATORS = {"select": selCrowdedTournament, "elite": selRankAndCrowding}


@dataclass(frozen=True, eq=False)
class RuleFront:
    """The candidates for one rule that no other dominated. Its items are ``Rule`` objects.

    Attributes
    ----------
    position : int
        Which rule of the list they were candidates for, from 0.
    objectives : tuple of str
    chosen : int
        The candidate that went into the list.
    population : Population
        Sorted by the first objective, best first.
    """

    position: int
    objectives: tuple[str, ...]
    chosen: int
    population: Population = field(repr=False)

    @property
    def values(self) -> Floats:
        """Candidates x objectives, on the rows that remained."""
        return self.population.fitness.values

    def __len__(self) -> int:
        return len(self.population)

    def __getitem__(self, position: int) -> Rule:
        (rule,) = self.population.take(np.array([position]))
        return rule

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.population)


@dataclass
class ParetoEvolution(ABC):
    """Evolves a front, keeps it, and gives the rule that ``toolbox.best`` chooses from it.

    Attributes
    ----------
    population_size, n_generations : int
    crossover_rate, mutation_rate : float
    patience : int or None
        Stop after this many generations in which the choice stayed the same.
    fronts : list of RuleFront
        One for each call.
    """

    population_size: int = 100
    n_generations: int = 100
    crossover_rate: float = 0.9
    mutation_rate: float = 0.3
    patience: int | None = 50
    fronts: list[RuleFront] = field(default_factory=list, init=False, repr=False)

    def __call__(self, toolbox: Any, monitor: Monitor | None = None) -> Rule | None:
        """Give the chosen rule, or ``None`` if the monitor allows not even the first population."""
        monitor = monitor or Monitor()
        if not monitor.allows(self.population_size):
            return None
        search = Search(Steps(toolbox), monitor, self.n_generations, self.patience)
        self.run(search.steps, search)
        if search.feasible:
            self.fronts.append(_front_of(search))
        return search.rule

    def pool(self, evaluator: Evaluator) -> Population:
        """Give the members of all fronts, which were evolved on this evaluator."""
        parts = [evaluator.pack([]), *(front.population for front in self.fronts)]
        while len(parts) > 1:  # in pairs, so that no gene is copied often
            parts = [reduce(add, parts[i : i + 2]) for i in range(0, len(parts), 2)]
        return replace(parts[0], grid=evaluator.grid, scores=None)

    @abstractmethod
    def run(self, steps: Steps, search: Search) -> None:
        """Evolve while the search goes on, and show it every generation."""


class NSGA2(ParetoEvolution):
    """NSGA-II on packed populations. Make its toolbox with ``operators=NSGA2_OPERATORS``.

    ``toolbox.elite`` picks the survivors among parents and children, and ``toolbox.select`` the
    next parents among those. A ``toolbox.improve`` makes one more child, of the rule chosen so far.
    """

    def run(self, steps: Steps, search: Search) -> None:
        size = self.population_size
        children = steps.evaluate(steps.local_search(steps.population(size)))
        population = steps.elite(_distinct(children), size)
        search.observe(children, size)
        while search.goes_on(size + bool(steps.improve)):
            parents = steps.select(population, size)
            children = steps.mate(steps.pair(parents), self.crossover_rate)
            children = steps.mutate(children, self.mutation_rate)
            if steps.improve:
                children += steps.improve(search.best)
            children = steps.evaluate(steps.local_search(children))
            population = steps.elite(_distinct(population + children), size)
            search.observe(population, len(children))


def _distinct(rules: Population) -> Population:
    return rules.take(np.unique(rules.keys(), return_index=True)[1])


def _front_of(search: Search) -> RuleFront:
    front = search.front.take(np.argsort(-search.front.fitness.values[:, 0], kind="stable"))
    chosen = np.abs(front.fitness.values - search.best.fitness.values).sum(axis=1).argmin()
    # Reading the rules needs the cuts alone, and a fitted estimator should not hold the rows.
    front.grid = grid = copy.copy(front.grid)
    grid.attributes = grid.attributes._replace(codes=grid.attributes.codes[:, :0].copy())
    scoring = as_scoring(search.steps.toolbox.evaluate)
    unnamed = (f"objective {i + 1}" for i in range(front.fitness.values.shape[1]))
    names = tuple((each.name for each in scoring.objectives) if scoring else unnamed)
    return RuleFront(search.monitor.n_rules, names, int(chosen), front)
