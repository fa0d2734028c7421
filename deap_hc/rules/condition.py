"""One test on one column."""

from math import inf
from typing import NamedTuple

from deap_hc.rules.schema import Schema


class Condition(NamedTuple):
    """``lower <= x <= upper`` or, on a nominal column, a set of categories.

    A missing value fails every condition. An unseen category passes only a negated one.

    Attributes
    ----------
    column : int
        The column's position in the table.
    lower, upper : float
        Inclusive bounds. On an ordered column, positions among its categories.
    categories : frozenset of int, optional
        Positions among a nominal column's categories.
    negated : bool
        Whether ``categories`` are the ones that fail.
    """

    column: int
    lower: float = -inf
    upper: float = inf
    categories: frozenset[int] | None = None
    negated: bool = False

    def text(self, schema: Schema) -> str:
        """Write the condition in the user's names."""
        column = schema.columns[self.column]
        name, show = column.label, column.format
        if self.categories is not None and (self.categories or not self.negated):
            values = [show(code) for code in sorted(self.categories)]
            if len(values) == 1:
                return f"{name} {'!=' if self.negated else '='} {values[0]}"
            return f"{name} {'not in' if self.negated else 'in'} {{{', '.join(values)}}}"
        if self.lower == -inf:
            return f"{name} is known" if self.upper == inf else f"{name} <= {show(self.upper)}"
        if self.upper == inf:
            return f"{name} >= {show(self.lower)}"
        if self.lower == self.upper:
            return f"{name} = {show(self.lower)}"
        return f"{show(self.lower)} <= {name} <= {show(self.upper)}"
