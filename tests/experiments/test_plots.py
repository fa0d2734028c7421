import io

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from twins import QUICK, SHAPES, random_problem

from deap_hc.estimators import make_estimator
from deap_hc.experiments import plots

X, Y, _ = random_problem(0, n_rows=200)


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), dpi=30)  # text that is taken for a formula fails here


@pytest.fixture(scope="module")
def pareto():
    def share(stats):
        return stats.n_covered / stats.n_remaining

    share.__name__ = r"$\nonsense$"
    return make_estimator("hc-nsga2", objectives=("hF", share), max_rules=5, **QUICK).fit(X, Y)


def test_convergence_carries_a_rule_that_ended_early(ax):
    values = {0: [0.1, 0.2, 0.3], 1: [0.5], 2: [0.2, 0.6, 0.9]}
    log = [{"rule": r, "gen": g, "best": (0, v)} for r in values for g, v in enumerate(values[r])]
    plots.plot_convergence(log, 1, ax=ax)
    plots.plot_convergence(log, 1, by="rule", ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines] == [
        [[0, 0.2], [1, 0.5], [2, 0.5]],
        [[1, 0.3], [2, 0.5], [3, 0.9]],
    ]


@pytest.mark.parametrize("method", ["hc-ga", "hc-boost"])
def test_convergence_of_a_fit(ax, method):
    clf = make_estimator(method, max_evaluations=200, **QUICK).fit(X, Y)
    plots.plot_convergence(clf, "diversity", ax=ax)
    first = [record["diversity"] for record in clf.logbook_ if record["gen"] == 0]
    assert ax.lines[0].get_ydata()[0] == pytest.approx(np.median(first))


def test_the_rule_front_marks_the_choice(ax, pareto):
    front = pareto.fronts_[0]
    everyone, chosen = plots.plot_rule_front(front, ax=ax).collections
    assert everyone.get_offsets().tolist() == front.values[:, ::-1].tolist()
    assert chosen.get_offsets().tolist() == [front.values[front.chosen, ::-1].tolist()]
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"$\nonsense$", "hF")


def test_the_model_front_on_a_new_figure(pareto):
    front = pareto.model_front_
    ax = plots.plot_model_front(front)
    assert ax.lines[0].get_xydata().tolist() == np.c_[front.sizes, front.scores].tolist()
    pyplot.close(ax.figure)


def test_the_hierarchy_shows_each_nodes_score(ax):
    table = pd.DataFrame({"x": [0, 1, 2] * 20})
    clf = make_estimator("hc-ga", **QUICK).fit(table, ["moss", "tree/$o^$", "tree/elm"] * 20)
    plots.plot_hierarchy(clf, table[:4], ["moss", "tree/elm", "tree/elm", "fern"], ax=ax)
    assert {text.get_text() for text in ax.texts} == {
        "moss   F 0.67, n = 1",
        "fern   F 0.00, n = 1",
        "tree   F 1.00, n = 2",
        "elm   F 0.67, n = 2",
        "$o^$   F 0.00, n = 0",
    }


@pytest.mark.compiled
@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_hierarchy_is_cut_to_its_commonest_nodes(ax, shape):
    X, y, hierarchy = random_problem(2, shape)
    clf = make_estimator("hc-boost", hierarchy=hierarchy, max_rules=3, **QUICK).fit(X, y)
    plots.plot_hierarchy(clf.rules_, X, y, max_nodes=6, ax=ax)
    assert len(ax.texts) == 6
    assert ax.get_title("left") == f"hF {clf.score(X, y):.3f}, 6 of 9 nodes"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda clf: plots.plot_convergence([]), "empty"),
        (lambda clf: plots.plot_convergence(clf, 2), "measure must be"),
        (lambda clf: plots.plot_rule_front(clf.fronts_[0], (0, 2)), "two positions"),
        (lambda clf: plots.plot_model_front(clf.model_front_, "leaves"), "size must be"),
        (lambda clf: plots.plot_hierarchy(clf, X, Y, max_nodes=0), "max_nodes"),
    ],
)
def test_wrong_arguments_name_the_cause(pareto, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(pareto)
