"""From files to a Dataset."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from deap_hc.hierarchy import Hierarchy
from deap_hc.io.arff import is_arff, parse_arff
from deap_hc.io.dataset import Dataset
from deap_hc.io.delimited import parse_delimited
from deap_hc.io.edges import read_hierarchy
from deap_hc.io.plan import Plan
from deap_hc.io.table import Table
from deap_hc.io.text import FilePath, naming, read_text


def read_dataset(
    path: FilePath | Sequence[FilePath],
    *,
    target: str | Sequence[str] | None = None,
    sep: str | None = None,
    hierarchy: Hierarchy | FilePath | None = None,
    id_column: str | None = None,
    nominal: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read an ARFF (Clus or Weka), KEEL, CSV or TSV file, compressed or not.

    Parameters
    ----------
    path : path, or list of paths
        Several files are read as one data set, with the column types of the first.
    target : str or list of str, optional
        The label column, or one column per level from the top down. By default it is the
        declared one, else the last, unless another is called ``label``, ``class`` or ``target``.
    sep : str, optional
        What separates levels in the label column, if neither ``"/"`` nor ``" > "``.
    hierarchy : Hierarchy or path, optional
        Replaces the hierarchy that the file declares or implies. See `read_hierarchy`.
    id_column : str, optional
        The column that names the rows. By default it is one called ``id``, or the row names.
    nominal : list of str
        Columns that hold categories, although they look like numbers.
    ignore : list of str
        Columns to leave out.
    decimal : {".", ","}, optional
        The decimal mark, for a table that leaves doubt.
    encoding : str, optional
        Needed unless it is UTF-8, UTF-16 or Windows-1252.

    Raises
    ------
    ValueError
        For content that is wrong or ambiguous. The message gives the file, line and column.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths or sep == "":
        raise ValueError("The label separator is empty." if paths else "No file is given.")
    if isinstance(hierarchy, str | os.PathLike):
        hierarchy = read_hierarchy(hierarchy, encoding=encoding)
    plan = Plan(_names(target), id_column, _names(nominal), _names(ignore), sep, hierarchy)
    parts = []
    for each in paths:
        with naming(each):
            parts.append(plan.read(open_table(each, encoding), decimal))
    return plan.join(parts, Path(re.sub(r"\.(gz|bz2|xz)$", "", os.fspath(paths[0]))).stem)


def open_table(path: FilePath, encoding: str | None) -> Table:
    """Read a file's header. Its content, not its name, tells the format."""
    text = read_text(path, encoding)
    return (parse_arff if is_arff(text) else parse_delimited)(text.encode())


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
