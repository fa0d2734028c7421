"""Make a rule as short to read as it can be, without changing which training rows it covers."""

from collections.abc import Iterable
from math import inf

import numpy as np

from deap_hc._types import Bools, Floats, Ints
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
    tests = [half for condition in conditions for half in _halves(condition)]
    values = [X[:, test.column] if rows is None else X[:, test.column][rows] for test in tests]
    failing = [_failing(test, x) for test, x in zip(tests, values, strict=True)]
    n_failed = np.zeros(len(X) if rows is None else len(rows), np.min_scalar_type(len(tests)))
    for fails in failing:
        n_failed += fails.view(np.uint8)
    covered = np.flatnonzero(n_failed == 0)
    if not len(covered):
        return Conjunction(_rejoin(tests)), covered

    needed, fails_one = [], n_failed == 1
    for i in sorted(range(len(tests)), key=lambda i: np.count_nonzero(failing[i])):
        if np.count_nonzero(failing[i] & fails_one):
            needed.append(i)
        else:
            n_failed -= failing[i]
            fails_one = n_failed == 1
    changed = False
    for i in needed:
        kept_out = values[i][(failing[i] & fails_one).nonzero()]
        shorter = _shorten(tests[i], values[i][covered], kept_out[~np.isnan(kept_out)])
        if shorter != tests[i]:
            n_failed -= failing[i]
            tests[i], failing[i] = shorter, _failing(shorter, values[i])
            n_failed += failing[i]
            fails_one, changed = n_failed == 1, True
    shortened = [tests[i] for i in needed]
    # A rounded bound may shut out the rows that another test was kept for.
    if changed and not all(np.count_nonzero(failing[i] & fails_one) for i in needed):
        return simplify(shortened, X, rows)
    return Conjunction(_rejoin(shortened)), covered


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


def _failing(test: Condition, x: Floats) -> Bools:
    if test.categories is not None:
        fails: Bools = (np.isin(x, list(test.categories)) == test.negated) | np.isnan(x)
        return fails
    return ~(x <= test.upper) if test.lower == -inf else ~(x >= test.lower)


def _shorten(test: Condition, covered: Floats, kept_out: Floats) -> Condition:
    if test.categories is not None:
        deciding = np.unique(kept_out if test.negated else covered)
        return test._replace(categories=frozenset(map(int, deciding)))
    if not len(kept_out):  # only missing values fail it
        return Condition(test.column)
    if test.lower == -inf:
        return test._replace(upper=_threshold(covered.max(), kept_out.min()))
    return test._replace(lower=_threshold(covered.min(), kept_out.max()))


def _threshold(inside: float, outside: float) -> float:
    """Between whole numbers stay whole, so that the bound of an ordered column is a category."""
    inside, outside = float(inside), float(outside)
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
