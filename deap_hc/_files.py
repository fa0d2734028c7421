"""Writing files so that a failure leaves the old content whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from deap_hc._interrupts import before_ctrl_c_kills


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that takes the place of ``path`` only once it is complete."""
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": ""}
    mode = "wb" if binary else "w"
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
        with open(path, mode, **options) as file:
            yield file
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    with _removed(draft, path):
        with open(draft, mode, **options) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def _removed(draft: Path, path: str | os.PathLike[str]) -> Iterator[None]:
    """Leave no trace of the draft of ``path``, on disk or in an error."""
    remove = partial(draft.unlink, missing_ok=True)
    with before_ctrl_c_kills(remove):
        try:
            yield
        except OSError as error:
            if error.filename == str(draft):
                error.filename = os.fspath(path)
            raise
        finally:
            remove()
