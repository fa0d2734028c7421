import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins import closure, covers, precision_recall_f, prediction, random_problem, seeds

from deap_hc import Condition, Evaluator, Rule, make_toolbox
from deap_hc.algorithms import evolve_model_front
from deap_hc.algorithms.lists import Lists
from deap_hc.algorithms.model_front import hold_out
from deap_hc.rules import TrainingSet


def make_lists(seed, shape):
    X, y, hierarchy = random_problem(seed, shape, n_rows=130)
    evaluator = Evaluator(X, y, hierarchy=hierarchy, min_coverage=3)
    random.seed(seed)
    pool = evaluator.pack(make_toolbox(evaluator).population(n=40))
    return Lists(evaluator, pool, np.random.default_rng(seed)), y, hierarchy


@given(seeds, st.integers(0, 6))
def test_a_lists_score_and_losses_equal_their_twins(seed, n_rules):
    lists, y, hierarchy = make_lists(seed, "tree")
    rules = lists.pool.take(np.arange(n_rules))
    masks = [*(covers(rule, lists.evaluator.data.X) for rule in rules), np.ones(len(y), bool)]
    covering = [np.flatnonzero(column).tolist() for column in np.array(masks).T]
    first, true = [rules[0] for rules in covering], [closure(label, hierarchy) for label in y]
    says = {
        rule: prediction([label for label, r in zip(y, first, strict=True) if r == rule], hierarchy)
        for rule in set(first)
    }
    found = lists.scored(rules)
    score = precision_recall_f(true, [says[rule] for rule in first])[2]
    assert found.deciding.tolist() == first
    assert found.hF == pytest.approx(score)

    def worth(row, rule):
        return len(true[row] & says[rule]) - score / 2 * len(says[rule])

    for rule in range(n_rules):
        rows = [row for row in range(len(y)) if first[row] == rule]
        if all(covering[row][1] in says for row in rows):
            loss = sum(worth(row, rule) - worth(row, covering[row][1]) for row in rows)
            assert found.loss[rule] == pytest.approx(loss, abs=1e-9)


@pytest.mark.parametrize("shape", ["tree", "dag", "multilabel dag"])
def test_growing_raises_hf_and_crossing_joins_a_head_to_a_tail(shape):
    lists, _, _ = make_lists(3, shape)
    found = start = lists.scored(lists.pool.empty())
    for _ in range(12):
        found = lists.grown(found)
    assert found.hF > start.hF + 0.03
    assert len(lists.pruned(found).rules) == len(found.rules) - 1

    head, tail = (lists.scored(lists.pool.take(np.arange(a, a + 8))) for a in (0, 8))
    child = list(lists.crossed(head, tail).rules)
    assert any(child == list(head.rules)[:cut] + list(tail.rules)[cut:] for cut in range(9))


def test_rules_that_only_memorise_stay_off_the_front():
    # Column 0 decides the label. Column 1 marks rows with a wrong one, in the training rows only.
    X = np.array([[i % 2, i % 10 < 2] for i in range(200)], dtype=float)
    wrong = (X[:, 1] == 1) & (np.arange(200) < 150)
    data = TrainingSet.of(X, np.where(wrong, "c", np.where(X[:, 0] == 1, "a", "b")))
    pool = [Rule([Condition(0, lower=1.0)]), Rule([Condition(1, lower=1.0)])]
    evaluator = Evaluator(data.take(np.arange(150)))
    random.seed(0)
    front = evolve_model_front(pool, evaluator, data, np.arange(150, 200), n_generations=2)
    assert front.table().to_numpy().tolist() == [[0, 0, 0.5], [1, 1, 1.0]]
    assert front.best().predict([[1, 1], [0, 1]]).tolist() == ["a", "b"]
    assert front.best().support.tolist() == [100, 100]
    assert front.best(max_rules=0) is front.best(max_conditions=0) is front.models[0]
    assert repr(front) == "<ModelFront: 2 lists of 0 to 1 rules>"
    assert evaluator.n_remaining == 150
    with pytest.raises(ValueError, match="below 0"):
        front.best(-1)


def test_a_starting_list_brings_rules_that_only_pay_together():
    X = np.repeat(np.arange(5.0), 40)[:, None]
    data = TrainingSet.of(X, np.where(X[:, 0] < 4, "common", "rare"))
    rules = [Rule([Condition(0, value, value)]) for value in range(4)]
    training, held = hold_out(data, 0.2)
    problem = rules, Evaluator(data.take(training)), data, held
    assert evolve_model_front(*problem, n_generations=1).scores.tolist() == [0.8]
    front = evolve_model_front(*problem, start=rules, n_generations=1)
    assert (front.sizes[-1], front.scores[-1]) == (4, 1.0)


def test_held_out_rows_keep_the_classes_in_proportion():
    data = TrainingSet.of(np.zeros((200, 1)), ["a"] * 180 + ["b"] * 20)
    training, held = hold_out(data, 0.2)
    assert sorted([*training, *held]) == list(range(200))
    assert np.bincount(data.targets.codes[held]).tolist() == [36, 4]
    with pytest.raises(ValueError, match="leaves none"):
        hold_out(data.take(np.arange(1)), 0.2)
