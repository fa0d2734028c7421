import os
import random
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import multiprocess
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import Evaluator, make_toolbox
from deap_hc.algorithms import GeneticAlgorithm, sequential_covering
from deap_hc.evaluation import pool as pools
from deap_hc.evaluation import shipping
from deap_hc.evaluation.pool import ProcessPool, pooled
from deap_hc.evaluation.workers import WorkerError

forks = pytest.mark.skipif(sys.platform != "linux", reason="relies on fork")


def make_evaluator():
    X = np.random.default_rng(0).normal(size=(200, 4))
    return Evaluator(X, np.where(X[:, 0] > 0, np.where(X[:, 1] > 0, "a/x", "a/y"), "b"))


def process_id(stats):
    return np.full(len(stats), os.getpid())


@pytest.fixture(autouse=True)
def no_worker_is_left():
    yield
    assert multiprocess.active_children() == []


@pytest.fixture
def pool():
    with ProcessPool(2) as pool:
        yield pool


def test_map_keeps_order_and_takes_several_iterables(pool):
    assert pool.map(lambda a, b: a - b, range(50), range(100, 0, -2)) == list(range(-100, 50, 3))
    assert pool.map(abs, []) == []
    workers = set(pool.map(lambda _: os.getpid(), range(8)))
    assert len(workers) == 2
    assert os.getpid() not in workers


@given(st.integers(0, 300), st.integers(1, 6), st.sampled_from([0.0, 1.0]))
def test_batches_hold_every_rule_once(n, n_workers, seconds):
    batches = pools._batches(n, n_workers, seconds)
    assert [i for a, b in batches for i in range(a, b)] == list(range(n))
    assert len(batches) >= min(n, n_workers)
    assert n < 8 * n_workers or all(a % 4 == 0 for a, _ in batches)


@pytest.mark.parametrize("n_workers", [0, 1.5, "2", None, 10**6])
def test_a_bad_number_of_workers_is_refused(n_workers):
    with pytest.raises(ValueError, match="number of workers"):
        ProcessPool(n_workers)


def test_negative_counts_follow_the_cores(monkeypatch):
    monkeypatch.setattr(pools, "cpu_count", lambda: 8)
    assert [ProcessPool(n).n_workers for n in (-1, -2, -99)] == [8, 7, 1]


def test_workers_follow_the_rows_residuals_and_limits(pool):
    evaluator = make_evaluator()
    rng = np.random.default_rng(1)
    evaluator.focus(evaluator.rows, rng.random((200, 2)))
    toolbox = make_toolbox(evaluator, ("hF", "gain"))
    rules = toolbox.population(n=21)
    for rows, least in [(np.arange(200), 5), (np.arange(0, 200, 3), 5), (np.arange(150), 60)]:
        evaluator.focus(rows, rng.random((len(rows), 2)))
        evaluator.min_coverage = least
        expected = [(s, s.violation) for s in toolbox.map(toolbox.evaluate, rules)]
        for function in (toolbox.evaluate, lambda rule: toolbox.evaluate(rule)):
            scores = pool.map(function, rules, min_seconds=0)
            assert [(s, s.violation) for s in scores] == expected
    assert pool.map(toolbox.evaluate, [], min_seconds=0) == []


def test_data_reaches_a_worker_once(pool, monkeypatch):
    pool.map(abs, [1, 2])  # so that the workers cannot inherit it
    packed = []
    monkeypatch.setattr(
        Evaluator, "__getstate__", lambda self: packed.append(1) or dict(vars(self), _coverage=None)
    )
    toolbox = make_toolbox(make_evaluator())
    for _ in range(3):
        rules = toolbox.population(n=8)
        pool.map(toolbox.evaluate, rules, min_seconds=0)
        pool.map(lambda rule: toolbox.evaluate(rule), rules)
        toolbox.evaluator.remove(rules[0])
    assert packed == [1]


@forks
def test_shared_objects_are_not_pickled_either_way():
    lock = (i for i in range(3))  # dill cannot pickle a generator
    with ProcessPool(2, "fork", shared=[lock]) as pool:
        assert pool.map(lambda i: (i, lock), range(2)) == [(0, lock), (1, lock)]


def test_a_pool_does_not_hoard_old_data(pool, monkeypatch):
    monkeypatch.setattr(shipping, "MAX_RESIDENTS", 3)
    for _ in range(3):
        toolbox = make_toolbox(make_evaluator())
        rules = toolbox.population(n=4)
        scores = pool.map(toolbox.evaluate, rules, min_seconds=0)
        assert scores == toolbox.map(toolbox.evaluate, rules)
        assert len(pool._shipper.residents) <= 3


def test_workers_start_only_for_costly_generations_and_rest_after(monkeypatch):
    cost, clock = [0.0], [0.0]

    def objective(stats):
        clock[0] += cost[0] * len(stats)
        return stats.n_covered

    def generations(n, seconds):
        cost[0], before = seconds / len(rules), clock[0]
        for _ in range(n):
            toolbox.map(toolbox.evaluate, rules)
        return round((clock[0] - before) / seconds)  # how many ran in this process

    monkeypatch.setattr(pools, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(pools, "SECONDS_TO_SPAWN", pools.SECONDS_TO_FORK)
    toolbox = make_toolbox(make_evaluator(), objective)
    rules, serial = toolbox.population(n=8), toolbox.map
    with pooled(toolbox, 2):
        assert generations(200, 0.001) + generations(2, 5.0) + generations(5, 0.001) == 207
        assert multiprocess.active_children() == []
        assert generations(10, 0.1) == 4
        assert len(multiprocess.active_children()) == 2
        toolbox.map.func.__self__._note(0.001, pools.MIN_SECONDS_PACKED)
        assert generations(10, 0.001) == 10
    assert toolbox.map is serial


def test_pooled_leaves_a_users_map_alone():
    toolbox = make_toolbox(make_evaluator(), operators={"map": lambda f, xs: [f(x) for x in xs]})
    before = toolbox.map
    with pooled(toolbox, 2):
        assert toolbox.map is before


@pytest.mark.parametrize("objective", [process_id, lambda s: s.n_covered / s.n_covered.sum()])
def test_an_objective_that_depends_on_its_batch_is_scored_here(pool, objective):
    toolbox = make_toolbox(make_evaluator(), objective)
    rules = toolbox.population(n=10)
    expected = toolbox.map(toolbox.evaluate, rules)
    with pytest.warns(UserWarning, match="other rules in its batch"):
        assert pool.map(toolbox.evaluate, rules, min_seconds=0) == expected
    assert pool.map(toolbox.evaluate, rules, min_seconds=0) == expected


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_matrix_product_gives_the_same_rules_in_workers(pool):
    def spread(stats):
        return np.abs(stats.masks @ stats.X[:, 0])

    texts = []
    for mapper in (None, partial(pool.map, min_seconds=0)):
        toolbox = make_toolbox(make_evaluator(), spread, operators=mapper and {"map": mapper})
        random.seed(0)
        texts.append(str(sequential_covering(toolbox, GeneticAlgorithm(51, 5))))
    assert texts[0] == texts[1]


def test_an_error_arrives_with_its_type_and_the_pool_recovers(pool):
    with pytest.raises(ZeroDivisionError) as caught:
        pool.map(lambda x: 1 / x, [1, 0, 2])
    assert "In a worker process" in caught.value.__notes__[0]
    assert multiprocess.active_children() == []
    assert pool.map(abs, [-1, -2]) == [1, 2]


def test_an_error_that_cannot_travel_is_described(pool):
    def fail(_):
        raise ValueError(i for i in "a generator cannot be pickled")

    with pytest.raises(WorkerError, match="raised ValueError"):
        pool.map(fail, [1])


def test_a_worker_killed_while_idle_is_noticed(pool):
    pool.map(abs, [1, 2])
    victim = multiprocess.active_children()[0]
    victim.kill()
    victim.join()
    with pytest.raises(WorkerError, match="died"):
        pool.map(abs, range(8))


def test_a_pool_inside_a_worker_runs_serially(pool):
    def inner(_):
        with ProcessPool(2) as nested:
            return nested.map(lambda _: os.getpid(), [0]) + pool.map(lambda _: os.getpid(), [0])

    ((first, second),) = pool.map(inner, [0])
    assert first == second != os.getpid()


@forks
def test_ctrl_c_ends_busy_workers(pool):
    pool.map(abs, [1, 2])
    threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        pool.map(time.sleep, [600, 600])
    assert multiprocess.active_children() == []


NOTEBOOK = """
import os, sys, multiprocess
import numpy as np
from deap_hc.evaluation.pool import ProcessPool
multiprocess.set_forkserver_preload(['deap_hc.evaluation.pool'])  # one import for both
SCALE = 3
def helper(x): return int(np.square(x))
def scaled(x): return SCALE * helper(x), os.getpid()
pool = ProcessPool(2, sys.argv[1])
values, workers = zip(*pool.map(scaled, range(4)))
print(*values, *set(workers), flush=True)
os._exit(0)
"""


@forks
@pytest.mark.parametrize("method", ["fork", "forkserver"])
def test_notebook_functions_work_and_workers_end_with_a_dead_parent(method):
    done = subprocess.run(
        [sys.executable, "-c", NOTEBOOK, method], capture_output=True, text=True, timeout=120
    )
    numbers = [int(word) for word in done.stdout.split()]
    assert (numbers[:4], len(numbers), done.stderr) == ([0, 3, 12, 27], 6, "")
    workers = [psutil.Process(pid) for pid in numbers[4:] if psutil.pid_exists(pid)]
    _, left = psutil.wait_procs(workers, timeout=1)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
