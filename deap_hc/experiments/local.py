"""Running on this machine.

Each worker is a plain subprocess that holds one run at a time. A stock pool cannot say which
task killed a worker, outlives a killed parent, and needs a ``__main__`` guard in every script.
The pool in ``evaluation`` stops at the first error, where a study must go on.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

import dill

from deap_hc._interrupts import before_ctrl_c_kills
from deap_hc.evaluation.shipping import pack
from deap_hc.experiments.runs import Finished, Run, execute, failed
from deap_hc.io import Dataset

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ATTEMPTS = 2


def run_locally(
    jobs: Sequence[tuple[Run, Dataset]], n_jobs: int
) -> Generator[Finished, None, None]:
    """Yield outcomes as they finish, from ``n_jobs`` workers, or from this process if that is 0."""
    if n_jobs == 0:
        yield from (execute(run, data) for run, data in jobs)
        return
    workers = [_Worker() for _ in jobs[:n_jobs]]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def delegate(run: Run, data: Dataset) -> Finished:
        worker = idle.get()
        try:
            return worker.execute(run, data)
        finally:
            idle.put(worker)

    def stop() -> None:
        for worker in workers:
            worker.close()

    threads = ThreadPoolExecutor(len(workers))
    try:
        with before_ctrl_c_kills(stop):
            for future in as_completed([threads.submit(delegate, *job) for job in jobs]):
                yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop()
        threads.shutdown()


class _Worker:
    """A subprocess that starts when needed, and again if it dies."""

    def __init__(self) -> None:
        self._process: Any = None
        self._data: Dataset | None = None
        self._closed = False
        self._lock = threading.Lock()

    def execute(self, run: Run, data: Dataset) -> Finished:
        try:
            packed = pack(run)
        except Exception as error:
            return failed(run.keys, error)
        for _ in range(_ATTEMPTS):
            try:
                process = self._start()
                news = None if data is self._data else data
                pickle.dump((run.keys, packed, news), process.stdin, pickle.HIGHEST_PROTOCOL)
                process.stdin.flush()
                self._data = data
                finished: Finished = pickle.load(process.stdout)
                return finished
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                status = self._stop()
        reason = f"The worker died in each of {_ATTEMPTS} attempts, last with status {status}."
        return failed(run.keys, ChildProcessError(reason))

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> Any:
        with self._lock:
            if self._closed:
                raise OSError("The study has ended.")
            if self._process is None:
                path = os.pathsep.join(map(os.path.abspath, sys.path))
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**os.environ, **dict.fromkeys(_ONE_THREAD, "1"), "PYTHONPATH": path},
                    start_new_session=True,  # Ctrl-C reaches the parent alone, which cleans up
                )
            return self._process

    def _stop(self) -> int | None:
        with self._lock:
            process, self._process, self._data = self._process, None, None
            if process is None:
                return None
            _end_group(process.pid)
            process.kill()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    pipe.close()
            return int(process.wait())


def serve() -> None:
    """Be a worker: take runs from standard input, and answer on standard output."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not get among the replies
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    data: Any = None
    try:
        while True:
            keys, packed, news = inbox.get()
            data = data if news is None else news
            try:
                finished = execute(dill.loads(packed), data)
            except Exception as error:
                finished = failed(keys, error)
            pickle.dump(finished, replies)
            replies.flush()
    finally:
        os._exit(1)  # a normal exit would wait for the thread that reads the pipe


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Pass requests on. The pipe closes when the parent dies, and the worker ends with it."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        _end_group(os.getpid())
        os._exit(1)


def _end_group(leader: int) -> None:
    """End a worker, with any processes that its method started."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGTERM)
