"""``deap-hc demo``."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from deap_hc._words import counted
from deap_hc.cli import options

N_TRAIN, N_TEST, N_SHOWN = 1000, 500, 3
SHORT_SEARCH = {"population_size": 50, "n_generations": 20}
# HC-Boost's search is short already; what takes its time is the number of rules.
OWN_SETTINGS = {"hc-boost": {"max_rules": 20, "max_conditions": 3}}


def demo(seed: options.Seed = 0) -> None:
    """Try every method on simulated DNA. It needs no download."""
    typer.echo(
        "Simulated transposable elements on the Wicker taxonomy, not real data:\n"
        f"{N_TRAIN:,} sequences to learn from and {N_TEST} to test on, as counts of 2- to 4-mers.\n"
        "The searches are short, to be quick. hF is the hierarchical F-measure; 1 is perfect."
    )
    with _waiting("Loading the libraries"):
        from deap_hc.datasets import make_transposons
        from deap_hc.estimators import METHODS, make_estimator

        data = make_transposons(N_TRAIN + N_TEST, random_state=seed)
    train, test = slice(N_TRAIN), slice(N_TRAIN, None)
    for method in METHODS:
        with _waiting(f"Fitting {method}; a first run compiles its inner loops and keeps them"):
            estimator = make_estimator(method, hierarchy=data.hierarchy, random_state=seed)
            estimator.set_params(**OWN_SETTINGS.get(method, SHORT_SEARCH))
            start = time.perf_counter()
            model = estimator.fit(data.X[train], data.y[train]).rules_
            seconds = time.perf_counter() - start
            score = model.score(data.X[test], data.y[test])
        typer.secho(
            f"\n{method}: hF {score:.3f}, {counted(len(model), 'rule')}, "
            f"{counted(model.n_conditions, 'condition')}, {seconds:.1f} s",
            bold=True,
        )
        typer.echo("\n".join(f"  {line}" for line in model.text(N_SHOWN).splitlines()))
    typer.echo(
        "\nNext: 'deap-hc evaluate DATA' scores a method on your table, and\n"
        "'deap-hc te classify SEQS.fa' classifies real sequences."
    )


@contextmanager
def _waiting(reason: str) -> Iterator[None]:
    """Say on standard error what takes the time: with a spinner on a terminal."""
    if not sys.stderr.isatty():
        typer.echo(f"{reason}...", err=True)
        yield
        return
    from deap_hc._console import ProgressConsole

    with ProgressConsole().status(reason):
        yield
