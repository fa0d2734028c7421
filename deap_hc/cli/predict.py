"""``deap-hc predict``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deap_hc.cli import options

if TYPE_CHECKING:
    import pandas as pd

    from deap_hc.rules import Model

EXPLAINED_RULES = 3


def predict(
    model: options.ModelFile,
    data: Annotated[str, typer.Argument(help="A file with the model's columns, in any order.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A CSV or TSV file, in place of standard output."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the rules behind each prediction.")
    ] = False,
    id_column: options.Id = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
) -> None:
    """Predict a label for each row, in the rows' order."""
    if output:
        options.check_output(output, [model, data])

    from deap_hc.datasets import LOADERS
    from deap_hc.io import read_features, write_table
    from deap_hc.loading import load_model

    fitted = load_model(model)
    if data.lower() in LOADERS:
        X, ids = LOADERS[data.lower()]().X, None
    else:
        reading = {"id_column": id_column, "decimal": decimal, "encoding": encoding}
        X, ids = read_features(data, fitted.schema, **reading)
    table = _predictions(fitted, X, explain)
    if ids is not None:
        table.insert(0, "id" if ids.name in table else ids.name, ids)
    write_table(table, output)


def _predictions(model: "Model", X: "pd.DataFrame", explain: bool) -> "pd.DataFrame":
    import pandas as pd

    from deap_hc.hierarchy import join_path

    labels: Any = model.predict(X)
    if labels.ndim == 2:  # a model fitted in Python may give rows of path parts, or sets
        sep = model.codec.sep or "/"
        labels = [join_path(filter(None, map(str, row)), sep) for row in labels]
    elif model.codec.form == "sets":
        labels = ["@".join(sorted(map(str, row))) for row in labels]
    table = pd.DataFrame({"prediction": labels})
    if explain:
        rules = model.explain(X, top=EXPLAINED_RULES)
        reasons: list[list[str]] = [[] for _ in labels]
        for row, rule, text in zip(rules["row"], rules["rule"], rules["conditions"], strict=True):
            reasons[row].append(f"rule {rule}: {text}" if rule else text)
        table["explanation"] = list(map("; ".join, reasons))
    return table
