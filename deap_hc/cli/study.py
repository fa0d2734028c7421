"""``deap-hc study``."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deap_hc._words import counted
from deap_hc.cli import options

if TYPE_CHECKING:
    from deap_hc.experiments import Study

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A folder for the stored runs, the report and the tables."),
]
OnlyFolds = Annotated[
    list[int] | None,
    typer.Option("--fold", min=1, help="Run only this fold, counted from 1. Repeatable."),
]


def study(
    file: Annotated[Path, typer.Argument(help="A study, in TOML.")],
    output: Output = None,
    only_folds: OnlyFolds = None,
    jobs: options.Jobs = -1,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this dask.distributed scheduler's workers."),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare methods on data sets, and write a report. A rerun does only what is missing."""
    from deap_hc.experiments import load_study

    planned = load_study(file)
    planned.output = output or planned.output
    if only_folds:
        planned = replace(planned, only_folds=only_folds)
    run_and_print(planned, jobs, quiet, scheduler)


def run_and_print(planned: "Study", jobs: int, quiet: bool, scheduler: str | None = None) -> None:
    """Run a study and print its summary. If any run failed, end in an error."""
    from deap_hc.experiments.store import REPORT

    results = planned.run(n_jobs=jobs, scheduler=scheduler, verbose=not quiet)
    total, failures = len(results.runs), results.failures
    if len(failures) < total:
        typer.echo(results)
    if planned.output is not None:
        report = Path(planned.output, REPORT)
        typer.echo(f"\nRuns: {total:,}, of which {results.n_stored:,} already stored. See {report}")
    for warning in results.warnings:
        warnings.warn(warning, stacklevel=1)
    if len(failures):
        first = failures.iloc[0]
        raise ValueError(
            f"{len(failures):,} of {counted(total, 'run')} failed; first {first['method']} on "
            f"{first['data']}, with {first['error']}"
        )
