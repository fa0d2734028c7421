"""Giving each column its type, so that no mistyped cell passes for a category or a gap."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deap_hc._types import Floats, Ints
from deap_hc.io import numbers
from deap_hc.io.table import Table

#: What stands for a missing category. "NA" does not: it may be North America, or sodium.
MISSING_TEXT = frozenset(["", "?", "<null>"])


class Text(NamedTuple):
    """A column as typed: its distinct cells without outer spaces, and each row's among them."""

    values: list[str]
    codes: Ints

    @classmethod
    def of(cls, column: pd.Series) -> "Text":
        """Find the distinct cells, so that Python code runs once for each and not for each row."""
        codes, values = pd.factorize(column.to_numpy(object))
        return cls._merged(list(map(str.strip, values)), codes)

    @classmethod
    def join(cls, parts: Sequence["Text"]) -> "Text":
        """Put columns end to end."""
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [start + part.codes for start, part in zip(starts, parts, strict=False)]
        return cls._merged([*chain(*(part.values for part in parts))], np.concatenate(codes))

    @classmethod
    def _merged(cls, values: list[str], codes: Ints) -> "Text":
        seen: dict[str, int] = {}
        merged = np.array([seen.setdefault(value, len(seen)) for value in values])
        return cls(list(seen), merged[codes])

    def first_row(self, value: str) -> int:
        """Give the first row that holds a value."""
        return int(np.argmax(self.codes == self.values.index(value)))

    def series(self, name: str) -> pd.Series:
        """Give one cell per row."""
        return pd.Series(np.array(self.values, object)[self.codes], name=name)

    def categorical(self, categories: Sequence[str]) -> pd.Categorical:
        """Give one category per row; any other value is missing."""
        position = {category: i for i, category in enumerate(categories)}
        codes = np.array([position.get(value, -1) for value in self.values])
        return pd.Categorical.from_codes(codes[self.codes], dtype=_dtype(tuple(categories)))


@lru_cache(maxsize=32)
def _dtype(categories: tuple[str, ...]) -> pd.CategoricalDtype:
    """Wide tables repeat their categories, and checking them is most of a column's cost."""
    return pd.CategoricalDtype(categories)


def assemble(numeric: pd.DataFrame, others: Mapping[str, Any], order: list[str]) -> pd.DataFrame:
    """Put numeric and other columns in one frame."""
    frame = pd.concat([numeric, pd.DataFrame(others)], axis=1) if others else numeric
    return frame if list(frame) == order else frame[order]


def read_columns(
    table: Table, names: Sequence[str], text: Collection[str], decimal: str | None
) -> tuple[pd.DataFrame, dict[str, Text]]:
    """Read the named columns, and give the numeric ones and the others.

    Those in ``text`` stay as typed. One that the table does not declare numeric stays so too if
    most of its cells are not numbers. In any other, a cell that is no number is an error.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark is '.' or ',', not {decimal!r}.")
    sample = table.sample()
    open_names = [name for name in names if name not in text and name not in table.numeric]
    wordy = {*text, *(name for name in open_names if _starts_with_word(sample[name]))}
    cells = chain.from_iterable(sample[name] for name in names if name not in wordy)
    known = table.decimal or decimal or numbers.decimal_mark(map(str.strip, islice(cells, 500)))
    usual = "," if table.delimiter == ";" else "."
    numeric, typed = _parse(table, names, wordy, known or usual)
    doubtful = {
        name: column
        for name, column in typed.items()
        if name not in text and (name in table.numeric or _is_numeric(column))
    }
    mark = known or numbers.decimal_mark(chain(*(column.values for column in doubtful.values())))
    if mark and mark != (known or usual):
        table.decimal = mark
        return read_columns(table, names, text, decimal)
    for name, column in doubtful.items():
        if not decimal:
            _refuse_ambiguous(table, name, column, mark or usual, is_sure=bool(mark))
        del typed[name]
    converted = {name: _convert(table, name, doubtful[name], mark or usual) for name in doubtful}
    return assemble(numeric, converted, [name for name in names if name not in typed]), typed


def _parse(
    table: Table, names: Sequence[str], text: set[str], mark: str
) -> tuple[pd.DataFrame, dict[str, Text]]:
    frame = table.parse(text, mark)
    kinds = {name: dtype.kind for name, dtype in zip(table.names, frame.dtypes, strict=True)}
    if surprises := {name for name in names if name not in text and kinds[name] not in "iuf"}:
        text = text | surprises
        frame = table.parse(text, mark)
    plain = [name for name in names if name not in text]
    numeric = pd.DataFrame(frame[plain].to_numpy(float), columns=plain, copy=False)
    return numeric, {name: Text.of(frame[name]) for name in names if name in text}


def _starts_with_word(cells: Sequence[str]) -> bool:
    """Guess at text, which only saves parsing it twice."""
    first = next((cell for cell in map(str.strip, cells) if cell not in numbers.MISSING), "0")
    return not numbers.looks_numeric(first)


def _is_numeric(column: Text) -> bool:
    votes = [
        0 if value in numbers.MISSING else 1 if numbers.looks_numeric(value) else -1
        for value in column.values
    ]
    return bool(np.array(votes)[column.codes].sum() >= 0)


def _refuse_ambiguous(table: Table, name: str, column: Text, mark: str, is_sure: bool) -> None:
    """Take 1,234 for thousands only where it cannot be a slip for 1.234."""
    grouped = [value for value in column.values if numbers.OTHER_MARK[mark] in value]
    if not grouped or not all(map(numbers.is_ambiguous, grouped)):
        return
    if not is_sure or any(mark in value for value in column.values):
        problem = f"{grouped[0]!r} may have a decimal mark or a thousands separator."
        fix = "Correct it, or say which mark is the decimal one (--decimal)."
        raise table.error(column.first_row(grouped[0]), name, f"{problem} {fix}")


def _convert(table: Table, name: str, column: Text, mark: str) -> Floats:
    values = [numbers.to_number(value, mark) for value in column.values]
    if None in values:
        cell = column.values[values.index(None)]
        problem = f"{cell[:60]!r} is not a number"
        if numbers.to_number(cell, numbers.OTHER_MARK[mark]) is not None:
            problem += f" with the file's decimal mark, {mark!r}"
        fix = (
            "" if name in table.numeric else " If the column holds categories, say so (--nominal)."
        )
        raise table.error(column.first_row(cell), name, f"{problem}.{fix}")
    return np.array(values, float)[column.codes]
