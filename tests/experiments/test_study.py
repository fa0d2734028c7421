import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier as Tree

from deap_hc import HCLGAClassifier, metrics
from deap_hc.experiments import Study, runs, with_folds
from deap_hc.experiments.baselines import Baseline
from deap_hc.experiments.runs import Run, execute
from deap_hc.hierarchy import Hierarchy
from deap_hc.io import Dataset
from deap_hc.labels import encode_labels

QUICK = {"population_size": 12, "n_generations": 4}


def run(datasets, methods, **options):
    return Study(datasets, methods, **{"folds": 3} | options).run(n_jobs=0)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("deap_hc.experiments.report.write_report", lambda *_: None)


def test_scores_equal_those_of_cross_val_score(noisy):
    data = with_folds(noisy(), 3)
    methods = {"tree": Tree(random_state=5), "rules": HCLGAClassifier(random_state=5, **QUICK)}
    results = run([data], methods, seeds=[5])
    for name, method in methods.items():
        scorer = metrics.make_scorer("hF")
        expected = cross_val_score(method, data.X, data.y, cv=data.folds, scoring=scorer)
        assert results.runs.query("method == @name")["hF"].tolist() == expected.tolist()
        assert results.mean.loc[("set0", name), "hF"] == pytest.approx(expected.mean())
        assert results.std.loc[("set0", name), "hF"] == pytest.approx(expected.std(ddof=1))


def test_objective_values_are_those_of_the_learned_rules(noisy):
    data = with_folds(noisy(), 3)
    [values] = run([data], {"m": HCLGAClassifier(**QUICK)}, only_folds=[1]).objectives().values()
    train = data.folds[0][0]
    model = HCLGAClassifier(random_state=0, **QUICK).fit(data.X.iloc[train], data.y[train]).rules_
    covered = model.support[: len(values)]
    assert list(values) == ["hF", "PC"]
    assert len(values) > 2
    assert values["PC"].tolist() == pytest.approx(covered / (60 - covered.cumsum() + covered))


def test_size_of_a_tree(noisy):
    means = run([noisy()], {"tree": Tree(max_leaf_nodes=3)}).mean.iloc[0]
    assert (means["rules"], means["conditions"]) == (3, 1 + 2 + 2)


def test_balanced_accuracy_pools_folds_that_lack_the_rare_class(noisy):
    y = np.array(["rare"] * 4 + ["common"] * 86, dtype=object)
    data = with_folds(replace(noisy(), y=y), 10)
    results = run([data], {"tree": Tree()})
    predicted = cross_val_predict(Tree(random_state=0), data.X, y, cv=data.folds)
    expected = balanced_accuracy_score(y, predicted)
    assert results.mean["balanced_accuracy"].item() == pytest.approx(expected)
    assert results.runs["balanced_accuracy"].mean() > expected + 0.1


def test_a_rerun_does_only_what_is_missing_or_changed(noisy, probe, tmp_path, no_report):
    def fits(data=None, name="probe", act=None, **options):
        before = len(list(tmp_path.glob("fit-*")))
        methods = {name: probe(str(tmp_path), act)}
        run([data or noisy()], methods, output=tmp_path / "out", **options)
        return len(list(tmp_path.glob("fit-*"))) - before

    assert (fits(only_folds=[2]), fits(), fits()) == (1, 2, 0)
    assert fits(noisy(name="renamed"), name="renamed") == 0
    first, second, third = (tmp_path / "out/runs").iterdir()
    stored = json.loads(third.read_text())
    assert (stored["version"], stored["seed"], stored["settings"]["params"]["act"]) == (1, 0, None)
    assert stored["outcome"]["versions"]["numpy"] == np.__version__
    first.write_text(first.read_text()[:50])
    second.unlink()
    assert fits() == 2
    assert fits(seeds=[0, 1]) == 3
    assert fits(act="other") == 3
    assert fits(noisy(1, name="set0")) == 3
    assert fits(folds=2) == 2


def test_a_failed_run_blanks_its_average_and_is_tried_again(noisy, probe, tmp_path, no_report):
    methods = {"bad": probe(str(tmp_path), "raise"), "good": probe(str(tmp_path), "warn")}
    results = run([noisy()], methods, seeds=[0, 1], output=tmp_path)
    assert results.failures["error"].tolist() == ["ArithmeticError: <i>seed 1</i> is bad"] * 3
    assert results.mean.loc["set0"].isna().all(axis=1).to_dict() == {"bad": True, "good": False}
    assert "3 of 6 failed" in str(results)
    assert results.warnings == ["good: UserWarning: did not converge"]
    assert sum("here is why" in file.read_text() for file in tmp_path.glob("runs/*")) == 3
    (tmp_path / "mended").touch()
    again = run([noisy()], methods, seeds=[0, 1], output=tmp_path)
    assert (again.n_stored, len(again.failures)) == (9, 0)


def test_files_that_no_study_wrote_are_not_replaced(noisy, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(ValueError, match="holds no study"):
        run([noisy()], {"tree": Tree()}, output=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_one_fit_serves_both_conflict_modes(noisy, monkeypatch):
    modes = {mode: HCLGAClassifier(conflict=mode, **QUICK) for mode in ("first", "nearest")}
    apart = {mode: run([noisy()], {mode: method}).runs[:3] for mode, method in modes.items()}
    fits, fit = [], runs._fit_and_score
    monkeypatch.setattr(runs, "_fit_and_score", lambda *job: fits.append(job) or fit(*job))
    together = run([noisy()], modes).runs
    assert list(together["method"].unique()) == ["first", "nearest", "Nearest neighbour"]
    assert len(fits) == 6
    for mode, alone in apart.items():
        shared = together[together["method"] == mode].loc[:, "hP":"conditions"]
        assert shared.to_numpy().tolist() == alone.loc[:, "hP":"conditions"].to_numpy().tolist()
    assert apart["first"]["hF"].tolist() != apart["nearest"]["hF"].tolist()
    assert len(Study([noisy()], modes | {"1-NN": KNeighborsClassifier(1)}).methods) == 3


def test_baselines_take_nominal_and_missing_values():
    colour = np.tile(["red", "blue", "green"], 20)
    X = pd.DataFrame({"colour": pd.Categorical(colour), "x": [np.nan, 1, 1, 1] * 15})
    own_encoding = make_column_transformer((OrdinalEncoder(), ["colour"]))
    methods = {
        "tree": Tree(),
        "scaled": make_pipeline(StandardScaler(), LogisticRegression()),
        "own encoding": make_pipeline(own_encoding, Tree()),
        "search": GridSearchCV(SVC(), {"C": [1, 2]}, cv=2),
    }
    assert run([Dataset(X, colour)], methods).mean["hF"].tolist() == [1] * 4


@pytest.mark.parametrize(
    "method",
    [
        Tree(),
        SVC(),
        LogisticRegression(),
        HCLGAClassifier(**QUICK),
        make_pipeline(StandardScaler(), HCLGAClassifier(**QUICK)),
    ],
)
def test_multi_label_data_on_a_dag(method):
    dag = Hierarchy({"all": None, "a": "all", "b": "all", "ab": ["a", "b"], "c": None, "z": None})
    kinds = np.arange(120) % 3
    y = np.array(["a@c", "ab", "b"], dtype=object)[kinds]
    results = run([Dataset(pd.DataFrame(np.eye(3)[kinds]), y, dag)], {"m": method}, metric="auprc")
    assert results.failures["error"].tolist() == []
    assert results.mean[["AUPRC", "hF"]].iloc[0].tolist() == pytest.approx([1, 1])
    assert "balanced_accuracy" not in results.mean


def test_each_of_many_nodes_gets_its_own_output():
    y = np.array(["a@b", *(f"n{i}" for i in range(140) for _ in range(1 + i % 3))], dtype=object)
    X, hierarchy = pd.DataFrame(np.zeros((len(y), 1))), encode_labels(y).codec.hierarchy
    prior = Baseline(DummyClassifier(), hierarchy).fit(X, y).predict_node_proba(X[:1]).iloc[0]
    assert [prior[f"n{i}"] * len(y) for i in range(140)] == pytest.approx(1 + np.arange(140) % 3)


def test_the_heads_of_the_gene_ontology_are_not_scored():
    def area(head):
        y = np.array(["a@b", "c", "d", "e"] * 9, dtype=object)
        data = Dataset(pd.DataFrame(np.zeros((36, 1))), y, Hierarchy(dict.fromkeys("abcde", head)))
        return run([data], {"prior": Tree()}).mean["AUPRC"].item()

    assert area("GO0008150") == area("GO:0005575") == pytest.approx(0.25)
    assert area("other") > 0.5


def test_a_worker_with_other_versions_refuses(noisy):
    [outcome] = execute(Run(("key",), Tree(), 1, 0, {"deap-hc": "0"}), noisy()).values()
    assert "The worker has" in outcome.error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": {}}, "at least one method"),
        ({"methods": {"m": LinearRegression()}}, "not a scikit-learn classifier"),
        ({"methods": {"m": make_pipeline(Tree(max_depth=-1))}}, "m: The 'max_depth'"),
        ({"methods": {"m": HCLGAClassifier(checkpoint="file")}}, "share a checkpoint"),
        ({"methods": {"m": HCLGAClassifier(n_elite=-1)}}, "m: n_elite"),
        ({"seeds": [1, 1]}, "seed 1 is listed twice"),
        ({"seeds": [-1]}, "A seed must"),
        ({"seeds": range(30_000)}, "300,000 runs; the limit"),
        ({"alpha": 5}, "alpha"),
        ({"metric": "f1"}, "Unknown metric"),
        ({"metric": "AUPRC"}, "single-label"),
        ({"control": "other"}, "not one of the methods: m"),
        ({"only_folds": [0]}, "folds 1 to 10, and no fold 0"),
    ],
)
def test_mistakes_are_refused_at_once(noisy, options, message):
    with pytest.raises(ValueError, match=message):
        Study([noisy()], **{"methods": {"m": Tree()}} | options)
