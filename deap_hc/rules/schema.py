"""The columns of a table, and its encoding as one matrix of floats.

A missing value is NaN. A category is its position among the column's categories; an unseen one is
-1 in a nominal column, and missing in an ordered one.
"""

import re
from collections import Counter
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from deap_hc._types import Array, Floats

MAX_COLUMNS = 100_000
MAX_CATEGORIES = 10_000

Category = bool | int | float | str
Kind = Literal["numeric", "nominal", "ordered"]
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True)
class Column:
    """One column: its name, its kind and, unless it is numeric, its categories."""

    name: str
    kind: Kind = "numeric"
    categories: tuple[Category, ...] = ()

    @property
    def label(self) -> str:
        """The name as rules print it: in backquotes unless it is one word."""
        if self.name.isidentifier():
            return self.name
        return f"`{self.name if self.name.isprintable() else repr(self.name)[1:-1]}`"

    def format(self, value: float) -> str:
        """Write an encoded value as the user knows it."""
        if self.kind == "numeric":
            return repr(float(value) + 0.0).removesuffix(".0")
        category = self.categories[int(value)]
        plain = not isinstance(category, str) or re.fullmatch(r"[\w.+-]+", category)
        return str(category) if plain else repr(category)


@dataclass(frozen=True)
class Schema:
    """The columns that a model was fitted on. ``named`` is false if they had no names."""

    columns: tuple[Column, ...]
    named: bool

    @classmethod
    def infer(cls, X: Any) -> Self:
        """Read names and kinds from a DataFrame or an array."""
        table = _as_table(X)
        if table.shape[1] > MAX_COLUMNS:
            raise ValueError(f"X has {table.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}.")
        given = _names(table)
        names = given or [f"x{i}" for i in range(table.shape[1])]
        if repeated := [name for name, n in Counter(names).items() if n > 1]:
            raise ValueError(f"Column names must differ, but {repeated[0]!r} repeats.")
        if isinstance(table, np.ndarray):
            return cls(tuple(map(Column, names)), False)
        typed = hasattr(X, "columns")
        columns = (
            Column(name) if dtype.kind in "iuf" else _infer_column(name, table.iloc[:, i], typed)
            for i, (name, dtype) in enumerate(zip(names, table.dtypes, strict=True))
        )
        return cls(tuple(columns), given is not None)

    @property
    def names(self) -> list[str]:
        """The columns' names, in order."""
        return [column.name for column in self.columns]

    def encode(self, X: Any) -> Floats:
        """Check a table against the columns, and give it as a matrix of rows x columns."""
        table = _as_table(X)
        self._check_columns(table)
        numeric = all(column.kind == "numeric" for column in self.columns)
        if numeric and isinstance(table, np.ndarray):
            matrix = table
        elif numeric and all(dtype.kind in "iufb" for dtype in set(table.dtypes)):
            matrix = table.to_numpy(dtype=float, na_value=np.nan)
        else:
            matrix = self._encode_mixed(pd.DataFrame(table))
        if np.isinf(matrix).any():
            row, column = np.argwhere(np.isinf(matrix))[0]
            raise ValueError(
                f"Column {self.columns[column].name!r} holds infinity in row {row} (counting from "
                "0). Replace it with a number, or with NaN if it is missing."
            )
        return np.asarray(matrix)

    def _encode_mixed(self, table: pd.DataFrame) -> Floats:
        matrix = np.empty(table.shape, order="F")
        pairs = zip(self.columns, table.dtypes, strict=True)
        plain = np.array([c.kind == "numeric" and dtype.kind in "iufb" for c, dtype in pairs])
        matrix[:, plain] = table.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        for i in np.flatnonzero(~plain):
            matrix[:, i] = _encode_column(self.columns[i], table.iloc[:, i])
        return matrix

    def _check_columns(self, table: Any) -> None:
        expected = self.names if self.named else list(map(str, range(len(self.columns))))
        names = expected if isinstance(table, np.ndarray) else list(map(str, table.columns))
        # Columns that are only numbered are matched by position, unless they are plainly shuffled.
        if names != expected and ((self.named and _names(table)) or set(names) == set(expected)):
            unseen, absent = set(names) - set(expected), set(expected) - set(names)
            raise ValueError(
                "The feature names should match those that were passed during fit.\n"
                + _listing("Feature names unseen at fit time:", unseen)
                + _listing("Feature names seen at fit time, yet now missing:", absent)
                + ("" if unseen or absent else _SAME_ORDER)
            )
        if table.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {table.shape[1]} features, but Model is expecting "
                f"{len(self.columns)} features as input."
            )


_SAME_ORDER = "Feature names must be in the same order as they were in fit.\n"


def _listing(title: str, names: set[str]) -> str:
    shown = sorted(names)[:5] + ["..."] * (len(names) > 5)
    return title + "\n" + "".join(f"- {name}\n" for name in shown) if names else ""


def _as_table(X: Any) -> Any:
    """Give a DataFrame if there are names or text, else a matrix of floats."""
    if not isinstance(X, pd.DataFrame) and hasattr(X, "columns") and hasattr(X, "to_numpy"):
        X = pd.DataFrame({name: X[name].to_numpy() for name in X.columns})
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
    if isinstance(X, list | tuple | np.ndarray) and np.asarray(X).dtype.kind in "OUT":
        X = np.array(X, dtype=object)
        X[pd.isna(X)] = np.nan
        if X.ndim == 2 and any(isinstance(cell, str) for cell in X.flat):
            return pd.DataFrame(np.where(X == "nan", np.nan, X))  # numpy's NaN among strings
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "iufb":
        return np.asarray(X, dtype=np.float64)
    from sklearn.utils.validation import check_array  # slow to import

    return check_array(X, dtype=np.float64, ensure_all_finite=False, input_name="X")


def _names(table: Any) -> list[str] | None:
    if isinstance(table, np.ndarray) or list(table.columns) == list(range(table.shape[1])):
        return None
    return [str(name) for name in table.columns]


def _infer_column(name: str, cells: pd.Series, typed: bool) -> Column:
    """Only in a table that is ``typed`` by column can text that spells numbers be meant as text."""
    kind: Kind = "nominal"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        kind = "ordered" if cells.dtype.ordered else "nominal"
        values = cells.dtype.categories.tolist()
    else:
        distinct = _factorize(name, cells)[1]
        content = infer_dtype(distinct)
        if content in _NUMBERS or _spells_numbers(name, cells, distinct, typed=typed):
            return Column(name)
        if content not in ("string", "boolean"):
            raise ValueError(f"Column {name!r} holds {content} values; use numbers or text.")
        values = sorted(distinct)
    if len(values) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name!r} has {len(values):,} categories; the limit is {MAX_CATEGORIES:,}. "
            "If it is an id, leave it out."
        )
    return Column(name, kind, tuple(map(as_category, values)))


def as_category(value: Any) -> Category:
    """Give a value in a form that JSON can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, Category) and value not in (inf, -inf) else str(value)


def _factorize(name: str, cells: pd.Series) -> tuple[Array, Array]:
    try:
        codes, values = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        raise ValueError(f"Column {name!r} holds lists or the like; use numbers or text.") from None
    return codes, np.asarray(values, dtype=object)


def _spells_numbers(name: str, cells: pd.Series, distinct: Array, *, typed: bool) -> bool:
    """Text among many distinct numbers is a slip, and must not make the column nominal."""
    content = infer_dtype(distinct)
    if content != "string" and not content.startswith("mixed"):
        return False
    numbers = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").dropna()
    many = len(numbers) >= max(10, 0.8 * len(distinct))
    if not len(numbers) or (content == "string" and not many and len(numbers) < len(distinct)):
        return False
    _numbers(name, cells)
    if content == "string" and typed and many and (numbers % 1).any():
        raise ValueError(
            f"Column {name!r} holds numbers as text, such as {distinct[0]!r}. "
            "Convert it with pandas.to_numeric, or make it a category."
        )
    return content != "string" or not typed


def _numbers(name: str, cells: pd.Series) -> Array:
    if cells.dtype.kind in "mMc":
        raise ValueError(f"Column {name!r} is numeric, but now holds {cells.dtype} values.")
    values = cells.astype(object).to_numpy(na_value=np.nan)
    mistyped = pd.isna(pd.to_numeric(values, errors="coerce")) & ~pd.isna(values)
    if mistyped.any():
        raise ValueError(
            f"Column {name!r} is numeric, but row {mistyped.argmax()} (counting from 0) holds "
            f"{cells.iloc[mistyped.argmax()]!r}. Correct it, or make the column a category."
        )
    return np.asarray(values, dtype=float)  # unlike pandas, this reads text to the last digit


def _encode_column(column: Column, cells: pd.Series) -> Array:
    if column.kind == "numeric":
        return _numbers(column.name, cells)
    codes, values = _factorize(column.name, cells)
    given = list(map(as_category, values))
    texts = {isinstance(category, str) for category in column.categories}
    if texts and given and texts.isdisjoint(isinstance(value, str) for value in given):
        raise ValueError(
            f"Column {column.name!r} had categories such as {column.categories[0]!r} in training, "
            f"but now holds values of another type, such as {given[0]!r}."
        )
    known = {category: code for code, category in enumerate(column.categories)}
    unseen = -1 if column.kind == "nominal" else np.nan
    encoded: Array = np.array([*(known.get(value, unseen) for value in given), np.nan])[codes]
    return encoded
