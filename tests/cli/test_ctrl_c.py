"""Ctrl-C as a terminal sends it, to the process group. Studies are in experiments/test_runners."""

import io
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from rich.progress import Progress

from deap_hc import _interrupts
from deap_hc._console import ProgressConsole
from deap_hc._interrupts import before_ctrl_c_kills, ctrl_c_kills, let_ctrl_c_kill

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

# Like a kernel, this call holds the interpreter's lock and runs no signal handler.
STUCK = """
import itertools

def stuck(*args):
    print("stuck", flush=True)
    sum(itertools.repeat(0, 10**12))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "mine.py").write_text(STUCK)
    started = []

    def start(*arguments):
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            text=True,
            process_group=0,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def press_ctrl_c(process):
    """The pipes close only when the process and all its workers have ended."""
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(30) == -signal.SIGINT
    assert process.communicate(timeout=30)[1] == ""


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_in_a_call_that_runs_no_handler(start, tmp_path):
    (tmp_path / "data.csv").write_text("x,label\n" + "1,a\n2,b\n" * 20)
    (tmp_path / "model.json").write_text("old")
    before = files(tmp_path)
    command = "-m deap_hc fit data.csv -o model.json -q -m hc-ga --objective mine:stuck"
    process = start(*command.split())
    assert process.stdout.readline() == "stuck\n"
    press_ctrl_c(process)
    assert files(tmp_path) == before


def test_in_the_first_import(start, tmp_path):
    (tmp_path / "typer.py").write_text("import mine; mine.stuck()")
    process = start("-m", "deap_hc", "--help")
    assert process.stdout.readline() == "stuck\n"
    press_ctrl_c(process)


def test_with_two_files_half_written(start, tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    before = files(tmp_path)
    process = start("-m", "deap_hc", "te", "classify", "-", "-o", "out.tsv", "--library", "lib.fa")
    deadline = time.monotonic() + 120
    while len(list(tmp_path.glob(".*.part"))) < 2:
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)
    press_ctrl_c(process)
    assert files(tmp_path) == before


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_with_a_busy_worker(start, method):
    process = start(
        "-c",
        "import mine, deap_hc._interrupts; deap_hc._interrupts.let_ctrl_c_kill(); "
        f"deap_hc.ProcessPool(2, {method!r}).map(mine.stuck, [0])",
    )
    assert process.stdout.readline() == "stuck\n"
    press_ctrl_c(process)


@pytest.fixture
def handler():
    before = signal.getsignal(signal.SIGINT)
    yield lambda new: signal.signal(signal.SIGINT, new)
    signal.signal(signal.SIGINT, before)


def test_what_is_open_is_undone_from_the_inside_out(handler, monkeypatch):
    calls = []
    monkeypatch.setattr(_interrupts.signal, "raise_signal", calls.append)
    handler(signal.default_int_handler)
    let_ctrl_c_kill()
    with before_ctrl_c_kills(lambda: calls.append("closed")):
        assert ctrl_c_kills()
    assert signal.getsignal(signal.SIGINT) is signal.SIG_DFL
    with before_ctrl_c_kills(lambda: calls.append("outer")):
        with before_ctrl_c_kills(lambda: calls.append("closed")):
            pass
        with before_ctrl_c_kills(lambda: calls.append("inner")):
            signal.getsignal(signal.SIGINT)()
    assert calls == ["inner", "outer", signal.SIGINT]


@pytest.mark.parametrize("theirs", [signal.SIG_IGN, signal.default_int_handler, print])
def test_a_host_program_keeps_its_handler(handler, theirs):
    handler(theirs)
    with before_ctrl_c_kills(pytest.fail):
        assert signal.getsignal(signal.SIGINT) is theirs


def test_a_background_job_stays_deaf(handler):
    handler(signal.SIG_IGN)
    let_ctrl_c_kill()
    assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN


def test_progress_never_hides_the_cursor(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    with Progress(console=ProgressConsole(file=screen, force_terminal=True)) as bar:
        bar.add_task("work")
    assert "work" in screen.getvalue()
    assert "\x1b[?25l" not in screen.getvalue()
