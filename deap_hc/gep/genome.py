"""The genome of gene expression programming, alone and as a population of arrays."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from deap_hc._random import draw_seed
from deap_hc._types import Floats, Ints
from deap_hc.gep.interpreter import CONSTANT, FIRST_ATTRIBUTE, count_functions
from deap_hc.gep.rows import Rows
from deap_hc.rules.fitness import RuleFitness

MAX_HEAD_LENGTH = 32
MAX_TERMINALS = 128  #: expressed in one genome; more would not be a readable rule
FUNCTION_SHARE = 0.5  #: of the symbols drawn for a head
CONSTANT_SHARE = 0.15  #: of all symbols drawn
CONSTANT_RANGE = 2.0  #: constants are uniform within this many standard deviations of 0


class Genome:
    """A DEAP individual: genes, each a head and a tail, that are weighted and added.

    The rule fires where the sum is above 0. Change the arrays freely.

    Parameters
    ----------
    symbols : array of shape (genes, 2 * head_length + 1)
        ``ADD``, ``SUBTRACT``, ``MULTIPLY``, ``DIVIDE`` (in the head only), ``CONSTANT``, or
        ``FIRST_ATTRIBUTE + j``. Each gene is read breadth first.
    n_attributes : int
    constants : array like ``symbols``, optional
        The value of a ``CONSTANT`` at each position.
    weights : array of shape (genes + 1,), optional
        Each gene's factor, and last a number to add. By default 1, ..., 1, 0, as in the paper.

    Examples
    --------
    >>> Genome([[1, 2, 7, 5, 6]], n_attributes=3)
    <Genome: 1 (- * z2 z0 z1) + 0>
    """

    def __init__(
        self, symbols: Any, n_attributes: int, constants: Any = None, weights: Any = None
    ) -> None:
        self.symbols: Ints = np.array(symbols, np.int32, ndmin=2)
        self.n_attributes = n_attributes
        constants = np.zeros(self.symbols.shape) if constants is None else constants
        weights = [*[1] * len(self.symbols), 0] if weights is None else weights
        self.constants: Floats = np.array(constants, np.float32, ndmin=2)
        self.weights: Floats = np.array(weights, np.float32)
        if "fitness" not in self.__dict__:  # deap.creator sets it before it calls this
            self.fitness: Any = RuleFitness()

    @property
    def head_length(self) -> int:
        """How many positions of a gene may hold a function."""
        return int(self.symbols.shape[1] // 2)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Genome):
            return NotImplemented
        return all(np.array_equal(getattr(self, n), getattr(other, n)) for n in _ARRAYS)

    __hash__ = None  # type: ignore[assignment]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update({name: copy.deepcopy(v, memo) for name, v in vars(self).items()})
        return twin

    def __repr__(self) -> str:
        names = ["+", "-", "*", "/", "", *(f"z{j}" for j in range(self.n_attributes))]
        genes = []
        for gene, constants, weight in zip(
            self.symbols, self.constants, self.weights[:-1], strict=True
        ):
            expressed = range(2 * count_functions(gene) + 1)
            words = " ".join(names[gene[i]] or f"{constants[i]:.3g}" for i in expressed)
            genes += [f"{weight:.3g} ({words}) + "] * bool(weight)
        return f"<Genome: {''.join(genes)}{self.weights[-1]:.3g}>"


_ARRAYS = ("symbols", "constants", "weights")


@dataclass(eq=False)
class Genomes(Rows):
    """Genomes of one shape: the arrays of :class:`Genome`, each with one more axis in front."""

    symbols: Ints
    constants: Floats
    weights: Floats
    n_attributes: int

    @classmethod
    def pack(cls, genomes: Sequence[Genome]) -> Self:
        """Copy individuals into arrays, and refuse any that a kernel could not read safely."""
        if not all(isinstance(genome, Genome) for genome in genomes):
            raise TypeError("The individuals of AR-NSGEP must be Genome objects.")
        if (
            len({(g.n_attributes, *(np.shape(getattr(g, n)) for n in _ARRAYS)) for g in genomes})
            != 1
        ):
            raise ValueError("A population needs genomes, all of the same shape.")
        packed = cls(
            np.array([genome.symbols for genome in genomes], np.int32),
            np.array([genome.constants for genome in genomes], np.float32),
            np.array([genome.weights for genome in genomes], np.float32),
            int(genomes[0].n_attributes),
        )
        packed._check()
        return packed

    def __iter__(self) -> Iterator[Genome]:
        rows = zip(self.symbols, self.constants, self.weights, strict=True)
        return (Genome(symbols, self.n_attributes, *numbers) for symbols, *numbers in rows)

    def store(self, genomes: Sequence[Genome]) -> None:
        """Put the arrays into existing individuals."""
        for i, genome in enumerate(genomes):
            for name in _ARRAYS:
                setattr(genome, name, getattr(self, name)[i])

    def _check(self) -> None:
        n, n_genes, length = self.symbols.shape
        fits = self.constants.shape == self.symbols.shape and self.weights.shape == (n, n_genes + 1)
        if not fits or length < 3 or length % 2 == 0:
            raise ValueError(
                "A genome needs 2 * head_length + 1 symbols and constants per gene, and one weight "
                "more than it has genes."
            )
        if self.symbols.min() < 0 or self.symbols.max() >= FIRST_ATTRIBUTE + self.n_attributes:
            raise ValueError("A genome holds a symbol that is no function, constant or attribute.")
        if self.symbols[:, :, length // 2 :].min() < CONSTANT:
            raise ValueError("A genome holds a function in its tail.")
        if not (np.isfinite(self.constants).all() and np.isfinite(self.weights).all()):
            raise ValueError("A genome's constants and weights must be finite.")


def draw_symbols(rng: np.random.Generator, in_head: Any, n_attributes: int) -> tuple[Ints, Floats]:
    """Draw a symbol, and a constant, for each position; only those in a head can be functions."""
    kind, choice, value = rng.random((3, *np.shape(in_head)))
    symbols = (FIRST_ATTRIBUTE + choice * n_attributes).astype(np.int32)
    symbols[(kind >= 1 - CONSTANT_SHARE) | (n_attributes == 0)] = CONSTANT
    functions = in_head & (kind < FUNCTION_SHARE)
    symbols[functions] = choice[functions] * CONSTANT
    return symbols, (CONSTANT_RANGE * (2 * value - 1)).astype(np.float32)


def check_shape(head_length: int, n_genes: int) -> None:
    """Refuse a genome that is empty or too large."""
    if not (
        1 <= head_length <= MAX_HEAD_LENGTH and 1 <= n_genes * (head_length + 1) <= MAX_TERMINALS
    ):
        raise ValueError(
            f"head_length must be from 1 to {MAX_HEAD_LENGTH}, and n_genes * (head_length + 1) "
            f"from 1 to {MAX_TERMINALS}, but head_length is {head_length} and n_genes {n_genes}."
        )


def random_genomes(n: int, n_attributes: int, head_length: int, n_genes: int = 1) -> Genomes:
    """Draw ``n`` genomes."""
    check_shape(head_length, n_genes)
    in_head = np.tile(np.arange(2 * head_length + 1) < head_length, (n, n_genes, 1))
    symbols, constants = draw_symbols(np.random.default_rng(draw_seed()), in_head, n_attributes)
    weights = np.tile(np.array([*[1] * n_genes, 0], np.float32), (n, 1))
    return Genomes(symbols, constants, weights, n_attributes)
