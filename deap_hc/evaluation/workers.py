"""Worker processes that fail loudly and leave nothing behind.

``multiprocess.Pool`` waits for ever for the task of a killed worker, and cannot address each
worker in turn. Here every worker has a pipe of its own, whose end says that the other side is gone.
"""

import os
import pickle
import signal
import traceback
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import dill
from multiprocess import resource_tracker
from multiprocess.connection import wait
from threadpoolctl import threadpool_limits

from deap_hc._interrupts import ctrl_c_kills

Store = dict[int, Any]
#: A module-level function, and the arguments that it gets after the worker's store.
Job = tuple[Callable[..., Any], tuple[Any, ...]]


class WorkerError(ChildProcessError):
    """A worker process died, or raised an error that cannot be passed on."""


class Workers:
    """Processes that each keep a store of objects between jobs. A fork inherits ``store``."""

    def __init__(self, context: Any, n_workers: int, store: Store) -> None:
        self._processes: dict[Any, Any] = {}
        self._stop = weakref.finalize(self, _stop, self._processes, os.getpid())
        method = context.get_start_method()
        with self._stopping_on_error(), _ctrl_c_held(method):
            for _ in range(n_workers):
                ours, theirs = context.Pipe()
                inherited = ([*self._processes, ours], store) if method == "fork" else ([], {})
                arguments = (theirs, *inherited, ctrl_c_kills())
                process = context.Process(target=_serve, args=arguments, daemon=True)
                with theirs:
                    process.start()
                self._processes[ours] = process

    @property
    def running(self) -> bool:
        """Whether they have not been stopped. Any error stops them."""
        return self._stop.alive

    def stop(self) -> None:
        """End the processes at once."""
        self._stop()

    def run(self, jobs: Iterable[Job]) -> list[Any]:
        """Give each job to the next idle worker, and give the results in order."""
        return self._exchange([pickle.dumps(job) for job in jobs])

    def run_in_each(self, job: Job) -> None:
        """Give one job to every worker."""
        self._exchange([pickle.dumps(job)] * len(self._processes))

    def _exchange(self, messages: Sequence[bytes]) -> list[Any]:
        results: list[Any] = [None] * len(messages)
        idle, waiting = list(self._processes)[::-1], list(range(len(messages)))[::-1]
        busy: dict[Any, int] = {}
        with self._stopping_on_error():
            while waiting or busy:
                while waiting and idle:
                    pipe = idle.pop()
                    busy[pipe] = waiting.pop()
                    with self._watching(pipe):
                        pipe.send_bytes(messages[busy[pipe]])
                for pipe in wait(list(busy)):
                    with self._watching(pipe):
                        reply = pipe.recv_bytes()
                    results[busy.pop(pipe)] = _result(reply)
                    idle.append(pipe)
        return results

    @contextmanager
    def _watching(self, pipe: Any) -> Iterator[None]:
        try:
            yield
        except (EOFError, ConnectionError):
            process = self._processes[pipe]
            process.join(1)
            raise WorkerError(
                f"A worker process died (exit code {process.exitcode}). It may have run out of "
                "memory, or the script may lack its `if __name__ == '__main__':` guard."
            ) from None

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.stop()
            raise


def _stop(processes: dict[Any, Any], owner: int) -> None:
    if os.getpid() != owner:  # a fork's copy of this object
        return
    for process in processes.values():
        process.kill()
    for pipe, process in processes.items():
        process.join()
        pipe.close()


@contextmanager
def _ctrl_c_held(method: str) -> Iterator[None]:
    """A new process inherits the mask, so Ctrl-C cannot hit it before it is ready."""
    # Windows has no mask, and a fork server would pass it on to other people's processes too.
    if method == "forkserver" or not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if method == "spawn":
        resource_tracker.ensure_running()  # its first start would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Any, parents_ends: Sequence[Any], store: Store, killable: bool) -> None:
    # The parent gets Ctrl-C too. Either it is killed, or it lives to end the workers.
    signal.signal(signal.SIGINT, signal.SIG_DFL if killable else signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    for end in parents_ends:  # else this process would never see its parent die
        end.close()
    with threadpool_limits(1), suppress(EOFError, ConnectionError):
        while True:
            pipe.send_bytes(_reply(pipe.recv_bytes(), store))


def _reply(message: bytes, store: Store) -> bytes:
    try:
        function, arguments = pickle.loads(message)
        return pickle.dumps((function(store, *arguments), None))
    except Exception as error:
        trace, packed = traceback.format_exc(), b""
        with suppress(Exception):
            packed = dill.dumps(error)
        return pickle.dumps((packed, trace))


def _result(reply: bytes) -> Any:
    result, trace = pickle.loads(reply)
    if trace is None:
        return result
    error: Exception = WorkerError(f"A worker process raised {trace.splitlines()[-1]}")
    with suppress(Exception):  # not every exception can be rebuilt from its arguments
        error = dill.loads(result)
    error.add_note(f"In a worker process:\n{trace}")
    raise error
