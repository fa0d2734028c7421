"""Adjusted p-values, for many comparisons at once."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from deap_hc._types import Array, Floats

# 10 methods have 115,975 partitions to check, and each further one has six times as many.
BERGMANN_HOMMEL_LIMIT = 10


def finner(p_values: ArrayLike) -> Floats:
    """Adjust comparisons with one control by the step-down method of Finner (1993)."""
    p = _checked(p_values)
    steps = 1 + np.searchsorted(np.sort(p), p)
    with np.errstate(divide="ignore"):  # 1 - (1 - p) ** power would round a tiny p to 0
        return _step_down(p, -np.expm1(len(p) / steps * np.log1p(-p)))


def li(p_values: ArrayLike) -> Floats:
    """Adjust comparisons with one control by the two-step method of Li (2008)."""
    p = _checked(p_values)
    return p / np.where(p > 0, p + (1 - p.max(initial=0)), 1)


def holm(p_values: ArrayLike) -> Floats:
    """Adjust any number of comparisons by the step-down method of Holm (1979)."""
    p = _checked(p_values)
    return _step_down(p, p * (len(p) - np.searchsorted(np.sort(p), p)))


def bergmann_hommel(p_values: ArrayLike) -> Floats:
    """Adjust the comparisons of all pairs of methods, after Bergmann and Hommel (1988).

    Only some sets of the hypotheses "these two are equal" can hold together: one set for each
    way to split the methods into groups. A p-value becomes the largest Bonferroni bound of
    the sets that hold its hypothesis (García and Herrera 2008).

    Parameters
    ----------
    p_values : array of k (k - 1) / 2
        In the order of ``itertools.combinations(range(k), 2)``, for at most 10 methods.
    """
    p = _checked(p_values)
    k = int((2 * len(p)) ** 0.5) + 1
    if k < 2 or k * (k - 1) != 2 * len(p):
        raise ValueError(f"Bergmann-Hommel needs a p-value for each pair; got {len(p)}.")
    if k > BERGMANN_HOMMEL_LIMIT:
        raise ValueError(
            f"Bergmann-Hommel takes at most {BERGMANN_HOMMEL_LIMIT} methods, not {k}. Use holm."
        )
    groups = _partitions(k)
    equal = np.array([groups[:, a] == groups[:, b] for a, b in combinations(range(k), 2)])
    bounds = equal.sum(axis=0) * np.where(equal, p[:, None], 1).min(axis=0)
    return _step_down(p, np.where(equal, bounds, 0).max(axis=1))


def _partitions(k: int) -> Array:
    """List each way to split k items into groups, as a row of group numbers."""
    groups = np.zeros((1, 1), np.int8)
    for size in range(1, k):
        highest = groups.max(axis=1)
        groups = np.vstack(
            [np.insert(groups[highest + 1 >= g], size, g, axis=1) for g in range(size + 1)]
        )
    return groups


def _step_down(p: Floats, adjusted: Floats) -> Floats:
    """Raise each adjusted value to that of any p-value that is no larger than its own."""
    order = np.argsort(p)
    running = np.maximum.accumulate(adjusted[order])
    return np.minimum(running[np.searchsorted(p[order], p, side="right") - 1], 1.0)


def _checked(p_values: ArrayLike) -> Floats:
    p = np.asarray(p_values, dtype=float)
    if p.ndim != 1 or not ((p >= 0) & (p <= 1)).all():
        raise ValueError("p-values must be a list of numbers from 0 to 1.")
    return p
