"""Read ``y`` in any of its forms as paths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, pairwise
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from deap_hc._types import Array, Ints
from deap_hc.hierarchy import Hierarchy, join_path, split_path

Form = Literal["single", "parts", "integer parts", "sets", "joined"]
Path = tuple[str, ...]
_PIECE = re.compile(r"(?s)(?:\\.?|[^@\\])+")  # up to an "@" that is not escaped


@dataclass(frozen=True)
class ParsedLabels:
    """The distinct values of ``y``, each with its paths, and each row's position among them.

    On multi-label data, ``spellings`` gives each path as it was written.
    """

    form: Form
    values: Array
    paths: list[list[Path]]
    codes: Ints
    width: int = 0
    spellings: dict[Path, Any] = field(default_factory=dict)

    @property
    def multilabel(self) -> bool:
        """Whether a row may have several labels."""
        return self.form in ("sets", "joined")

    def all_paths(self) -> Iterable[Path]:
        """Give the distinct paths of all values, in order."""
        return dict.fromkeys(chain.from_iterable(self.paths))

    def marks(self, hierarchy: Hierarchy) -> csr_array:
        """Mark each value's nodes, ancestors included, in a sparse values x nodes matrix."""
        found = {path: find_node(path, hierarchy) for path in self.all_paths()}
        columns = np.array([found[path] for paths in self.paths for path in paths], dtype=np.int64)
        starts = np.cumsum([0, *map(len, self.paths)])
        shape = (len(self.paths), len(hierarchy))
        named = csr_array((np.ones(len(columns)), columns, starts), shape=shape)
        return csr_array((named @ hierarchy.ancestors) > 0, dtype=float).sorted_indices()


def parse_labels(y: Any, sep: str | None = "/", *, predicted: bool = False) -> ParsedLabels:
    """Parse path strings, flat labels, rows of path parts, sets, or strings joined by ``@``.

    With ``sep=None`` every string is one flat label. ``predicted`` labels may be empty.
    """
    if sep is not None and not (isinstance(sep, str) and sep):
        raise ValueError(f"sep must be a separator, or None for flat labels, not {sep!r}.")
    labels = _as_array(y)
    if labels.ndim == 2 or isinstance(labels[0], list | tuple | np.ndarray):
        parsed = _parse_parts(labels, may_be_indicator=not predicted)
    elif isinstance(labels[0], set | frozenset):
        parsed = _parse_sets(labels, sep)
    else:
        parsed = _parse_scalars(labels, sep)
    if not predicted:
        _refuse_blank(np.array([not paths for paths in parsed.paths])[parsed.codes])
    return parsed


def find_node(path: Path, hierarchy: Hierarchy) -> int:
    """Find a label's node: by its whole path, by a bare id, or by a chain of bare ids."""
    for node in (join_path(path, hierarchy.sep), hierarchy.sep.join(path)):
        if node in hierarchy:
            return hierarchy.index(node)
    if all(part in hierarchy for part in path):
        steps = [hierarchy.index(part) for part in path]
        if all(up in hierarchy.parents[down] for up, down in pairwise(steps)):
            return steps[-1]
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
    if isinstance(y, list | tuple) and not all(isinstance(label, Real | np.bool_) for label in y):
        labels = np.fromiter(y, dtype=object, count=len(y))  # keeps a NaN from becoming "nan"
        if (
            all(isinstance(row, list | tuple | np.ndarray) for row in y)
            and len({*map(len, y)}) == 1
        ):
            labels = np.array(y, dtype=object)
    else:
        labels = np.asarray(y)
    if labels.ndim not in (1, 2):
        raise ValueError(f"y needs a label or a set per row, but its shape is {labels.shape}.")
    if labels.size == 0:
        raise ValueError("There are no rows: y is empty.")
    if labels.ndim == 2 and labels.shape[1] == 1:
        from sklearn.utils.validation import column_or_1d  # slow to import

        labels = column_or_1d(labels, warn=True)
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
        raise ValueError(
            f"Unknown label type: y holds {label!r}. Give every row a string or a whole number, "
            "or every row a list of path parts, or every row a set."
        )
    return str(label).strip()


def _path(label: Any, sep: str | None) -> Path:
    if isinstance(label, tuple):
        return _parts(label)
    text = _text(label)
    if sep and isinstance(label, str):
        return split_path(text, sep)
    return (text,) if text else ()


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
    except TypeError:
        raise ValueError(
            "Unknown label type: some rows of y hold one label and some more."
        ) from None
    texts = [_text(value) for value in values]
    n_strings = sum(isinstance(value, str) for value in values)
    order = np.argsort(texts if 0 < n_strings < len(values) else values, kind="stable")
    values, codes = values[order], np.argsort(order)[codes]
    if labels.dtype.kind == "U":
        values = values.astype(labels.dtype)
    elif labels.dtype.kind == "O" and not n_strings:
        values = np.array(values.tolist())
    if sep is None or "@" in sep or not any("@" in text for text in texts):
        paths = [_path(value, sep) for value in values]
        return ParsedLabels("single", values, [[path] if path else [] for path in paths], codes)
    pieces = [list(map(str.strip, _PIECE.findall(texts[i]))) for i in order]
    several, spellings = _paths_of(pieces, sep)
    form: Form = "joined" if any(len(row) > 1 for row in several) else "single"
    return ParsedLabels(form, values, several, codes, spellings=spellings)


def _parse_sets(labels: Array, sep: str | None) -> ParsedLabels:
    if not all(isinstance(row, set | frozenset) for row in labels):
        raise ValueError("Unknown label type: some rows of y are sets and some are not.")
    values, codes = _distinct(map(frozenset, labels))
    paths, spellings = _paths_of(list(values), sep)
    return ParsedLabels("sets", values, paths, codes, spellings=spellings)


def _paths_of(rows: list[Any], sep: str | None) -> tuple[list[list[Path]], dict[Path, Any]]:
    """Parse each label once, and sort: the order within a set differs between processes."""
    path_of = {label: _path(label, sep) for label in sorted(set().union(*rows), key=str)}
    paths = [sorted(filter(None, map(path_of.__getitem__, row))) for row in rows]
    return paths, {path: label for label, path in path_of.items() if path}


def _parse_parts(labels: Array, *, may_be_indicator: bool) -> ParsedLabels:
    rows = labels.tolist()
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise ValueError("Unknown label type: some rows of y are paths and some are not.")
    try:
        written, codes = _distinct(map(tuple, rows))
    except TypeError:
        raise ValueError("y holds lists of lists. Pass a row's several labels as a set.") from None
    cells = {cell for row in written for cell in row if not pd.isna(cell) and cell != ""}
    if may_be_indicator and labels.ndim == 2 and cells in ({0}, {0, 1}):
        raise ValueError(
            "y is a 0/1 matrix, which could be path parts or an indicator of several labels. "
            "Pass path parts as strings, or each row's labels as a set."
        )
    paths = [_parts(row) for row in written]
    values = np.fromiter(sorted(set(paths)), dtype=object)
    position = {path: i for i, path in enumerate(values)}
    codes = np.array([position[path] for path in paths])[codes]
    form: Form = "parts" if any(isinstance(cell, str) for cell in cells) else "integer parts"
    each = [[path] if path else [] for path in values]
    return ParsedLabels(form, values, each, codes, max(map(len, written)))
