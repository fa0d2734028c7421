"""``deap-hc te train`` and ``deap-hc te classify``."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from deap_hc._words import counted
from deap_hc.cli import options

app = typer.Typer(help="Classify transposable elements from FASTA.", rich_markup_mode=None)


@app.command()
def train(
    libraries: Annotated[
        list[Path], Argument(help="FASTA files with labels, as in '>name#LTR/Gypsy'.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    method: options.Method = options.DEFAULT_METHOD,
    objective: options.Objective = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    quiet: options.Quiet = False,
) -> None:
    """Learn rules from labelled libraries, and save them."""
    options.check_output(output, libraries)

    from deap_hc import te
    from deap_hc.estimators import make_estimator

    shared = {"random_state": seed, "n_jobs": jobs, "verbose": not quiet}
    params = shared | options.estimator_params(method, objective, settings)
    data = te.read_library(libraries)
    start = time.perf_counter()
    model = te.train(data.X, data.y, make_estimator(method, **params), random_state=seed)
    seconds = time.perf_counter() - start
    model.save(output)
    typer.echo(
        f"{method} learned {counted(len(model), 'rule')} for {counted(len(set(data.y)), 'group')} "
        f"from {counted(len(data.y), 'sequence')} in {seconds:.1f} s, and saved them in {output}."
    )


@app.command()
def classify(
    sequences: Annotated[Path, Argument(help="A FASTA file, gzipped or not; - reads stdin.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The TSV file; by default, standard output.")
    ] = None,
    model: Annotated[
        Path | None, Option("--model", help="A model from te train; by default the bundled one.")
    ] = None,
    library: Annotated[
        Path | None, Option("--library", help="Also write a RepeatMasker library there.")
    ] = None,
    only_unknown: Annotated[
        bool, Option("--only-unknown", help="In the library, relabel only the unknowns.")
    ] = False,
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, help="The probability that a level needs. [default: 0.7]"),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each sequence a class, a confidence and the rules behind it."""
    for target in filter(None, (output, library)):
        options.check_output(target, [sequences, model])
    if output and library and output.resolve() == library.resolve():
        raise ValueError("--output and --library must be different files.")
    if only_unknown and not library:
        raise ValueError("--only-unknown applies to the RepeatMasker library: add --library FILE.")

    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    from deap_hc._console import ProgressConsole
    from deap_hc.loading import load_model
    from deap_hc.te import SequenceModel, bundled_model, classify_fasta
    from deap_hc.te.model import MIN_CONFIDENCE

    rules = load_model(model) if model else bundled_model()
    if not isinstance(rules, SequenceModel):
        raise ValueError(f"{model} was fitted on a table. Make a model with 'deap-hc te train'.")
    with Progress(
        SpinnerColumn(),
        "Sequences: {task.completed:,}",
        TimeElapsedColumn(),
        console=ProgressConsole(),
        transient=True,
        redirect_stdout=False,
        disable=quiet or not sys.stderr.isatty() or (output is None and sys.stdout.isatty()),
    ) as bar:
        task = bar.add_task("classify", total=None)
        tally = classify_fasta(
            sequences,
            output,
            model=rules,
            library=library,
            only_unknown=only_unknown,
            min_confidence=MIN_CONFIDENCE if min_confidence is None else min_confidence,
            progress=lambda n_records: bar.advance(task, n_records),
        )
    if not quiet:
        total = counted(tally.total(), "sequence")
        typer.echo(f"Classified {total}, {tally['Unknown']:,} as Unknown.", err=True)
