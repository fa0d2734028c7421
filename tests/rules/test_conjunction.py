import json

import numpy as np
import pytest
import twins
from hypothesis import given

from deap_hc.rules import Column, Condition, Conjunction, Schema, TrainingSet
from deap_hc.rules.conjunction import ConjunctionTable

SCHEMA = Schema(
    (
        Column("pH (soil)"),
        Column("colour", "nominal", ("red", "dark blue", "line\nbreak")),
        Column("size", "ordered", ("S", "M", "L")),
        Column("two\nlines"),
    ),
    named=True,
)


def among(*codes, negated=False):
    return Condition(1, categories=frozenset(codes), negated=negated)


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Condition(0, upper=5.0), "`pH (soil)` <= 5"),
        (Condition(0, lower=-0.0), "`pH (soil)` >= 0"),
        (Condition(0, 1e-300, 0.1 + 0.2), "1e-300 <= `pH (soil)` <= 0.30000000000000004"),
        (Condition(3), "`two\\nlines` is known"),
        (Condition(2, 1, 1), "size = M"),
        (Condition(np.int64(2), lower=np.float32(1)), "size >= M"),
        (among(0), "colour = red"),
        (among(2, negated=True), "colour != 'line\\nbreak'"),
        (among(np.int64(1), 0), "colour in {red, 'dark blue'}"),
        (among(0, 1, negated=True), "colour not in {red, 'dark blue'}"),
        (among(negated=True), "colour is known"),
    ],
)
def test_text_and_json(condition, text):
    rule = Conjunction((condition,))
    assert rule.text(SCHEMA) == text
    assert Conjunction.from_json(json.loads(json.dumps(rule.to_json())), SCHEMA) == rule


def test_a_missing_value_fails_and_an_unseen_category_passes_only_negations():
    X = np.array([[np.nan] * 4, [0, -1, 0, 0]])
    conditions = [Condition(0), among(0), among(), among(0, negated=True), among(negated=True)]
    covered = [Conjunction((condition,)).covers(X).tolist() for condition in conditions]
    assert covered == [[0, 1], [0, 0], [0, 0], [0, 1], [0, 1]]
    assert Conjunction(()).covers(X).all()


@given(twins.seeds)
def test_coverage_equals_its_twin(seed):
    data, rng = TrainingSet.of(*twins.random_problem(seed, n_rows=30)), np.random.default_rng(seed)
    rules = [Conjunction(tuple(twins.random_conditions(rng, data))) for _ in range(8)]
    expected = [twins.covers(rule.conditions, data.X) for rule in rules]
    assert (ConjunctionTable(rules).covers(data.X) == expected).all()


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"column": 4}, "column that does not exist"),
        ({"column": 0, "categories": [0]}, "does not suit"),
        ({"column": 1, "lower": 0}, "does not suit"),
        ({"column": 1, "categories": [3]}, "category that 'colour' does not have"),
        ({"column": 2, "upper": 0.5}, "category that 'size' does not have"),
        ({"column": 0, "code": "print()"}, "code: Extra inputs"),
    ],
)
def test_unsound_conditions_are_refused(test, message):
    with pytest.raises(ValueError, match=message):
        Conjunction.from_json({"all": [test]}, SCHEMA)
