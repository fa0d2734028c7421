"""Selection by fronts and by distance to the utopian point. It works on any DEAP individuals."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import moocore
import numpy as np
from numpy.typing import ArrayLike

from deap_hc._jit import kernel
from deap_hc._random import draw_seed
from deap_hc._types import Bools, Floats, Ints
from deap_hc.tools.forms import view_of

Individual = TypeVar("Individual")


def distance_to_utopia(
    values: Floats, utopia: ArrayLike | None = None, weights: ArrayLike = 1.0
) -> Floats:
    """Give each row's weighted distance to ``utopia``: by default, each column's best value."""
    gap = (values.max(axis=0) if utopia is None else np.asarray(utopia)) - values
    distance: Floats = np.sqrt((gap * gap * np.asarray(weights)).sum(axis=1))
    return distance


def _survive(
    values: Floats, k: int, epsilon: float = 0.01, utopia: ArrayLike | None = None
) -> Ints:
    front, cleared = moocore.pareto_rank(values, maximise=True), np.zeros(len(values), bool)
    chance = np.random.default_rng(draw_seed()).random(len(values))
    order = np.lexsort((chance, front))
    _clear(values[order], front[order].astype(np.int64), float(epsilon), cleared)
    distance = distance_to_utopia(values, utopia)
    return order[np.lexsort((distance[order], front[order], cleared))[:k]]


@kernel
def _clear(values: Floats, front: Ints, epsilon: float, cleared: Bools) -> None:
    """Mark each row that is within epsilon of an earlier, unmarked one in its (sorted) front."""
    for i in range(len(values)):
        j = i - 1
        while j >= 0 and front[j] == front[i] and not cleared[i]:
            squares = 0.0
            for objective in range(values.shape[1]):
                gap = values[i, objective] - values[j, objective]
                squares += gap * gap
            cleared[i] = squares < epsilon * epsilon and not cleared[j]
            j -= 1


def _tournament(
    values: Floats, k: int, objective_weights: ArrayLike = 1.0, utopia: ArrayLike | None = None
) -> Ints:
    front = moocore.pareto_rank(values, maximise=True)
    rng = np.random.default_rng(draw_seed())
    distance = distance_to_utopia(values, utopia, objective_weights)
    ranking = np.lexsort((rng.random(len(values)), distance, front))
    winners: Ints = ranking[rng.integers(len(values), size=(2, k)).min(axis=0)]
    return winners


def _on_population(choose: Callable[..., Ints]) -> Callable[..., Any]:
    return lambda population, k, **settings: population[choose(population.values, k, **settings)]


def _weighted_values(individuals: Sequence[Any]) -> Floats:
    if not all(individual.fitness.valid for individual in individuals):
        raise ValueError("Evaluate every individual before selecting.")
    return np.array([individual.fitness.wvalues for individual in individuals], float)


@view_of(_on_population(_survive))
def selReferencePoint(
    individuals: Sequence[Individual],
    k: int,
    epsilon: float = 0.01,
    utopia: ArrayLike | None = None,
) -> list[Individual]:
    """Choose survivors by front, then by distance to the utopian point, thinning out the alike.

    Of individuals in one front that lie closer than ``epsilon``, one is kept at random. The
    others come after every front, so they survive only where places would stay empty.

    Parameters
    ----------
    individuals : list
    k : int
    epsilon : float
    utopia : float or sequence, optional
        In terms of ``fitness.wvalues``. By default, the best value present of each objective.
    """
    if not individuals:
        return []
    return [individuals[i] for i in _survive(_weighted_values(individuals), k, epsilon, utopia)]


@view_of(_on_population(_tournament))
def selUtopiaTournament(
    individuals: Sequence[Individual],
    k: int,
    objective_weights: ArrayLike = 1.0,
    utopia: ArrayLike | None = None,
) -> list[Individual]:
    """Hold ``k`` binary tournaments: the better front wins, then the smaller weighted distance.

    ``objective_weights`` multiply the squared gap of each objective; ``utopia`` is as in
    :func:`selReferencePoint`.
    """
    return [
        individuals[i]
        for i in _tournament(_weighted_values(individuals), k, objective_weights, utopia)
    ]
