"""From label columns to paths, and from Clus's declaration to a hierarchy."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import pandas as pd

from deap_hc._types import Array
from deap_hc.hierarchy import MAX_NODES, Hierarchy, join_path, split_path
from deap_hc.io.columns import MISSING_TEXT, Text
from deap_hc.io.table import Record, Table
from deap_hc.labels.parsing import Path, find_node

_NO_LABEL = "the row has no label."


def split_label(label: str, sep: str) -> list[Path]:
    """Give the paths in a label, without stray spaces. ``@`` joins paths, unless one is empty."""
    pieces = re.split(r"(?<!\\)@", label) if "@" in label and sep != "@" else [label]
    if not all(map(str.strip, pieces)):
        pieces = [label]
    return [tuple(filter(None, map(str.strip, split_path(piece, sep)))) for piece in pieces]


def join_label(paths: Iterable[Path], sep: str) -> str:
    """Undo `split_label`."""
    return "@".join(join_path(path, sep) for path in paths)


def guess_sep(table: Table, name: str, labels: Text) -> str | None:
    """Give what separates levels in a label column, or None if its labels are flat."""
    if any(re.search(r"\D > \D", label) for label in labels.values):
        return " > "
    if not (declared := table.nominal.get(name)):
        return "/"
    # Weka and KEEL know no paths, so TCP/IP is one name. Paths show by sharing their first part.
    return "/" if len({label.split("/")[0] for label in declared}) < len(declared) else None


def declared_hierarchy(declaration: Record, labels: Text) -> Hierarchy:
    """Build Clus's hierarchy. It lists a DAG's edges as it does a tree's paths: the rows tell."""
    line, declared = declaration
    paths = [split_label(path, "/")[0] for path in declared]
    is_dag = {*map(len, paths)} == {2} and not any("/" in cell for cell in labels.values)
    try:
        return Hierarchy.from_edges(paths, root="root") if is_dag else Hierarchy.from_paths(paths)
    except ValueError as error:
        raise ValueError(f"Line {line}: {error}") from None


def read_labels(
    table: Table, columns: dict[str, Text], sep: str | None, hierarchy: Hierarchy | None
) -> Array:
    """Give each row's label, from one column of paths or from one column per level."""
    codes = np.int64(0)
    for column in columns.values():
        codes = pd.factorize(codes * len(column.values) + column.codes)[0]
    write = cache(lambda path: _write(path, hierarchy))
    labels = []
    for row in np.unique(codes, return_index=True)[1]:
        cells = [column.values[column.codes[row]] for column in columns.values()]
        try:
            labels.append(_label(cells, sep, write))
        except ValueError as error:
            raise table.error(int(row), ", ".join(columns), str(error)) from None
        if write.cache_info().currsize > MAX_NODES:
            problem = f"there are more than {MAX_NODES:,} classes, which is the limit."
            raise table.error(int(row), ", ".join(columns), problem)
    return np.asarray(np.array(labels, dtype=object)[codes])


def _label(cells: list[str], sep: str | None, write: Callable[[Path], str]) -> str:
    while cells and cells[-1] in MISSING_TEXT:
        cells.pop()
    if not cells:
        raise ValueError(_NO_LABEL)
    if not MISSING_TEXT.isdisjoint(cells):
        raise ValueError("the label skips a level.")
    if any("\n" in cell for cell in cells):
        raise ValueError("the label runs over several lines. Is a quote left open?")
    return "@".join(map(write, split_label(cells[0], sep) if sep else [tuple(cells)]))


def _write(path: Path, hierarchy: Hierarchy | None) -> str:
    if not path:
        raise ValueError(_NO_LABEL)
    if hierarchy is not None:
        find_node(path, hierarchy)
    return join_path(path)
