"""The five genetic operators, as DEAP operators and over whole populations.

Each changes its genomes in place and keeps functions out of the tails. A constant moves with its
symbol, and a gene's weight with its root.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from deap_hc._random import draw_seed
from deap_hc._types import Ints
from deap_hc.gep.genome import Genome, Genomes, draw_symbols, random_genomes
from deap_hc.gep.interpreter import CONSTANT
from deap_hc.tools.forms import view_of

MAX_TRANSPOSON = 3
Parents = TypeVar("Parents", bound=tuple[Genome, ...])


def _chosen(n: int, probability: float) -> tuple[np.random.Generator, Ints]:
    rng = np.random.default_rng(draw_seed())
    return rng, np.flatnonzero(rng.random(n) < probability)


def _mutate(genomes: Genomes, probability: float, indpb: float) -> Genomes:
    rng, rows = _chosen(len(genomes), probability)
    shape = genomes.symbols.shape[1:]
    i, gene, position = np.nonzero(rng.random((len(rows), *shape)) < indpb)
    where = rows[i], gene, position
    drawn = draw_symbols(rng, position < shape[1] // 2, genomes.n_attributes)
    genomes.symbols[where], genomes.constants[where] = drawn
    return genomes


def _transpose(genomes: Genomes, probability: float) -> Genomes:
    rng, rows = _chosen(len(genomes), probability)
    _, n_genes, length = genomes.symbols.shape
    start = rng.integers(n_genes * length, size=len(rows))
    # A head of one symbol has no place but the root; position 1 is then past it, and nothing moves.
    _insert(rng, genomes, rows, start, rng.integers(1, max(length // 2, 2), size=len(rows)))
    return genomes


def _transpose_root(genomes: Genomes, probability: float) -> Genomes:
    rng, rows = _chosen(len(genomes), probability)
    functions = genomes.symbols.reshape(len(genomes), -1)[rows] < CONSTANT
    able = functions.any(axis=1)
    start = ((1 + rng.random(functions.shape)) * functions).argmax(axis=1)[able]
    _insert(rng, genomes, rows[able], start, np.zeros_like(start))
    return genomes


def _insert(rng: np.random.Generator, genomes: Genomes, rows: Ints, start: Ints, at: Ints) -> None:
    """Copy the symbols from ``start`` into a random head, whose end they push out."""
    _, n_genes, length = genomes.symbols.shape
    source, first = np.divmod(start[:, None], length)
    size = np.minimum(rng.integers(1, MAX_TRANSPOSON + 1, size=first.shape), length - first)
    target, head = rng.integers(n_genes, size=first.shape), np.arange(length // 2)
    offset = head - at[:, None]
    inserted = (offset >= 0) & (offset < size)
    gene = np.where(inserted, source, target)
    position = np.where(inserted, first + offset, head - size * (offset >= size))
    for array in (genomes.symbols, genomes.constants):
        array[rows[:, None], target, head] = array[rows[:, None], gene, position]


def _cross_once(genomes: Genomes, probability: float) -> Genomes:
    rng, pairs = _chosen(len(genomes) // 2, probability)
    size = genomes.symbols[0].size
    cut = rng.integers(1, size, size=len(pairs))
    _swap(genomes, pairs, cut, np.full_like(cut, size))
    return genomes


def _cross_twice(genomes: Genomes, probability: float) -> Genomes:
    rng, pairs = _chosen(len(genomes) // 2, probability)
    size = genomes.symbols[0].size
    a, b = rng.integers(1, size, size=len(pairs)), rng.integers(1, size - 1, size=len(pairs))
    b += b >= a
    _swap(genomes, pairs, np.minimum(a, b), np.maximum(a, b))
    return genomes


def _swap(genomes: Genomes, pairs: Ints, start: Ints, stop: Ints) -> None:
    """In each pair of neighbours, swap the positions ``start:stop``, counted across all genes."""
    position = np.arange(genomes.symbols[0].size).reshape(genomes.symbols.shape[1:])
    between = (start[:, None, None] <= position) & (position < stop[:, None, None])
    first, second = 2 * pairs, 2 * pairs + 1
    for array, where in (
        (genomes.symbols, between),
        (genomes.constants, between),
        (genomes.weights[:, :-1], between[:, :, 0]),
    ):
        a, b = array[first], array[second]
        array[first], array[second] = np.where(where, b, a), np.where(where, a, b)


def in_place(form: Callable[..., Genomes], genomes: Parents, *args: Any) -> Parents:
    """Run a population form on individuals, and give them back changed, as DEAP expects."""
    form(Genomes.pack(genomes), *args).store(genomes)
    return genomes


@view_of(random_genomes)
def initGenome(n_attributes: int, head_length: int, n_genes: int = 1) -> Genome:
    """Draw a genome whose weights are all 1."""
    (genome,) = random_genomes(1, n_attributes, head_length, n_genes)
    return genome


@view_of(_mutate)
def mutPoint(genome: Genome, indpb: float) -> tuple[Genome]:
    """Redraw each symbol with probability ``indpb``, in place."""
    return in_place(_mutate, (genome,), 1.0, indpb)


@view_of(_transpose)
def mutTranspose(genome: Genome) -> tuple[Genome]:
    """Copy one to three neighbouring symbols into a head, anywhere but at its root, in place."""
    return in_place(_transpose, (genome,), 1.0)


@view_of(_transpose_root)
def mutTransposeRoot(genome: Genome) -> tuple[Genome]:
    """Copy one to three symbols, the first a function, to the root of a gene, in place."""
    return in_place(_transpose_root, (genome,), 1.0)


@view_of(_cross_once)
def cxOnePoint(first: Genome, second: Genome) -> tuple[Genome, Genome]:
    """Swap all that follows one cut, in place."""
    return in_place(_cross_once, (first, second), 1.0)


@view_of(_cross_twice)
def cxTwoPoint(first: Genome, second: Genome) -> tuple[Genome, Genome]:
    """Swap all that lies between two cuts, in place."""
    return in_place(_cross_twice, (first, second), 1.0)
