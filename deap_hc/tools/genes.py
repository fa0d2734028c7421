"""What the operators' kernels do to a single gene. See ``deap_hc.rules.grid`` for the encoding.

Bounds move by a random share of the rows, so that every column behaves alike, whatever its scale.
"""

import numpy as np

from deap_hc._jit import inline, int64, kernel, popcount
from deap_hc._random import below, uniform
from deap_hc._types import Ints
from deap_hc.evaluation import Evaluator
from deap_hc.rules.grid import Attributes
from deap_hc.rules.population import copy_genes

SEED_REACH = 0.5
STEP_REACH = 0.2


def flag_rate(evaluator: Evaluator, test_probability: float | None) -> float:
    """Give ``pt``. By default 0.03, but about 2 to 10 tests a rule however wide the table is."""
    if test_probability is None:
        n_attributes = max(1, evaluator.grid.attributes.n_testable)
        return min(max(0.03, min(2 / n_attributes, 0.7)), 10 / n_attributes)
    if not 0 <= test_probability <= 1:
        raise ValueError(f"test_probability must be between 0 and 1, not {test_probability}.")
    return float(test_probability)


@inline
def next_flag(rng: Ints, attribute: int, probability: float) -> int:
    """Give the next attribute to be hit, if each is with this probability."""
    if probability <= 0 or probability >= 1:
        return attribute + (1 if probability >= 1 else 2**40)
    return attribute + 1 + int(min(np.log(1 - uniform(rng)) / np.log1p(-probability), 2.0**40))


@inline
def moved(attributes: Attributes, attribute: int, cut: int, share: float) -> int:
    """Give the cut that lies a share of the rows further, and at least one cut further."""
    first, last = attributes.offsets[attribute], attributes.offsets[attribute + 1] - 1
    goal = attributes.rows_below[first + cut] + share * attributes.rows_below[last]
    low, high = first, last
    while low < high:
        middle = (low + high) >> 1
        if attributes.rows_below[middle] < goal:
            low = middle + 1
        else:
            high = middle
    reached = max(low - first, cut + 1) if share >= 0 else min(low - first, cut - 1)
    return int(min(max(reached, 0), last - first))


@inline
def random_bit(rng: Ints, mask: int) -> int:
    """Give one of the set bits of a mask, or 0."""
    for _ in range(below(rng, popcount(mask))):
        mask &= mask - 1
    return mask & -mask


@kernel
def switch_on(
    attributes: Attributes, attribute: int, seed: int, rng: Ints, genes: Ints, at: int
) -> int:
    """Write at ``genes[at]`` a random test that the seed row passes. Give 1, or 0 if it cannot."""
    if seed < 0 or seed >= attributes.codes.shape[1]:
        seed = below(rng, attributes.codes.shape[1])
    code = int64(attributes.codes[attribute, seed])
    if code < 0:
        return 0
    n_bins = attributes.offsets[attribute + 1] - attributes.offsets[attribute] - 1
    operator = below(rng, 3)
    if attributes.nominal[attribute]:
        listed = (1 << (n_bins - 1)) - 1
        start, stop = 1 << code, 0
        other = random_bit(rng, listed & ~start)
        if code == n_bins - 1 or (operator == 1 and n_bins > 3):
            start = (2 * listed + 1) & ~other
        elif operator == 2 and n_bins > 3:
            start |= other
    else:
        start, stop = code, code + 1
        if operator == 2:
            start = moved(attributes, attribute, stop, -SEED_REACH * (1 - uniform(rng)))
            stop = moved(attributes, attribute, code, SEED_REACH * uniform(rng))
        if operator < 2 or stop - start == n_bins:
            at_most = code == 0 or (operator == 0 and code < n_bins - 1)
            start, stop = (0, code + 1) if at_most else (code, n_bins)
    genes[at, 0], genes[at, 1], genes[at, 2] = attribute, start, stop
    return 1


@kernel
def resize(attributes: Attributes, genes: Ints, at: int, direction: int, rng: Ints) -> None:
    """Generalise (``direction`` 1) or restrict (-1) a gene. It keeps at least one bin."""
    attribute, start, stop = genes[at, 0], genes[at, 1], genes[at, 2]
    n_bins = attributes.offsets[attribute + 1] - attributes.offsets[attribute] - 1
    if attributes.nominal[attribute]:
        listed = (1 << (n_bins - 1)) - 1
        if direction > 0:
            start |= random_bit(rng, listed & ~start)
        elif popcount(start & listed) > 1:
            start ^= random_bit(rng, start & listed)
    else:
        has_lower, has_upper = start > 0, stop < n_bins
        if not has_lower and not has_upper:
            has_lower = uniform(rng) < 0.5
            has_upper = not has_lower
        if has_lower:
            step = -direction * STEP_REACH * (1 - uniform(rng))
            start = max(0, min(moved(attributes, attribute, start, step), stop - 1))
        if has_upper:
            step = direction * STEP_REACH * (1 - uniform(rng))
            stop = min(n_bins, max(moved(attributes, attribute, stop, step), start + 1))
    genes[at, 1], genes[at, 2] = start, stop


@inline
def sort_genes(genes: Ints, first: int, last: int) -> None:
    """Sort ``genes[first:last]`` by attribute; quick when they nearly are."""
    for i in range(first + 1, last):
        while i > first and genes[i - 1, 0] > genes[i, 0]:
            swap_genes(genes, i - 1, i)
            i -= 1


@inline
def swap_genes(genes: Ints, i: int, j: int) -> None:
    """Exchange two genes."""
    for field in range(3):
        genes[i, field], genes[j, field] = genes[j, field], genes[i, field]


@kernel
def trim(genes: Ints, first: int, last: int, limit: int, rng: Ints) -> int:
    """Drop random genes from ``genes[first:last]`` until ``limit`` are left; give the new end."""
    while last - first > limit:
        last -= 1
        for i in range(first + below(rng, last + 1 - first), last):
            swap_genes(genes, i, i + 1)
    return last


@kernel
def with_room(genes: Ints, used: int, extra: int) -> Ints:
    """Give an array that starts with ``genes[:used]``, and has room for ``extra`` more."""
    if used + extra <= len(genes):
        return genes
    grown = np.empty((2 * (used + extra), 3), np.int64)
    copy_genes(genes, 0, used, grown, 0)
    return grown
