"""The antecedent of a fitted rule: conditions that must all hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import FiniteFloat

from deap_hc._jit import kernel
from deap_hc._types import Bools, Floats, Ints
from deap_hc.rules.condition import Condition
from deap_hc.rules.documents import Count, Document, Json, parse, require
from deap_hc.rules.schema import Schema


@dataclass(frozen=True)
class Conjunction:
    """Conditions that must all hold. With none, it covers every row."""

    kind: ClassVar[str] = "conditions"
    conditions: tuple[Condition, ...]

    @property
    def n_conditions(self) -> int:
        """The number of conditions; an interval is one."""
        return len(self.conditions)

    @property
    def columns(self) -> tuple[int, ...]:
        """The positions of the columns that it tests."""
        return tuple(condition.column for condition in self.conditions)

    def covers(self, X: Floats) -> Bools:
        """Mark the rows of an encoded table that it covers."""
        covered: Bools = ConjunctionTable([self]).covers(X)[0]
        return covered

    def text(self, schema: Schema) -> str:
        """Write it in the user's names."""
        return " AND ".join(condition.text(schema) for condition in self.conditions) or "true"

    def to_json(self) -> Json:
        """Give it as plain data."""
        return {"all": [_write(condition) for condition in self.conditions]}

    @classmethod
    def from_json(cls, data: Json, schema: Schema) -> Self:
        """Undo ``to_json``."""
        return cls(tuple(test.read(schema) for test in parse(_ConjunctionDocument, data).all))


class _Tests(NamedTuple):
    """Rule ``r`` has the tests ``starts[r]:starts[r + 1]``; likewise a test's categories."""

    starts: Ints
    column: Ints
    lower: Floats
    upper: Floats
    category_starts: Ints
    categories: Floats
    negated: Bools


class ConjunctionTable:
    """Many conjunctions as arrays, to apply them all in one pass."""

    def __init__(self, conjunctions: Sequence[Conjunction]) -> None:
        tests = [test for conjunction in conjunctions for test in conjunction.conditions]
        # An empty set that is not negated matches nothing, and so does NaN.
        sets = [
            () if t.categories is None else (t.categories or [np.nan] * (not t.negated))
            for t in tests
        ]
        self.columns, local = np.unique([test.column for test in tests], return_inverse=True)
        self.columns = self.columns.astype(np.int64)
        self.tests = _Tests(
            np.cumsum([0, *(conjunction.n_conditions for conjunction in conjunctions)]),
            local,
            np.array([test.lower for test in tests], dtype=float),
            np.array([test.upper for test in tests], dtype=float),
            np.cumsum([0, *map(len, sets)]),
            np.array([code for codes in sets for code in codes], dtype=float),
            np.array([test.negated for test in tests], dtype=bool),
        )

    def covers(self, X: Floats) -> Bools:
        """Give a matrix of conjunctions x rows."""
        covered = np.ones((len(self.tests.starts) - 1, len(X)), dtype=bool)
        _apply(self.tests, np.ascontiguousarray(X.T[self.columns]), covered)
        return covered


@kernel
def _apply(tests: _Tests, by_column: Floats, covered: Bools) -> None:
    """Clear ``covered`` (rules x rows) where a row of ``by_column`` (columns x rows) fails."""
    for rule in range(len(covered)):
        passes = covered[rule]
        for test in range(tests.starts[rule], tests.starts[rule + 1]):
            x, lower, upper = by_column[tests.column[test]], tests.lower[test], tests.upper[test]
            for row in range(len(x)):
                passes[row] &= (x[row] >= lower) & (x[row] <= upper)
            first, last = tests.category_starts[test], tests.category_starts[test + 1]
            if first < last:
                for row in range(len(x)):
                    listed = False
                    for category in range(first, last):
                        listed |= x[row] == tests.categories[category]
                    passes[row] &= listed != tests.negated[test]


def _write(condition: Condition) -> Json:
    column, lower, upper, categories, negated = condition
    fields = {
        "column": int(column),
        "lower": float(lower),
        "upper": float(upper),
        "categories": None if categories is None else sorted(map(int, categories)),
        "negated": bool(negated),
    }
    return {k: v for k, v in fields.items() if k == "column" or v != Condition._field_defaults[k]}


class _ConditionDocument(Document):
    column: Count
    lower: FiniteFloat = -inf
    upper: FiniteFloat = inf
    categories: frozenset[Count] | None = None
    negated: bool = False

    def read(self, schema: Schema) -> Condition:
        require(self.column < len(schema.columns), "a rule tests a column that does not exist")
        column = schema.columns[self.column]
        bounds = [bound for bound in (self.lower, self.upper) if abs(bound) != inf]
        misfit = bounds if column.kind == "nominal" else self.categories is not None
        require(not misfit, f"a test does not suit the {column.kind} column {column.name!r}")
        codes = [] if column.kind == "numeric" else [*bounds, *(self.categories or ())]
        known = all(0 <= code < len(column.categories) and code % 1 == 0 for code in codes)
        require(known, f"a rule names a category that {column.name!r} does not have")
        return Condition(self.column, self.lower, self.upper, self.categories, self.negated)


class _ConjunctionDocument(Document):
    all: list[_ConditionDocument]
