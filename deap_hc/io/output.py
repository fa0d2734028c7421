"""Tables out."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext

import pandas as pd

from deap_hc._files import atomic_write
from deap_hc.io.text import FilePath

_FORMULA = re.compile(r"(?![-+]\d*\.?\d+\Z)(?:\s*[-=+@]|[\t\r])")


def write_table(
    frames: pd.DataFrame | Iterable[pd.DataFrame],
    path: FilePath | None = None,
    sep: str | None = None,
) -> None:
    """Write a table, or its batches of rows: to a file, atomically, or else to standard output.

    Cells are separated by ``sep``: by default a comma, or a tab for ``.tsv``. Text that a
    spreadsheet would run as a formula gets an apostrophe before it.
    """
    name = os.fspath(path or "").lower()
    with nullcontext(sys.stdout) if path is None else atomic_write(path, binary=True) as file:
        for batch, frame in enumerate([frames] if isinstance(frames, pd.DataFrame) else frames):
            frame.apply(_escape_column).rename(columns=_escape).to_csv(
                file,
                sep=sep or ("\t" if name.removesuffix(".gz").endswith(".tsv") else ","),
                index=False,
                header=batch == 0,
                lineterminator="\n",
                compression={"method": "gzip", "filename": ""} if name.endswith(".gz") else None,
            )
        file.flush()


def _escape_column(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return pd.Series(map(_escape, column.tolist()), column.index, dtype=object)


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
