"""Real processes: whatever happens to them, the tables are those of an unbroken study."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier as Tree

from deap_hc import HCGAClassifier, register_objective
from deap_hc.evaluation import objectives
from deap_hc.experiments import Study, cluster, load_study

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def study(tmp_path, probe, noisy):
    data = noisy()
    data.X.assign(kind=data.y).to_csv(tmp_path / "plants.csv", index=False)
    (tmp_path / "study.toml").write_text(
        f"""folds = 3\nseeds = [0, 1]\noutput = '{tmp_path / "out"}'
        [[data]]\nsource = "plants.csv"
        [[methods]]\nmethod = "probes.Probe"\nparams = {{folder = '{tmp_path}'}}
        [[methods]]\nmethod = "hc-lga"\nparams = {{population_size = 12, n_generations = 4}}
        """
    )
    return load_study(tmp_path / "study.toml")


@pytest.fixture
def unbroken(study, tmp_path):
    results = replace(study, output=None).run(n_jobs=0)
    assert results.failures.empty
    for file in tmp_path.glob("fit-*"):
        file.unlink()
    return untimed(results)


def untimed(results):
    return results.runs.drop(columns=["seconds", "cpu_seconds"]).to_csv()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def held(folder):
    return [psutil.Process(int(file.name[5:])) for file in folder.glob("held-*")]


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_study_leaves_no_process_and_resumes(study, unbroken, tmp_path, stop):
    (tmp_path / "hold").touch()
    command = [sys.executable, "-m", "deap_hc", "study", tmp_path / "study.toml", "-j", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as parent:
        try:
            [worker] = until(lambda: held(tmp_path))
            until(lambda: len(list(tmp_path.glob("out/runs/*.json"))) == 3)
            parent.send_signal(stop)  # SIGTERM gives the parent no chance to clean up
            assert b"Traceback" not in parent.communicate(timeout=30)[1]
        finally:
            parent.kill()
    until(lambda: ended(worker), seconds=30)
    (tmp_path / "hold").unlink()
    resumed = study.run(n_jobs=0)
    assert (resumed.n_stored, untimed(resumed)) == (3, unbroken)


def test_two_workers_of_which_one_is_killed(study, unbroken, tmp_path):
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as background:
        running = background.submit(replace(study, output=None).run, n_jobs=2)
        until(lambda: len(held(tmp_path)) == 2)
        workers = held(tmp_path)
        assert workers[0].environ()["OPENBLAS_NUM_THREADS"] == "1"
        workers[0].kill()
        (tmp_path / "hold").unlink()
    assert untimed(running.result()) == unbroken
    assert all(map(ended, workers))


def test_a_run_that_kills_its_worker_or_cannot_be_sent(noisy, probe, tmp_path, monkeypatch):
    monkeypatch.setattr(objectives, "_registry", dict(objectives._registry))
    register_objective("mine", eval("lambda stats: stats.n_covered", {"__name__": "__main__"}))

    unsendable = (row for row in [])
    methods = {
        "typed in a notebook": HCGAClassifier("mine", n_generations=2),
        "unsendable": make_pipeline(FunctionTransformer(lambda X: unsendable and X), Tree()),
        "dies": probe(str(tmp_path), "die"),
    }
    results = Study([noisy()], methods, only_folds=[1], seeds=[0, 1]).run(n_jobs=1)
    assert results.counts["failed"].tolist() == [0, 2, 1]
    assert "died in each of 2 attempts, last with status 9" in results.failures["error"].iloc[-1]


def test_a_cluster_that_loses_a_worker(study, unbroken, tmp_path, tmp_path_factory, monkeypatch):
    sent, send = [], cluster._send
    monkeypatch.setattr(cluster, "_send", lambda *args: sent.append(args) or send(*args))
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    (tmp_path / "hold").touch()
    with LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", **quiet) as local:
        address = local.scheduler_address
        # Started elsewhere, so that they can find neither the data nor the probe's module.
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--host=127.0.0.1", "--no-dashboard", "--nthreads=1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(command, cwd=tmp_path_factory.mktemp("w")) for _ in range(2)]
        try:
            with (
                Client(address, set_as_default=False) as client,
                ThreadPoolExecutor() as background,
            ):
                client.wait_for_workers(2, timeout=120)
                running = background.submit(replace(study, output=None).run, scheduler=address)
                until(lambda: held(tmp_path))[0].kill()
                (tmp_path / "hold").unlink()
                assert untimed(running.result()) == unbroken
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert len(sent) == 1
