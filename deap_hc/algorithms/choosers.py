"""Choosers: from a front's values (candidates x objectives) to one candidate's position."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from deap_hc._types import Floats
from deap_hc.rules import Population
from deap_hc.tools.forms import view_of

T = TypeVar("T")
Chooser = Callable[[Floats], Any]


def weighted_product(values: Floats, weights: Sequence[float]) -> int:
    """Choose the highest product of the objectives, each to the power of its weight.

    An objective's unit does not matter. With weights (1, 0.03), twice the second objective is
    worth 2% of the first. One with negative values is first rescaled to run from 1 to 2.
    """
    values = np.where((values < 0).any(axis=0), 1 + _scaled(values), values)
    logs = np.log(np.maximum(values, np.finfo(float).tiny))
    return int((logs * weights).sum(axis=1).argmax())


def knee(values: Floats) -> int:
    """Choose the candidate nearest to the ideal point, with each objective scaled to the front."""
    return int(np.square(1 - _scaled(values)).sum(axis=1).argmin())


def _scaled(values: Floats) -> Floats:
    spans = np.ptp(values, axis=0)
    return np.asarray((values - values.min(axis=0)) / np.where(spans > 0, spans, 1.0))


def _position(chooser: Chooser, values: Floats) -> int:
    position = chooser(values.copy())
    if not isinstance(position, Integral) or not 0 <= int(position) < len(values):
        raise ValueError(
            f"A chooser must give a position from 0 to {len(values) - 1}, not {position!r}."
        )
    return int(position)


def _chosen(front: Population, *, chooser: Chooser) -> Population:
    return front.take(np.array([_position(chooser, front.fitness.values)]))


@view_of(_chosen)
def bestChosen(front: Sequence[T], *, chooser: Chooser) -> T:
    """Give the member of a front that a chooser picks; this makes it a ``toolbox.best``."""
    values = [member.fitness.values for member in front]  # type: ignore[attr-defined]
    return front[_position(chooser, np.array(values, dtype=float))]
