"""One class against the rest: scoring genomes on it, and tuning them to it."""

import numpy as np

from deap_hc._random import draw_seed
from deap_hc._types import Bools, Floats
from deap_hc.gep.genome import Genomes
from deap_hc.gep.interpreter import Goal, measure_size, score
from deap_hc.gep.objectives import FormulaStats
from deap_hc.gep.tuning import fit_weights
from deap_hc.rules.bits import pack_bits

# With n balanced rows, the squared weights cost RIDGE / n**2, a gene GENE_PRICE / n**0.5 and a
# function FUNCTION_PRICE / n: few rows call for many small weights, and many for a few sharp ones.
RIDGE, GENE_PRICE, FUNCTION_PRICE = 250.0, 0.025, 4.0
MAX_RIDGE = 0.5  #: or a class of very few rows could never have a rule
#: New rows of a small class stray further from the seen ones, so the boundary gives it more room.
LEAN = 0.6


class Task:
    """The rows, and which of them a rule should fire on.

    Parameters
    ----------
    columns : ndarray of shape (attributes, rows)
        ``Inputs.columns``.
    positive : array of bool
        The rows of the class.
    """

    def __init__(self, columns: Floats, positive: Bools) -> None:
        self.columns = np.ascontiguousarray(columns, np.float32)
        self.positive = np.asarray(positive, bool)
        if self.positive.shape != self.columns.shape[1:]:
            raise ValueError(f"There are {columns.shape[1]} rows, but {self.positive.size} labels.")
        self._sides = np.flatnonzero(self.positive), np.flatnonzero(~self.positive)
        self.n_positive, self.n_negative = map(len, self._sides)
        if not (self.n_positive and self.n_negative):
            raise ValueError("A rule needs rows of its class, and rows of another.")
        self._goal = _goal(self.positive)
        self._positive_bits = pack_bits(self.positive[None])

    def measure(self, genomes: Genomes) -> FormulaStats:
        """Score a population on all rows."""
        symbols, weights, goal = genomes.symbols, genomes.weights, self._goal
        fires, loss = self.run(genomes)
        n_genes, n_functions = measure_size(symbols, weights)
        loss += goal.ridge * np.square(weights[:, :-1], dtype=float).sum(axis=1)
        loss += goal.gene_price * n_genes + goal.function_price * n_functions
        covered = pack_bits(fires)
        hits = covered & self._positive_bits
        tp, n_covered = (np.bitwise_count(b).sum(axis=1, dtype=np.int64) for b in (hits, covered))
        length = np.maximum(2 * (n_genes + n_functions) - 1, 1)
        longest = symbols.shape[1] * (symbols.shape[2] + 1) - 1
        totals = self.n_positive, self.n_negative, longest
        return FormulaStats(tp, n_covered - tp, length, loss, hits, *totals)

    def run(self, genomes: Genomes) -> tuple[Bools, Floats]:
        """Give the rows that each genome fires on, (genomes, rows), and its unpenalised loss."""
        self._check(genomes)
        fires, loss = np.empty((len(genomes), len(self.positive)), bool), np.zeros(len(genomes))
        arrays = genomes.symbols, genomes.constants, genomes.weights
        score(*arrays, self.columns, self._goal, fires, loss)
        return fires, loss

    def tune(self, genomes: Genomes, max_rows: int | None, n_steps: int) -> None:
        """Fit the genomes' weights in place, on a fresh sample of at most ``max_rows`` rows."""
        self._check(genomes)
        columns, goal = self.columns, self._goal
        if max_rows is not None and len(self.positive) > max_rows:
            rng = np.random.default_rng(draw_seed())
            rare, common = sorted(self._sides, key=len)
            rare = rng.choice(rare, min(len(rare), max_rows // 2), replace=False)
            rows = np.append(rare, rng.choice(common, max_rows - len(rare), replace=False))
            columns, goal = columns.take(rows, axis=1), _goal(self.positive[rows])
            goal = goal._replace(lean=self._goal.lean)
        fit_weights(genomes.symbols, genomes.constants, genomes.weights, columns, goal, n_steps)

    def _check(self, genomes: Genomes) -> None:
        if genomes.n_attributes != len(self.columns):
            raise ValueError(
                f"The genomes are over {genomes.n_attributes} attributes, but the data has "
                f"{len(self.columns)}."
            )


def _goal(positive: Bools) -> Goal:
    n_positive = np.count_nonzero(positive)
    n_negative = len(positive) - n_positive
    # As many balanced rows would give a class-balanced mean of the same variance.
    n_balanced = 4 * n_positive * n_negative / len(positive)
    return Goal(
        np.where(positive, 1, -1).astype(np.float32),
        np.where(positive, 0.5 / n_positive, 0.5 / n_negative).astype(np.float32),
        np.float32(LEAN * (n_positive**-0.5 - n_negative**-0.5)),
        float(min(RIDGE / n_balanced**2, MAX_RIDGE)),
        float(GENE_PRICE / n_balanced**0.5),
        float(FUNCTION_PRICE / n_balanced),
    )
