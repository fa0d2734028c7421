"""What users of similar tools have tripped over: a test for each kind of fault."""

import os
import random
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import multiprocess
import numpy as np
import pandas as pd
import pytest
from deap import tools as stock
from twins import QUICK, random_problem

from deap_hc import Evaluator, ProcessPool, load_model, make_toolbox
from deap_hc.algorithms import GeneticAlgorithm, sequential_covering
from deap_hc.cli import main
from deap_hc.estimators import make_estimator
from deap_hc.evaluation import pool as pools
from deap_hc.evaluation.workers import Workers

COVERING = ["hc-ga", "hc-wga", "hc-lga", "hc-nsga2"]
METHODS = [*COVERING, "hc-boost"]
X, Y, HIERARCHY = random_problem(0, n_rows=150)


def quick(method, **settings):
    size = {"max_rules": 20, "max_evaluations": 1000} if method == "hc-boost" else {}
    return make_estimator(method, **(QUICK | size | settings))


def with_objective(method, objective, **settings):
    if method in ("hc-ga", "hc-boost"):
        return quick(method, objective=objective, **settings)
    return quick(method, objectives=(objective, "PC"), **settings)


def in_new_process(code, *arguments):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def worker_calls(monkeypatch):
    """Make ``n_jobs`` use its workers however cheap a generation is, and count their calls."""
    calls, run = [], Workers.run
    monkeypatch.setattr(pools, "MIN_SECONDS_PACKED", 0.0)
    monkeypatch.setattr(Workers, "run", lambda self, jobs: calls.append(1) or run(self, jobs))
    return calls


def test_a_toolbox_built_in_a_function_runs_on_a_spawn_pool():
    def rules(**operators):
        scale = 2.0
        objectives = (lambda s: scale * s.label_counts.max(axis=1) / s.n_covered.clip(1), "PC")
        toolbox = make_toolbox(Evaluator(X, Y), objectives, operators=operators)
        random.seed(0)
        return str(sequential_covering(toolbox, GeneticAlgorithm(12, 4)))

    with ProcessPool(2, "spawn") as pool:
        assert rules(map=partial(pool.map, min_seconds=0)) == rules()
        assert len(multiprocess.active_children()) == 2


def kill():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


@pytest.mark.parametrize(
    ("fault", "error"), [(kill, ChildProcessError), (lambda: {}["missing"], KeyError)]
)
def test_a_killed_or_raising_worker_is_an_error_that_leaves_nothing(worker_calls, fault, error):
    parent, shared = os.getpid(), set(Path("/dev/shm").glob("psm_*"))

    def objective(stats):
        if os.getpid() != parent:
            fault()
        return stats.n_covered

    with pytest.raises(error):
        quick("hc-ga", objective=objective, n_jobs=2).fit(X, Y)
    assert multiprocess.active_children() == []
    assert set(Path("/dev/shm").glob("psm_*")) <= shared


SELECTORS = [partial(stock.selTournament, tournsize=3), stock.selNSGA2, stock.selSPEA2]
SELECTORS += [partial(stock.selNSGA3, ref_points=stock.uniform_reference_points(2, 4))]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("method", "select"), [(m, None) for m in METHODS] + [("hc-lga", s) for s in SELECTORS]
)
def test_one_seed_with_many_ties_gives_the_same_rules_on_one_and_two_workers(
    worker_calls, method, select
):
    def coarse(stats):
        return (stats.label_counts.max(axis=1) / stats.n_covered.clip(1)).round(1)

    settings = {"operators": select and {"select": select}}
    serial = with_objective(method, coarse, n_jobs=1, **settings).fit(X, Y)
    assert not worker_calls
    parallel = with_objective(method, coarse, n_jobs=2, **settings).fit(X, Y)
    assert worker_calls
    assert str(serial.rules_) == str(parallel.rules_)


RESUME = """
import sys
from test_pitfalls import METHODS, X, Y, quick
for method in METHODS:
    seen = []
    note = lambda now: seen.append(now.n_rules)
    clf = quick(method, checkpoint=f"{sys.argv[1]}/{method}.json", callbacks=[note]).fit(X, Y)
    print(seen[0], clf.rules_)
"""


@pytest.mark.compiled
def test_an_interrupted_fit_resumes_in_a_new_process(tmp_path):
    def interrupt(now):
        if now.n_rules == 3 and now.event == "generation":
            raise KeyboardInterrupt

    for method in METHODS:
        with pytest.raises(KeyboardInterrupt):
            quick(method, checkpoint=tmp_path / f"{method}.json", callbacks=[interrupt]).fit(X, Y)
    unbroken = "".join(f"3 {quick(method).fit(X, Y).rules_}\n" for method in METHODS)
    assert in_new_process(RESUME, tmp_path) == unbroken


@pytest.mark.parametrize("method", METHODS)
def test_a_callback_stops_with_a_usable_model_and_a_log_that_ends_there(method):
    clf = quick(method, callbacks=[lambda now: now.n_rules == 2 and now.event == "generation"])
    clf.fit(X, Y)
    assert 1 <= len(clf.rules_) <= 3
    assert len(clf.predict(X)) == len(X)
    last = clf.logbook_[-1]
    assert (last["rule"], last["gen"], last["evals"]) == (2, 0, clf.n_evaluations_)


@pytest.mark.parametrize("method", METHODS)
def test_a_budget_is_never_exceeded_and_nearly_used(method):
    seen = []
    objective = lambda stats: seen.append(len(stats)) or stats.n_covered % 7  # noqa: E731
    clf = with_objective(method, objective, max_evaluations=100).fit(X, Y)
    assert 100 - 12 < clf.n_evaluations_ == sum(clf.logbook_.select("nevals")) <= 100
    assert sum(seen[1:]) == clf.n_evaluations_  # the first call is the check before the run


def test_a_model_from_a_lambda_objective_loads_in_a_new_process(tmp_path):
    clf = quick("hc-ga", objective=lambda s: s.label_counts.max(axis=1) - s.n_covered / 2).fit(X, Y)
    clf.save(tmp_path / "model.json")
    code = (
        "import sys, deap_hc, twins; X = twins.random_problem(0, n_rows=150)[0]\n"
        "print(*deap_hc.load_model(sys.argv[1]).predict(X))"
    )
    assert in_new_process(code, tmp_path / "model.json").split() == clf.predict(X).tolist()


@pytest.mark.parametrize("method", ["hc-wga", "hc-nsga2"])
def test_three_objectives_with_two_weights_fail_before_any_evolution(method):
    events = []
    clf = quick(method, callbacks=[events.append])
    with pytest.raises(ValueError, match="3 objectives but 2 weights"):
        clf.set_params(objectives=("hF", "PC", "VG"), weights=(0.5, 0.5)).fit(X, Y)
    assert events == []


@pytest.mark.parametrize("method", METHODS)
def test_a_shallow_label_wins_its_own_rows(method):
    y = ["moss", "tree/oak", "tree/elm"] * 20
    clf = make_estimator(method, random_state=0).fit([[0], [1], [2]] * 20, y)
    assert clf.predict([[0], [1], [2]]).tolist() == y[:3]


def test_a_slash_inside_a_path_part_makes_no_level():
    y = [["audio", "AC/DC"], ["audio", "ABBA"], ["video", "Up"]] * 20
    clf = quick("hc-ga").fit([[0], [1], [2]] * 20, y)
    assert clf.hierarchy_.depths.max() == 2
    assert clf.predict([[0]]).tolist() == [["audio", "AC/DC"]]


def test_reordered_columns_raise_in_python_and_are_aligned_on_the_command_line(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((90, 3)).round(3), columns=list("abc"))
    clf = quick("hc-ga").fit(table, np.where(table["a"] > 0.5, "high/x", "low"))
    with pytest.raises(ValueError, match="order"):
        clf.predict(table[["c", "b", "a"]])

    model, data, out = (str(tmp_path / name) for name in ("model.json", "data.csv", "out.csv"))
    clf.save(model)
    table[["c", "b", "a"]].to_csv(data, index=False)
    main(["predict", model, data, "-o", out])
    assert pd.read_csv(out)["prediction"].tolist() == clf.predict(table).tolist()


@pytest.mark.parametrize("method", METHODS)
def test_an_odd_column_name_survives_printing_saving_and_loading(tmp_path, method):
    table = pd.DataFrame({"pH (soil)": np.linspace(4, 9, 60)})
    clf = quick(method).fit(table, np.where(table["pH (soil)"] < 6, "acid", "other"))
    clf.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert "pH (soil)" in str(clf.rules_)
    assert str(loaded) == str(clf.rules_)
    assert loaded.predict(table).tolist() == clf.predict(table).tolist()


@pytest.mark.parametrize("repair", [True, False])
def test_a_limit_on_conditions_holds_through_500_crossovers_and_mutations(repair):
    random.seed(0)
    toolbox = make_toolbox(Evaluator(X, Y, max_conditions=2), test_probability=0.6, repair=repair)
    rules, lengths = toolbox.population(n=10), set()
    for _ in range(500):
        first, second = toolbox.mate(*random.sample(rules, 2))
        lengths |= {len(first), len(second), len(toolbox.mutate(first)[0])}
    assert max(lengths) == 2


def by_hand(text, row):
    """Apply a printed antecedent to a row as a reader would."""

    def holds(test):
        name = max((name for name in row.index if name in test), key=len)
        test, value = re.sub(f"[\"'`]?{re.escape(name)}[\"'`]?", "x", test, count=1), row[name]
        if pd.isna(value) or test == "x is known":
            return not pd.isna(value)
        if name in ("colour", "flag"):
            operator, listed = re.fullmatch(r"x (=|!=|in|not in) \{?(.*?)\}?", test).groups()
            found = str(value) in [word.strip("\"'") for word in listed.split(", ")]
            return found == (operator in ("=", "in"))
        sizes = {"S": 0, "M": 1, "L": 2, "XL": 3}
        return eval(test.replace(" = ", " == "), sizes | {"x": sizes.get(value, value)})

    return text == "true" or all(map(holds, text.split(" AND ")))


@pytest.mark.parametrize("method", METHODS)
def test_a_printed_rule_covers_exactly_the_rows_that_the_model_says(method):
    model = quick(method).fit(X, Y).rules_
    rows = pd.concat([X[:40], random_problem(1, n_rows=40)[0]])
    printed = re.findall(r"IF (.*?) THEN", str(model))
    assert len(printed) == len(model) > 3
    for text, antecedent in zip(printed, model.antecedents, strict=True):
        covered = antecedent.covers(model.schema.encode(rows)).tolist()
        assert [by_hand(text, row) for _, row in rows.iterrows()] == covered
