import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from deap_hc import HCGAClassifier
from deap_hc.cli import main, options
from deap_hc.estimators import make_estimator
from deap_hc.io import read_dataset

SMALL = ["--method", "hc-ga", "--set", "n_generations=10", "--set", "max_uncovered=0"]
SMALL += ["--set", "min_coverage=1", "--set", "max_coverage=20"]
LABELS = ["animal/bird", "animal/fish", "plant"]


def table(labels=LABELS):
    rows = [f"r{i},{i % 3}.{i % 7},{['01', '1'][i % 2]},{labels[i % 3]}\n" for i in range(60)]
    return "id,pH (sól),code,label\n" + "".join(rows)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "data.csv").write_text(table(), encoding="utf-8")

    def run(*args):
        try:
            main(args)
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def fit(run, *args):
    status, out, err = run("fit", "data.csv", "-o", "model.json", *SMALL, *args)
    assert status == 0, err
    return out, err


def predictions(run, *args):
    assert run("predict", "model.json", *(args or ["data.csv"]), "-o", "out.csv") == (0, "", "")
    return pd.read_csv("out.csv", dtype=str, keep_default_na=False)


def test_fit_predict_rules(run):
    out, err = fit(run)
    assert "60 rows, 2 columns, 4 classes" in out
    assert "rules evolved" in err
    result = predictions(run, "data.csv", "--explain")
    assert list(result) == ["id", "prediction", "explanation"]
    assert result["id"].tolist() == [f"r{i}" for i in range(60)]
    assert result["prediction"].tolist() == LABELS * 20
    assert result["explanation"].str.contains("pH (sól)", regex=False).any()
    assert "`pH (sól)`" in run("rules", "model.json")[1]
    assert "more" in run("rules", "model.json", "-n", "1")[1]


def test_the_default_method_is_boosting(run):
    assert "hc-boost" in run("fit", "data.csv", "-o", "model.json", "--set", "max_rules=8")[1]
    result = predictions(run, "data.csv", "--explain")
    assert result["prediction"].tolist() == LABELS * 20
    assert result["explanation"].str.contains(r"rule \d+: ").all()


def test_a_spreadsheet_s_file_gives_the_clean_model(run, tmp_path):
    assert fit(run, "--quiet")[1] == ""
    clean = json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))
    saved = "Survey;;;\n\n" + table().replace(",", " ; ").replace(".", ",") + ";;;\n"
    for encoding in ("cp1252", "utf-16", "utf-8-sig"):
        (tmp_path / "data.csv").write_text(saved, encoding=encoding, newline="\r\n")
        fit(run)
        assert json.loads((tmp_path / "model.json").read_text(encoding="utf-8")) == clean


@pytest.mark.parametrize(
    ("labels", "args"),
    [
        (["audio > AC/DC", "audio > Abba", "video"], []),
        (["1.10", "1.1", "NA"], ["--sep", "."]),
        (["1.10", "01", "NA"], []),
        (["a/b@c", "a/d", "c"], []),
    ],
)
def test_labels_come_back_as_typed(run, tmp_path, labels, args):
    (tmp_path / "data.csv").write_text(table(labels), encoding="utf-8")
    fit(run, *args)
    found = predictions(run)["prediction"]
    assert [set(label.split("@")) for label in found] == [set(x.split("@")) for x in labels] * 20


def test_flat_labels_of_a_weka_file_come_back_as_typed(run, tmp_path):
    header = "@attribute x real\n@attribute c {TCP/IP,me@home}\n@data\n"
    (tmp_path / "data.csv").write_text(header + "1,TCP/IP\n2,me@home\n" * 20)
    fit(run)
    assert predictions(run)["prediction"].tolist() == ["TCP/IP", "me@home"] * 20


def test_level_columns_and_a_hierarchy_file(run, tmp_path):
    (tmp_path / "data.csv").write_text("top,low,x\n" + "A,B,1\nP,,2\n" * 20)
    (tmp_path / "edges.csv").write_text("parent,child,name\nA,B,Bird\n,P,Plant\n")
    fit(run, "--level", "top", "--level", "low", "--hierarchy", "edges.csv")
    assert "Bird" in run("rules", "model.json")[1]
    assert predictions(run)["prediction"].tolist() == ["A/B", "P"] * 20


def test_predict_aligns_by_name_and_keeps_text_as_text(run, tmp_path):
    (tmp_path / "data.csv").write_text("x,code,label\n" + "1,01,=A1\n1,1,b\n" * 20)
    fit(run, "--nominal", "code")
    (tmp_path / "new.csv").write_text("code,name,x\n1,@me,1\n01,007,1\n")
    out = run("predict", "model.json", "new.csv", "--id", "name")[1]
    assert out == "name,prediction\n'@me,b\n007,'=A1\n"


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([["a", "b"], ["c", ""]], "a/b\nc\n"),
        ([{"a", "b"}, {"c"}], "a@b\nc\n"),
        ([-1, 1], "-1\n1\n"),
    ],
)
def test_predict_with_a_model_from_python(run, tmp_path, y, expected):
    X = np.array([[0.0], [1.0]] * 20)
    HCGAClassifier(n_generations=5, random_state=0).fit(X, y * 20).save("model.json")
    (tmp_path / "new.csv").write_text("size\n0\n1\n")
    assert run("predict", "model.json", "new.csv")[1] == "prediction\n" + expected


def test_an_objective_from_the_working_directory(run, tmp_path):
    source = "def purity(s):\n    open('called', 'w').close()\n"
    source += "    return s.label_counts.max(axis=1) / s.n_covered.clip(min=1)\n"
    (tmp_path / "my_objective.py").write_text(source)
    fit(run, "--method", "hc-lga", "--objective", "my_objective:purity", "--objective", "PC")
    assert (tmp_path / "called").exists()


def test_settings(run):
    given = ["weights=0.3,0.7", "objectives=hF,PC", "patience=none", "conflict=nearest"]
    assert options.estimator_params("hc-wga", None, given) == {
        "weights": (0.3, 0.7),
        "objectives": ("hF", "PC"),
        "patience": None,
        "conflict": "nearest",
    }
    assert options.estimator_params("hc-ga", ["VG"], None) == {"objective": "VG"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("fit absent.csv -o m.json", "absent.csv: No such file"),
        ("fit data.csv", "Missing option"),
        ("fit absent.csv -o nowhere/m.json", "no folder"),
        ("fit data.csv -o .", "is a folder"),
        ("fit data.csv -o ./data.csv", "also an input"),
        ("fit data.csv -o m.json --method best", "Unknown method"),
        ("fit absent.csv -o m.json --set colour=red", "'colour'"),
        ("fit data.csv -o m.json --set n_generations", "NAME=VALUE"),
        ("fit absent.csv -o m.json -m hc-ga --set n_generations=many", "n_generations"),
        ("fit data.csv -o m.json -m hc-ga --objective hF --objective PC", "several"),
        ("fit data.csv -o m.json -m hc-ga -q --objective absent:f", "absent"),
        ("fit data.csv -o m.json --target lable", "closest: 'label'"),
        ("predict data.csv data.csv", "data.csv"),
        ("predict m.json data.csv -o data.csv", "also an input"),
        ("rules absent.json", "absent.json"),
    ],
)
def test_an_error_is_one_line_and_nothing_is_written(run, tmp_path, args, message):
    status, out, err = run(*args.split())
    assert (status > 0, out, err.count("\n")) == (True, "", 1)
    assert err.startswith("Error: ")
    assert message in err
    assert os.listdir(tmp_path) == ["data.csv"]
    assert (tmp_path / "data.csv").read_text(encoding="utf-8") == table()


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a/" * 101], "levels deep"), (list(range(50_001)), "50,000 classes")],
    ids=["depth", "classes"],
)
def test_labels_past_the_limits_are_refused(run, tmp_path, labels, message):
    (tmp_path / "data.csv").write_text("x,y\n" + "".join(f"1,{label}\n" for label in labels))
    assert message in run("fit", "data.csv", "-o", "m.json", "--target", "y")[2]


def test_a_warning_is_one_line(run, tmp_path):
    (tmp_path / "data.csv").write_text(table(["a", "A", "b"]), encoding="utf-8")
    assert fit(run, "-q")[1] == "Warning: 'label' has both 'a' and 'A'; they count as two.\n"


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "deap_hc", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert "typer" in loaded
    assert not loaded & {"numba", "numpy", "pandas", "sklearn"}


@pytest.mark.skipif(os.name != "posix", reason="POSIX pipes")
def test_a_closed_pipe_is_quiet(run):
    fit(run)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "deap_hc"]
    with subprocess.Popen([*command, "predict", "model.json", "data.csv"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.compiled
def test_every_benchmark_file_fits(data_dir):
    for path in [*data_dir.glob("hmc/*.arff"), *data_dir.glob("keel/*.dat")]:
        data = read_dataset(path)
        settings = {"max_evaluations": 60, "population_size": 10, "n_generations": 2}
        estimator = make_estimator("hc-ga", hierarchy=data.hierarchy, random_state=0, **settings)
        assert 0 < estimator.fit(data.X, data.y).score(data.X, data.y) <= 1, path


def test_one_of_a_thing_is_singular(run, tmp_path):
    (tmp_path / "data.csv").write_text("x,label\n" + "1,a\n2,b\n" * 20)
    out = run("fit", "data.csv", "-o", "model.json", "-q", "--set", "max_rules=1")[1]
    assert "40 rows, 1 column, 2 classes. hc-boost learned 1 rule with 1 condition in" in out
