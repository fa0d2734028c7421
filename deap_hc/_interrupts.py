"""Ctrl-C on the command line.

Python raises KeyboardInterrupt only between bytecodes, so never inside a kernel or a long library
call, and it drops one that is raised in a finaliser or in a callback of the compiler. A command
therefore lets the system kill it, except for the moments in which there is something to undo.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_undos: list[Callable[[], object]] = []


def let_ctrl_c_kill() -> None:
    """Replace KeyboardInterrupt by the end of the process. A background job stays deaf."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def ctrl_c_kills() -> bool:
    """Whether Ctrl-C ends this process without running its ``finally`` clauses."""
    return signal.getsignal(signal.SIGINT) in (signal.SIG_DFL, _undo_and_die)


@contextmanager
def before_ctrl_c_kills(undo: Callable[[], object]) -> Iterator[None]:
    """Call ``undo`` if Ctrl-C kills the process in this block, which must make no long call."""
    if not ctrl_c_kills() or threading.current_thread() is not threading.main_thread():
        yield
        return
    _undos.append(undo)
    signal.signal(signal.SIGINT, _undo_and_die)
    try:
        yield
    finally:
        _undos.remove(undo)
        if not _undos:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _undo_and_die(*_: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        for undo in reversed(_undos):
            undo()
    finally:
        signal.raise_signal(signal.SIGINT)
