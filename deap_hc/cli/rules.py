"""``deap-hc rules``."""

from typing import Annotated

import typer

from deap_hc.cli import options


def rules(
    model: options.ModelFile,
    max_rules: Annotated[
        int | None, typer.Option("--max-rules", "-n", min=0, help="Print only the first rules.")
    ] = None,
) -> None:
    """Print a model's rules."""
    from deap_hc.loading import load_model

    typer.echo(load_model(model).text(max_rules=max_rules))
