"""The DEAP individual."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, Self

from deap_hc._types import Ints
from deap_hc.rules.condition import Condition
from deap_hc.rules.fitness import RuleFitness
from deap_hc.rules.grid import Grid


class Rule:
    """A conjunction of conditions under evolution; it indexes like a list of them.

    Parameters
    ----------
    conditions : iterable of Condition, or a Rule
    seed : int, optional
        The training row from which a new condition takes its value.

    Attributes
    ----------
    conditions : list of Condition
        Change it freely.
    fitness : RuleFitness

    Examples
    --------
    >>> rule = Rule([Condition(0, upper=5.0)])
    >>> rule.append(Condition(3, lower=1.0))
    >>> len(rule)
    2
    """

    # Our operators work on genes and users on conditions. Each is made from the other on demand,
    # and the genes count only while the conditions still equal those that they stand for.
    _conditions: list[Condition] | None = None
    _encoded: list[Condition] | None = None
    _genes: Any = None
    _grid: Any = None

    def __init__(self, conditions: Iterable[Condition] = (), seed: int = -1) -> None:
        self.seed = seed
        if isinstance(conditions, Rule) and seed < 0:
            self.seed = conditions.seed
        if conditions != ():
            self.conditions = list(conditions)
        if "fitness" not in self.__dict__:  # deap.creator sets it before it calls this
            self.fitness: Any = RuleFitness()

    @property
    def conditions(self) -> list[Condition]:
        if self._conditions is None:
            self._conditions = [] if self._grid is None else self._grid.decode(self._genes)
            self._encoded = list(self._conditions)
        return self._conditions

    @conditions.setter
    def conditions(self, conditions: Iterable[Condition]) -> None:
        self._conditions = list(conditions)

    def genes(self, grid: Grid) -> Ints:
        """Give the conditions as genes. On a grid of quantiles, bounds move to the nearest cuts."""
        if self._grid is not grid or self._conditions != self._encoded:
            conditions = self.conditions
            self._genes, self._grid = grid.encode(conditions), grid
            if not grid.exact:
                conditions[:] = grid.decode(self._genes)
            self._encoded = list(conditions)
        genes: Ints = self._genes
        return genes

    def set_genes(self, genes: Ints, grid: Grid) -> None:
        """Replace the conditions. The array must not be changed afterwards."""
        self._genes, self._grid = genes, grid
        self._conditions = self._encoded = None

    def append(self, condition: Condition) -> None:
        """Add a condition."""
        self.conditions.append(condition)

    def pop(self, position: int = -1) -> Condition:
        """Remove a condition, and give it."""
        return self.conditions.pop(position)

    def __len__(self) -> int:
        return len(self._genes if self._is_packed() else self.conditions)

    def __iter__(self) -> Iterator[Condition]:
        return iter(self.conditions)

    def __getitem__(self, position: Any) -> Any:
        return self.conditions[position]

    def __setitem__(self, position: Any, value: Any) -> None:
        self.conditions[position] = value

    def __delitem__(self, position: Any) -> None:
        del self.conditions[position]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rule):
            return NotImplemented
        if self._is_packed() and other._is_packed() and self._grid is other._grid:
            return bool(self._genes.tobytes() == other._genes.tobytes())
        return set(self.conditions) == set(other.conditions)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.conditions})"

    def __str__(self) -> str:
        if self._grid is None:
            return repr(self)
        return " AND ".join(condition.text(self._grid.schema) for condition in self) or "true"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        for name, value in self.__dict__.items():
            shared = name in ("_genes", "_grid", "_encoded", "seed") or value is None
            if name == "_conditions" and not shared:
                value, shared = list(value), True
            twin.__dict__[name] = value if shared else copy.deepcopy(value, memo)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        portable = {"_conditions": self.conditions, "_encoded": None, "_genes": None, "_grid": None}
        return self.__dict__ | portable

    def _is_packed(self) -> bool:
        return self._conditions is None and self._grid is not None
