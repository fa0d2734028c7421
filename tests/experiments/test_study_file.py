import sys
from pathlib import Path

import pytest

from deap_hc.experiments import load_study

EXAMPLES = Path(__file__).parents[2] / "examples"
DATA = '[[data]]\nsource = "a.csv"\n'
TREE = '[[methods]]\nmethod = "sklearn.tree.DecisionTreeClassifier"\n'
LGA = '[[methods]]\nmethod = "hc-lga"\n'


@pytest.fixture
def load(tmp_path, noisy, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    for seed, name in enumerate("ab"):
        data = noisy(seed)
        data.X.assign(kind=data.y).to_csv(tmp_path / f"{name}.csv", index=False)

    def load(text, encoding="utf-8"):
        (tmp_path / "my.toml").write_text(text, encoding=encoding)
        return load_study(tmp_path / "my.toml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_grid_gives_named_settings(load, encoding):
    grid = 'name = "Árbol"\ngrid = {max_depth = [2, "None"], criterion = ["gini"]}\n'
    study = load(DATA + TREE + grid + LGA + 'grid = {objectives = [["hF", "VG"]]}', encoding)
    names = ["Árbol (max_depth=2, gini)", "Árbol (max_depth=None, gini)", "hc-lga (hF/VG)"]
    assert list(study.methods) == names
    assert [study.methods[name].max_depth for name in names[:2]] == [2, None]
    assert study.methods[names[2]].objectives == ("hF", "VG")
    assert (study.name, study.output) == ("my", "my-results")


def test_sources(load, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLES", str(tmp_path))
    study = load(
        f"""folds = 4
        {TREE}preprocess = ["sklearn.preprocessing.StandardScaler"]
        [[data]]\nsource = "*.csv"
        [[data]]\nsource = "$TABLES/*.csv"\nname = "again"\nfolds = 3
        [[data]]\nsource = "a.csv"\ntest = "b.csv"\nname = "split"\noptions = {{target = "kind"}}
        [[data]]\nsource = ["a.csv", "b.csv"]\nname = "joined"
        [[data]]\nsource = "simulated"\nname = "made"\noptions = {{n_samples = 20}}
        """
    )
    assert {data.name: (len(data.y), len(data.folds)) for data in study.datasets} == {
        "a": (90, 4),
        "b": (90, 4),
        "again a": (90, 3),
        "again b": (90, 3),
        "split": (180, 1),
        "joined": (180, 4),
        "made": (20, 4),
    }
    assert len(study.methods["DecisionTreeClassifier"].steps) == 2


def test_editing_an_objective_beside_the_file_makes_its_runs_stale(load, tmp_path):
    def keys(power):
        module = f"def purity(stats):\n    return stats.n_covered ** {power}\n"
        (tmp_path / "my_objectives.py").write_text(module)
        study = load(
            DATA
            + LGA
            + 'params = {objectives = ["my_objectives:purity", "hF"], tolerances = [0.1, 0.1]}\n'
            + TREE
        )
        found = {record.method: record.key for record in study._plan()}
        del sys.modules["my_objectives"]
        return found

    before, after = keys(1), keys(0.5)
    assert before["hc-lga"] != after["hc-lga"]
    assert before["DecisionTreeClassifier"] == after["DecisionTreeClassifier"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("folds = = 3", "line 1"),
        (DATA, "methods: missing"),
        ("fold = 3\n" + DATA + TREE, "fold: unknown key"),
        ("seeds = 3\n" + DATA + TREE, "seeds: Input should be a valid list"),
        (DATA + TREE + "parms = {}", "methods 1 parms: unknown key"),
        (DATA + TREE + TREE, "'DecisionTreeClassifier' is listed twice"),
        (DATA + DATA + TREE, "'a' is listed twice"),
        (DATA + TREE + "params = {depth = 2}", "methods 1: .*'depth'"),
        (DATA + TREE + "grid = {max_depth = [2, -2]}", r"\(max_depth=-2\): The 'max_depth'"),
        (DATA + TREE + "grid = {max_depth = []}", "at least 1 item"),
        (DATA + TREE + "params = {a = 1}\ngrid = {a = [1]}", "both params and grid"),
        (DATA + TREE + "params = {random_state = 1}", "seeds"),
        (DATA + TREE + f"grid = {{a = {[1] * 50}, b = {[1] * 50}}}", "2,500 settings"),
        (DATA + TREE + LGA + "params = {generations = 2}", "methods 2: .*generations"),
        (DATA + LGA + "params = {population_size = 0}", "methods 1: population_size"),
        (DATA + LGA + 'params = {objectives = ["hF", "hX"]}', "hX"),
        (DATA + LGA + 'params = {objectives = ["hF", "no_such:f"]}', "no_such"),
        (DATA + LGA + "params = {tolerances = [0.1, 0.1, 0.1]}", "tolerances"),
        (DATA + '[[methods]]\nmethod = "hc-gaa"', "hc-gaa"),
        (DATA + '[[methods]]\nmethod = "sklearn.tree.Oak"', "Cannot import sklearn.tree.Oak"),
        (DATA + '[[methods]]\nmethod = "math.sqrt"', "not a scikit-learn estimator class"),
        (DATA + "options = {label = 1}\n" + TREE, "data 1: There is no option 'label'"),
        (DATA + 'test = "a.csv"\n' + TREE, "listed twice"),
        (DATA + 'test = "b.csv"\nfolds = 3\n' + TREE, "either test or folds"),
        (DATA.replace("a.csv", "*.arff") + TREE, "No file matches"),
        (DATA.replace("a.csv", "$NOT_SET/a.csv") + TREE, "environment variable"),
    ],
)
def test_a_mistake_is_reported_with_its_place(load, text, message):
    with pytest.raises(ValueError, match=rf"my\.toml: .*{message}"):
        load(text)


def test_the_thesis_example_has_40_fits_per_fold(noisy, monkeypatch):
    monkeypatch.setattr("deap_hc.experiments.study_file.load_dataset", lambda name: noisy(0, name))
    study = load_study(EXAMPLES / "thesis.toml")
    jobs = study._jobs({record.key: record for record in study._plan() if record.data == "pgsb"})
    assert [len(run.keys) for run, _ in jobs if run.fold == 1] == [2] * 40 + [1]


def test_the_imbalance_example_loads(data_dir):
    study = load_study(EXAMPLES / "imbalance.toml")
    assert (len(study.datasets), len(study.methods), len(study.seeds)) == (15, 6, 5)
