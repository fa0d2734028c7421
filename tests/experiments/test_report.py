import html
import re
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier as Tree

from deap_hc import HCLGAClassifier
from deap_hc.experiments import Study, figures
from deap_hc.experiments.comparisons import compare
from deap_hc.experiments.report import write_report
from deap_hc.experiments.statistics import wilcoxon
from deap_hc.experiments.store import Outcome

ODD = "<b>x_1 & 50%"
FORMULA = r"=1+2 $\oops$ --[{~^}]"


@pytest.fixture(scope="module")
def results(noisy):
    methods = {
        "rules": HCLGAClassifier(population_size=12, n_generations=4),
        FORMULA: Tree(max_depth=2),
        "_bayes": GaussianNB(),
        "guess": DummyClassifier(),
    }
    return Study([noisy(0, ODD), noisy(1)], methods, folds=6).run(n_jobs=0)


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    write_report(results, path := tmp_path_factory.mktemp("report"))
    return path


def only(results, keep):
    return replace(results, records=[record for record in results.records if keep(record)])


def test_the_page_is_self_contained_and_names_stay_text(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert f">{html.escape(ODD)}<" in page
    assert set(re.findall(r'(?:src|href)="(#|data:image/png|[^"]*)', page)) == {
        "#",
        "data:image/png",
    }
    assert set(re.findall(r'href="#([^"]+)', page)) <= set(re.findall(r'id="([^"]+)', page))
    for figure in ("hF against size", "Critical-difference diagram", "Q-Q and scatter plots"):
        assert f'alt="{figure}' in page


def test_latex_is_escaped(folder):
    text = (folder / "tables/scores.tex").read_text(encoding="utf-8")
    assert "\n" + r"\textless{}b\textgreater{}x\_1 \& 50\% & rules & 0." in text
    assert (
        r"=1+2 \$\textbackslash{}oops\$ -{}-{[}\{\textasciitilde{}\textasciicircum{}\}{]}" in text
    )
    assert text.isascii()


def test_csv_has_the_numbers_and_no_formula(folder, results):
    table = pd.read_csv(folder / "tables/scores.csv")
    assert table["hF"].tolist() == pytest.approx(results.mean["hF"].tolist())
    assert table["data"][0] == ODD
    files = list(folder.rglob("*.csv"))
    assert len(files) == 11
    for file in files:
        assert not re.search(r'(^|,)"?=', file.read_text(encoding="utf-8"), re.MULTILINE)


def test_every_method_is_in_the_legend(results):
    legend = figures.score_against_size(results, ODD).axes[0].get_legend()
    assert [text.get_text().strip() for text in legend.get_texts()] == list(results.scores)


def test_of_many_methods_the_legend_names_the_front(results):
    def record(name, **measures):
        outcome = Outcome(measures=measures)
        return results.records[0].model_copy(update={"method": name, "outcome": outcome})

    points = {"large": (50, 0.9), "worse": (50, 0.85), "larger": (60, 0.9), "small": (2, 0.6)}
    points |= {f"m{i}": (5 + i, 0.5) for i in range(8)}
    records = [record(name, rules=n, hF=f) for name, (n, f) in points.items()]
    many = replace(results, records=[record("flat", hF=0.7), *records])
    legend = figures.score_against_size(many, ODD).axes[0].get_legend()
    names = [text.get_text().strip().partition(",")[0] for text in legend.get_texts()]
    assert names == ["small", "large", "flat", "10 others"]


def test_the_best_scores_are_in_bold(folder, results):
    bold = re.findall(r'class="best">([\d.]+)', (folder / "report.html").read_text("utf-8"))
    best = [*results.scores.max(axis=1), results.scores.mean().max()]
    assert set(bold) == {f"{score:.3f}" for score in best}


def test_the_order_of_the_runs_changes_no_test(results):
    forward, backward = compare(results), compare(replace(results, records=results.records[::-1]))
    assert forward.notes == backward.notes
    assert any("only 2 data sets" in note for note in forward.notes)
    for one, other in zip(forward.tables, backward.tables, strict=True):
        pd.testing.assert_frame_equal(one.values.sort_index(), other.values.sort_index())


def test_seeds_are_no_extra_evidence(results):
    results = replace(results, control="_bayes")
    repeats = [record.model_copy(update={"seed": 1}) for record in results.records]
    table = compare(replace(results, records=results.records + repeats)).tables[-1].values
    folds = results.runs.query("data == 'set1'").pivot(index="fold", columns="method", values="hF")
    assert table.loc[("set1", "guess"), "p"] == wilcoxon(folds["guess"], folds["_bayes"]).p_value


def test_too_little_to_test_is_said(results):
    found = compare(only(results, lambda record: record.data == ODD and record.fold < 6))
    assert found.tables == []
    assert "at least two data sets" in found.notes[1]
    assert "Too few folds" in found.notes[2]
    assert "two methods" in compare(only(results, lambda r: r.method == "guess")).notes[0]


@pytest.mark.parametrize("n_failed", [1, 24])
def test_failures_are_shown_and_stale_tables_go(results, tmp_path, n_failed):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/size.csv").touch()
    records = only(results, lambda record: record.method in ("guess", "_bayes")).records
    failure = {"outcome": Outcome(error="ValueError: <i>bad</i>")}
    records[:n_failed] = [record.model_copy(update=failure) for record in records[:n_failed]]
    write_report(replace(results, records=records), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{n_failed} of 24 runs failed" in page
    assert f"{min(n_failed, 6)} of 6 failed" in page
    assert "&lt;i&gt;bad" in page
    assert "Left out of the tests, because runs failed: _bayes" in page
    assert not (tmp_path / "tables/size.csv").exists()
