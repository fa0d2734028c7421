import copy
import pickle
import random

import numpy as np
import pytest
from deap import algorithms, base, creator, tools
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import gep
from deap_hc._random import seeded
from deap_hc.gep import CONSTANT, Genome, Genomes
from deap_hc.gep.genome import random_genomes
from deap_hc.tools.forms import population_form

shapes = st.tuples(st.integers(1, 5), st.integers(1, 8), st.integers(1, 4))
seeds = st.integers(0, 9999)


def is_valid(genome, n_attributes, head_length, n_genes):
    return (
        genome.symbols.shape == genome.constants.shape == (n_genes, 2 * head_length + 1)
        and genome.weights.shape == (n_genes + 1,)
        and 0 <= genome.symbols.min() <= genome.symbols.max() < gep.FIRST_ATTRIBUTE + n_attributes
        and (genome.symbols[:, head_length:] >= CONSTANT).all()
    )


def numbered(shape, start=0):
    """A genome whose constants and weights tell where each symbol came from."""
    genome = gep.initGenome(*shape)
    genome.constants.flat = start + np.arange(genome.constants.size)
    genome.weights[:-1] = genome.constants[:, 0]
    return genome


@given(seeds, shapes, st.lists(st.integers(0, 4), max_size=20))
def test_any_run_of_operators_leaves_valid_genomes(seed, shape, run):
    operators = [
        lambda a, b: (*gep.mutPoint(a, 0.3), b),
        lambda a, b: (b, *gep.mutTranspose(a)),
        lambda a, b: (b, *gep.mutTransposeRoot(a)),
        gep.cxOnePoint,
        gep.cxTwoPoint,
    ]
    with seeded(seed):
        pair = gep.initGenome(*shape), gep.initGenome(*shape)
        for choice in run:
            pair = operators[choice](*pair)
            assert all(is_valid(genome, *shape) for genome in pair)


@given(seeds, shapes, st.integers(1, 9), st.sampled_from([0.0, 0.5, 1.0]))
def test_population_forms_leave_valid_genomes(seed, shape, n, probability):
    with seeded(seed):
        genomes = random_genomes(n, *shape)
        before = list(genomes)
        for operator in (gep.mutTranspose, gep.mutTransposeRoot, gep.cxOnePoint, gep.cxTwoPoint):
            genomes = population_form(operator)(genomes, probability)
        genomes = population_form(gep.mutPoint)(genomes, probability, indpb=0.5)
    assert all(is_valid(genome, *shape) for genome in genomes)
    assert probability or list(genomes) == before


@given(seeds, shapes, st.booleans())
def test_transposition_inserts_a_run_of_symbols_into_one_head(seed, shape, at_root):
    with seeded(seed):
        genome = numbered(shape)
        old = copy.deepcopy(genome)
        (gep.mutTransposeRoot if at_root else gep.mutTranspose)(genome)
    origin, places, head = genome.constants.astype(int), old.constants.astype(int), shape[1]
    assert np.array_equal(genome.symbols, old.symbols.flat[origin])
    assert np.array_equal(origin[:, head:], places[:, head:])
    changed = np.flatnonzero((origin != places).any(axis=1))
    assert len(changed) <= 1
    for gene in changed:
        own = places[gene, :head].tolist()
        insertions = [
            (own[:at] + run[first : first + size] + own[at:])[:head]
            for at in ([0] if at_root else range(1, head))
            for run in places.tolist()
            for first in range(len(run))
            for size in (1, 2, 3)
        ]
        assert origin[gene, :head].tolist() in insertions
        assert not at_root or genome.symbols[gene, 0] < CONSTANT


@pytest.mark.parametrize("operator", [gep.mutTranspose, gep.mutTransposeRoot])
def test_transposition_usually_moves_something(operator):
    with seeded(0):
        genomes = [numbered((3, 6, 2)) for _ in range(50)]
        assert sum(operator(copy.deepcopy(genome))[0] != genome for genome in genomes) > 40


@given(seeds, shapes, st.sampled_from([(gep.cxOnePoint, 1), (gep.cxTwoPoint, 2)]))
def test_recombination_swaps_one_stretch(seed, shape, case):
    operator, n_cuts = case
    with seeded(seed):
        a, b = numbered(shape), numbered(shape, 1000)
        old_a, old_b = copy.deepcopy((a, b))
        operator(a, b)
    swapped = a.constants >= 1000
    assert np.count_nonzero(np.diff(swapped.ravel())) == n_cuts
    assert np.array_equal(b.constants < 1000, swapped)
    assert np.array_equal(a.symbols, np.where(swapped, old_b.symbols, old_a.symbols))
    assert np.array_equal(b.symbols, np.where(swapped, old_a.symbols, old_b.symbols))
    assert np.array_equal(a.weights[:-1], a.constants[:, 0])


def test_point_mutation_follows_its_rate():
    with seeded(0):
        redrawn = [
            (gep.mutPoint(numbered((3, 9, 10), 10), 0.2)[0].constants < 10) for _ in range(20)
        ]
    assert np.mean(redrawn) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("genomes", "message"),
    [
        ([Genome([0, 0, 5], 1)], "function in its tail"),
        ([Genome([0, 5, 6], 1)], "no function, constant or attribute"),
        ([Genome([-1, 5, 5], 1)], "no function, constant or attribute"),
        ([Genome([0, 5, 5, 5], 1)], r"2 \* head_length"),
        ([Genome([0, 5, 5], 1, weights=[1])], "one weight more"),
        ([Genome([0, 5, 5], 1, weights=[1, np.nan])], "finite"),
        ([Genome([0, 5, 5], 1), Genome([0, 5, 5, 5, 5], 1)], "same shape"),
        ([], "needs genomes"),
    ],
)
def test_unsound_genomes_never_reach_a_kernel(genomes, message):
    with pytest.raises(ValueError, match=message):
        Genomes.pack(genomes)


def test_a_genome_copies_pickles_and_prints():
    genome = Genome([[1, 2, 4, 5, 6], [5] * 5], 2, [[0, 0, 0.5, 0, 0], [0] * 5], [2, 0, -1])
    genome.fitness.values = (0.5, 1.0)
    assert repr(genome) == "<Genome: 2 (- * 0.5 z0 z1) + -1>"
    for twin in (copy.deepcopy(genome), pickle.loads(pickle.dumps(genome))):
        assert twin == genome
        assert twin.fitness.values == (0.5, 1.0)
        twin.symbols[0, 0] = 0
        assert twin != genome


def test_a_stock_loop_runs_on_a_users_class_and_repeats_from_random_seed():
    creator.create("GepFitness", base.Fitness, weights=(1.0, 1.0))
    creator.create("GepIndividual", Genome, fitness=creator.GepFitness)
    columns = np.random.default_rng(0).normal(size=(2, 100))
    task = gep.Task(columns, columns[0] > columns[1])
    toolbox = gep.make_toolbox(task, tuning=False, objectives=("sensitivity", "specificity"))
    toolbox.register("select", gep.selReferencePoint)

    def run():
        random.seed(1)
        population = [
            creator.GepIndividual(g.symbols, 2, g.constants) for g in toolbox.population(n=30)
        ]
        best = tools.HallOfFame(1)
        algorithms.eaMuPlusLambda(
            population, toolbox, 30, 30, 0.3, 0.7, 10, halloffame=best, verbose=False
        )
        return population

    population = run()
    assert population == run()
    assert {type(each.fitness) for each in population} == {creator.GepFitness}
    assert max(sum(each.fitness.values) for each in population) == 2
