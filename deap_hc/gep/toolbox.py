"""AR-NSGEP as a list of its parts."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from deap.base import Toolbox

from deap_hc._types import Floats
from deap_hc.algorithms.steps import repeat_individual
from deap_hc.evaluation.objectives import Objective
from deap_hc.gep import selection, variation
from deap_hc.gep.adaptation import adapt_weights
from deap_hc.gep.archive import compete_for_tokens
from deap_hc.gep.genome import Genome, Genomes, check_shape
from deap_hc.gep.objectives import Scored, find_objectives, margin, objective_values
from deap_hc.gep.ordering import order_rules
from deap_hc.gep.task import Task
from deap_hc.toolbox import Operators, swap_operators
from deap_hc.tools.forms import view_of


class Variant(NamedTuple):
    """The defaults that depend on whether weights are tuned."""

    objectives: Any
    n_genes: int
    head_length: int
    n_mutations: int  #: per child, on average


PAPER = Variant(("sensitivity", "specificity", "precision", "simplicity"), 1, 10, 2)
TUNED = Variant(("sensitivity", "specificity", "margin", "simplicity"), 12, 2, 4)


def choose_variant(
    tuning: bool, objectives: Any, n_genes: int | None, head_length: int | None
) -> Variant:
    """Fill in the settings that are ``None``, and check them all."""
    given = {"objectives": objectives, "n_genes": n_genes, "head_length": head_length}
    variant = (TUNED if tuning else PAPER)._replace(
        **{k: v for k, v in given.items() if v is not None}
    )
    check_shape(variant.head_length, variant.n_genes)
    return variant._replace(objectives=find_objectives(variant.objectives))


def _evaluate(genomes: Genomes, task: Task, objectives: Sequence[Objective]) -> Scored:
    stats = task.measure(genomes)
    return Scored(genomes, stats, objective_values(stats, objectives))


@view_of(_evaluate)
def evaluate(genome: Genome, task: Task, objectives: Sequence[Objective]) -> tuple[float, ...]:
    """Give a genome's objective values."""
    return tuple(_evaluate(Genomes.pack([genome]), task, objectives).values[0].tolist())


def _tune(genomes: Genomes, task: Task, max_rows: int | None = 512, n_steps: int = 2) -> Genomes:
    task.tune(genomes, max_rows, n_steps)
    return genomes


@view_of(_tune)
def tuneWeights(
    genome: Genome, task: Task, max_rows: int | None = 512, n_steps: int = 2
) -> tuple[Genome]:
    """Fit the weights of a genome's genes, and its threshold, to a sample of the rows, in place.

    A gene that does not pay for itself gets the weight 0, and stays in the genome unexpressed.
    """
    return variation.in_place(_tune, (genome,), task, max_rows, n_steps)


@view_of(lambda genomes: genomes)
def _leave(genome: Genome) -> tuple[Genome]:
    return (genome,)


def closeness(population: Scored) -> Floats:
    """The paper's merit: the nearer a rule is to the utopian point, the higher."""
    return -selection.distance_to_utopia(population.values, 1.0)


def widest_margin(population: Scored) -> Floats:
    """The merit where the margin is an objective: it already weighs errors against size."""
    return margin(population.stats)


def _min_tokens(task: Task) -> int:
    """A tuned rule can bend to win a few more rows by chance, so it must win clearly more.

    Less is asked if values are missing: rows that one formula cannot read need another.
    """
    spread = math.isqrt(task.n_positive * (1 if np.isnan(task.columns).any() else 4))
    return min(spread, task.n_positive // 2)


def make_toolbox(
    task: Task,
    *,
    tuning: bool = True,
    adaptive: bool = True,
    objectives: Any = None,
    n_genes: int | None = None,
    head_length: int | None = None,
    mutation_rate: float | None = None,
    epsilon: float = 0.01,
    damping: float = 0.75,
    operators: Operators | None = None,
) -> Toolbox:
    """Register the operators of AR-NSGEP for one class, for :class:`Evolution` and DEAP's loops.

    The settings are those of ``ARNSGEPClassifier``. One of ``operators`` that has a parameter
    named ``task`` is given the task; one with ``objective_weights`` is given the array that
    adaptation changes. Both are also attributes of the toolbox.
    """
    objectives, n_genes, head_length, n_mutations = choose_variant(
        tuning, objectives, n_genes, head_length
    )
    if mutation_rate is None:
        mutation_rate = min(n_mutations / (n_genes * (2 * head_length + 1)), 0.5)
    shape = {"n_attributes": len(task.columns), "head_length": head_length, "n_genes": n_genes}
    has_margin = any(objective.function is margin for objective in objectives)
    weights = np.ones(len(objectives))

    toolbox = Toolbox()
    toolbox.task, toolbox.objectives, toolbox.objective_weights = task, objectives, weights
    toolbox.register("individual", variation.initGenome, **shape)
    toolbox.register("population", repeat_individual, toolbox)
    toolbox.register("evaluate", evaluate, task=task, objectives=objectives)
    toolbox.register("select", selection.selUtopiaTournament, objective_weights=weights, utopia=1.0)
    toolbox.register("mate", variation.cxOnePoint)
    toolbox.register("mate_two_points", variation.cxTwoPoint)
    toolbox.register("mutate", variation.mutPoint, indpb=mutation_rate)
    toolbox.register("transpose", variation.mutTranspose)
    toolbox.register("transpose_root", variation.mutTransposeRoot)
    if tuning:
        toolbox.register("local_search", tuneWeights, task=task)
        toolbox.register("polish", tuneWeights, task=task, max_rows=None, n_steps=8)
    else:
        toolbox.register("local_search", _leave)
        toolbox.register("polish", _leave)
    toolbox.register("survive", selection.selReferencePoint, epsilon=epsilon, utopia=1.0)
    toolbox.register("merit", widest_margin if has_margin else closeness)
    toolbox.register("compete", compete_for_tokens, min_tokens=_min_tokens(task) if tuning else 1)
    toolbox.register("adapt", adapt_weights, damping=damping if adaptive else 1.0)
    toolbox.register("order", order_rules)
    swap_operators(toolbox, operators or {}, task=task, objective_weights=weights)
    return toolbox
