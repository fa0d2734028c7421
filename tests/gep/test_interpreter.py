import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc._random import seeded
from deap_hc.gep import (
    ADD,
    CONSTANT,
    DIVIDE,
    MULTIPLY,
    SUBTRACT,
    Genome,
    Genomes,
    Task,
    tuneWeights,
)
from deap_hc.gep.genome import random_genomes
from deap_hc.gep.interpreter import LARGEST
from deap_hc.gep.objectives import find_objectives, objective_values
from deap_hc.gep.task import _goal

A, B, C = 5, 6, 7


def tree(gene):
    """Give each expressed position its children, by reading the gene level by level."""
    children, queue, unread = {}, [0], 1
    for position in queue:
        children[position] = [unread, unread + 1] if gene[position] < CONSTANT else []
        queue += children[position]
        unread += len(children[position])
    return children


def recurse(gene, constants, row, children, position=0):
    symbol = gene[position]
    if symbol >= CONSTANT:
        return constants[position] if symbol == CONSTANT else row[symbol - A]
    a, b = (recurse(gene, constants, row, children, child) for child in children[position])
    if symbol == DIVIDE:
        return np.clip(a / b if b != 0 else a * 0, -LARGEST, LARGEST)
    return np.clip({ADD: a + b, SUBTRACT: a - b, MULTIPLY: a * b}[symbol], -LARGEST, LARGEST)


def twin(genome, row):
    total = genome.weights[-1]
    for gene, constants, weight in zip(
        genome.symbols, genome.constants, genome.weights, strict=False
    ):
        if weight:
            total = total + weight * recurse(gene, constants, row, tree(gene))
    return total


@given(st.integers(0, 999), st.integers(1, 8), st.integers(1, 4))
def test_a_population_scores_as_its_recursive_twin_does(seed, head_length, n_genes):
    rng = np.random.default_rng(seed)
    columns = rng.choice([0, 1, -1, 0.3, -2.5, 1e-30, 1e17, np.nan], (3, 12)).astype(np.float32)
    positive = np.arange(12) < 4
    with seeded(seed):
        genomes = random_genomes(5, 3, head_length, n_genes)
    genomes.weights[:] = rng.choice([0, 1, -0.5], genomes.weights.shape)
    task = Task(columns, positive)
    with np.errstate(all="ignore"):
        values = np.array([[twin(genome, row) for row in columns.T] for genome in genomes])
    fires, loss = task.run(genomes)
    assert np.array_equal(fires, values > 0)

    goal = _goal(positive)
    margins = np.nan_to_num(goal.signs * (values.astype(float) - goal.lean))
    huber = np.where(margins < -1, -4 * margins, np.maximum(1 - margins, 0) ** 2)
    assert loss == pytest.approx(huber @ goal.shares, rel=1e-4, abs=1e-6)

    stats = task.measure(genomes)
    assert stats.tp.tolist() == fires[:, :4].sum(axis=1).tolist()
    assert stats.fp.tolist() == fires[:, 4:].sum(axis=1).tolist()
    for genome, length in zip(genomes, stats.length, strict=True):
        sizes = [len(tree(gene)) for gene in genome.symbols[genome.weights[:-1] != 0]]
        assert length == max(sum(sizes) + len(sizes) - 1, 1)


def test_rows_beyond_one_block():
    columns = np.random.default_rng(0).normal(size=(3, 5000)).astype(np.float32)
    truth = columns[0] * columns[1] > columns[2]
    stats = Task(columns, truth).measure(Genomes.pack([Genome([SUBTRACT, MULTIPLY, C, A, B], 3)]))
    assert (stats.tp[0], stats.fp[0]) == (truth.sum(), 0)


def test_zero_divisors_and_overflow_give_no_nan_and_no_warning():
    task = Task(np.array([[1e18, 0.0], [0.0, 0.0]]), [True, False])
    by_zero = Genome([DIVIDE, A, B, *[A] * 4], 2, weights=[1, 1])
    huge_minus_huge = Genome([SUBTRACT, MULTIPLY, MULTIPLY, *[A] * 4], 2, weights=[1, 1])
    with warnings.catch_warnings(action="error"):
        fires, loss = task.run(Genomes.pack([by_zero, huge_minus_huge]))
    assert fires.all()  # each gene gives 0, so the sum is 1
    assert np.isfinite(loss).all()


def test_the_four_objectives_by_hand():
    task = Task(np.array([[1, 1, 1, -1, 1, 1, -1, -1, -1, -1]]), np.arange(10) < 4)
    genomes = Genomes.pack([Genome([ADD, A, A, A, A], 1), Genome([CONSTANT, A, A, A, A], 1)])
    objectives = find_objectives(["Sensitivity", "specificity", "precision", "simplicity"])
    values = objective_values(task.measure(genomes), objectives)
    assert values == pytest.approx(np.array([[3 / 4, 4 / 6, 3 / 5, 0.75], [0, 1, 0, 1]]))


def test_tuning_reaches_the_minimum_of_the_penalised_loss():
    from scipy.optimize import minimize

    rng = np.random.default_rng(0)
    columns = rng.normal(size=(2, 300))
    positive = columns[0] - 2 * columns[1] + 2 * rng.normal(size=300) > 1
    task, genome = Task(columns, positive), Genome([[A, A, A], [B, A, A]], 2)
    goal = _goal(positive)

    def loss(w):
        m = goal.signs * (w[:2] @ columns + w[2] - goal.lean)
        huber = np.where(m < -1, -4 * m, np.maximum(1 - m, 0) ** 2)
        return huber @ goal.shares + goal.ridge * w[:2] @ w[:2]

    tuneWeights(genome, task, n_steps=20)
    assert genome.weights == pytest.approx(minimize(loss, np.zeros(3)).x, abs=1e-3)


@pytest.mark.parametrize("max_rows", [None, 512])
def test_tuning_silences_genes_that_do_not_pay(max_rows):
    columns = np.random.default_rng(0).normal(size=(3, 2000))
    genes = [[A, A, A], [MULTIPLY, B, C], [CONSTANT, A, A], [SUBTRACT, B, B]]
    with seeded(0):
        (genome,) = tuneWeights(Genome(genes, 3), Task(columns, columns[0] > 1), max_rows, 10)
    assert np.flatnonzero(genome.weights[:-1]).tolist() == [0]
    assert -genome.weights[-1] / genome.weights[0] == pytest.approx(1, abs=0.15)


def test_a_task_refuses_what_does_not_fit():
    with pytest.raises(ValueError, match="3 rows, but 2 labels"):
        Task(np.zeros((1, 3)), [True, False])
    with pytest.raises(ValueError, match="rows of another"):
        Task(np.zeros((1, 2)), [True, True])
    with pytest.raises(ValueError, match="over 3 attributes"):
        Task(np.zeros((1, 2)), [True, False]).measure(Genomes.pack([Genome([C, C, C], 3)]))
