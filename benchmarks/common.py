"""What the benchmark scripts share."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits


def data_dir() -> Path:
    """The folder with te/, hmc/, keel/ and fasta/."""
    if "DEAP_HC_DATA" not in os.environ:
        raise SystemExit("Set DEAP_HC_DATA to the folder with the data sets.")
    return Path(os.environ["DEAP_HC_DATA"])


def timed(function: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, float]:
    """Call a function on one thread; give its result and the seconds it took."""
    with threadpool_limits(1):
        start = time.perf_counter()
        result = function(*args, **kwargs)
        return result, time.perf_counter() - start


def peak_megabytes() -> int:
    """The most memory that this process has held, on Linux."""
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def run(main: Callable[[], None], *parts: Callable[..., None]) -> None:
    """Run ``main``, or the part named on the command line with the arguments after it."""
    if len(sys.argv) > 1:
        {part.__name__: part for part in parts}[sys.argv[1]](*sys.argv[2:])
    else:
        main()
