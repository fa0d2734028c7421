"""Weighted and lexicographic selection (Pereira 2018, sections 6.2 and 6.3).

They work on any DEAP individuals, by ``fitness.wvalues``, and give references. A rule that breaks
the evaluator's limits loses to any that breaks them less.

The lexicographic filter keeps the individuals within tolerance of the best on the first objective,
then of those on the next, and so on. Among the last left the highest first objective wins, then
chance. Tolerance is measured from the best value, never between pairs, where it is not transitive.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from deap_hc._jit import kernel
from deap_hc._random import below, draw_seed, stream
from deap_hc._types import Floats, Ints
from deap_hc.rules import Population, ScoreTable
from deap_hc.tools.forms import view_of

T = TypeVar("T")
_NO_TOLERANCE = np.zeros(1)


def lexicographic(
    scores: ScoreTable, k: int, *, tolerances: Sequence[float], tournsize: int = 0
) -> Ints:
    """Give the positions of ``k`` tournament winners or, with no ``tournsize``, the ``k`` best."""
    return _pick(scores.values, scores.violation, k, _one_each(tolerances, scores), tournsize)


def weighted(scores: ScoreTable, k: int, *, weights: Sequence[float], tournsize: int = 0) -> Ints:
    """Like :func:`lexicographic`, on the weighted sum of the raw values."""
    total = np.einsum("ro,o->r", scores.values, _one_each(weights, scores)).reshape(-1, 1)
    return _pick(total, scores.violation, k, _NO_TOLERANCE, tournsize)


def _form(pick: Callable[..., Ints], **defaults: Any) -> Callable[..., Population]:
    def form(rules: Population, k: int = 1, **settings: Any) -> Population:
        return rules.take(pick(rules.fitness, k, **(defaults | settings))) if k else rules.empty()

    return form


def _references(pick: Callable[..., Ints], pool: Sequence[T], k: int, **settings: Any) -> list[T]:
    if not k:
        return []
    wvalues = [individual.fitness.wvalues for individual in pool]  # type: ignore[attr-defined]
    if not wvalues or not all(wvalues):
        raise ValueError("Selection needs individuals, each with a valid fitness.")
    return [pool[i] for i in pick(ScoreTable.of(wvalues, np.zeros(len(pool))), k, **settings)]


@view_of(_form(lexicographic, tournsize=3))
def selLexicographic(
    individuals: Sequence[T], k: int, tolerances: Sequence[float], tournsize: int = 3
) -> list[T]:
    """Hold ``k`` tournaments, each decided by the lexicographic filter."""
    return _references(lexicographic, individuals, k, tolerances=tolerances, tournsize=tournsize)


@view_of(_form(lexicographic))
def selEliteLexicographic(individuals: Sequence[T], k: int, tolerances: Sequence[float]) -> list[T]:
    """Take the winner of the lexicographic filter, then the winner of the rest, ``k`` times."""
    return _references(lexicographic, individuals, k, tolerances=tolerances)


@view_of(_form(lexicographic))
def bestLexicographic(individuals: Sequence[T], tolerances: Sequence[float]) -> T:
    """Give the winner of the lexicographic filter."""
    return selEliteLexicographic(individuals, 1, tolerances)[0]


@view_of(_form(weighted, tournsize=3))
def selWeighted(
    individuals: Sequence[T], k: int, weights: Sequence[float], tournsize: int = 3
) -> list[T]:
    """Hold ``k`` tournaments, each won by the highest weighted sum of the objectives."""
    return _references(weighted, individuals, k, weights=weights, tournsize=tournsize)


@view_of(_form(weighted))
def selEliteWeighted(individuals: Sequence[T], k: int, weights: Sequence[float]) -> list[T]:
    """Take the ``k`` highest weighted sums, best first."""
    return _references(weighted, individuals, k, weights=weights)


@view_of(_form(weighted))
def bestWeighted(individuals: Sequence[T], weights: Sequence[float]) -> T:
    """Give the highest weighted sum."""
    return selEliteWeighted(individuals, 1, weights)[0]


def _one_each(settings: Sequence[float], scores: ScoreTable) -> Floats:
    if len(settings) != scores.values.shape[1] or not all(0 <= s < np.inf for s in settings):
        raise ValueError(
            f"Each of the {scores.values.shape[1]} objectives needs one weight or tolerance of at "
            f"least 0, but got {tuple(settings)}."
        )
    return np.array(settings, dtype=float)


def _pick(values: Floats, violation: Floats, k: int, tolerances: Floats, tournsize: int) -> Ints:
    n_winners = k if tournsize > 0 else min(k, len(values))
    return _winners(values, violation, n_winners, tolerances, tournsize, draw_seed())


@kernel
def _winners(
    values: Floats, violation: Floats, k: int, tolerances: Floats, tournsize: int, seed: int
) -> Ints:
    """``values`` is individuals x objectives."""
    rng, n, n_objectives = stream(seed), len(values), len(tolerances)
    winners, members = np.empty(k, np.int64), np.empty(max(n, tournsize), np.int64)
    taken = np.zeros(n, np.int64)
    for turn in range(k):
        left = 0
        for i in range(tournsize if tournsize > 0 else n):
            members[left] = below(rng, n) if tournsize > 0 else i
            left += tournsize > 0 or not taken[i]
        for stage in range(-1, n_objectives + 1):  # violation, each objective, the first again
            column = stage if 0 <= stage < n_objectives else 0
            best = -np.inf
            for i in range(left):
                best = max(
                    best, -violation[members[i]] if stage < 0 else values[members[i], column]
                )
            floor, kept = best - (tolerances[column] if column == stage else 0.0), 0
            for i in range(left):
                members[kept] = members[i]
                kept += (
                    -violation[members[i]] if stage < 0 else values[members[i], column]
                ) >= floor
            left = kept
        winners[turn] = members[below(rng, left)]
        taken[winners[turn]] = 1
    return winners
