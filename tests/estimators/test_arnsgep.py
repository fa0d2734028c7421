import json
import os
import random
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from deap import tools
from sklearn.datasets import load_iris
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.utils.estimator_checks import check_estimator

from deap_hc import ARNSGEPClassifier, gep, load_model
from deap_hc.estimators import make_estimator
from deap_hc.gep.formula import Attribute
from deap_hc.io import read_dataset
from deap_hc.rules import TrainingSet

Quick = partial(ARNSGEPClassifier, population_size=30, n_generations=6, random_state=0)
both_variants = pytest.mark.parametrize("tuning", [True, False])
IRIS = load_iris(return_X_y=True)


def soil(n, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "pH (soil)": rng.uniform(4, 9, n).round(1),
            "year": rng.integers(1990, 2020, n),
            "ground": rng.choice(["clay", "wet sand", "peat"], n),
        }
    )
    value = (X["pH (soil)"] - 6) * (X["year"] - 2000) + 30 * (X["ground"] == "wet sand")
    X.loc[rng.random(n) < 0.05, "pH (soil)"] = np.nan
    return X, np.select([value > 35, value < -5], ["oak", "moss"], "grass")


def by_hand(text, row):
    """Apply printed rules to one row, with nothing but Python."""
    *rules, default = text.splitlines()
    for rule in rules:
        formula, label = re.fullmatch(r"\d+\. IF (.*) THEN (\S+)  \(.*", rule).groups()
        if any(name in formula and pd.isna(value) for name, value in row.items()):
            continue
        formula = re.sub(r"\[ground = '?([\w ]+)'?\]", r"(ground == '\1')", formula)
        names = {"ph": row["pH (soil)"], **row, "div": lambda a, b: a / b if b else 0}
        if eval(formula.replace("`pH (soil)`", "ph"), names):
            return label
    return default.split()[1]


@pytest.mark.compiled
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    check_estimator(Quick())


@pytest.mark.compiled
@pytest.mark.parametrize(("low", "high"), [(-1, 1), (0, 1), (0.5, 2)])
def test_it_learns_a_product(low, high):
    X = np.random.default_rng(0).uniform(low, high, (4000, 5))
    y = X[:, 0] * X[:, 1] > X[:, 2]
    assert (
        ARNSGEPClassifier(random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) >= 0.97
    )


@pytest.mark.compiled
def test_the_papers_method_alone_learns_a_product():
    X = np.random.default_rng(0).normal(size=(4000, 3))
    y = X[:, 0] * X[:, 1] > X[:, 2]
    model = ARNSGEPClassifier(tuning=False, random_state=0).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) >= 0.97


@pytest.mark.compiled
@both_variants
@pytest.mark.filterwarnings("error")
def test_the_printed_rules_and_the_saved_ones_predict_what_the_estimator_does(tuning, tmp_path):
    model = Quick(tuning=tuning, n_generations=20).fit(*soil(400, 0))
    X, y = soil(300, 1)
    X.loc[:5, "ground"] = ["chalk", None] * 3
    predicted = model.predict(X).tolist()
    assert balanced_accuracy_score(y, predicted) > (0.8 if tuning else 0.55)
    assert [by_hand(str(model.rules_), row) for row in X.to_dict("records")] == predicted
    assert model.explain(X)["prediction"].tolist() == predicted
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert str(loaded) == str(model.rules_)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_the_deepest_formula_allowed_can_be_saved_and_loaded(tmp_path):
    model, path = Quick().fit(*IRIS), tmp_path / "model.json"
    model.save(path)
    stored = json.loads(path.read_text())
    when = stored["rules"][0]["when"]
    when["expression"] = 1.0
    for _ in range(gep.formula.MAX_DEPTH):
        when["expression"] = ["+", when["expression"], {"column": 0, "category": None}]
    path.write_text(json.dumps(stored))
    load_model(path).save(path)
    assert load_model(path).antecedents[0].n_conditions == gep.formula.MAX_DEPTH


def test_a_rare_class_wins_rows_where_it_is_outnumbered():
    X = np.r_[np.zeros(300), np.ones(40)][:, None]
    y = np.array(["common"] * 330 + ["rare"] * 10)
    model = Quick().fit(X, y)
    assert model.predict([[0], [1]]).tolist() == ["common", "rare"]
    assert model.predict_proba([[1]])[0] == pytest.approx([1 / 12, 11 / 12])
    assert model.explain([[1]])[["support", "confidence"]].values.tolist() == [[40, 0.25]]


@both_variants
def test_the_rule_describes_the_rare_class_so_a_missing_value_raises_no_alarm(tuning):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 1))
    model = Quick(tuning=tuning).fit(X, np.where(X[:, 0] > 1.3, "rare", "common"))
    assert model.predict([[3], [0], [np.nan]]).tolist() == ["rare", "common", "common"]


def test_missing_values_that_mark_the_rare_class_keep_it_the_default():
    X = np.r_[np.zeros(100), np.ones(10), np.full(10, np.nan)][:, None]
    data = TrainingSet.of(X, np.arange(120) >= 100)
    model = gep.make_list([gep.Formula(Attribute(0), "<", 0.5)], data)
    assert model.predict([[0], [1], [np.nan]]).tolist() == [False, True, True]


def test_hierarchical_labels_are_flat_classes():
    y = np.array(["tree/oak", "tree/elm", "tree/ash"] * 10)
    assert set(Quick().fit(np.zeros((30, 1)), y).predict([[0]])) <= set(y)
    y = np.array(["tree", "tree/oak", "moss"])[IRIS[1]]
    assert (Quick().fit(IRIS[0], y).predict(IRIS[0]) == y).mean() > 0.9


def test_multilabel_data_is_refused():
    with pytest.raises(ValueError, match="one label per row"):
        Quick().fit([[0], [1]], [{"a", "b"}, {"a"}])


@pytest.mark.compiled
@both_variants
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e9, 1e300])
def test_the_units_of_a_column_do_not_matter(tuning, scale, tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = X[:, 0] * X[:, 1] > 0
    model = Quick(tuning=tuning, n_generations=15).fit(X * scale, y)
    model.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").score(X * scale, y) > (
        0.9 if 1e-99 < scale < 1e99 else 0.45
    )


@both_variants
def test_the_smallest_tables(tuning):
    assert Quick(tuning=tuning).fit([[0], [1]], [0, 1]).predict([[0], [1]]).tolist() == [0, 1]
    assert Quick(tuning=tuning).fit([[0], [1]], [7, 7]).predict([[5]]).tolist() == [7]


@pytest.mark.parametrize("n_rare", [1, 2, 3])
def test_a_class_of_very_few_rows_gets_a_rule(n_rare):
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) < n_rare
    X[y, 0] += 6
    assert Quick().fit(X, y).predict([[6, 0, 0], [0, 0, 0]]).tolist() == [True, False]


@pytest.mark.compiled
def test_one_seed_gives_one_model_and_leaves_the_global_state():
    state = random.getstate()
    swapped = {"select": partial(tools.selTournament, tournsize=3), "survive": tools.selNSGA2}
    texts = [
        str(Quick(operators=swapped, random_state=seed).fit(*IRIS).rules_) for seed in (0, 0, 1)
    ]
    assert texts[0] == texts[1] != texts[2]
    assert random.getstate() == state


@pytest.mark.compiled
@pytest.mark.parametrize("budget", [None, 70])
def test_workers_change_neither_the_rules_nor_the_log(budget):
    objectives = ("sensitivity", "specificity", "margin", lambda stats: 1 / stats.length)
    one, two = (
        Quick(objectives=objectives, max_evaluations=budget, n_jobs=n).fit(*IRIS) for n in (1, 2)
    )
    assert str(one.rules_) == str(two.rules_)
    assert list(one.logbook_) == list(two.logbook_)


def test_classes_evolve_in_other_processes():
    def tell_process(individuals, k):
        raise RuntimeError(os.getpid())

    with pytest.raises(RuntimeError) as error:
        Quick(operators={"select": tell_process}, n_jobs=2).fit(*IRIS)
    assert error.value.args[0] != os.getpid()


def test_every_entry_of_the_toolbox_is_called():
    task = gep.Task(np.zeros((4, 2)), [True, False])
    own, called = gep.make_toolbox(task), set()

    def spy(name):
        entry = getattr(own, name)

        def operator(*args, task=None, **kwargs):
            called.add(name)
            return entry(*args, **kwargs, **({"task": task} if "task" in entry.keywords else {}))

        return operator

    names = {name for name, entry in vars(own).items() if callable(entry)} - {"clone", "population"}
    model = Quick(operators={name: spy(name) for name in names}).fit(*IRIS)
    assert called == names
    assert model.score(*IRIS) > 0.9


@pytest.mark.parametrize("adaptive", [True, False])
def test_adaptation_can_be_switched_off(adaptive):
    seen = set()

    def select(individuals, k, objective_weights):
        seen.update(objective_weights.tolist())
        return gep.selUtopiaTournament(individuals, k, objective_weights, 1.0)

    Quick(adaptive=adaptive, tuning=False, operators={"select": select}).fit(*IRIS)
    assert (seen != {1.0}) == adaptive


def test_without_tuning_the_weights_stay_as_in_the_paper():
    weights = set()

    def watch(progress):
        weights.update(tuple(genome.weights) for genome in progress.population or ())

    Quick(tuning=False, callbacks=[watch]).fit(*IRIS)
    assert weights == {(1, 0)}


def test_the_budget_is_shared_among_the_classes():
    model = Quick(max_evaluations=400).fit(*IRIS)
    assert model.logbook_.select("rule") == [0] * 4 + [1] * 4 + [2] * 4
    assert model.n_evaluations_ == model.logbook_[-1]["evals"] == 360
    assert len(Quick(max_evaluations=1).fit(*IRIS).rules_) == 0


def test_a_callback_stops_the_run_with_a_usable_model():
    model = Quick(callbacks=[lambda progress: progress.generation == 2]).fit(*IRIS)
    assert model.logbook_.select("gen") == [0, 1, 2]
    assert (model.predict(IRIS[0][:50]) == 0).all()


def test_a_users_objective_decides_the_rules():
    def few_alarms(stats):
        return 1 - 10 * stats.fp / stats.n_negative

    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.3
    task = gep.Task((y + rng.normal(size=400))[None], y)
    random.seed(0)
    best = [
        gep.Evolution(30, 10)(
            gep.make_toolbox(task, tuning=False, objectives=("sensitivity", second))
        )[0]
        for second in ("specificity", few_alarms)
    ]
    usual, careful = task.measure(gep.Genomes.pack(best)).fp
    assert careful < usual / 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"objectives": ["hF"]}, "no objective 'hF'. Choose from sensitivity"),
        ({"objectives": []}, "At least one"),
        ({"head_length": 33, "n_genes": 1}, "head_length must be from 1 to 32"),
        ({"n_genes": 43}, "from 1 to 128"),
        ({"damping": 2}, "damping must be"),
        ({"tuning": "no"}, "tuning must be"),
        ({"operators": {"elite": max}}, "no operator 'elite'"),
    ],
)
def test_wrong_settings_are_refused_without_data(settings, message):
    with pytest.raises(ValueError, match=message):
        make_estimator("ar-nsgep", **settings)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"objectives": [lambda stats: stats.tp]}, ValueError, "'<lambda>' must give"),
        ({"objectives": [lambda stats: stats.tp * np.nan]}, ValueError, "'<lambda>' must give"),
        ({"objectives": [lambda stats: 0.5]}, ValueError, "'<lambda>' must give"),
        ({"operators": {"evaluate": lambda genome: (1.0,)}}, ValueError, "tuple of 4"),
        ({"operators": {"mutate": lambda genome: genome}}, TypeError, "must return a tuple"),
        ({"operators": {"mutate": lambda genome: ([1],)}}, TypeError, "Genome objects"),
    ],
)
def test_a_faulty_part_is_named(settings, error, message):
    with pytest.raises(error, match=message):
        Quick(**settings).fit(*IRIS)


@pytest.mark.compiled
def test_a_keel_set(data_dir):
    data = read_dataset(data_dir / "keel" / "ecoli3.dat")
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    predicted = cross_val_predict(ARNSGEPClassifier(random_state=0), data.X, data.y, cv=folds)
    assert balanced_accuracy_score(data.y, predicted) > 0.82
