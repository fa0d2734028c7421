import pickle

import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given
from sklearn import metrics as flat
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from deap_hc import HCLGAClassifier, metrics

TRUE, PREDICTED = ["1/1/2", "1/2", "2", "2/1"], ["1/1/1", "1", "2", "1/2"]


def test_hand_worked_values():
    assert metrics.hierarchical_precision(TRUE, PREDICTED) == 4 / 7
    assert metrics.hierarchical_recall(TRUE, PREDICTED) == 4 / 8
    assert metrics.hierarchical_f(TRUE, PREDICTED) == 8 / 15
    assert metrics.level_f(TRUE, PREDICTED) == {1: 3 / 4, 2: 2 / 5, 3: 0.0}
    assert metrics.leaf_f(TRUE, PREDICTED) == 1 / 4
    assert metrics.geometric_mean(TRUE, PREDICTED) == 0


def test_bare_names_are_not_compared():
    assert metrics.hierarchical_f(["1/2"], ["2/1"]) == 0


@pytest.mark.parametrize("true", [["a/b"], [["a", "b"]], [{"a/b"}], ["a/b@a"]])
@pytest.mark.parametrize("predicted", [["a"], [["a", ""]], [{"a"}]])
def test_forms_can_be_mixed(true, predicted):
    assert metrics.hierarchical_scores(true, predicted) == (1.0, 0.5, 2 / 3)


def test_a_prediction_may_be_empty_or_look_like_an_indicator():
    assert metrics.hierarchical_scores([{"a"}, {"b"}], [{"a"}, set()]) == (1.0, 0.5, 2 / 3)
    assert metrics.hierarchical_f(["a"], [""]) == 0
    assert metrics.hierarchical_f([[0, 1], [0, 2]], [[0, 1], [0, 1]]) == 3 / 4


@given(twins.seeds, twins.shapes)
def test_measures_equal_their_twins(seed, shape):
    _, y, hierarchy = twins.random_problem(seed, shape, 20)
    guess = [y[i] for i in np.random.default_rng(seed).integers(20, size=20)]
    closures = [[twins.closure(label, hierarchy) for label in side] for side in (y, guess)]
    scores = metrics.hierarchical_scores(y, guess, hierarchy=hierarchy)
    assert scores == pytest.approx(twins.precision_recall_f(*closures))
    for level, value in metrics.level_f(y, guess, hierarchy=hierarchy).items():
        nodes = {n for n in hierarchy.nodes if hierarchy.depths[hierarchy.index(n)] == level}
        at_level = [[row & nodes for row in side] for side in closures]
        assert value == pytest.approx(twins.precision_recall_f(*at_level)[2])


@given(twins.seeds, twins.shapes)
def test_auprc_equals_numerical_integration(seed, shape):
    _, y, hierarchy = twins.random_problem(seed, shape, 20)
    true = twins.class_vectors(y, hierarchy)
    proba = (np.random.default_rng(seed).random(true.shape) + 0.3 * true).round(1)
    frame = pd.DataFrame(proba, columns=hierarchy.nodes).iloc[:, ::-1]
    area = metrics.pooled_auprc(y, frame, hierarchy=hierarchy, exclude=hierarchy.nodes[:1])
    assert area == pytest.approx(twins.area_under_pr(true[:, 1:], proba[:, 1:]), abs=1e-5)


@pytest.mark.parametrize(
    ("y", "columns", "sep"),
    [
        ([1, 2], [1, 2], "/"),
        (["a/b", "c"], ["a/b", "c"], None),
        (["a/b", "c"], ["a\\/b", "c"], None),
        (["a\\/b", "a"], ["a\\/b", "a"], "/"),
    ],
)
def test_auprc_finds_its_columns(y, columns, sep):
    assert metrics.pooled_auprc(y, pd.DataFrame(np.eye(2), columns=columns), sep=sep) == 1


def test_a_node_without_a_column_has_probability_zero():
    area = metrics.pooled_auprc(["a", "b"], pd.DataFrame({"a": [0.9, 0.1]}))
    assert area == pytest.approx(twins.area_under_pr(np.eye(2), [[0.9, 0], [0.1, 0]]))


@given(twins.seeds)
def test_flat_labels_agree_with_scikit_learn(seed):
    true, guess, weights = np.random.default_rng(seed).integers(1, 4, (3, 60))
    accuracy = flat.accuracy_score(true, guess, sample_weight=weights)
    assert metrics.hierarchical_f(true, guess, sample_weight=weights) == pytest.approx(accuracy)
    recalls = flat.recall_score(true, guess, average=None)
    assert metrics.balanced_accuracy(true, guess) == pytest.approx(recalls.mean())
    assert metrics.geometric_mean(true, guess) == pytest.approx(recalls.prod() ** (1 / 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.hierarchical_f(["a"], ["a", "b"]), "1 labels and 2 predictions"),
        (lambda: metrics.hierarchical_f(["a"], [None]), "no label"),
        (lambda: metrics.hierarchical_f(["a"], ["a"], sample_weight=[np.nan]), "sample_weight"),
        (lambda: metrics.hierarchical_f(["a"], ["a"], sample_weight=[1, 1]), "sample_weight"),
        (lambda: metrics.pooled_auprc(["a"], np.ones((1, 1))), "DataFrame"),
        (lambda: metrics.pooled_auprc(["a"], pd.DataFrame({"a": [np.nan]})), "NaN"),
        (lambda: metrics.pooled_auprc(["a"], pd.DataFrame({"a": [1, 1]})), "2 predictions"),
        (lambda: metrics.make_scorer("f1"), "Unknown measure 'f1'"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_scorers_take_the_hierarchy_from_the_model_however_it_is_wrapped():
    X, y, hierarchy = twins.random_problem(0, "dag")
    model = HCLGAClassifier(hierarchy=hierarchy, **twins.QUICK)
    pipeline = make_pipeline(FunctionTransformer(), model)
    search = GridSearchCV(pipeline, {}, cv=[(np.arange(35), np.arange(35, 70))]).fit(X, y)
    pipeline.fit(X, y)
    f = metrics.hierarchical_f(y, model.predict(X), hierarchy=hierarchy)
    area = metrics.pooled_auprc(y, model.predict_node_proba(X), hierarchy=hierarchy)
    assert f != metrics.hierarchical_f(y, model.predict(X))
    for fitted in (model, model.rules_, pipeline, search):
        assert pickle.loads(pickle.dumps(metrics.make_scorer("hF")))(fitted, X, y) == f
        assert metrics.make_scorer("AUPRC")(fitted, X, y) == area


def test_scorers_work_on_any_classifier():
    X, y = np.zeros((3, 1)), ["a.b", "a.b", "a.c"]
    assert metrics.make_scorer("hP", sep=".")(DummyClassifier().fit(X, y), X, y) == 5 / 6
