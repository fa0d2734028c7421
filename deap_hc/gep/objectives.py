"""What is known of each rule once it is scored, and the objectives made from that.

An objective is a function from :class:`FormulaStats` to one value per rule; 1 is perfect.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deap_hc._types import Bits, Floats, Ints
from deap_hc.evaluation.objectives import Objective, resolve_objectives
from deap_hc.gep.genome import Genome, Genomes
from deap_hc.gep.rows import Rows


@dataclass(eq=False)
class FormulaStats(Rows):
    """How each rule of a population does on one class against the rest.

    Attributes
    ----------
    tp, fp : ndarray
        The rows that it fires on: of the class, and of the rest.
    length : ndarray
        Its expressed symbols, with a ``+`` between genes.
    loss : ndarray
        Its class-balanced modified Huber loss, plus the price of its weights and size.
    hits : ndarray
        A bit per training row, set where it fires on a row of the class.
    n_positive, n_negative, max_length : int
    """

    tp: Ints
    fp: Ints
    length: Ints
    loss: Floats
    hits: Bits
    n_positive: int
    n_negative: int
    max_length: int


@dataclass(eq=False)
class Scored(Rows):
    """A population with its statistics, and its objective values as genomes x objectives."""

    genomes: Genomes
    stats: FormulaStats
    values: Floats

    def __iter__(self) -> Iterator[Genome]:
        for genome, values in zip(self.genomes, self.values.tolist(), strict=True):
            genome.fitness.values = values
            yield genome

    def keys(self) -> Ints:
        """Give a hash of each genome's symbols."""
        symbols = self.genomes.symbols.reshape(len(self), -1)
        keys: Ints = symbols @ np.cumprod(np.full(symbols.shape[1], 0x1E3779B97F4A7C15))
        return keys


def sensitivity(stats: FormulaStats) -> Floats:
    """The share of the class that the rule fires on."""
    return stats.tp / stats.n_positive


def specificity(stats: FormulaStats) -> Floats:
    """The share of the other rows that it does not fire on."""
    return 1 - stats.fp / stats.n_negative


def precision(stats: FormulaStats) -> Floats:
    """The share of the class among the rows that it fires on; 0 if there are none."""
    shares: Floats = stats.tp / np.maximum(stats.tp + stats.fp, 1)
    return shares


def simplicity(stats: FormulaStats) -> Floats:
    """1 for a single symbol, falling evenly to 0.5 for a genome that is expressed in full."""
    return 1 - 0.5 * (stats.length - 1) / (stats.max_length - 1)


def margin(stats: FormulaStats) -> Floats:
    """1 minus the penalised loss. Unlike a count, it tells a safe boundary from a lucky one."""
    return 1 - stats.loss


OBJECTIVES: dict[str, Callable[[Any], Floats]] = {
    objective.__name__: objective
    for objective in (sensitivity, specificity, precision, simplicity, margin)
}


def find_objectives(objectives: Any) -> tuple[Objective, ...]:
    """Find objectives from the names above, from ``"module:function"``, or from functions."""
    given = list(objectives) if isinstance(objectives, list | tuple) else [objectives]
    for i, name in enumerate(given):
        if isinstance(name, str) and ":" not in name:
            if name.lower() not in OBJECTIVES:
                raise ValueError(
                    f"AR-NSGEP has no objective {name!r}. Choose from {', '.join(OBJECTIVES)}, or "
                    "give module:function."
                )
            given[i] = OBJECTIVES[name.lower()]
    return resolve_objectives(given)


def objective_values(stats: Any, objectives: Sequence[Objective]) -> Floats:
    """Give rules x objectives, or name the objective that gave something else."""
    values = np.empty((len(stats), len(objectives)))
    for j, objective in enumerate(objectives):
        column = np.asarray(objective.function(stats), float)
        if column.shape != (len(stats),) or not -np.inf < column.min() <= column.max() <= 1 + 1e-9:
            raise ValueError(
                f"The objective {objective.name!r} must give one finite value per rule, and at "
                "most 1, which is its utopia."
            )
        values[:, j] = column
    return values
