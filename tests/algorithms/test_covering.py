import random

import numpy as np
import pytest
import twins
from hypothesis import given, settings

from deap_hc import Condition, Evaluator, Rule, make_toolbox
from deap_hc.algorithms import GeneticAlgorithm, sequential_covering


def line(y, **limits):
    return make_toolbox(Evaluator(np.arange(float(len(y)))[:, None], y, **limits))


def next_five(toolbox, monitor):
    return Rule([Condition(0, upper=toolbox.evaluator.rows[0] + 4)])


@pytest.mark.parametrize("shape", twins.SHAPES)
@settings(max_examples=4)
@given(seed=twins.seeds)
def test_the_model_covers_the_rows_that_evolution_saw(shape, seed):
    X, y, hierarchy = twins.random_problem(seed, shape)
    evaluator, found = Evaluator(X, y, hierarchy=hierarchy, min_coverage=6), []

    def evolve(toolbox, monitor):
        rule = GeneticAlgorithm(10, 3)(toolbox, monitor)
        found.append(evaluator.rows[evaluator.covers(rule)].tolist())
        return rule

    random.seed(seed)
    model = sequential_covering(make_toolbox(evaluator, ("hF", "PC")), evolve, max_uncovered=8)
    deciding = model.explain(X)["rule"].to_numpy()
    assert [np.flatnonzero(deciding == i + 1).tolist() for i in range(len(found))] == found
    assert model.support.min() >= 6
    assert (deciding == 0).sum() <= 8
    assert evaluator.n_remaining == 70


@pytest.mark.parametrize(("max_uncovered", "n_rules"), [(0, 4), (7, 4), (8, 3), (23, 0)])
def test_covering_ends_at_max_uncovered_or_below_the_minimum(max_uncovered, n_rules):
    toolbox = line(np.arange(23) % 2, min_coverage=5)
    assert len(sequential_covering(toolbox, next_five, max_uncovered=max_uncovered)) == n_rules


def test_a_remainder_that_is_all_alike_ends_in_one_rule():
    model = sequential_covering(line(["a"] * 5 + ["b"] * 40, max_coverage=5), next_five)
    assert (model.texts, model.support.tolist()) == (["x0 <= 4", "true"], [5, 40, 45])


@pytest.mark.parametrize("rule", [None, Rule([Condition(0, upper=-1)])])
def test_covering_ends_when_no_rule_is_found(rule):
    model = sequential_covering(line(list("aab") * 10), lambda toolbox, monitor: rule)
    assert str(model) == "ELSE a  (support 30, confidence 0.67)"
