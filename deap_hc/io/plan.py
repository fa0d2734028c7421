"""Which columns of a table are labels, features and ids."""

import warnings
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from deap_hc._types import Array
from deap_hc.hierarchy import Hierarchy
from deap_hc.io.columns import MISSING_TEXT, Text, assemble, read_columns
from deap_hc.io.dataset import Dataset
from deap_hc.io.table import Table, fold
from deap_hc.io.targets import declared_hierarchy, guess_sep, read_labels

#: From this many rows on, a column in which no text repeats is taken to name the rows.
MIN_ROWS_FOR_IDS = 30
_LABEL_NAMES = ("label", "labels", "class", "target")


@dataclass
class Part:
    """The columns of one file."""

    numeric: pd.DataFrame
    typed: dict[str, Text]
    y: Array


@dataclass
class Plan:
    """Each column's role. The first file settles what the user left open."""

    targets: list[str]
    id_column: str | None
    nominal: list[str]
    ignored: list[str]
    sep: str | None
    hierarchy: Hierarchy | None
    features: list[str] = field(default_factory=list)
    categories: dict[str, dict[str, None]] = field(default_factory=dict)
    first: list[str] | None = None
    declaration: set[str] | None = None

    def read(self, table: Table, decimal: str | None) -> Part:
        """Read one more file."""
        is_first, guesses_target = self.first is None, not (self.targets or table.targets)
        if is_first:
            self._assign_roles(table)
        else:
            self._check_alike(table)
        text = {*self.targets, *self.nominal, *filter(None, [self.id_column])}
        text |= table.nominal.keys() & set(self.features) - table.numeric
        needed = text.union(self.features)
        names = [name for name in table.positions if name in needed]
        numeric, typed = read_columns(table, names, text, decimal)
        if is_first:
            if guesses_target:
                self._check_guess(typed[self.targets[0]])
            self._settle(table, typed)
        for name in typed.keys() & table.nominal.keys():
            self._check_declared(table, name, typed[name])
        _refuse_totals(table, typed)
        labels = {name: typed[name] for name in self.targets}
        sep = self.sep if len(labels) == 1 else None
        return Part(numeric, typed, read_labels(table, labels, sep, self.hierarchy))

    def join(self, parts: list[Part], name: str) -> Dataset:
        """Put the files' rows together."""
        typed = {key: Text.join([part.typed[key] for part in parts]) for key in parts[0].typed}
        nominal = {key: self._categorical(key, typed[key]) for key in self.nominal}
        numeric = pd.concat([part.numeric for part in parts], ignore_index=True)
        ends = np.cumsum([len(part.y) for part in parts])
        return Dataset(
            assemble(numeric, nominal, self.features),
            np.concatenate([part.y for part in parts]),
            self.hierarchy,
            name=name,
            ids=typed[self.id_column].series(self.id_column) if self.id_column else None,
            parts=list(np.split(np.arange(ends[-1]), ends[:-1])) if len(parts) > 1 else None,
            sep=self.sep,
        )

    def _assign_roles(self, table: Table) -> None:
        self.first = list(table.positions)
        nominal, ignored = {*map(table.find, self.nominal)}, {*map(table.find, self.ignored)}
        if self.id_column:
            self.id_column = table.find(self.id_column)
        aside = ignored | {self.id_column}
        last = [name for name in self.first if name not in aside and name not in table.unused][-1:]
        if len(table.targets) > 1 and not self.targets:
            raise ValueError(f"Line {table.line}: the header has several targets. Name one.")
        self.targets = [*map(table.find, self.targets)] or table.targets or last
        if not self.id_column and table.id_column not in {*self.targets, *nominal, *ignored}:
            self.id_column = table.id_column
        aside |= {*self.targets, *table.hierarchical} | table.unused - nominal
        self.features = [name for name in self.first if name not in aside]
        if not self.features:
            raise ValueError(
                f"Line {table.line}: there is no column to learn from, only {self.first[:5]}. "
                "Cells are separated by commas, semicolons, tabs or bars."
            )
        self.nominal = [name for name in self.features if name in nominal]

    def _check_guess(self, last: Text) -> None:
        """The last column is taken for the labels, unless the table speaks against it."""
        name, fix = self.targets[0], "Name the label column (--target)."
        rivals = [other for other in self.features if fold(other) in _LABEL_NAMES]
        if rivals and fold(name) not in _LABEL_NAMES:
            raise ValueError(f"The labels may be {rivals[0]!r} or the last column, {name!r}. {fix}")
        if _never_repeats(last):
            raise ValueError(
                f"The last column, {name!r}, differs in every row, so it holds no classes. {fix}"
            )

    def _settle(self, table: Table, typed: dict[str, Text]) -> None:
        for name in [name for name in self.features if name in typed]:
            is_nominal = name in self.nominal or table.nominal.get(name)
            if not is_nominal and _never_repeats(typed[name]):
                warnings.warn(
                    f"{name!r} differs in every row, so it is not learned from.", stacklevel=4
                )
                self.features.remove(name)
                self.id_column = self.id_column or name
                if name != self.id_column:
                    del typed[name]
        self.nominal = [name for name in self.features if name in typed]
        target = self.targets[0]
        if len(self.targets) > 1:
            self.sep = self.sep or "/"
        elif self.sep is None:
            self.sep = guess_sep(table, target, typed[target])
        if self.hierarchy is None and target in table.hierarchical:
            self.hierarchy = declared_hierarchy(table.hierarchical[target], typed[target])
            self.declaration = set(table.hierarchical[target][1])
        names = [name for name in (*self.targets, *self.nominal) if not table.nominal.get(name)]
        _warn_of_case({name: typed[name] for name in names})

    def _check_alike(self, table: Table) -> None:
        if differing := table.positions.keys() ^ set(self.first or ()):
            raise ValueError(f"Its columns differ from the first file's, in {min(differing)!r}.")
        declared = table.hierarchical.get(self.targets[0])
        if declared and self.declaration and set(declared[1]) != self.declaration:
            raise ValueError("Its hierarchy differs from the first file's.")
        table.numeric = set(self.features) - set(self.nominal)

    def _check_declared(self, table: Table, name: str, column: Text) -> None:
        if (declared := table.nominal[name]) is None:
            return
        known = self.categories.setdefault(name, {})
        known.update(dict.fromkeys(declared))
        for value in column.values:
            if value not in known and value not in MISSING_TEXT:
                problem = f"{value[:60]!r} is not among the declared values."
                raise table.error(column.first_row(value), name, problem)

    def _categorical(self, name: str, column: Text) -> pd.Categorical:
        values = dict.fromkeys(chain(self.categories.get(name, ()), sorted(column.values)))
        return column.categorical([value for value in values if value not in MISSING_TEXT])


def _refuse_totals(table: Table, typed: dict[str, Text]) -> None:
    for name, column in typed.items():
        last, cell = len(column.codes) - 1, column.values[column.codes[-1]]
        if fold(cell) in ("total", "totals", "grand total") and column.first_row(cell) == last:
            raise table.error(last, name, "this is a row of totals. Remove it.")


def _never_repeats(column: Text) -> bool:
    is_distinct = len(column.values) == len(column.codes) >= MIN_ROWS_FOR_IDS
    return is_distinct and not any("@" in value or "/" in value for value in column.values)


def _warn_of_case(columns: dict[str, Text]) -> None:
    """Warn once. Red and red may be a slip, but the genotypes AA and Aa are not."""
    for name, column in columns.items():
        seen: dict[str, str] = {}
        for value in column.values:
            if (other := seen.setdefault(fold(value), value)) != value:
                message = f"{name!r} has both {other!r} and {value!r}; they count as two."
                warnings.warn(message, stacklevel=5)
                return
