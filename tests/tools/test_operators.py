"""Invariants of seeding, mutation, crossover and local search, on every kind of column."""

import random
from collections import Counter
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given, settings

from deap_hc import Condition, Evaluator, Rule, tools
from deap_hc.rules import Conjunction

few = settings(max_examples=12)


def problem(seed, shape="tree", n_rules=20, **limits):
    X, y, hierarchy = twins.random_problem(seed, shape)
    evaluator = Evaluator(X, y, hierarchy=hierarchy, **limits)
    evaluator.focus(np.arange(10, 70))
    random.seed(seed)
    return evaluator, [tools.initRule(evaluator=evaluator) for _ in range(n_rules)]


def wide(n_columns):
    random.seed(0)
    return Evaluator(np.random.default_rng(0).random((40, n_columns)), np.arange(40) % 2)


def covered(rule, evaluator):
    """The remaining rows that a rule covers, after checking that it is well formed."""
    columns, schema = [condition.column for condition in rule], evaluator.data.schema
    assert len(set(columns)) == len(columns) == len(rule) <= evaluator.max_conditions
    assert all(condition.lower <= condition.upper for condition in rule)
    assert Conjunction.from_json(Conjunction(tuple(rule)).to_json(), schema).text(schema)
    mask = twins.covers(rule, evaluator.data.X[evaluator.rows])
    assert (evaluator.covers(rule) == mask).all()
    return set(evaluator.rows[mask].tolist())


@few
@given(twins.seeds, twins.shapes)
def test_a_new_rule_covers_its_seed(seed, shape):
    evaluator, rules = problem(seed, shape, max_conditions=3)
    for rule in rules:
        assert rule.seed in covered(rule, evaluator)
        assert len(rule) >= 1
        assert not {"constant", "empty"} & set(str(rule).split())


@pytest.mark.parametrize(
    ("n_columns", "probability", "mean"),
    [(20, None, 2.1), (200, None, 6), (1000, None, 10), (20, 0.5, 10), (20, 0, 1), (20, 1, 20)],
)
def test_the_number_of_tests_follows_the_probability(n_columns, probability, mean):
    evaluator = wide(n_columns)
    rules = [tools.initRule(evaluator=evaluator, test_probability=probability) for _ in range(200)]
    assert np.mean(list(map(len, rules))) == pytest.approx(mean, rel=0.15)


def test_seeding_draws_every_operator():
    evaluator, rules = problem(0, n_rules=200)
    words = {word for rule in rules for word in str(rule).split()}
    assert words >= {"<=", ">=", "=", "!=", "in"}
    with pytest.raises(ValueError, match="between 0 and 1"):
        tools.initRule(evaluator=evaluator, test_probability=2)
    evaluator.remove(Rule())
    with pytest.raises(ValueError, match="No rows remain"):
        tools.initRule(evaluator=evaluator)


@few
@given(twins.seeds, twins.shapes)
def test_generalising_only_gains_rows_and_restricting_only_loses_them(seed, shape):
    evaluator, rules = problem(seed, shape, 10)
    for rule in rules:
        (wider,) = tools.mutGeneralise(deepcopy(rule), evaluator=evaluator)
        (narrower,) = tools.mutRestrict(deepcopy(rule), evaluator=evaluator)
        assert covered(narrower, evaluator) <= covered(rule, evaluator) <= covered(wider, evaluator)
        assert len(narrower) == len(rule) == len(wider)


@pytest.mark.parametrize(
    ("column", "condition"),
    [
        ("normal", Condition(0, -0.5, 0.5)),
        ("size", Condition(0, 1, 2)),
        ("colour", Condition(0, categories=frozenset([0, 1]))),
        ("colour", Condition(0, categories=frozenset([0]), negated=True)),
    ],
)
def test_every_kind_of_test_can_move_both_ways(column, condition):
    X, y, _ = twins.random_problem(0)
    evaluator = Evaluator(X[[column]], y)
    (wider,) = tools.mutGeneralise(Rule([condition]), evaluator=evaluator)
    (narrower,) = tools.mutRestrict(Rule([condition]), evaluator=evaluator)
    assert covered(narrower, evaluator) < covered(Rule([condition]), evaluator)
    assert covered(wider, evaluator) > covered(Rule([condition]), evaluator)


def test_shifted_and_scaled_columns_behave_alike():
    values, histories = np.arange(50.0)[:, None], []
    for X in (values, values * 1e-200, values * 1e9 - 1e15):
        evaluator = Evaluator(X, np.arange(50) % 2)
        random.seed(1)
        rule = tools.initRule(evaluator=evaluator)
        mutants = (tools.mutRule(rule, evaluator=evaluator)[0] for _ in range(20))
        histories.append([covered(mutant, evaluator) for mutant in mutants])
    assert histories[0] == histories[1] == histories[2]


@few
@given(twins.seeds)
def test_flipping_switches_tests_and_keeps_the_seed_covered(seed):
    evaluator, rules = problem(seed, n_rules=10)
    for rule in rules:
        (same,) = tools.mutFlipFlags(deepcopy(rule), evaluator=evaluator, test_probability=0)
        (flipped,) = tools.mutFlipFlags(deepcopy(rule), evaluator=evaluator, test_probability=1)
        known = set(np.flatnonzero(~np.isnan(evaluator.data.X[rule.seed, :7])))
        assert same == rule
        assert {c.column for c in flipped} == known - {c.column for c in rule}
        assert rule.seed in covered(flipped, evaluator)


def test_half_of_the_mutations_flip_flags():
    evaluator = wide(2)
    rules = [Rule([Condition(0, upper=0.5)]) for _ in range(300)]
    mutants = [tools.mutRule(rule, evaluator=evaluator, test_probability=1)[0] for rule in rules]
    assert np.mean([mutant[0].column for mutant in mutants]) == pytest.approx(0.5, abs=0.1)
    assert mutants[0] is rules[0]


@few
@given(twins.seeds, twins.shapes)
def test_crossover_shares_out_the_parents_genes(seed, shape):
    evaluator, rules = problem(seed, shape)
    for first, second in zip(rules[::2], rules[1::2], strict=True):
        genes, seeds = Counter([*first, *second]), (first.seed, second.seed)
        children = tools.cxUniformGenes(first, second, evaluator=evaluator)
        assert list(map(id, children)) == [id(first), id(second)]
        assert (Counter([*first, *second]), (first.seed, second.seed)) == (genes, seeds)
        assert covered(first, evaluator) & covered(second, evaluator) == set(
            evaluator.rows[twins.covers(genes, evaluator.data.X[evaluator.rows])]
        )


def test_crossover_swaps_half_of_the_genes():
    evaluator = wide(400)
    full = Rule(Condition(i, upper=0.5) for i in range(400))
    assert len(tools.cxUniformGenes(full, Rule(), evaluator=evaluator)[0]) == pytest.approx(
        200, 0.2
    )


@few
@given(twins.seeds, twins.shapes)
def test_pairing_equals_its_twin(seed, shape):
    evaluator, rules = problem(seed, shape, 8)
    rules += [deepcopy(rules[i]) for i in (0, 0, 3)]
    vectors = evaluator.data.targets.nodes.toarray()
    weights = evaluator.data.codec.hierarchy.weights
    means = [vectors[list(covered(rule, evaluator))].mean(axis=0) for rule in rules]
    waiting, expected = list(range(len(rules))), []
    while waiting:
        expected.append(first := waiting.pop(0))
        if choice := [i for i in waiting if rules[i] != rules[first]] or waiting[:1]:
            distances = [round((means[i] - means[first]) ** 2 @ weights, 10) for i in choice]
            expected.append(choice[np.argmin(distances)])
            waiting.remove(expected[-1])
    paired = tools.pairSimilar(rules, evaluator=evaluator)
    assert list(map(id, paired)) == [id(rules[i]) for i in expected]


@few
@given(twins.seeds, twins.shapes)
def test_local_search_meets_the_limits_and_leaves_good_rules_alone(seed, shape):
    evaluator, rules = problem(seed, shape, min_coverage=8, max_coverage=25)
    sizes = []
    for rule in rules:
        (found,) = tools.searchMinMax(deepcopy(rule), evaluator=evaluator)
        sizes.append(len(covered(found, evaluator)))
        assert found == rule or not 8 <= len(covered(rule, evaluator)) <= 25
    assert min(sizes) >= 8
    assert np.mean(np.array(sizes) <= 25) >= 0.8


def test_local_search_ends_when_the_limits_cannot_be_met():
    X = pd.DataFrame({"rare": [1, 2] + [np.nan] * 18, "flag": [True, False] * 10})
    evaluator = Evaluator(X, np.arange(20) % 2, min_coverage=3, max_coverage=4)
    (starved,) = tools.searchMinMax(Rule([Condition(0, upper=1)]), evaluator=evaluator)
    (broad,) = tools.searchMinMax(Rule(), evaluator=evaluator)
    assert len(covered(starved, evaluator)) == 2
    assert len(covered(broad, evaluator)) == 10


def test_operators_agree_with_plain_comparisons_on_quantiles_and_many_categories():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=300), "c": pd.Categorical(np.arange(300) % 130)})
    evaluator = Evaluator(X, np.arange(300) % 3, max_bins=16)
    random.seed(0)
    rules = [tools.initRule(evaluator=evaluator) for _ in range(10)]
    for step in range(40):
        rule, _ = tools.cxUniformGenes(rules[step % 10], rules[step % 10 - 1], evaluator=evaluator)
        tools.searchMinMax(*tools.mutRule(rule, evaluator=evaluator), evaluator=evaluator)
        assert (evaluator.covers(rule) == twins.covers(rule, evaluator.data.X)).all()
