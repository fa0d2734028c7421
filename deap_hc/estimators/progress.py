"""The progress bar of a verbose fit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from deap_hc.algorithms import Progress


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[Progress], None]]:
    """Show a bar on standard error, and give the callback that moves it."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[status]}"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1.0, status="preparing (a first run compiles)")

        def advance(now: Progress) -> None:
            if now.event == "rule" or not now.n_rules:
                bar.update(task, completed=now.done, status=f"{now.n_rules} rules evolved")

        yield advance
        bar.update(task, completed=1.0)
