import pickle

import numpy as np
import pytest
import twins
from sklearn.utils.estimator_checks import check_estimator
from twins import QUICK, SHAPES, random_problem

from deap_hc import HCNSGA2Classifier, load_model
from deap_hc.algorithms.choosers import knee

X, Y, HIERARCHY = random_problem(0, n_rows=150)


@pytest.mark.compiled
def test_scikit_learns_checks_pass():
    check_estimator(HCNSGA2Classifier(population_size=20, n_generations=4), on_skip=None)


def test_each_front_is_undominated_true_and_survives_pickling():
    clf = HCNSGA2Classifier(hierarchy=HIERARCHY, **QUICK).fit(X, Y)
    fronts = pickle.loads(pickle.dumps(clf)).fronts_
    assert [front.position for front in fronts] == list(range(len(fronts)))
    matrix, labels = clf.rules_.schema.encode(X), np.array(Y)
    for front, antecedent in zip(fronts[:4], clf.rules_.antecedents, strict=False):
        assert front.objectives == ("hF", "PC")
        assert len(twins.front(front.values, [0] * len(front))) == len(front)
        for rule, values in zip(front, front.values, strict=True):
            true = twins.objectives(twins.covers(rule, matrix), labels.tolist(), HIERARCHY)
            assert values == pytest.approx([true["hF"], true["PC"]])
        covered = twins.covers(front[front.chosen], matrix)
        assert covered.tolist() == antecedent.covers(matrix).tolist()
        matrix, labels = matrix[~covered], labels[~covered]


@pytest.mark.parametrize(
    ("settings", "merit"),
    [
        ({}, lambda v: v[:, 0] * v[:, 1] ** 0.03),
        ({"weights": (None, 0.5)}, lambda v: v[:, 0] * v[:, 1] ** 0.5),
        ({"chooser": "weighted", "weights": (0.4, 0.6)}, lambda v: v @ [0.4, 0.6]),
        ({"chooser": "lexicographic", "tolerances": (0, 0)}, lambda v: v[:, 0]),
        ({"chooser": "knee"}, lambda v: np.arange(len(v)) == knee(v)),
        ({"chooser": lambda v: v[:, 1].argmax()}, lambda v: v[:, 1]),
    ],
)
def test_the_chooser_decides(settings, merit):
    front = HCNSGA2Classifier(**QUICK, **settings).fit(X, Y).fronts_[0]
    assert len(front) > 2
    assert front.chosen == merit(front.values).argmax()


def test_evolution_improves_the_front_and_keeps_it_diverse():
    clf = HCNSGA2Classifier(population_size=30, n_generations=30, patience=None, random_state=0)
    log = clf.set_params(max_evaluations=930).fit(X, Y).logbook_
    assert log[-1]["hypervolume"] > 1.1 * log[0]["hypervolume"]
    assert set(log.select("diversity")[1:]) == {1.0}


@pytest.mark.parametrize("objectives", [("hF",), ("hP", "hR", "PC", "simplicity")])
def test_any_number_of_objectives(objectives):
    clf = HCNSGA2Classifier(objectives, **QUICK).fit(X, Y)
    assert clf.fronts_[0].values.shape[1] == len(objectives)


@pytest.mark.compiled
@pytest.mark.parametrize("shape", SHAPES)
def test_max_rules_takes_the_best_list_of_the_model_front(shape, tmp_path):
    X, y, hierarchy = random_problem(1, shape, n_rows=400)
    clf = HCNSGA2Classifier(hierarchy=hierarchy, max_rules=6, **QUICK).fit(X, y)
    front = clf.model_front_
    assert (np.diff(front.sizes) > 0).all()
    assert (np.diff(front.scores) > 0).all()
    assert front.sizes[0] == 0 < front.sizes[-1] == len(clf.rules_) <= 6
    assert clf.score(X, y) > front.models[0].score(X, y) + 0.03
    clf.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").score(X, y) == clf.score(X, y)
    assert not hasattr(clf.set_params(max_rules=None).fit(X, y), "model_front_")


@pytest.mark.compiled
def test_held_out_rows_make_no_rule_and_one_seed_gives_one_front():
    sizes = set()
    objectives = ("hF", lambda stats: sizes.add(stats.n_remaining) or stats.n_covered)
    clf = HCNSGA2Classifier(objectives, max_rules=3, validation_fraction=0.2, **QUICK)
    assert str(clf.fit(X, Y).rules_) == str(clf.fit(X, Y).rules_)
    assert max(sizes) == 120
    assert clf.rules_.support.sum() == 150


@pytest.mark.parametrize("settings", [{}, {"max_evaluations": 1}])
def test_the_model_front_of_an_empty_pool_is_the_default_rule(settings):
    clf = HCNSGA2Classifier(max_rules=5, **settings).fit([[0], [1]] * 10, ["a"] * 20)
    assert (len(clf.rules_), clf.predict([[0]]).tolist()) == (0, ["a"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chooser": "best"}, "chooser must be"),
        ({"tolerances": (0, 0)}, "takes no tolerances"),
        ({"chooser": "knee", "weights": (1, 1)}, "takes no weights"),
        ({"max_rules": 0}, "max_rules must be"),
        ({"validation_fraction": 1}, "validation_fraction must be"),
        ({"max_rules": 5, "checkpoint": "run.json"}, "checkpoint"),
    ],
)
def test_wrong_settings_are_refused_without_data(settings, message):
    with pytest.raises(ValueError, match=message):
        HCNSGA2Classifier(**settings).check_settings()
