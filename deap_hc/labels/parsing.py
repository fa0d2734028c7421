"""Read ``y`` in any of its forms as paths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import column_or_1d

from deap_hc._types import Array, Ints
from deap_hc.hierarchy import Hierarchy, join_path, split_path

Form = Literal["single", "parts", "integer parts", "sets", "joined"]
Path = tuple[str, ...]


@dataclass(frozen=True)
class ParsedLabels:
    """The distinct values of ``y``, each with its paths, and each row's position among them."""

    form: Form
    values: Array
    paths: list[list[Path]]
    codes: Ints
    width: int = 0

    @property
    def multilabel(self) -> bool:
        """Whether a row may have several labels."""
        return self.form in ("sets", "joined")

    def all_paths(self) -> Iterable[Path]:
        """Give the paths of all values, in order."""
        return (path for paths in self.paths for path in paths)

    def marks(self, hierarchy: Hierarchy) -> csr_array:
        """Mark each value's nodes, ancestors included, in a sparse values x nodes matrix."""
        found = {path: find_node(path, hierarchy) for path in dict.fromkeys(self.all_paths())}
        columns = [found[path] for path in self.all_paths()]
        starts = np.cumsum([0, *map(len, self.paths)])
        shape = (len(self.paths), len(hierarchy))
        named = csr_array((np.ones(len(columns)), columns, starts), shape=shape)
        return csr_array((named @ hierarchy.ancestors) > 0, dtype=float).sorted_indices()


def parse_labels(y: Any, sep: str | None = "/") -> ParsedLabels:
    """Parse path strings, flat labels, rows of path parts, sets, or strings joined by ``@``.

    With ``sep=None`` every string is one flat label.
    """
    if sep == "":
        raise ValueError("sep cannot be empty; pass sep=None for flat labels.")
    labels = _as_array(y)
    if labels.ndim == 2 or isinstance(labels[0], list | tuple | np.ndarray):
        parsed = _parse_parts(labels)
    elif isinstance(labels[0], set | frozenset):
        parsed = _parse_sets(labels, sep)
    else:
        parsed = _parse_scalars(labels, sep)
    blank = np.array([not all(paths) for paths in parsed.paths])
    _refuse_blank(blank[parsed.codes])
    return parsed


def find_node(path: Path, hierarchy: Hierarchy) -> int:
    """Find a label's node: by its whole path, by a bare id, or by a chain of bare ids."""
    for node in (join_path(path, hierarchy.sep), hierarchy.sep.join(path)):
        if node in hierarchy:
            return hierarchy.index(node)
    if all(part in hierarchy for part in path):
        chain = [hierarchy.index(part) for part in path]
        if all(up in hierarchy.parents[down] for up, down in pairwise(chain)):
            return chain[-1]
    raise ValueError(f"The label {hierarchy.sep.join(path)!r} is not in the hierarchy.")


def has_node(path: Path, hierarchy: Hierarchy) -> bool:
    """Say whether :func:`find_node` finds a label."""
    try:
        return find_node(path, hierarchy) >= 0
    except ValueError:
        return False


def _as_array(y: Any) -> Array:
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    if issparse(y):
        raise ValueError("y is a sparse matrix. Pass each row's labels as a set.")
    if isinstance(y, list | tuple) and not all(map(np.isscalar, y)):
        rows = np.fromiter(y, dtype=object, count=len(y))
        rectangular = all(isinstance(row, list | tuple | np.ndarray) for row in y)
        labels = np.array(y, dtype=object) if rectangular and len({*map(len, y)}) == 1 else rows
    elif isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        labels = np.array(y, dtype=object)  # numpy would turn a NaN among them into "nan"
    else:
        labels = np.asarray(y)
    if labels.ndim not in (1, 2):
        raise ValueError(f"y must have one label per row, but its shape is {labels.shape}.")
    if labels.size == 0:
        raise ValueError("There are no rows: y is empty.")
    if labels.ndim == 2 and labels.shape[1] == 1 and labels.dtype.kind not in "OU":
        labels = column_or_1d(labels, warn=True)
    elif labels.ndim == 2 and labels.shape[1] == 1:
        labels = column_or_1d(labels.astype(object), warn=True)
    return labels


def _refuse_blank(blank: Array) -> None:
    if blank.any():
        raise ValueError(
            f"Row {blank.argmax()} of y (counting from 0) has no label: it is empty or NaN."
        )


def _text(label: Any) -> str:
    if isinstance(label, float | np.floating):
        if not float(label).is_integer():
            raise ValueError(
                f"Unknown label type: continuous. y holds {label}; classes must be strings or "
                "whole numbers, and not NaN or infinity."
            )
        return str(int(label))
    if not isinstance(label, str | int | np.integer | np.bool_):
        raise ValueError(f"Unknown label type: y holds {label!r} among labels of another form.")
    return str(label)


def _path(label: Any, sep: str | None) -> Path:
    if isinstance(label, tuple):
        return _parts(label)
    if not isinstance(label, str):
        return (_text(label),)
    if not label.strip():
        return ()
    return split_path(str(label), sep) if sep else (str(label),)


def _parts(row: Iterable[Any]) -> Path:
    parts = ["" if pd.isna(part) else _text(part) for part in row]
    while parts and not parts[-1]:
        parts.pop()
    if "" in parts:
        raise ValueError(f"The label {parts} skips a level.")
    return tuple(parts)


def _distinct(rows: Iterable[Any]) -> tuple[Array, Ints]:
    seen: dict[Any, int] = {}
    codes = np.array([seen.setdefault(row, len(seen)) for row in rows], dtype=np.int64)
    return np.fromiter(seen, dtype=object, count=len(seen)), codes


def _parse_scalars(labels: Array, sep: str | None) -> ParsedLabels:
    _refuse_blank(pd.isna(labels))
    try:
        codes, values = pd.factorize(labels)
        order = np.argsort(values)
    except TypeError:
        raise ValueError("Unknown label type: y mixes labels of different types.") from None
    values, codes = values[order], np.argsort(order)[codes]
    if labels.dtype.kind == "U":
        values = values.astype(labels.dtype)
    elif labels.dtype.kind == "O" and not isinstance(values[0], str):
        values = np.array(values.tolist())
    if sep in (None, "@") or not isinstance(values[0], str):
        return ParsedLabels("single", values, [[_path(value, sep)] for value in values], codes)
    pieces = [re.findall(r"(?s)(?:\\.?|[^@\\])+", value) or [""] for value in values]
    paths = [[_path(piece, sep) for piece in several] for several in pieces]
    joined = any(len(several) > 1 for several in pieces)
    return ParsedLabels("joined" if joined else "single", values, paths, codes)


def _parse_sets(labels: Array, sep: str | None) -> ParsedLabels:
    if not all(isinstance(row, set | frozenset) for row in labels):
        raise ValueError("Unknown label type: some rows of y are sets and some are not.")
    values, codes = _distinct(map(frozenset, labels))
    paths = [sorted(_path(label, sep) for label in row) or [()] for row in values]
    return ParsedLabels("sets", values, paths, codes)


def _parse_parts(labels: Array) -> ParsedLabels:
    rows = labels.tolist()
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise ValueError("Unknown label type: some rows of y are paths and some are not.")
    written, codes = _distinct(map(tuple, rows))
    cells = {cell for row in written for cell in row if not pd.isna(cell) and cell != ""}
    if labels.ndim == 2 and cells <= {0, 1}:
        raise ValueError(
            "y is a 0/1 matrix, which could be path parts or an indicator of several labels. "
            "Pass path parts as strings, or each row's labels as a set."
        )
    paths = [_parts(row) for row in written]
    values = np.fromiter(sorted(set(paths)), dtype=object)
    position = {path: i for i, path in enumerate(values)}
    codes = np.array([position[path] for path in paths])[codes]
    form: Form = "parts" if any(isinstance(cell, str) for cell in cells) else "integer parts"
    return ParsedLabels(form, values, [[path] for path in values], codes, max(map(len, written)))
