"""One rule's evolution as a pymoo problem, with a toolbox's operators in pymoo's clothes.

A solution's one variable is a ``Rule``. The operators hold no data: they find the toolbox in the
problem, so pymoo may copy an algorithm freely.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymoo.algorithms.base.genetic import GeneticAlgorithm
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.core.crossover import Crossover
from pymoo.core.duplicate import DuplicateElimination, NoDuplicateElimination
from pymoo.core.initialization import Initialization
from pymoo.core.mating import Mating
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.sampling import Sampling

from deap_hc._random import draw_seed, seeded
from deap_hc._types import Array, Bools
from deap_hc.algorithms.evolution import Search
from deap_hc.algorithms.nsga2 import ParetoEvolution
from deap_hc.algorithms.steps import Steps
from deap_hc.evaluation.scoring import as_scoring
from deap_hc.rules import Population

#: pymoo's 100 tries at new children are wasted on the last few rows, which allow few rules.
MAX_MATINGS = 3
PENALTY = 1e6


class RuleProblem(Problem):
    """Find rules for the rows that remain. ``F`` is minus the objectives; ``G`` the violation.

    Parameters
    ----------
    toolbox : deap.base.Toolbox
        From ``make_toolbox``.
    constrained : bool
        If false, a violation is a penalty in ``F``, for algorithms that take no constraints.
    """

    def __init__(self, toolbox: Any, constrained: bool = True) -> None:
        self.steps, self.grid = Steps(toolbox), toolbox.evaluator.grid
        scoring = as_scoring(toolbox.evaluate)
        n_objectives = len(
            scoring.objectives if scoring else toolbox.evaluate(toolbox.individual())
        )
        super().__init__(n_var=1, n_obj=n_objectives, n_ieq_constr=int(constrained), vtype=object)

    def pack(self, X: Array, *, scored: bool = False) -> Population:
        """Give pymoo's variables as a population."""
        return Population.of(X.ravel(), self.grid, scored=scored)

    def _evaluate(self, X: Array, out: dict[str, Array], *args: Any, **kwargs: Any) -> None:
        scores = self.steps.evaluate(self.pack(X)).fitness
        for rule, values in zip(X.ravel(), scores, strict=True):
            rule.fitness.values = values
        if self.n_ieq_constr:
            out["F"], out["G"] = -scores.values, scores.violation[:, None]
        else:
            out["F"] = PENALTY * scores.violation[:, None] - scores.values


class RuleSampling(Sampling):
    """``toolbox.population``."""

    def _do(self, problem: RuleProblem, n: int, *args: Any, **kwargs: Any) -> Array:
        return _variables(lambda: problem.steps.population(n), kwargs)


class RuleCrossover(Crossover):
    """``toolbox.pair``, then ``toolbox.mate`` on each pair with probability ``rate``."""

    def __init__(self, rate: float = 0.9) -> None:
        super().__init__(n_parents=2, n_offsprings=2, prob=1.0)
        self.rate = rate

    def _do(self, problem: RuleProblem, X: Array, *args: Any, **kwargs: Any) -> Array:
        steps, parents = problem.steps, problem.pack(X.swapaxes(0, 1))
        children = _variables(lambda: steps.mate(steps.pair(parents), self.rate), kwargs)
        return children.reshape(-1, 2, 1).swapaxes(0, 1)


class RuleMutation(Mutation):
    """``toolbox.mutate`` on each child with probability ``rate``."""

    def __init__(self, rate: float = 0.3) -> None:
        super().__init__(prob=1.0)
        self.rate = rate

    def _do(self, problem: RuleProblem, X: Array, *args: Any, **kwargs: Any) -> Array:
        return _variables(lambda: problem.steps.mutate(problem.pack(X), self.rate), kwargs)


class RuleRepair(Repair):
    """``toolbox.local_search``."""

    def _do(self, problem: RuleProblem, X: Array, **kwargs: Any) -> Array:
        return _variables(lambda: problem.steps.local_search(problem.pack(X)), kwargs)


class RuleDuplicates(DuplicateElimination):
    """Drops rules with the same conditions; pymoo's default needs numeric variables."""

    def _do(self, pop: Any, other: Any, is_duplicate: Bools) -> Bools:
        seen = set() if other is None else {frozenset(each.X[0]) for each in other}
        for i, individual in enumerate(pop):
            conditions = frozenset(individual.X[0])
            is_duplicate[i] = conditions in seen
            seen.add(conditions)
        return is_duplicate


def for_rules(algorithm: Any, crossover_rate: float = 0.9, mutation_rate: float = 0.3) -> Any:
    """Give a copy of a pymoo genetic algorithm that has the operators above in place of its own.

    Examples
    --------
    >>> from pymoo.algorithms.moo.sms import SMSEMOA
    >>> for_rules(SMSEMOA(pop_size=20)).mating.crossover.name
    'RuleCrossover'
    """
    if not isinstance(algorithm, GeneticAlgorithm) or not isinstance(algorithm.mating, Mating):
        raise ValueError(
            "The algorithm must be a pymoo genetic algorithm with crossover and mutation, such as "
            f"NSGA3, SMSEMOA or MOEAD, not {type(algorithm).__name__}."
        )
    algorithm = copy.deepcopy(algorithm)
    mating = algorithm.mating
    mating.crossover, mating.mutation = RuleCrossover(crossover_rate), RuleMutation(mutation_rate)
    mating.repair = algorithm.repair = RuleRepair()
    mating.n_max_iterations = MAX_MATINGS
    if not isinstance(algorithm.eliminate_duplicates, NoDuplicateElimination):
        mating.eliminate_duplicates = algorithm.eliminate_duplicates = RuleDuplicates()
    # A first population thinned of duplicates would be too small for some algorithms.
    algorithm.initialization = Initialization(RuleSampling(), repair=RuleRepair())
    return algorithm


@dataclass
class PymooEvolution(ParetoEvolution):
    """Evolves one rule's front with any genetic algorithm of pymoo's.

    Attributes
    ----------
    algorithm : pymoo algorithm, or its class
        An instance keeps its own population size.
    """

    algorithm: Any = None

    def __post_init__(self) -> None:
        algorithm = self.algorithm
        if callable(algorithm):
            try:
                algorithm = algorithm(pop_size=self.population_size)
            except TypeError as error:
                raise ValueError(f"Give an instance of this algorithm: {error}.") from error
        self._template = for_rules(algorithm, self.crossover_rate, self.mutation_rate)
        self.population_size = self._template.pop_size

    def run(self, steps: Steps, search: Search) -> None:
        algorithm = copy.deepcopy(self._template)
        problem = RuleProblem(steps.toolbox, constrained=not isinstance(algorithm, MOEAD))
        algorithm.setup(problem, termination=("n_gen", self.n_generations + 1), seed=draw_seed())
        while True:
            generation, n_evaluations = algorithm.n_iter, algorithm.evaluator.n_eval
            while algorithm.n_iter == generation:  # some take a step per child
                algorithm.next()
            survivors = problem.pack(algorithm.pop.get("X"), scored=True)
            search.observe(survivors, algorithm.evaluator.n_eval - n_evaluations)
            if not (algorithm.has_next() and search.goes_on(algorithm.n_offsprings)):
                return


def _variables(step: Callable[[], Population], options: dict[str, Any]) -> Array:
    """Run a step on pymoo's generator, and give its rules as a column of objects."""
    generator = np.random.default_rng(options.get("random_state"))
    with seeded(int(generator.integers(2**62))):
        rules = step()
    return np.fromiter(rules, dtype=object, count=len(rules))[:, None]
