"""Make a rule as short to read as it can be, without changing which training rows it covers."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from math import inf
from typing import NamedTuple, Self

import numpy as np

from deap_hc._jit import kernel
from deap_hc._types import Bits, Floats, Ints
from deap_hc.rules.bits import pack_bits, set_bits, unpack_bits
from deap_hc.rules.condition import Condition
from deap_hc.rules.conjunction import Conjunction


def simplify(
    conditions: Iterable[Condition], X: Floats, rows: Ints | None = None
) -> tuple[Conjunction, Ints]:
    """Drop redundant conditions and round the thresholds.

    Parameters
    ----------
    conditions : iterable of Condition
    X : ndarray
        The encoded training table.
    rows : ndarray, optional
        The rows that reach the rule; by default, all.

    Returns
    -------
    antecedent : Conjunction
    covered : ndarray
        The positions, among those rows, that it covers.
    """
    halves = [half for condition in conditions for half in _halves(condition)]
    reaching = slice(None) if rows is None else rows
    values = {column: X[:, column][reaching] for column in {half.column for half in halves}}
    tests = [_Test.of(half, values[half.column]) for half in halves]
    n_rows = len(X) if rows is None else len(rows)
    everything = pack_bits(np.ones(n_rows, dtype=bool))
    covered = _passing_from(tests, everything)[0]
    if covered.any():
        tests = _simplest(_needed(tests, everything), everything)
    antecedent = Conjunction(_rejoin(test.condition for test in tests))
    return antecedent, np.flatnonzero(unpack_bits(covered, n_rows))


def shortest_between(inside: float, outside: float) -> float:
    """Give the number with the fewest digits from ``inside`` up to but not including ``outside``.

    Among equally short numbers it takes the one nearest to the middle.

    Examples
    --------
    >>> shortest_between(0.4137, 0.4702)
    0.44
    """
    low, high = min(inside, outside), max(inside, outside)
    if low < 0 < high or inside == 0:
        return 0.0
    for digits in range(17):
        for near in (inside / 2 + outside / 2, inside):
            rounded = float(f"{near:.{digits}e}")
            if low <= rounded <= high and rounded != outside:
                return rounded
    return inside


def _halves(condition: Condition) -> list[Condition]:
    if condition.lower == -inf or condition.upper == inf:
        return [condition]
    return [condition._replace(upper=inf), condition._replace(lower=-inf)]


class _Test(NamedTuple):
    """One bound or set of categories, its column's values, and the rows that pass it."""

    condition: Condition
    x: Floats
    passing: Bits

    @classmethod
    def of(cls, condition: Condition, x: Floats) -> Self:
        if condition.categories is not None:
            passes = (np.isin(x, list(condition.categories)) != condition.negated) & ~np.isnan(x)
        else:
            passes = x <= condition.upper if condition.lower == -inf else x >= condition.lower
        return cls(condition, x, pack_bits(passes))


def _passing_from(tests: list[_Test], everything: Bits) -> list[Bits]:
    """Give the rows that pass ``tests[i:]``, for each ``i`` up to ``len(tests)``."""
    backwards = (test.passing for test in reversed(tests))
    return list(accumulate(backwards, np.bitwise_and, initial=everything))[::-1]


def _needed(tests: list[_Test], everything: Bits) -> list[_Test]:
    """Drop the tests that the others imply, trying the weakest first."""
    tests = sorted(tests, key=lambda test: -int(np.bitwise_count(test.passing).sum()))
    covered, *later = _passing_from(tests, everything)
    needed, earlier = [], everything
    for test, passing_later in zip(tests, later, strict=True):
        if np.count_nonzero(earlier & passing_later ^ covered):
            needed.append(test)
            earlier = earlier & test.passing
    return needed


def _simplest(tests: list[_Test], everything: Bits) -> list[_Test]:
    """Shorten needed tests in turn, each as far as the rows that it alone keeps out allow."""
    covered, *later = _passing_from(tests, everything)
    shortened, earlier, changed = [], everything, False
    for test, passing_later in zip(tests, later, strict=True):
        shorter = _shorten(test.condition, test.x, covered, earlier & passing_later ^ covered)
        changed |= shorter != test.condition
        shortened.append(test if shorter == test.condition else _Test.of(shorter, test.x))
        earlier = earlier & shortened[-1].passing
    # A rounded bound may shut out the rows that another test was kept for.
    needed = _needed(shortened, everything) if changed else shortened
    return shortened if len(needed) == len(shortened) else _simplest(needed, everything)


def _shorten(test: Condition, x: Floats, covered: Bits, kept_out: Bits) -> Condition:
    if test.categories is not None:
        deciding = np.unique(x[unpack_bits(kept_out if test.negated else covered, len(x))])
        return test._replace(categories=frozenset(map(int, deciding[~np.isnan(deciding)])))
    least_out, most_out = _range(x, kept_out)
    if least_out > most_out:  # only missing values fail it
        return Condition(test.column)
    least, most = _range(x, covered)
    if test.lower == -inf:
        return Condition(test.column, upper=_threshold(most, least_out))
    return Condition(test.column, lower=_threshold(least, most_out))


@kernel
def _range(x: Floats, rows: Bits) -> tuple[float, float]:
    """Give the least and the greatest known value of some rows; with none, ``(inf, -inf)``."""
    least, most = inf, -inf
    for row in set_bits(rows):
        least = x[row] if x[row] < least else least
        most = x[row] if x[row] > most else most
    return float(least), float(most)


@lru_cache(1024)  # counts and categories bring the same few pairs
def _threshold(inside: float, outside: float) -> float:
    """Between whole numbers stay whole, so that the bound of an ordered column is a category."""
    shortest = shortest_between(inside, outside)
    return inside if inside.is_integer() and outside.is_integer() and shortest % 1 else shortest


def _rejoin(tests: Iterable[Condition]) -> tuple[Condition, ...]:
    intervals: dict[int, Condition] = {}
    sets = []
    for test in tests:
        if test.categories is None:
            other = intervals.get(test.column, test)
            lower, upper = max(test.lower, other.lower), min(test.upper, other.upper)
            intervals[test.column] = Condition(test.column, lower, upper)
        else:
            sets.append(test)
    return tuple(sorted([*intervals.values(), *sets], key=lambda test: test.column))
