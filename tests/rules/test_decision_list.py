import re

import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given, settings

from deap_hc import Hierarchy
from deap_hc.rules import Condition, Conjunction, DecisionList, TrainingSet
from deap_hc.rules.neighbours import Neighbours

X = pd.DataFrame({"height": [0, 1, 5, 6, 7, 8.0]}, index=list("uvwxyz"))
Y = ["moss", "moss", "tree/oak", "tree/elm", "tree/ash", "tree/ash"]


def at_most(*bounds):
    return [Conjunction((Condition(0, upper=bound),)) for bound in bounds]


def random_list(seed, shape):
    table, y, hierarchy = twins.random_problem(seed, shape, 40)
    data, rng = TrainingSet.of(table, y, hierarchy), np.random.default_rng(seed)
    drawn = (tuple(twins.random_conditions(rng, data)) for _ in range(8))
    return DecisionList.fit([Conjunction(tests) for tests in drawn if tests], data), data, table, y


def test_text_and_explanation():
    hierarchy = Hierarchy.from_paths([*Y, "fern"], names={"tree": "Trees"})
    model = DecisionList.fit(at_most(1, 0, 7), TrainingSet.of(X, Y, hierarchy))
    assert repr(model) == "<DecisionList: 2 rules, 2 conditions>"
    assert str(model).splitlines() == [
        "1. IF height <= 1 THEN moss  (support 2, confidence 1.00)",
        "2. IF height <= 7 THEN Trees  (support 3, confidence 1.00)",
        "ELSE Trees  (support 6, confidence 0.67)",
    ]
    assert model.text(max_rules=1).splitlines()[1] == "... and 1 more"
    explained = model.explain(X)
    assert explained["rule"].to_dict() == {"u": 1, "v": 1, "w": 2, "x": 2, "y": 2, "z": 0}
    assert explained["prediction"].tolist() == ["moss"] * 2 + ["tree"] * 4
    assert model.predict_node_proba(X).loc["w", ["tree", "fern"]].tolist() == [1, 0]
    assert model.score(X[:2], ["moss", "unseen/class"]) == 2 / 5


def test_multilabel_confidence_is_a_share_of_the_training_rows():
    y = ["a@b", "a@b", "c", "c@d", "c", "c@e"]
    first = DecisionList.fit(at_most(1, 8), TrainingSet.of(X, y)).explain(X).iloc[0]
    right = [label in ("a", "b") for label in first["prediction"].split("@")]
    assert first["confidence"] == pytest.approx(np.mean(right))


def test_importance_is_support_shared_among_a_rules_columns():
    table = X.assign(unused=0, width=[0, 0, 0, 0, 0, 1])
    both = Conjunction((Condition(0, upper=8), Condition(2, upper=0)))
    importances = DecisionList.fit([*at_most(1), both], TrainingSet.of(table, Y)).importances()
    assert importances["importance"].to_dict() == {"height": 0.7, "width": 0.3, "unused": 0}
    assert importances["rules"].tolist() == [2, 1, 0]


def test_the_nearest_row_settles_a_conflict():
    data = TrainingSet.of(X, ["a", "a", "b", "b", "b", "b"])
    model = DecisionList.fit(at_most(4, 7), data).with_neighbours(Neighbours.of(data))
    rows = pd.DataFrame({"height": [2, 3.9, 99]})
    assert model.explain(rows)["rule"].tolist() == [1, 2, 0]
    assert model.first_match().explain(rows)["rule"].tolist() == [1, 1, 0]
    assert "nearest training row" in str(model)


def test_many_rules_on_many_blocks_of_rows():
    values = np.arange(4000.0)[:, None] % 300
    model = DecisionList.fit(at_most(*range(300)), TrainingSet.of(values, values[:, 0]))
    assert (model.predict(values) == values[:, 0]).all()


@given(twins.seeds, twins.shapes)
def test_the_first_covering_rule_decides_by_the_rows_that_reach_it(seed, shape):
    model, data, table, y = random_list(seed, shape)
    covered = [twins.covers(rule.conditions, data.X) for rule in model.antecedents]
    deciding = np.argmax([*covered, np.ones(len(y))], axis=0)
    assert (model.explain(table)["rule"] == (deciding + 1) % (len(model) + 1)).all()
    assert model.support.tolist() == [*np.bincount(deciding)[: len(model)], len(y)]
    predicted, proba = model.predict(table), model.predict_node_proba(table).to_numpy()
    vectors = twins.class_vectors(y, model.hierarchy)
    for rule, row in zip(*np.unique(deciding, return_index=True), strict=True):
        rows = np.flatnonzero((deciding == rule) | (rule == len(model)))
        prior = model.smoothing * vectors.mean(axis=0)
        assert proba[row] == pytest.approx(
            (vectors[rows].sum(axis=0) + prior) / (len(rows) + model.smoothing)
        )
        if "multilabel" in shape:
            likely = proba[row] >= min(model.threshold, proba[row].max())
            nodes = twins.class_vectors([predicted[row]], model.hierarchy)[0]
            assert nodes.any()
            assert (nodes == likely).all() or proba[row].max() < model.threshold
        else:
            expected = twins.prediction([y[i] for i in rows], model.hierarchy)
            assert twins.closure(predicted[row], model.hierarchy) == expected


@given(twins.seeds, twins.shapes)
def test_no_node_is_likelier_than_a_parent(seed, shape):
    first, data, _, _ = random_list(seed, shape)
    unseen = twins.random_table(np.random.default_rng(seed + 1), 20).replace("red", "mauve")
    for model in (first, first.with_neighbours(Neighbours.of(data))):
        proba = model.predict_node_proba(unseen)
        assert ((proba >= 0) & (proba <= 1)).all(axis=None)
        for node, parents in model.hierarchy.to_mapping().items():
            assert all((proba[node] <= proba[parent]).all() for parent in parents)
        if "multilabel" not in shape:
            assert model.predict_proba(unseen).sum(axis=1) == pytest.approx(1)


def by_hand(text, table):
    """Apply one printed condition to the user's own table."""
    name = next(name for name in table if re.search(rf"(^| )`?{re.escape(name)}`? ", text))
    before, after = re.split(rf"`?{re.escape(name)}`? ", text)
    cells, (operator, value) = table[name], re.match(r"(not in|\S+) (.*)", after).groups()
    read = float if cells.dtype.kind in "if" else str
    passes = cells.notna()
    if before:
        passes &= cells >= read(before.removesuffix(" <= "))
    if operator in ("<=", ">="):
        return passes & (cells <= read(value) if operator == "<=" else cells >= read(value))
    if operator == "is":
        return passes
    listed = [read(item.strip("'")) for item in value.strip("{}").split(", ")]
    return passes & (cells.map(read).isin(listed) == (operator in ("=", "in")))


@settings(max_examples=20)
@given(twins.seeds)
def test_printed_rules_cover_what_the_model_says(seed):
    model, data, table, _ = random_list(seed, "tree")
    for rule, line in zip(model.antecedents, str(model).splitlines(), strict=False):
        tests = re.search("IF (.*) THEN", line)[1].split(" AND ")
        assert (np.all([by_hand(t, table) for t in tests], axis=0) == rule.covers(data.X)).all()
