"""Checks of the estimators' settings, made before any data is touched."""

import os
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from deap_hc.hierarchy import Hierarchy


class Setting(NamedTuple):
    """A test of a value, and what passes it, in words."""

    allows: Callable[[Any], bool]
    expected: str

    def or_none(self) -> "Setting":
        """Allow ``None`` too."""
        return Setting(
            lambda value: value is None or self.allows(value), f"{self.expected} or None"
        )


def count(least: int, most: float = np.inf) -> Setting:
    """A whole number within inclusive bounds."""
    return Setting(
        lambda value: isinstance(value, Integral) and least <= int(value) <= most,
        f"a whole number of at least {least}" + f" and at most {most:,}" * (most < np.inf),
    )


def number(least: float, most: float = np.inf) -> Setting:
    """A finite number within inclusive bounds."""
    return Setting(
        lambda value: isinstance(value, Real) and least <= float(value) <= min(most, 1e300),
        f"a number from {least} to {most}" if most < np.inf else f"a number of at least {least}",
    )


def one_of(*choices: Any) -> Setting:
    """One of a few values."""
    return Setting(lambda value: value in choices, " or ".join(map(repr, choices)))


def instance(kind: Any, expected: str) -> Setting:
    """A value of a type."""
    return Setting(lambda value: isinstance(value, kind), expected)


PROBABILITY = number(0, 1)
NUMBERS = Setting(
    lambda values: (
        isinstance(values, list | tuple | np.ndarray)
        and all(value is None or isinstance(value, Real) for value in values)
    ),
    "a sequence of numbers",
)
COMMON_SETTINGS = {
    "hierarchy": instance(Hierarchy, "a Hierarchy").or_none(),
    "sep": Setting(lambda sep: isinstance(sep, str) and sep != "", "a separator").or_none(),
    "operators": instance(Mapping, "a dict of functions").or_none(),
    "callbacks": Setting(
        lambda value: isinstance(value, list | tuple) and all(map(callable, value)),
        "a list of functions",
    ).or_none(),
    "max_evaluations": count(1).or_none(),
    "n_jobs": Setting(lambda n: isinstance(n, Integral) and n != 0, "a count, or -1").or_none(),
    "checkpoint": instance(str | os.PathLike, "a path").or_none(),
    "population_size": count(2),
    "n_generations": count(0),
    "crossover_rate": PROBABILITY,
    "mutation_rate": PROBABILITY,
    "tournament_size": count(1),
    "n_elite": count(0),
    "test_probability": PROBABILITY.or_none(),
    "min_coverage": count(1).or_none(),
    "max_coverage": count(1).or_none(),
    "max_conditions": count(1).or_none(),
}


def check_settings(values: Mapping[str, Any], settings: Mapping[str, Setting]) -> None:
    """Raise ``ValueError`` for the first value that its setting does not allow."""
    for name, value in values.items():
        if name in settings and not settings[name].allows(value):
            raise ValueError(f"{name} must be {settings[name].expected}, not {value!r}.")
