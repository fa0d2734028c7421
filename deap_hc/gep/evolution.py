"""The first phase: discovering the rules of one class (Figure 1 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deap_hc.algorithms.monitor import Monitor
from deap_hc.algorithms.steps import Steps
from deap_hc.gep.genome import Genome, Genomes
from deap_hc.gep.objectives import Scored, sensitivity, specificity
from deap_hc.gep.selection import distance_to_utopia
from deap_hc.tools.forms import population_form


@dataclass(frozen=True)
class Evolution:
    """The settings of the generation loop. Calling it with a toolbox evolves one class's rules.

    Attributes
    ----------
    population_size, n_generations : int
    crossover_rate : float
        The chance of each of the two recombinations, per pair.
    transposition_rate : float
        The chance of each of the two transpositions, per child.
    """

    population_size: int = 100
    n_generations: int = 40
    crossover_rate: float = 0.3
    transposition_rate: float = 0.1

    def __call__(self, toolbox: Any, monitor: Monitor | None = None) -> list[Genome]:
        """Give the archive, best first: the rules that won rows in the token competition."""
        steps, monitor, n = _Steps(toolbox), monitor or Monitor(), self.population_size
        if not monitor.allows(n):
            return []
        population = steps.score(steps.local_search(steps.population(n)))
        archive = steps.compete(population)
        steps.observe(0, population, archive, monitor)
        for generation in range(1, self.n_generations + 1):
            if not monitor.allows(n):
                break
            children = steps.select(population, n).genomes
            children = steps.mate(children, self.crossover_rate)
            children = steps.mate_two_points(children, self.crossover_rate)
            children = steps.mutate(children, 1.0)
            children = steps.transpose(children, self.transposition_rate)
            children = steps.transpose_root(children, self.transposition_rate)
            scored = steps.score(steps.local_search(children))
            previous, population = population, steps.survive(population + scored, n)
            archive = steps.compete(archive + scored)
            steps.follow(previous, population)
            steps.observe(generation, population, archive, monitor)
        if len(archive):
            polished = steps.score(steps.polish(Genomes.pack(list(archive))))
            archive = steps.compete(archive + polished)
        return list(archive)


class _Steps(Steps):
    """The entries of AR-NSGEP's toolbox, each as one call on a population."""

    def __init__(self, toolbox: Any) -> None:
        super().__init__(toolbox, self._as_population)
        self.survive = self.adapt("survive", like="select")
        self.mate_two_points = self.adapt("mate_two_points", like="mate")
        self.transpose = self.adapt("transpose", like="mutate")
        self.transpose_root = self.adapt("transpose_root", like="mutate")
        self.polish = self.adapt("polish", like="mutate")
        self.score = population_form(toolbox.evaluate) or self._score_each
        functions = np.array([objective.function for objective in toolbox.objectives])
        self._roc_axes = np.array([functions == sensitivity, functions == specificity])
        self._roc_weights = np.ones(2)
        toolbox.objective_weights[:] = 1

    def compete(self, rules: Scored) -> Scored:
        """Keep the rules that win rows."""
        winners = self.toolbox.compete(rules.stats.hits, self.toolbox.merit(rules))
        return rules[np.asarray(winners, int)]

    def follow(self, previous: Scored, population: Scored) -> None:
        """Adapt the tournament's weights to how the best rule has moved in ROC space."""
        weights, points = self.toolbox.objective_weights, []
        for rules in (previous, population):
            best = distance_to_utopia(rules.values, 1.0, weights).argmin()
            points.append(
                np.array([sensitivity(rules.stats)[best], specificity(rules.stats)[best]])
            )
        self._roc_weights = self.toolbox.adapt(self._roc_weights, *points)
        for axis, weight in zip(self._roc_axes, self._roc_weights, strict=True):
            weights[axis] = weight

    def observe(
        self, generation: int, population: Scored, archive: Scored, monitor: Monitor
    ) -> None:
        """Log a generation."""
        best = (archive if len(archive) else population).values[0].tolist()
        monitor.end_generation(
            generation, population, len(population), best=best, front=archive.values
        )

    def _score_each(self, genomes: Genomes) -> Scored:
        values = np.array(list(self.toolbox.map(self.toolbox.evaluate, list(genomes))), float)
        n_objectives = len(self.toolbox.objectives)
        if values.shape != (len(genomes), n_objectives) or not np.isfinite(values).all():
            raise ValueError(
                f"toolbox.evaluate must return a tuple of {n_objectives} finite values."
            )
        return Scored(genomes, self.toolbox.task.measure(genomes), values)

    def _as_population(self, individuals: Sequence[Genome], scored: bool = False) -> Any:
        genomes = Genomes.pack(individuals)
        if not scored:
            return genomes
        values = np.array([individual.fitness.values for individual in individuals], float)
        return Scored(genomes, self.toolbox.task.measure(genomes), values)
