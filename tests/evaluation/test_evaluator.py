import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from deap_hc import Condition, Evaluator, Rule


def random_rules(evaluator, seed, n):
    rng = np.random.default_rng(seed)
    return [Rule(twins.random_conditions(rng, evaluator.data)) for _ in range(n)]


def assert_counts(evaluator, rules, y):
    stats, hierarchy = evaluator.stats(rules), evaluator.data.codec.hierarchy
    X, labels = evaluator.data.X[evaluator.rows], [y[row] for row in evaluator.rows]
    masks = np.array([twins.covers(rule, X) for rule in rules], dtype=int)
    vectors = twins.class_vectors(labels, hierarchy)
    if evaluator.data.codec.multilabel:
        by_label = vectors[:, list(map(hierarchy.index, stats.classes))]
    else:
        by_label = np.array(labels)[:, None] == stats.classes
        assert stats.classes[stats.labels].tolist() == labels
    assert (stats.masks == masks).all()
    assert (stats.n_covered == masks.sum(axis=1)).all()
    assert (stats.node_counts == masks @ vectors).all()
    assert (stats.label_counts == masks @ by_label).all()
    assert (stats.remaining_node_counts == vectors.sum(axis=0)).all()
    assert (stats.remaining_label_counts == by_label.sum(axis=0)).all()
    assert np.array_equal(stats.X, X, equal_nan=True)


@given(twins.seeds, twins.shapes, st.sampled_from([1, 2, 63, 64, 65, 128, 150]))
def test_counts_equal_their_twins_as_rows_are_removed(seed, shape, n_rows):
    X, y, hierarchy = twins.random_problem(seed, shape, n_rows)
    evaluator = Evaluator(X, y, hierarchy=hierarchy)
    rules = random_rules(evaluator, seed, 8)
    for rule in rules[:3]:
        if evaluator.n_remaining:
            assert_counts(evaluator, rules, y)
        expected = evaluator.rows[~twins.covers(rule, evaluator.data.X[evaluator.rows])]
        evaluator.remove(rule)
        assert evaluator.rows.tolist() == expected.tolist()


@pytest.mark.parametrize("shape", ["tree", "multilabel dag"])
def test_counts_survive_compacting_and_regrowing_the_index(shape):
    X, y, hierarchy = twins.random_problem(1, shape, 700)
    evaluator = Evaluator(X, y, hierarchy=hierarchy)
    rules = random_rules(evaluator, 1, 10)
    for rows in (np.arange(700), np.arange(0, 700, 3), np.arange(0, 700, 6), np.arange(350)):
        evaluator.focus(rows)
        assert_counts(evaluator, rules, y)


def test_counts_survive_a_full_memo():
    values = np.arange(60.0)
    evaluator = Evaluator(values[:, None], values % 2)
    spans = np.array([(low, high) for low in range(60) for high in range(low, 60)])
    early = evaluator.stats([Rule([Condition(0, 2, 5)])])
    for batch in (spans[:500], spans[400:900], spans):
        stats = evaluator.stats([Rule([Condition(0, *span)]) for span in batch.tolist()])
        assert (stats.label_counts.sum(axis=1) == batch[:, 1] - batch[:, 0] + 1).all()
    assert early.label_counts.tolist() == [[2, 2]]


@settings(max_examples=15)
@given(twins.seeds)
def test_sums_of_residuals_equal_their_twins(seed):
    X, y, hierarchy = twins.random_problem(seed)
    evaluator, rng = Evaluator(X, y, hierarchy=hierarchy), np.random.default_rng(seed)
    rules = random_rules(evaluator, seed, 8)
    for rows in (np.arange(0, 70, 2), np.arange(70)):
        evaluator.focus(rows, residuals := rng.random((len(rows), 2)).astype(np.float32))
        expected = np.array([twins.covers(r, evaluator.data.X[rows]) for r in rules]) @ residuals
        stats = evaluator.stats(rules)
        assert np.column_stack([stats.gradient, stats.curvature]) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("n_categories", [62, 63, 150])
def test_columns_with_many_categories(n_categories):
    X = pd.DataFrame({"c": [f"v{i:03}" for i in range(n_categories)] * 2 + [None]})
    evaluator = Evaluator(X, np.arange(len(X)) % 2)
    last = n_categories - 1
    sets = [({0, 61}, False), ({last}, False), ({0, 61, last}, True), (set(), True), (set(), False)]
    for categories, negated in sets:
        rule = Rule([Condition(0, categories=frozenset(categories), negated=negated)])
        (decoded,) = evaluator.pack([rule])
        assert (evaluator.covers(rule) == twins.covers(rule, evaluator.data.X)).all()
        assert (evaluator.covers(rule) == twins.covers(decoded, evaluator.data.X)).all()


def test_distinct_values_stay_within_the_budget_and_agree_with_a_plain_comparison():
    rng, budget = np.random.default_rng(0), 40_000
    X = rng.normal(size=(1000, 5)) * [1, 1e300, 1e-300, 1, 1]
    X[:900, 3], X[::7, 4] = 0, np.nan
    evaluator = Evaluator(X, rng.integers(3, size=1000), index_bytes=budget)
    assert budget / 2 < evaluator.coverage.index.below.nbytes <= budget
    rules = random_rules(evaluator, 0, 40)
    masks = evaluator.stats(rules).masks
    assert (masks == [twins.covers(rule, X) for rule in rules]).all()


@pytest.mark.parametrize(
    ("sizes", "limits"),
    [((3, 97), (5, 97)), ((7, 93), (7, 93)), ((50, 50), (10, 50)), ((57, 19943), (57, 19943))],
)
def test_default_limits(sizes, limits):
    evaluator = Evaluator(np.zeros((sum(sizes), 1)), np.repeat(["a/x", "a/y"], sizes))
    assert (evaluator.min_coverage, evaluator.max_coverage) == limits


def test_on_multilabel_data_the_maximum_is_the_largest_top_level_node():
    assert Evaluator(np.zeros((60, 1)), ["a/x@b", "a/y", "c"] * 20).max_coverage == 40


def test_violation_counts_missing_rows_and_surplus_conditions():
    evaluator = Evaluator(np.eye(6), list("aaabbb"), min_coverage=3, max_conditions=1)
    rules = [Rule(), Rule([Condition(0, lower=1)]), Rule([Condition(0, upper=0), Condition(1)])]
    assert evaluator.violation(evaluator.stats(rules)).tolist() == [0, 2, 1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_has_its_own_rows(clone):
    evaluator, rule = Evaluator(np.eye(4), list("aabb")), Rule([Condition(0, upper=0)])
    evaluator.remove(Rule([Condition(1, lower=1)]))
    twin = clone(evaluator)
    twin.remove(rule)
    assert (twin.rows.tolist(), evaluator.covers(rule).sum()) == ([0], 2)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (Condition(99), "not a Condition on a column"),
        ((0, 1, 2), "not a Condition on a column"),
        (Condition(0, categories=frozenset([0])), "does not suit the numeric column 'normal'"),
        (Condition(4, upper=1), "does not suit the nominal column 'colour'"),
        (Condition(0, upper=np.nan), "NaN"),
    ],
)
def test_unsound_conditions_name_the_cause(condition, message):
    with pytest.raises(ValueError, match=message):
        Evaluator(*twins.random_problem(0)[:2]).covers(Rule([condition]))
