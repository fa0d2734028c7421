"""Running on a dask.distributed cluster."""

import asyncio
import logging
import pickle
import sys
import threading
import uuid
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from deap_hc.experiments.fingerprints import is_users
from deap_hc.experiments.runs import Finished, Run, execute, failed
from deap_hc.io import Dataset

_CONNECT_SECONDS = 10
# Runs seed the global generators and read the process's clock, so threads must take turns.
_turn = threading.Lock()


def run_on_cluster(
    jobs: Sequence[tuple[Run, Dataset]], scheduler: str, code: Path | None
) -> Generator[Finished, None, None]:
    """Yield outcomes as they finish. The modules imported from the folder ``code`` go along."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise ImportError("A scheduler needs dask: install deap-hc's cluster extra.") from None

    logging.getLogger("distributed.client").addFilter(_is_news)
    with Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        if not client.nthreads():
            warnings.warn(f"{scheduler} has no workers yet. Waiting for one.", stacklevel=2)
        for file in _modules_in(code):
            client.upload_file(file)
        sent = {data: _send(client, data) for data in dict.fromkeys(data for _, data in jobs)}
        futures = {
            client.submit(_execute, run, sent[data], key=_key("run")): run for run, data in jobs
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                error = future.exception()
                yield failed(futures[future].keys, error) if error else future.result()
            except CancelledError:
                raise ConnectionError(f"Lost {scheduler}. Run again to resume.") from None


def _send(client: Any, data: Dataset) -> Any:
    """Send a data set as a task: unlike scattered data, that outlives the workers that hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(data), key=_key("data"))


def _execute(run: Run, data: Dataset) -> Finished:
    with _turn:
        return execute(run, data)


def _is_news(record: logging.LogRecord) -> bool:
    """Drop the traceback that dask logs when it is closed while trying to reconnect."""
    return not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)


def _key(kind: str) -> str:
    return f"deap-hc-{kind}-{uuid.uuid4().hex}"


def _modules_in(folder: Path | None) -> list[str]:
    """List the files, each after those that it imports, as `sys.modules` has them."""
    return [
        str(file)
        for name, module in list(sys.modules.items())
        if folder
        and is_users(name)
        and (file := folder / f"{name}.py") == Path(getattr(module, "__file__", None) or "")
    ]
