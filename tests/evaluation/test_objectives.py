import numpy as np
import pytest
import twins
from hypothesis import given, settings

from deap_hc import Condition, Evaluator, Rule, make_toolbox, register_objective
from deap_hc.evaluation import Scoring, objectives

NAMES = ("hP", "hR", "hF", "AUPRC", "PC", "VG")


@pytest.fixture
def evaluator():
    return Evaluator(np.arange(4.0)[:, None], ["a/x", "a/x", "a/y", "b"], min_coverage=1)


@pytest.mark.parametrize("shape", twins.SHAPES)
@settings(max_examples=12)
@given(seed=twins.seeds)
def test_every_objective_equals_its_twin(shape, seed):
    X, y, hierarchy = twins.random_problem(seed, shape, 40)
    evaluator, rng = Evaluator(X, y, hierarchy=hierarchy), np.random.default_rng(seed)
    evaluator.focus(rows := np.flatnonzero(rng.random(40) < 0.7))
    rules = [Rule(twins.random_conditions(rng, evaluator.data)) for _ in range(10)]
    table = Scoring(evaluator, NAMES).table(evaluator.pack(rules))
    for rule, values in zip(rules, table, strict=True):
        covered = twins.covers(rule, evaluator.data.X[rows])
        expected = twins.objectives(covered, [y[row] for row in rows], hierarchy)
        assert values[3] == pytest.approx(expected.pop("AUPRC"), abs=1e-5)
        assert values[:3] + values[4:] == pytest.approx(tuple(expected.values()), abs=1e-12)


def test_hand_worked_values(evaluator):
    score = Scoring(evaluator, ["hf", "PC", "vg", "simplicity"])
    gain = 0.75 * (3 / 16 + 3 / 16) + 0.5625 * (1 / 4 + 3 / 16) - 3 / 4 * 0.5625 * (2 / 9 + 2 / 9)
    assert score(Rule([Condition(0, upper=2)])) == pytest.approx((5 / 6, 3 / 4, gain, 1 / 2))


def test_no_rule_has_variance_gain_once_the_rows_are_alike():
    evaluator = Evaluator(np.arange(49.0)[:, None], ["a/b"] * 49)
    rules = evaluator.pack(Rule([Condition(0, upper=i)]) for i in range(49))
    assert Scoring(evaluator, "VG").table(rules).values.max() < 1e-25


def test_objectives_by_function_path_and_registered_name(evaluator, monkeypatch):
    monkeypatch.setattr(objectives, "_registry", dict(objectives._registry))
    register_objective("Rows", lambda stats: stats.n_covered, tolerance=2)
    given = ["rows", lambda stats: stats.n_conditions, f"{objectives.__name__}:coverage_share"]
    scoring = Scoring(evaluator, given)
    assert scoring(Rule([Condition(0, upper=1)])) == (2, 1, 0.5)
    assert [objective.tolerance for objective in scoring.objectives] == [2, 0, 0.005]
    with pytest.raises(ValueError, match="built-in"):
        register_objective("HF", len)


def scribbles(stats):
    stats.node_counts[:] = 0


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        ("F1", "Unknown objective 'F1'. Choose from hP"),
        ("no_such_module:f", "Cannot import"),
        (3, "a name or a function"),
        ((), "At least one"),
        ("gain", "only in boosting"),
        (lambda stats: 1.0, "one number per rule"),
        (lambda stats: stats.n_covered * np.nan, "'<lambda>' gave NaN"),
        (scribbles, "read-only"),
    ],
)
def test_a_faulty_objective_fails_before_any_evolution(evaluator, objective, message):
    with pytest.raises(ValueError, match=message):
        make_toolbox(evaluator, objective)


def test_dividing_by_no_rows_is_forgiven(evaluator):
    score = Scoring(evaluator, lambda stats: np.where(stats.n_covered, 1.0, np.nan))
    scores = score(Rule([Condition(0, lower=9)]))
    assert (scores, scores.violation) == ((0,), 1)
