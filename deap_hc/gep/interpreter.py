"""Computing genomes on rows, without building a tree or calling ``eval``.

A gene is read breadth first (Karva notation). Every function takes two arguments, so those of
the k-th function stand at positions 2k + 1 and 2k + 2.
"""

from typing import NamedTuple

import numpy as np

from deap_hc._jit import inline, kernel
from deap_hc._types import Bools, Floats, Ints

ADD, SUBTRACT, MULTIPLY, DIVIDE, CONSTANT, FIRST_ATTRIBUTE = range(6)
#: Results are clipped here, so that even the product of two is a finite float32.
LARGEST = np.float32(1e18)
_BLOCK = 2048  # rows at a time: the working arrays stay in the processor's cache
_ZERO, _ONE, _TWO = np.float32(0), np.float32(1), np.float32(2)


class Goal(NamedTuple):
    """What a formula should give on each row, and what its size costs in units of loss."""

    signs: Floats  #: +1 on the rows of the class and -1 on the rest
    shares: Floats  #: each row's weight; they sum to 1
    lean: np.float32  #: the value that counts as undecided; above 0, it favours the class
    ridge: float  #: the cost of the squared weights
    gene_price: float
    function_price: float


@inline
def count_functions(gene: Ints) -> int:
    """Count the expressed functions of one gene; its expressed length is twice that, plus one."""
    n_functions = position = 0
    while position <= 2 * n_functions:
        n_functions += gene[position] < CONSTANT
        position += 1
    return n_functions


@kernel
def measure_size(symbols: Ints, weights: Floats) -> Ints:
    """Count the genes that have a weight, and their expressed functions: (2, genomes)."""
    sizes = np.zeros((2, len(symbols)), np.int64)
    for i in range(len(symbols)):
        for g in range(symbols.shape[1]):
            if weights[i, g] != 0:
                sizes[0, i] += 1
                sizes[1, i] += count_functions(symbols[i, g])
    return sizes


@inline
def _clip(value: np.float32) -> np.float32:
    value = LARGEST if value > LARGEST else value  # unlike min(), this lets NaN through
    return -LARGEST if value < -LARGEST else value


@kernel
def compute_gene(
    gene: Ints, constants: Floats, columns: Floats, start: int, stop: int, scratch: Floats
) -> Floats:
    """Give one gene's values on the rows ``start:stop``, as a view of ``columns`` or ``scratch``.

    ``columns`` is (attributes, rows) and ``scratch`` is (gene length, at least ``stop - start``).
    """
    n_rows = stop - start
    k = count_functions(gene)
    for position in range(2 * k, -1, -1):
        symbol = gene[position]
        if symbol == CONSTANT:
            for row in range(n_rows):
                scratch[position, row] = constants[position]
        elif symbol < CONSTANT:
            k -= 1
            a = _values(gene, 2 * k + 1, columns, start, stop, scratch)
            b = _values(gene, 2 * k + 2, columns, start, stop, scratch)
            out = scratch[position]
            if symbol == MULTIPLY:
                for row in range(n_rows):
                    out[row] = _clip(a[row] * b[row])
            elif symbol == DIVIDE:
                for row in range(n_rows):
                    out[row] = _clip(a[row] / (b[row] if b[row] != 0 else np.float32(np.inf)))
            else:
                sign = _ONE if symbol == ADD else -_ONE
                for row in range(n_rows):
                    out[row] = _clip(a[row] + sign * b[row])
    return _values(gene, 0, columns, start, stop, scratch)


@inline
def _values(
    gene: Ints, position: int, columns: Floats, start: int, stop: int, scratch: Floats
) -> Floats:
    if gene[position] >= FIRST_ATTRIBUTE:
        return columns[gene[position] - FIRST_ATTRIBUTE, start:stop]
    return scratch[position, : stop - start]


@kernel
def compute_sum(
    genes: Ints,
    constants: Floats,
    weights: Floats,
    columns: Floats,
    start: int,
    scratch: Floats,
    out: Floats,
) -> None:
    """Fill ``out`` with one genome's values on the rows from ``start``: its weighted genes."""
    for row in range(len(out)):
        out[row] = weights[-1]
    for g in range(len(genes)):
        weight = weights[g]
        if weight != 0:
            values = compute_gene(genes[g], constants[g], columns, start, start + len(out), scratch)
            for row in range(len(out)):
                out[row] += weight * values[row]


@kernel
def score(
    symbols: Ints,
    constants: Floats,
    weights: Floats,
    columns: Floats,
    goal: Goal,
    fires: Bools,
    losses: Floats,
) -> None:
    """Fill ``fires`` (genomes, rows), and add each genome's loss to ``losses``.

    The loss is the modified Huber loss. Over a missing value a genome does not fire, and its loss
    is that of being undecided, since the row passes on to later rules.
    """
    signs, shares, lean = goal.signs, goal.shares, goal.lean
    scratch = np.empty((symbols.shape[2] + 1, _BLOCK), np.float32)
    for start in range(0, len(signs), _BLOCK):
        stop = min(start + _BLOCK, len(signs))
        values, sign, share = scratch[-1, : stop - start], signs[start:stop], shares[start:stop]
        for i in range(len(symbols)):
            compute_sum(symbols[i], constants[i], weights[i], columns, start, scratch, values)
            fired = fires[i, start:stop]
            for row in range(len(values)):
                fired[row] = values[row] > 0
            for row in range(len(values)):
                value = values[row] - lean if values[row] == values[row] else _ZERO
                shortfall = max(_ONE - sign[row] * value, _ZERO)
                bend = min(shortfall, _TWO)
                values[row] = bend * (_TWO * shortfall - bend)
            losses[i] += np.dot(values, share)
