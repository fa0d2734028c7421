"""What every format comes down to: named columns over rows of delimited text."""

import csv
import warnings
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from io import BytesIO, TextIOWrapper
from itertools import islice

import pandas as pd

from deap_hc._words import counted
from deap_hc.io.numbers import MISSING
from deap_hc.rules.schema import MAX_COLUMNS

#: A row's line number, and its cells.
Record = tuple[int, list[str]]

SAMPLE_ROWS = 50
SAMPLE_CELLS = 20_000


@dataclass
class Table:
    """A file's columns, and its rows as yet unparsed.

    pandas parses ``body`` when it is regular. ``records`` is slower, but knows the format's every
    form and each row's line, so it serves irregular files and error messages.
    """

    names: list[str]  # "" for a column without one
    records: Callable[[], Iterator[Record]]
    body: bytes | None
    line: int  # where the header ends
    delimiter: str = ","
    decimal: str | None = None  # where the format or the cells settle it
    numeric: set[str] = field(default_factory=set)
    nominal: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    hierarchical: dict[str, Record] = field(default_factory=dict)  # the line, and the classes
    targets: list[str] = field(default_factory=list)
    id_column: str | None = None
    unused: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        check_width(len(self.names))

    def find(self, name: str) -> str:
        """Give the column that ``name`` means; letter case counts only where it tells two apart."""
        if name in self.positions:
            return name
        if len(alike := self._by_folded_name.get(fold(name), [])) == 1:
            return alike[0]
        close = ", ".join(map(repr, get_close_matches(name, self.names, cutoff=0.3)))
        raise ValueError(f"There is no column {name!r}." + (close and f" The closest: {close}."))

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each named column's position."""
        return {name: position for position, name in enumerate(self.names) if name}

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.positions:
            groups.setdefault(fold(name), []).append(name)
        return groups

    def error(self, row: int, column: str, problem: str) -> ValueError:
        """Make the error for one cell."""
        [(line, _)] = deque(islice(self.records(), row + 1), maxlen=1)
        return ValueError(f"Line {line} (row {row + 1}), column {column!r}: {problem}")

    def sample(self) -> dict[str, tuple[str, ...]]:
        """Give the first few cells of each column."""
        count = min(SAMPLE_ROWS, max(3, SAMPLE_CELLS // len(self.names)))
        rows = list(islice(self._rows(), count))
        if not rows:
            raise ValueError(f"Line {self.line} names the columns, but no rows follow.")
        return dict(zip(self.names, zip(*rows, strict=True), strict=True))

    def parse(self, text: Collection[str], decimal: str = ".") -> pd.DataFrame:
        """Parse all rows: the ``text`` columns as typed, the others as numbers where all are."""
        as_typed = {self.positions[name] for name in text}
        try:
            frame = self._read(self.body, as_typed, decimal) if self.body else None
        except pd.errors.ParserError:
            frame = None
        if frame is None or not self._is_regular(frame):
            frame = self._read(self._rewritten, as_typed, decimal)
        return frame.set_axis(self.names, axis=1)

    def _read(self, body: bytes, as_typed: set[int], decimal: str) -> pd.DataFrame:
        width = len(self.names)
        options: dict[str, object]
        # pandas takes as long over one column's own options as over converting 400 cells.
        if body.count(b"\n") * len(as_typed) > 400 * width:
            gaps = dict.fromkeys(set(range(width)) - as_typed, MISSING)
            options = {"na_values": gaps, "dtype": dict.fromkeys(as_typed, object)}
        else:  # the space keeps a label such as NA from being taken for a gap
            options = {"na_values": MISSING, "converters": dict.fromkeys(as_typed, " ".__add__)}
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                BytesIO(body),
                sep=self.delimiter,
                decimal=decimal,
                header=None,
                skipinitialspace=True,
                keep_default_na=False,
                **options,
            )

    def _is_regular(self, frame: pd.DataFrame) -> bool:
        """Whether no row was short, which pandas pads without a word."""
        assert self.body is not None
        rows, width = frame.shape
        unnamed = [position for position, name in enumerate(self.names) if not name]
        if width != len(self.names) or (unnamed and frame[unnamed].notna().any(axis=None)):
            return False
        last = frame[width - 1].unique()
        if not pd.isna(last).any() and not any(isinstance(c, str) and not c.strip() for c in last):
            return True
        n_delimiters = self.body.count(self.delimiter.encode())
        return b'"' not in self.body and n_delimiters == rows * (width - 1)

    @cached_property
    def _rewritten(self) -> bytes:
        self.body = None
        text = TextIOWrapper(BytesIO(), encoding="utf-8", newline="")
        csv.writer(text, delimiter=self.delimiter, lineterminator="\n").writerows(self._rows())
        text.flush()
        text.seek(0)
        return text.buffer.read()

    def _rows(self) -> Iterator[list[str]]:
        width, needed = len(self.names), max(self.positions.values()) + 1
        unnamed = [position for position in range(needed) if not self.names[position]]
        for line, cells in self.records():
            if len(cells) < needed or "".join(cells[needed:]).strip():
                raise ValueError(
                    f"Line {line} has {counted(len(cells), 'cell')}, but the header names {needed}."
                )
            for position in unnamed:
                if cells[position].strip():
                    raise ValueError(f"Line {line} fills column {position + 1}, which has no name.")
            yield cells if len(cells) == width else [*cells[:needed], *[""] * (width - needed)]


def fold(text: str) -> str:
    """Drop the differences that people do not mean: letter case and outer spaces."""
    return text.strip().casefold()


def check_width(n_columns: int) -> None:
    """Refuse a table that no estimator would take; labels and ids get some room."""
    if n_columns > MAX_COLUMNS + 100:
        raise ValueError(f"It has more than {MAX_COLUMNS:,} columns, which is the limit.")


def make_unique(names: Sequence[str]) -> list[str]:
    """Number the repeats of a name: ``a, a`` becomes ``a, a_2``."""
    taken, unique = set(names), []
    repeats: Counter[str] = Counter()
    for name in names:
        repeats[name] += 1
        if name and repeats[name] > 1:
            while f"{name}_{repeats[name]}" in taken:
                repeats[name] += 1
            name = f"{name}_{repeats[name]}"
            taken.add(name)
        unique.append(name)
    return unique
