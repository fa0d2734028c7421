"""Arrays that have a row per individual, handled together."""

from typing import Any, Self

import numpy as np


class Rows:
    """A dataclass whose arrays have a row per individual: index it or add two, like a list."""

    def __getitem__(self, rows: Any) -> Self:
        parts = vars(self).values()
        return type(self)(*[p if isinstance(p, int) else p[rows] for p in parts])

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(_join, vars(self).values(), vars(other).values()))

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))


def _join(a: Any, b: Any) -> Any:
    if isinstance(a, np.ndarray):
        return np.concatenate((a, b))
    return a + b if isinstance(a, Rows) else a
