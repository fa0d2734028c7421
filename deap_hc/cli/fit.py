"""``deap-hc fit``."""

import time
from pathlib import Path
from typing import Annotated

import typer

from deap_hc._words import counted
from deap_hc.cli import options


def fit(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: options.Method = options.DEFAULT_METHOD,
    target: options.Target = None,
    id_column: options.Id = None,
    sep: options.Sep = None,
    hierarchy: options.HierarchyFile = None,
    nominal: options.Nominal = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    objective: options.Objective = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    quiet: options.Quiet = False,
) -> None:
    """Learn rules from labelled data, and save them."""
    options.check_output(output, [*data, hierarchy])

    from deap_hc.estimators import make_estimator

    params = options.estimator_params(method, objective, settings)
    dataset = options.load_data(
        data, target, id_column, sep, hierarchy, nominal, decimal, encoding, ignore
    )
    shared = {"random_state": seed, "n_jobs": jobs, "verbose": not quiet}
    labels = {"hierarchy": dataset.hierarchy, "sep": dataset.sep}
    estimator = make_estimator(method, **shared | labels | params)
    start = time.perf_counter()
    model = estimator.fit(dataset.X, dataset.labels_as_typed()).rules_
    seconds = time.perf_counter() - start
    model.save(output)
    typer.echo(
        f"{dataset.name}: {counted(len(dataset.y), 'row')}, "
        f"{counted(dataset.X.shape[1], 'column')}, {counted(len(model.hierarchy), 'class')}. "
        f"{method} learned {counted(len(model), 'rule')} with "
        f"{counted(model.n_conditions, 'condition')} in {seconds:.1f} s. Saved in {output}.",
        err=not output.is_file(),  # the model itself may be going to standard output
    )
