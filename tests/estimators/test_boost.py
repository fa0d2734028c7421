import copy
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from twins import SHAPES, random_problem, seeds, shapes

from deap_hc import HCBoostClassifier, HCGAClassifier, load_model


def fitted(shape="tree", seed=0, **options):
    X, y, hierarchy = random_problem(seed, shape)
    options = {"max_rules": 4, "population_size": 4, "random_state": seed} | options
    return HCBoostClassifier(hierarchy=hierarchy, **options).fit(X, y), X, y


@pytest.mark.compiled
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    check_estimator(HCBoostClassifier())


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["iris", "wine"])
def test_the_defaults_match_a_decision_tree(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    tree = cross_val_score(DecisionTreeClassifier(random_state=0), X, y).mean()
    assert cross_val_score(HCBoostClassifier(random_state=0), X, y).mean() >= tree - 1e-9


@pytest.mark.compiled
@settings(max_examples=10)
@given(seeds, shapes)
def test_limits_hold_and_no_node_is_likelier_than_a_parent(seed, shape):
    clf, X, _ = fitted(shape, seed, max_rules=3, max_conditions=2)
    assert len(clf.rules_) <= 3
    assert all(antecedent.n_conditions <= 2 for antecedent in clf.rules_.antecedents)
    proba = clf.predict_node_proba(X)
    for node, parents in clf.hierarchy_.to_mapping().items():
        assert all((proba[node] <= proba[parent]).all() for parent in parents)


@pytest.mark.compiled
@pytest.mark.parametrize("labels", [["a", "b", "c"], ["a/x", "a/y", "b"]])
def test_the_printed_votes_add_up_to_the_prediction(labels):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((300, 3)), columns=["u", "v", "w"])
    y = np.array(labels)[((X.u + X.v + rng.normal(0, 0.3, 300)) * 1.5).clip(0, 2).astype(int)]
    clf = HCBoostClassifier(8, random_state=0).fit(X[:150], y[:150])
    start, *rules, last = str(clf.rules_).splitlines()

    def votes(text):
        return pd.Series({name: float(v) for name, v in map(str.split, text.split(", "))})

    sums = pd.DataFrame(0.0, X.index, labels).add(votes(start.removeprefix("START ")))
    for rule in rules:
        test, vote, support = re.fullmatch(
            r"\d+\. IF (.*) THEN (.*)  \(support (\d+)\)", rule
        ).groups()
        holds = X.eval(test.replace(" AND ", " and "))
        sums.loc[holds, votes(vote).index] += votes(vote)
        assert holds[:150].sum() == int(support)
    shares = np.exp(sums).div(np.exp(sums).sum(axis=1), axis=0)
    np.testing.assert_allclose(shares, clf.predict_proba(X))
    if "a/x" in labels:
        cost = float(re.search(r"share - ([\d.]+)", last)[1])
        above = shares["a/x"] + shares["a/y"] - cost
        paths = {"a": above, "b": shares["b"] - cost}
        sums = pd.DataFrame(paths | {leaf: above + shares[leaf] - cost for leaf in ("a/x", "a/y")})
    assert sums.round(9).idxmax(axis=1).tolist() == clf.predict(X).tolist()


@pytest.mark.compiled
@pytest.mark.parametrize("shape", SHAPES)
def test_explain_lists_the_rules_that_fire_by_effect(shape):
    clf, X, _ = fitted(shape)
    table, matrix = clf.explain(X), clf.rules_.schema.encode(X)
    covered = np.array([antecedent.covers(matrix) for antecedent in clf.rules_.antecedents])
    for (row, lines), label in zip(table.groupby("row"), clf.predict(X), strict=True):
        assert sorted(lines["rule"]) == [0, *(np.flatnonzero(covered[:, row]) + 1)]
        assert lines["effect"].is_monotonic_decreasing
        assert lines["prediction"].iloc[0] == label
    first = table.groupby("row").head(1)
    np.testing.assert_allclose(clf.explain(X, top=1)["effect"], first["effect"])


def test_with_two_classes_the_effects_sum_to_the_log_odds():
    X, y = datasets.make_classification(80, 5, random_state=0)
    clf = HCBoostClassifier(4, random_state=0).fit(X, y)
    top = clf.predict_proba(X).max(axis=1)
    np.testing.assert_allclose(
        clf.explain(X).groupby("row")["effect"].sum(), np.log(top / (1 - top)), atol=1e-9
    )


@pytest.mark.compiled
def test_importance_goes_to_the_column_that_decides():
    X = pd.DataFrame(np.random.default_rng(0).random((100, 3)), columns=["a", "b", "c"])
    clf = HCBoostClassifier(3, random_state=0).fit(X, X.b > 0.5)
    table = clf.rules_.importances()
    assert table.index[0] == "b"
    assert table["importance"].sum() == pytest.approx(1)
    assert clf.feature_importances_[1] == table["importance"].iloc[0] > 0.5


@pytest.mark.parametrize("shape", SHAPES)
def test_a_saved_model_is_the_same_model(shape, tmp_path):
    clf, X, _ = fitted(shape)
    clf.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert str(loaded) == str(clf.rules_)
    assert loaded.predict(X).tolist() == clf.predict(X).tolist()
    np.testing.assert_array_equal(loaded.predict_proba(X), clf.predict_proba(X))


@pytest.mark.compiled
@pytest.mark.parametrize("votes", [[[99], [1.0]], [[0], [1e300]], [[0, 0], [1.0, 2.0]], [[0], []]])
def test_a_damaged_vote_is_refused(votes, tmp_path):
    data = fitted()[0].rules_.to_json() | {"format": "deap-hc model", "version": 1}
    data["rules"][0]["votes"] = votes
    (tmp_path / "model.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match="not a sound model"):
        load_model(tmp_path / "model.json")


@pytest.mark.compiled
def test_a_weight_is_a_repeated_row_at_any_scale():
    X, y, hierarchy = random_problem(1)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    clf = HCBoostClassifier(4, hierarchy=hierarchy, random_state=0)
    rows = np.repeat(np.arange(len(y)), counts)
    repeated = clf.fit(X.iloc[rows], np.array(y)[rows]).predict_proba(X)
    assert clf.rules_.support.max() > len(y) / 10
    np.testing.assert_allclose(
        clf.fit(X, y, sample_weight=counts / 1024).predict_proba(X), repeated
    )


@pytest.mark.compiled
def test_balanced_weights_find_a_rare_class():
    rng = np.random.default_rng(0)
    y = np.arange(400) < 20
    X = rng.normal(size=(400, 1)) + y[:, None]
    plain, balanced = (
        HCBoostClassifier(2, class_weight=weight, random_state=0).fit(X, y).predict(X)[y].mean()
        for weight in (None, "balanced")
    )
    assert plain < 0.3 < balanced


@pytest.mark.parametrize(
    ("options", "weights", "message"),
    [
        ({"max_rules": 0}, None, "max_rules"),
        ({"class_weight": {"c": 2}}, None, "not among the labels"),
        ({"class_weight": {"a": -1}}, None, "class_weight must be"),
        ({"class_weight": {"a": 0}}, [1, 0], "weight of zero"),
        ({}, [1, np.nan], "finite"),
        ({}, [1], "shape"),
    ],
)
def test_bad_settings_are_named(options, weights, message):
    with pytest.raises(ValueError, match=message):
        HCBoostClassifier(**options).fit([[0], [1]], ["a", "b"], sample_weight=weights)


@pytest.mark.parametrize(
    ("X", "y"), [([[1.0]], ["a"]), ([[1.0], [2.0]], ["a", "a"]), ([[np.nan]] * 3, ["a", "a", "b"])]
)
def test_with_nothing_to_learn_it_gives_the_commonest_label(X, y, tmp_path):
    clf = HCBoostClassifier(2, random_state=0).fit(X, y)
    clf.save(tmp_path / "model.json")
    assert len(clf.rules_) == 0
    assert load_model(tmp_path / "model.json").explain(X)["prediction"].tolist() == ["a"] * len(X)


@pytest.mark.compiled
def test_it_stops_early_on_noise():
    rng = np.random.default_rng(0)
    X, y = rng.random((1000, 5)), rng.integers(2, size=1000)
    assert len(HCBoostClassifier(200, random_state=0).fit(X, y).rules_) < 100
    assert len(HCBoostClassifier(200, early_stopping=False, random_state=0).fit(X, y).rules_) > 150


@pytest.mark.compiled
def test_users_objectives_and_operators_act():
    seen = []

    def one_sided_gain(stats):
        assert (stats.label_counts.sum(axis=1) == stats.n_covered).all()
        return stats.gradient.clip(min=0) ** 2 / (stats.curvature + 1)

    def mutate(rule):
        seen.append(len(rule))
        return (rule,)

    clf = fitted(objective=one_sided_gain, operators={"mutate": mutate})[0]
    assert seen
    assert str(clf.rules_) != str(fitted(operators={"mutate": mutate})[0].rules_)
    with pytest.raises(ValueError, match="only in boosting"):
        HCGAClassifier("gain").fit([[0], [1]], [0, 1])


@pytest.mark.compiled
@pytest.mark.parametrize("n_rounds", [3, 50])
def test_an_interrupted_fit_resumes_to_the_same_model(n_rounds, tmp_path):
    def interrupt(now):
        if now.n_rules == n_rounds:
            raise KeyboardInterrupt

    path = tmp_path / "run.json"
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoint=path, callbacks=[interrupt], early_stopping=False)
    resumed, unbroken = (fitted(checkpoint=p, early_stopping=False)[0] for p in (path, None))
    assert resumed.logbook_[0]["rule"] == n_rounds
    assert str(resumed.rules_) == str(unbroken.rules_)


@pytest.mark.parametrize("budget", [1, 100, 600])
def test_a_budget_leaves_a_usable_model_within_the_limits(budget):
    clf, X, _ = fitted(max_evaluations=budget)
    assert clf.n_evaluations_ <= budget
    assert len(clf.rules_) <= 4
    assert bool(len(clf.rules_)) == (budget > 1)
    np.testing.assert_allclose(clf.predict_proba(X).sum(axis=1), 1)


@pytest.mark.compiled
def test_an_estimator_with_lambdas_pickles_and_copies():
    clf, X, y = fitted(objective=lambda s: abs(s.gradient), operators={"mutate": lambda r: (r,)})
    for twin in (pickle.loads(pickle.dumps(clf)), copy.copy(clf), copy.deepcopy(clf)):
        assert str(twin.fit(X, y).rules_) == str(clf.rules_)
