"""Our addition to the paper: fitting the weight of each gene, and the threshold."""

from typing import Any

import numpy as np

from deap_hc._jit import kernel
from deap_hc._types import Floats, Ints
from deap_hc.gep.interpreter import Goal, compute_gene, count_functions

_ZERO, _ONE, _TWO = np.float32(0), np.float32(1), np.float32(2)


@kernel
def fit_weights(
    symbols: Ints, constants: Floats, weights: Floats, columns: Floats, goal: Goal, n_steps: int
) -> None:
    """Improve ``weights`` (genomes, genes + 1) in place, by reweighted least squares.

    Rows beyond the margin get no weight, and rows far on the wrong side get less, which gives the
    loss of ``interpreter.score``. A missing gene value counts as 0 here, and raises the gene's
    price, because the whole formula will be undecided on that row.
    """
    n_genes, n_rows = symbols.shape[1], len(goal.signs)
    scratch = np.empty((symbols.shape[2], n_rows), np.float32)
    table = np.empty((n_genes + 2, n_rows), np.float32)  # the genes, a row of ones, the targets
    weighted = np.empty((n_genes + 2, n_rows), np.float32)
    moments = np.empty((n_genes + 2, n_genes + 2), np.float32)
    pull, prices = np.empty(n_rows, np.float32), np.empty(n_genes)
    start: Any = np.int64(0)  # a literal 0 would have compute_gene compiled a second time
    for row in range(n_rows):
        table[-2, row], table[-1, row] = _ONE, goal.signs[row] + goal.lean
    for i in range(len(symbols)):
        for g in range(n_genes):
            values = compute_gene(symbols[i, g], constants[i, g], columns, start, n_rows, scratch)
            n_missing = 0
            for row in range(n_rows):
                missing = values[row] != values[row]
                table[g, row] = _ZERO if missing else values[row]
                n_missing += missing
            prices[g] = goal.gene_price + goal.function_price * count_functions(symbols[i, g])
            prices[g] += 0.5 * n_missing / n_rows
        for _ in range(n_steps):
            np.dot(weights[i], table[:-1], pull)
            for row in range(n_rows):
                shortfall = _ONE - goal.signs[row] * (pull[row] - goal.lean)
                pull[row] = goal.shares[row] * _TWO / max(shortfall, _TWO) * (shortfall > 0)
            for g in range(n_genes + 2):
                for row in range(n_rows):
                    weighted[g, row] = table[g, row] * pull[row]
            np.dot(weighted, table.T, moments)
            if moments[-2, -2] > 0:  # else every row is beyond the margin already
                _regress(moments, goal.ridge, prices, weights[i])


@kernel
def _regress(moments: Floats, ridge: float, prices: Floats, weights: Floats) -> None:
    """Solve a ridge regression, then silence in turn each gene that is not worth its price."""
    n_genes = len(prices)
    matrix, used = np.empty(moments.shape), np.zeros(n_genes + 1, np.bool_)
    for i in range(len(matrix)):
        for j in range(len(matrix)):
            matrix[i, j] = moments[i, j] + ridge * (i == j < n_genes)
    for g in range(n_genes, -1, -1):
        used[g] = matrix[g, g] > 1e-5 * moments[g, g]  # below that lies only rounding error
        if used[g]:
            _sweep(matrix, g)
    while True:
        worst, most = -1, 0.0
        for g in range(n_genes):
            saving = prices[g] - matrix[g, -1] * matrix[g, -1] / matrix[g, g]
            if used[g] and saving > most:
                worst, most = g, saving
        if worst < 0:
            break
        _sweep(matrix, worst)
        used[worst] = False
    for g in range(n_genes + 1):
        weights[g] = matrix[g, -1] if used[g] else 0.0


@kernel
def _sweep(matrix: Floats, k: int) -> None:
    """Put variable ``k`` into a regression, or take it out again: the sweep operator."""
    inverse = 1 / matrix[k, k]
    for i in range(len(matrix)):
        if i != k:
            factor = matrix[i, k] * inverse
            for j in range(len(matrix)):
                matrix[i, j] -= factor * matrix[k, j]
            matrix[i, k] = -factor
    for j in range(len(matrix)):
        matrix[k, j] *= inverse
    matrix[k, k] = inverse
