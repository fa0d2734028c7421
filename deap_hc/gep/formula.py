"""The "if" part of a discriminant rule: a formula in the user's units, against a threshold."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import FiniteFloat

from deap_hc._types import Bools, Floats
from deap_hc.rules.documents import Document, Json, parse, require
from deap_hc.rules.schema import Schema

MAX_DEPTH = 180


class Attribute(NamedTuple):
    """A numeric column or, with ``category``, 1 where a column has that category and 0 if not."""

    column: int
    category: int | None = None


class Operation(NamedTuple):
    """``+``, ``-``, ``*`` or ``div``, which is division but gives 0 where the divisor is 0."""

    operator: str
    left: "Expression"
    right: "Expression"


Expression = float | Attribute | Operation
Relation = Literal[">", "<", ">=", "<="]


def _divide(a: Any, b: Any) -> Any:
    return np.where(b == 0, 0.0, np.divide(a, b))


OPERATORS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "div": _divide}
_COMPARE = {">": np.greater, "<": np.less, ">=": np.greater_equal, "<=": np.less_equal}
_OPPOSITE: dict[Relation, Relation] = {">": "<=", "<": ">=", ">=": "<", "<=": ">"}
_BINDING = {"+": 1, "-": 1, "*": 2}


@dataclass(frozen=True)
class Formula:
    """An expression against a threshold. It does not fire if a column that it reads is missing.

    It is computed in double precision, in the order in which it is printed.
    """

    kind: ClassVar[str] = "formula"

    expression: Expression
    relation: Relation = ">"
    threshold: float = 0.0

    @property
    def n_conditions(self) -> int:
        """How often it mentions a column."""
        return sum(isinstance(leaf, Attribute) for leaf in leaves(self.expression))

    @property
    def columns(self) -> tuple[int, ...]:
        """The positions of the columns that it reads."""
        read = {leaf.column for leaf in leaves(self.expression) if isinstance(leaf, Attribute)}
        return tuple(sorted(read))

    def covers(self, X: Floats) -> Bools:
        """Mark the rows of an encoded table on which it fires."""
        with np.errstate(all="ignore"):
            fires: Bools = _COMPARE[self.relation](compute(self.expression, X), self.threshold)
        return fires & ~np.isnan(X[:, list(self.columns)]).any(axis=1)

    def opposite(self) -> Self:
        """Give the formula that fires where this one does not, but for missing values."""
        return replace(self, relation=_OPPOSITE[self.relation])

    def text(self, schema: Schema) -> str:
        """Write it in the user's names."""
        return f"{_text(self.expression, schema)} {self.relation} {_text(self.threshold, schema)}"

    def to_json(self) -> Json:
        """Give it as plain data; an operation is ``[operator, left, right]``."""
        return vars(self) | {"expression": _write(self.expression)}

    @classmethod
    def from_json(cls, data: Json, schema: Schema) -> Self:
        """Undo ``to_json``; raise ``ValueError`` if the data is not sound."""
        stored = parse(_FormulaDocument, data)
        return cls(_read(stored.expression, schema), stored.relation, stored.threshold)


def compute(expression: Expression, X: Floats) -> Any:
    """Give an expression's value on each row of an encoded table; a lone number stays one."""
    if isinstance(expression, Operation):
        operator, left, right = expression
        return OPERATORS[operator](compute(left, X), compute(right, X))
    if not isinstance(expression, Attribute):
        return expression
    values = X[:, expression.column]
    if expression.category is None:
        return values
    return np.where(np.isnan(values), np.nan, values == expression.category)


def leaves(expression: Expression) -> Iterator[float | Attribute]:
    """Give the numbers and attributes, from left to right."""
    if isinstance(expression, Operation):
        yield from leaves(expression.left)
        yield from leaves(expression.right)
    else:
        yield expression


def _text(expression: Expression, schema: Schema, binding: int = 0) -> str:
    """Write an expression, in brackets if it binds less tightly than ``binding``."""
    if isinstance(expression, Attribute):
        column = schema.columns[expression.column]
        if expression.category is None:
            return column.label
        return f"[{column.label} = {column.format(expression.category)}]"
    if not isinstance(expression, Operation):
        return repr(expression + 0.0).removesuffix(".0")
    operator, left, right = expression
    if operator == "div":
        return f"div({_text(left, schema)}, {_text(right, schema)})"
    own = _BINDING[operator]
    sign = operator if operator == "*" else f" {operator} "
    text = _text(left, schema, own) + sign + _text(right, schema, own + 1)
    return f"({text})" if own < binding else text


def _write(expression: Expression) -> Any:
    if isinstance(expression, Operation):
        return [expression.operator, _write(expression.left), _write(expression.right)]
    return expression._asdict() if isinstance(expression, Attribute) else expression


def _read(data: Any, schema: Schema, depth: int = 0) -> Expression:
    require(depth <= MAX_DEPTH, f"a formula is nested more than {MAX_DEPTH} deep")
    match data:
        case int() | float() if not isinstance(data, bool):
            require(abs(data) <= sys.float_info.max, "a formula's number is too large")
            return float(data)
        case [str(operator), left, right] if operator in OPERATORS:
            return Operation(operator, *(_read(side, schema, depth + 1) for side in (left, right)))
        case {"column": int(column), "category": None | int() as category}:
            require(0 <= column < len(schema.columns), "a formula reads a column that is not there")
            described = schema.columns[column]
            allowed = [None] if described.kind == "numeric" else range(len(described.categories))
            require(category in allowed, f"a formula does not fit the column {described.name!r}")
            return Attribute(int(column), category)
    raise ValueError("a part of a formula is not a number, a column or an operation")


class _FormulaDocument(Document):
    expression: Any
    relation: Relation
    threshold: FiniteFloat
