"""The evolution of one rule: the inner loop of Algorithm 2 in Pereira 2018."""

from dataclasses import dataclass
from typing import Any

from deap_hc.algorithms.front import updated_front
from deap_hc.algorithms.monitor import Monitor
from deap_hc.algorithms.steps import Steps
from deap_hc.evaluation.scoring import as_scoring
from deap_hc.rules import Population, Rule


class Search:
    """Follows one rule's evolution: keeps the best rule so far, and says when to stop.

    The best rule is ``toolbox.best`` of the front of all rules seen. So a lexicographic choice is
    anchored on the best values ever reached, and cannot drift down within its tolerances.
    """

    front: Population
    best: Population

    def __init__(
        self, steps: Steps, monitor: Monitor, n_generations: int, patience: int | None
    ) -> None:
        self.steps, self.monitor = steps, monitor
        self.n_generations, self.patience = n_generations, patience
        self.generation = -1
        self._improved_at = 0
        self._best_values: tuple[float, ...] = ()
        scoring = as_scoring(steps.toolbox.evaluate)
        single = scoring is not None and len(scoring.objectives) == 1
        self._maximum = scoring.objectives[0].maximum if scoring and single else float("inf")

    def observe(self, population: Population, n_evaluated: int) -> None:
        """Take in a generation."""
        self.generation += 1
        self.population = population
        front = updated_front(self.front if self.generation else population.empty(), population)
        if not self.generation or front is not self.front:
            self.front, self.best = front, self.steps.best(front)
            scores = self.best.fitness
            values, self.feasible = tuple(scores.values[0].tolist()), not scores.violation[0]
            if values != self._best_values:
                self._best_values, self._improved_at = values, self.generation
            self._points = front.fitness.values[front.fitness.violation == 0]
        self.monitor.end_generation(
            self.generation, population, n_evaluated, best=self._best_values, front=self._points
        )

    def goes_on(self, n_evaluations: int) -> bool:
        """Say whether to run another generation, of this many evaluations."""
        return (
            self.generation < self.n_generations
            and (self.patience is None or self.generation - self._improved_at < self.patience)
            and not (self.feasible and self._best_values[0] >= self._maximum)
            and self.monitor.allows(n_evaluations)
        )

    @property
    def rule(self) -> Rule:
        """The best rule so far."""
        (rule,) = self.best
        return rule


@dataclass(frozen=True)
class GeneticAlgorithm:
    """The settings of the generation loop. Calling it with a toolbox evolves one rule.

    Attributes
    ----------
    population_size, n_generations, n_elite : int
    crossover_rate, mutation_rate : float
    patience : int or None
        Stop after this many generations without a better rule.
    """

    population_size: int = 100
    n_generations: int = 100
    crossover_rate: float = 0.9
    mutation_rate: float = 0.3
    n_elite: int = 2
    patience: int | None = 50

    def __post_init__(self) -> None:
        if not 0 <= self.n_elite < self.population_size:
            raise ValueError(
                f"n_elite ({self.n_elite}) must be less than population_size "
                f"({self.population_size})."
            )

    def __call__(self, toolbox: Any, monitor: Monitor | None = None) -> Rule | None:
        """Give the best rule, or ``None`` if the monitor allows not even the first population."""
        search = self.run(Steps(toolbox), monitor or Monitor())
        return search.rule if search else None

    def run(self, steps: Steps, monitor: Monitor, start: Population | None = None) -> Search | None:
        """Evolve from ``start``, filled up with new rules."""
        if not monitor.allows(self.population_size):
            return None
        search = Search(steps, monitor, self.n_generations, self.patience)
        n_children = self.population_size - self.n_elite
        n_evaluated = self.population_size if steps.improve else n_children

        population = steps.population(max(0, self.population_size - len(start or ())))
        population = steps.local_search(start + population if start else population)
        population = steps.evaluate(population)
        search.observe(population, len(population))
        while search.goes_on(n_evaluated):
            elite = steps.elite(population, self.n_elite)
            if steps.improve:
                elite = steps.evaluate(steps.improve(elite))
            parents = steps.select(population, n_children)
            children = steps.mate(steps.pair(parents), self.crossover_rate)
            children = steps.mutate(children, self.mutation_rate)
            children = steps.local_search(children)
            population = elite + steps.evaluate(children)
            search.observe(population, n_evaluated)
        return search
