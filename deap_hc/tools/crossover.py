"""Similarity pairing and uniform crossover (Pereira 2018, Algorithm 3)."""

from collections.abc import Sequence

import numpy as np

from deap_hc._jit import int64, kernel
from deap_hc._random import draw_seed, stream, uniform
from deap_hc._types import Floats, Ints
from deap_hc.evaluation import Evaluator
from deap_hc.rules import Population, Rule
from deap_hc.rules.population import copy_genes
from deap_hc.tools.forms import view_of
from deap_hc.tools.genes import trim


def pair_rules(rules: Population, *, evaluator: Evaluator) -> Population:
    """The population form of :func:`pairSimilar`."""
    return rules.take(_similar_order(rules, evaluator))


@view_of(pair_rules)
def pairSimilar(rules: Sequence[Rule], *, evaluator: Evaluator) -> list[Rule]:
    """Reorder rules so that each at an even position is followed by its partner.

    The first unpaired rule gets the one whose consequent is nearest, by the weighted distance,
    and not a copy of itself where there is a choice.
    """
    return [rules[i] for i in _similar_order(evaluator.pack(rules), evaluator)]


@view_of(lambda rules: rules)
def pairAsSelected(rules: Sequence[Rule]) -> list[Rule]:
    """Leave the order as it is, which after tournaments pairs rules at random."""
    return list(rules)


def cross_rules(rules: Population, probability: float, *, evaluator: Evaluator) -> Population:
    """The population form of :func:`cxUniformGenes`."""
    limit = evaluator.max_conditions
    return rules.with_genes(*_cross(rules.genes, rules.starts, probability, limit, draw_seed()))


@view_of(cross_rules)
def cxUniformGenes(rule1: Rule, rule2: Rule, *, evaluator: Evaluator) -> tuple[Rule, Rule]:
    """Swap each whole gene, on or off, with probability 0.5. Both rules change in place."""
    cross_rules(evaluator.pack([rule1, rule2]), 1.0, evaluator=evaluator).write_to([rule1, rule2])
    return rule1, rule2


def _similar_order(rules: Population, evaluator: Evaluator) -> Ints:
    stats = evaluator.stats(rules)
    points = stats.consequents * np.sqrt(stats.hierarchy.weights)
    return _pair(points @ points.T, rules.keys())


@kernel
def _pair(products: Floats, keys: Ints) -> Ints:
    """``products`` is rules x rules: the dot products of the weighted consequents."""
    order = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        order[i] = i
    for i in range(0, len(keys) - 1, 2):
        first, nearest, shortest = order[i], i + 1, np.inf
        for j in range(i + 1, len(keys)):
            other = order[j]
            distance = products[other, other] - 2 * products[first, other]
            # The margin makes ties go to the earlier rule, however the products were rounded.
            if distance < shortest - 1e-9 and keys[other] != keys[first]:
                nearest, shortest = j, distance
        for j in range(nearest, i + 1, -1):
            order[j], order[j - 1] = order[j - 1], order[j]
    return order


@kernel
def _cross(genes: Ints, starts: Ints, rate: float, limit: int, seed: int) -> tuple[Ints, Ints]:
    rng, n = stream(seed), len(starts) - 1
    children, second = np.empty((len(genes), 3), np.int64), np.empty((len(genes), 3), np.int64)
    new_starts = np.empty(n + 1, np.int64)
    end = new_starts[0] = int64(0)
    for rule in range(0, n, 2):
        i, i_end, j_end = starts[rule], starts[rule + 1], starts[min(rule + 2, n)]
        j, n_second = i_end, int64(0)
        swap_rate = 0.5 if rule + 1 < n and uniform(rng) < rate else 0.0
        while i < i_end or j < j_end:
            next_i = i + (i < i_end and (j == j_end or genes[i, 0] <= genes[j, 0]))
            next_j = j + (j < j_end and (i == i_end or genes[j, 0] <= genes[i, 0]))
            if uniform(rng) < swap_rate:
                end = copy_genes(genes, j, next_j, children, end)
                n_second = copy_genes(genes, i, next_i, second, n_second)
            else:
                end = copy_genes(genes, i, next_i, children, end)
                n_second = copy_genes(genes, j, next_j, second, n_second)
            i, j = next_i, next_j
        end = new_starts[rule + 1] = trim(children, new_starts[rule], end, limit, rng)
        if rule + 1 < n:
            end = copy_genes(second, 0, n_second, children, end)
            end = new_starts[rule + 2] = trim(children, new_starts[rule + 1], end, limit, rng)
    return children[:end], new_starts
