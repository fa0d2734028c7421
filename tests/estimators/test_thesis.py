"""HC-GA, HC-WGA and HC-LGA as scikit-learn users meet them."""

import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import twins
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from deap_hc import HCGAClassifier, HCLGAClassifier, HCWGAClassifier, Hierarchy, metrics
from deap_hc.estimators import make_estimator

every_method = pytest.mark.parametrize("method", [HCGAClassifier, HCWGAClassifier, HCLGAClassifier])
both_conflicts = pytest.mark.parametrize("conflict", ["first", "nearest"])
SEPARABLE = np.arange(30.0)[:, None], np.repeat(["moss", "tree/elm", "tree/oak"], 10)


@pytest.mark.compiled
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@every_method
def test_scikit_learns_checks_pass_at_the_defaults(method):
    check_estimator(method())
    check_dataframe_column_names_consistency(method.__name__, method())


@every_method
def test_in_a_pipeline_and_a_grid_search(method):
    X, y = SEPARABLE
    name = f"{method.__name__.lower()}__min_coverage"
    pipeline = make_pipeline(StandardScaler(), method(**twins.QUICK))
    scoring = metrics.make_scorer("hF")
    search = GridSearchCV(pipeline, {name: [15, 2]}, scoring=scoring, cv=2, error_score="raise")
    assert search.fit(X, y).best_params_ == {name: 2}
    assert search.score(X, y) > 0.85


@pytest.mark.parametrize("shape", twins.SHAPES)
def test_cross_validation_on_every_shape(shape):
    X, y, hierarchy = twins.random_problem(0, shape)
    model = HCLGAClassifier(hierarchy=hierarchy, **twins.QUICK)
    scores = cross_val_score(model, X, y, cv=KFold(2), error_score="raise")
    assert ((scores > 0.3) & (scores <= 1)).all()


@every_method
def test_one_seed_gives_one_model_and_leaves_the_callers_generators_alone(method):
    X, y, hierarchy = twins.random_problem(0, "multilabel dag")
    texts = []
    for global_seed, seed in [(1, 0), (2, 0), (2, 1)]:
        random.seed(global_seed)
        before = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
        model = method(hierarchy=hierarchy, **twins.QUICK | {"random_state": seed})
        texts.append(str(model.fit(X, y).rules_))
        assert pickle.dumps((random.getstate(), np.random.get_state())) == before  # noqa: NPY002
    assert texts[0] == texts[1] != texts[2]


def test_the_model_does_not_depend_on_how_python_hashes_sets():
    code = (
        "import twins, deap_hc; X, y, _ = twins.random_problem(0, 'multilabel tree'); "
        "print(deap_hc.HCLGAClassifier(**twins.QUICK).fit(X, y).rules_.to_json())"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    model = HCLGAClassifier(**twins.QUICK).fit(*twins.random_problem(0, "multilabel tree")[:2])
    assert printed.strip() == str(model.rules_.to_json())


@every_method
@pytest.mark.parametrize("multilabel", [False, True])
def test_a_concept_on_nominal_ordered_and_missing_values_is_learned(method, multilabel):
    def labelled(seed):
        X = twins.random_table(np.random.default_rng(seed), 150)[["colour", "size", "normal"]]
        below = np.where(X["size"] >= "L", "warm/large", "warm/other")
        y = np.where(X["colour"].isin(["red", "pink"]), below, "cold").astype(object)
        return X, y + np.where(multilabel & (X["size"] == "S"), "@small", "")

    model = method(population_size=30, n_generations=8, random_state=0).fit(*labelled(0))
    assert model.score(*labelled(1)) > 0.8


def test_multilabel_rules_without_noise_predict_their_own_labels():
    X, y = [[0], [1], [2], [3]] * 5, ["a@b", "a@c", "d", "e@f"] * 5
    assert HCLGAClassifier(random_state=0).fit(X, y).predict(X).tolist() == y


@every_method
@both_conflicts
@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        ([[1.0]], ["a/b"], "a/b"),
        (np.arange(30.0)[:, None], ["a/b"] * 30, "a/b"),
        (np.ones((30, 2)), ["a/x", "a/y", "a/z"] * 10, "a"),
        (np.ones((30, 2)), ["a@b", "a@b", "a@c"] * 10, "a@b"),
        (np.full((30, 2), np.nan), ["a", "a", "b"] * 10, "a"),
    ],
    ids=["one row", "one class", "identical rows", "identical multi-label rows", "all missing"],
)
def test_degenerate_data_gives_a_sound_model(method, conflict, X, y, expected):
    model = method(conflict=conflict, **twins.QUICK).fit(X, y)
    assert set(model.predict(X)) == {expected}
    assert np.isfinite(model.predict_proba(X)).all()
    assert "ELSE" in str(model.rules_)


@pytest.mark.filterwarnings("error", "ignore:overflow encountered in scalar")
@both_conflicts
def test_huge_and_tiny_values_are_told_apart(conflict):
    X = np.repeat([-1.7e308, 0, 5e-324, 1, 1 + 2**-52, 1.7e308], 5)[:, None]
    model = HCGAClassifier(min_coverage=5, random_state=0, conflict=conflict)
    right = model.fit(X, y := np.repeat(range(6), 5)).predict(X) == y
    assert right.all() if conflict == "first" else right[[0, -1]].all()


def test_a_class_per_row():
    y = [f"{i % 3}/{i}" for i in range(90)]
    model = HCLGAClassifier(**twins.QUICK).fit(X := np.arange(90.0)[:, None] % 3, y)
    assert model.predict(X[:3]).tolist() == ["0", "1", "2"]
    assert model.predict_proba(X).shape == (90, 90)


def test_inner_nodes_of_numbered_classes_can_be_scored():
    hierarchy = Hierarchy({1: "low", 2: "low", 3: "low", 4: None, "unused": 4})
    X, y = [[0]] * 15 + [[1]] * 5, [1, 2, 3] * 5 + [4] * 5
    model = HCLGAClassifier(hierarchy=hierarchy, **twins.QUICK).fit(X, y)
    assert model.predict([[0], [1]]).tolist() == ["low", 4]
    assert model.score(X, y) == pytest.approx(2 * 20 / (35 + 20))
    assert not model.predict_node_proba(X)["unused"].any()


def read_only(array):
    array = array.copy()
    array.setflags(write=False)
    return array


@pytest.mark.parametrize(
    "convert",
    [
        lambda X, y: (X.tolist(), y.tolist()),
        lambda X, y: (X.astype(np.float32), y.astype(object)),
        lambda X, y: (X.astype(np.uint8), tuple(y)),
        lambda X, y: (read_only(X), read_only(y)),
        lambda X, y: (X.repeat(2, axis=1)[:, ::2], pd.Categorical(y, [*np.unique(y)[::-1], "z"])),
        lambda X, y: (pd.DataFrame(X, dtype="Int64"), pd.Series(y, range(30, 0, -1), "string")),
    ],
)
def test_the_container_does_not_change_the_model(convert):
    X, y = SEPARABLE
    model = HCLGAClassifier(**twins.QUICK)
    other = clone(model).fit(*convert(X, y))
    assert other.rules_.to_json() == model.fit(X, y).rules_.to_json()
    assert other.score(*convert(X, y)) == model.score(X, y)


def test_the_model_keeps_no_view_of_the_users_table():
    X, y = SEPARABLE[0].copy(), SEPARABLE[1].copy()
    model = HCLGAClassifier(conflict="nearest", **twins.QUICK).fit(X, y)
    before = model.rules_.to_json()
    X[:], y[:] = 0, "x"
    assert model.rules_.to_json() == before


@pytest.mark.parametrize(
    ("X", "y", "settings", "message"),
    [
        (np.empty((0, 1)), [], {}, "0 sample"),
        (np.empty((2, 0)), ["a", "b"], {}, "0 feature"),
        ([[0], [-np.inf]], ["a", "b"], {}, "'x0' holds infinity in row 1"),
        (
            *SEPARABLE,
            {"hierarchy": Hierarchy.from_paths(["moss", "tree/elm"])},
            "'tree/oak' is not",
        ),
        (*SEPARABLE, {"min_coverage": 31}, "min_coverage is 31, but there are only 30 rows"),
        (*SEPARABLE, {"min_coverage": 9, "max_coverage": 8}, "cannot exceed max_coverage"),
    ],
)
def test_impossible_input_names_the_cause(X, y, settings, message):
    with pytest.raises(ValueError, match=message):
        HCGAClassifier(**settings).fit(X, y)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("id3", {}, "Unknown method 'id3'"),
        ("hc-ga", {"weights": (1,)}, "no setting 'weights'"),
        ("hc-ga", {"population_size": 2}, "n_elite .* must be less"),
        ("hc-ga", {"mutation_rate": np.nan}, "mutation_rate must be a number from 0 to 1"),
        ("hc-ga", {"min_coverage": 0.1}, "min_coverage must be a whole number"),
        ("hc-ga", {"patience": 0}, "patience must be"),
        ("hc-ga", {"conflict": "last"}, "conflict must be 'first' or 'nearest'"),
        ("hc-wga", {"objectives": ("hF", "PC", "VG"), "weights": (1, 1)}, "3 objectives but 2"),
        ("HC-LGA", {"tolerances": 0.05}, "tolerances must be a sequence"),
    ],
)
def test_wrong_settings_are_refused_without_data(method, settings, message):
    with pytest.raises(ValueError, match=message):
        make_estimator(method, **settings)
