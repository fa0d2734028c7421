import re

import numpy as np
import pytest

from deap_hc.cli import main

TREE = "sklearn.tree.DecisionTreeClassifier"
QUICK = ["--set", "population_size=12", "--set", "n_generations=4", "-j", "0"]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, labels in {
        "plants": ["moss", "tree/oak", "tree/elm"],
        "genes": ["a/x@b", "a/y", "b"],
        "swapped": ["b", "a/y", "a/x@b"],
    }.items():
        rows = "".join(f"{kind},{labels[kind]}\n" for kind in np.arange(90) % 3)
        (tmp_path / f"{name}.csv").write_text("x,label\n" + rows)


def printed(capsys, *args):
    main(["evaluate", *args])
    title, *lines = capsys.readouterr().out.splitlines()
    return title, {cells[0]: cells[1:] for cells in (re.split(r"\s{2,}", line) for line in lines)}


def test_single_label(capsys, tmp_path):
    args = ["plants.csv", "-m", "hc-lga", "-m", TREE, "--set", "conflict=nearest", "--folds", "3"]
    title, rows = printed(capsys, *args, *QUICK)
    assert title == "plants (3 folds, 1 seed)"
    assert " ".join(rows[""]) == "hc-lga DecisionTreeClassifier Nearest neighbour"
    for measure in ("hP", "hR", "hF", "Leaf F", "Level 1", "Level 2"):
        assert rows[measure] == ["1.000 ± 0.000"] * 3
    assert rows["Balanced accuracy"] == rows["Geometric mean"] == ["1.000"] * 3
    assert rows["Rules"][1:] == ["3.0 ± 0.0", "n/a"]
    assert {"Conditions", "Fit (s)"} < rows.keys()
    assert len(list(tmp_path.iterdir())) == 3


def test_multi_label_with_a_test_file(capsys):
    title, rows = printed(capsys, "genes.csv", "--test", "swapped.csv", "-m", TREE, "-j", "0")
    assert title == "genes (1 fold, 1 seed)"
    assert rows["hF"] == ["0.667"]  # of each 6 nodes: b, a, a/y and b are right
    assert "AU(PRC)" in rows
    assert "Balanced accuracy" not in rows


def test_output_keeps_the_runs(capsys):
    args = [
        "plants.csv",
        "-m",
        "sklearn.naive_bayes.BernoulliNB",
        "--fold",
        "2",
        "-o",
        "out",
        "-j0",
    ]
    printed(capsys, *args)
    title, rows = printed(capsys, *args, "--repeats", "2")
    assert title == "plants (1 fold, 2 seeds)"
    assert list(rows)[-1].startswith("Runs: 2, of which 1 already stored. See out")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--test", "genes.csv", "--folds", "3"], "either --test or --folds"),
        (["-m", TREE, "--set", "max_depth=2"], "Write a study file"),
        (["-m", "hc-ga", "--set", "random_state=2"], "--seed"),
        (["-m", "hc-ga", "--fold", "11"], "no fold 11"),
        (["-m", "sklearn.naive_bayes.GaussianNB", "-o", "genes.csv"], "genes.csv"),
        (["-m", "sklearn.naive_bayes.CategoricalNB", "--test", "far.csv"], "1 of 1 run failed"),
    ],
)
def test_errors_are_one_line(capsys, tmp_path, args, message):
    (tmp_path / "far.csv").write_text("x,label\n-1,moss\n")
    with pytest.raises(SystemExit):
        main(["evaluate", "plants.csv", "-j0", "-q", *args])
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
