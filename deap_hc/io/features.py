"""Reading a table for a fitted model."""

import unicodedata
import warnings

import numpy as np
import pandas as pd

from deap_hc.io.columns import Text, assemble, read_columns
from deap_hc.io.numbers import MISSING, to_number
from deap_hc.io.reader import open_table
from deap_hc.io.table import Table
from deap_hc.io.text import FilePath, naming
from deap_hc.rules.schema import Category, Column, Schema

_TRUTH = {"true": 1.0, "false": 0.0}


def read_features(
    path: FilePath,
    schema: Schema,
    *,
    id_column: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Read the columns that a model needs, in its order and with its types.

    Columns are found by name, or by position if the model's had none. Other columns, labels
    included, are passed over. The options are those of `read_dataset`.

    Returns
    -------
    X : DataFrame
    ids : Series or None
    """
    with naming(path):
        table = open_table(path, encoding)
        id_column = table.find(id_column) if id_column else table.id_column
        columns = dict(zip(_align(table, schema, id_column), schema.columns, strict=True))
        table.numeric = {name for name, column in columns.items() if column.kind == "numeric"}
        text = columns.keys() - table.numeric | set(filter(None, [id_column]))
        numeric, typed = read_columns(table, [*columns, *text - columns.keys()], text, decimal)
        others = {name: _values(typed[name], columns[name]) for name in columns if name in typed}
    X = assemble(numeric, others, list(columns)).set_axis(schema.names, axis=1)
    _warn_of_unseen({columns[name]: values for name, values in others.items()})
    return X, typed[id_column].series(id_column) if id_column else None


def _align(table: Table, schema: Schema, id_column: str | None) -> list[str]:
    """Give the table's name for each of the model's columns."""
    if schema.named or table.positions.keys() >= set(schema.names):
        names = [table.find(" ".join(_as_read(name).splitlines())) for name in schema.names]
        if len(set(names)) < len(names):
            raise ValueError("The model has columns that differ only in case; the table does not.")
        return names
    aside = {id_column, *table.targets, *table.unused}
    names = [name for name in table.positions if name not in aside]
    if len(names) - len(schema.columns) not in (0, 1):
        raise ValueError(
            f"It has {len(names)} columns. The model knows its own by position, so it needs "
            f"{len(schema.columns)}, and at most a label after them."
        )
    return names[: len(schema.columns)]


def _values(cells: Text, column: Column) -> pd.Series:
    """Give cells as the model's categories, which may be numbers or booleans."""
    by_text = {_as_read(str(category)): category for category in column.categories}
    by_value = {float(value): value for value in column.categories if not isinstance(value, str)}

    def convert(cell: str) -> Category | None:
        if cell in by_text or cell in MISSING:
            return by_text.get(cell)
        number = _TRUTH.get(cell.lower(), to_number(cell.replace(",", "."), "."))
        if number is None or not (by_value or column.kind == "numeric"):
            return cell
        return by_value.get(number, number)

    return pd.Series(np.array([*map(convert, cells.values)], object)[cells.codes], dtype=object)


def _warn_of_unseen(columns: dict[Column, pd.Series]) -> None:
    """Warn once, since a new category is often an old one in another spelling."""
    for column, values in columns.items():
        known = {None, *column.categories}
        unseen = [value for value in values.unique() if value not in known]
        if unseen and column.kind != "numeric":
            message = f"{column.name!r} holds {unseen[0]!r}, which the model has not seen."
            warnings.warn(message, stacklevel=3)
            return


def _as_read(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
