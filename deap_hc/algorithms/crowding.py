"""NSGA-II's two selections (Deb et al. 2002), on arrays of scores and as DEAP operators."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from deap_hc._random import draw_seed
from deap_hc._types import Ints
from deap_hc.rules import Population, ScoreTable
from deap_hc.tools.forms import view_of

T = TypeVar("T")


def rank_and_crowding(scores: ScoreTable, k: int) -> Ints:
    """Give the positions of the ``k`` survivors, best first.

    This is pymoo's ``RankAndCrowding``, made of its own sorting and crowding distance, without an
    object per individual. Those that break a constraint come last, the least violation first.
    """
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    feasible = np.flatnonzero(scores.violation == 0)
    costs, n = -scores.values[feasible], len(scores)
    rank, crowding = np.full(n, n), np.zeros(n)
    for level, front in enumerate(NonDominatedSorting().do(costs, n_stop_if_ranked=k)):
        members = feasible[front]
        rank[members] = level
        crowding[members] = calc_crowding_distance(costs[front]) if len(front) > 2 else np.inf
    chance = np.random.default_rng(draw_seed()).random(n)
    return np.lexsort((chance, -crowding, rank, scores.violation))[:k]


def tournament_by_position(n: int, k: int, tournsize: int) -> Ints:
    """Give ``k`` times the earliest of ``tournsize`` random positions."""
    winners: Ints = np.random.default_rng(draw_seed()).integers(n, size=(tournsize, k)).min(axis=0)
    return winners


def _survivors(rules: Population, k: int) -> Population:
    return rules.take(rank_and_crowding(rules.fitness, k))


def _parents(rules: Population, k: int, tournsize: int = 2) -> Population:
    return rules.take(tournament_by_position(len(rules), k, tournsize))


@view_of(_survivors)
def selRankAndCrowding(individuals: Sequence[Any], k: int) -> list[Any]:
    """Take the best ``k`` of any DEAP individuals, by front and then by crowding distance."""
    wvalues = [individual.fitness.wvalues for individual in individuals]
    if not all(wvalues):
        raise ValueError("Selection needs individuals, each with a valid fitness.")
    violation = [getattr(individual.fitness, "violation", 0.0) for individual in individuals]
    return [individuals[i] for i in rank_and_crowding(ScoreTable.of(wvalues, violation), k)]


@view_of(_parents)
def selCrowdedTournament(individuals: Sequence[T], k: int, tournsize: int = 2) -> list[T]:
    """Hold ``k`` tournaments among individuals in the order that ``selRankAndCrowding`` gave."""
    return [individuals[i] for i in tournament_by_position(len(individuals), k, tournsize)]
