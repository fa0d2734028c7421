"""A DEAP fitness that also holds the coverage constraint."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from deap.base import Fitness

INFEASIBLE = -1e30


class Scores(tuple[float, ...]):
    """What ``toolbox.evaluate`` returns: objective values, and how far the rule is from allowed."""

    violation: float

    def __new__(cls, values: Iterable[float], violation: float = 0.0) -> Self:
        scores = super().__new__(cls, values)
        scores.violation = violation
        return scores

    def penalised(self, weights: Iterable[float]) -> tuple[float, ...]:
        """Give values that lose, under these weights, to those of any smaller violation."""
        return tuple(INFEASIBLE * self.violation / weight for weight in weights)


class RuleFitness(Fitness):
    """Maximises every objective, unless a subclass declares ``weights``.

    ``values`` are always the objectives. For a rule that covers too few rows or has too many
    conditions, ``wvalues`` holds a penalty. DEAP compares, sorts and tests dominance on
    ``wvalues``, so that every selector and archive ranks such a rule last.
    """

    weights: Sequence[float] = ()
    wvalues: tuple[float, ...] = ()
    violation = 0.0
    _values: tuple[float, ...] = ()

    def __init__(self, values: Sequence[float] = ()) -> None:
        if len(values):
            self.values = values

    @property
    def values(self) -> tuple[float, ...]:
        """The objective values."""
        return self._values

    @values.setter
    def values(self, values: Sequence[float]) -> None:
        self.weights = type(self).weights or (1.0,) * len(values)
        if len(values) != len(self.weights):
            raise ValueError(f"There are {len(values)} objectives but {len(self.weights)} weights.")
        if any(value != value for value in values):
            raise ValueError(f"A fitness cannot be NaN, but it is {tuple(values)}.")
        self._values = tuple(values)
        self.violation = getattr(values, "violation", 0.0)
        if self.violation:
            self.wvalues = (INFEASIBLE * self.violation,) * len(values)
        else:
            self.wvalues = tuple(v * w for v, w in zip(values, self.weights, strict=True))

    @values.deleter
    def values(self) -> None:
        self._values, self.wvalues, self.violation = (), (), 0.0

    def __deepcopy__(self, memo: Any) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin
