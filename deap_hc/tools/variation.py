"""Similarity pairing and local search for DEAP's own loops, which know neither."""

from collections.abc import Callable, Sequence
from typing import Any

from deap.algorithms import varAnd

from deap_hc.rules import Rule
from deap_hc.tools.forms import population_form


class Repaired:
    """An operator whose results go through ``toolbox.local_search``; see :func:`repair`."""

    __slots__ = ("_form", "operator", "toolbox")

    def __init__(self, operator: Callable[..., Sequence[Rule]], toolbox: Any) -> None:
        self.operator, self.toolbox = operator, toolbox
        self._form = population_form(operator)

    def __call__(self, *rules: Rule, **settings: Any) -> tuple[Rule, ...]:
        search = population_form(self.toolbox.local_search)
        if self._form and search:  # packs and unpacks once, for both steps and all children
            varied = self._form(self.toolbox.evaluator.pack(rules), 1.0, **settings)
            return tuple(search(varied).write_to(rules))
        children = self.operator(*rules, **settings)
        return tuple(self.toolbox.local_search(child)[0] for child in children)


def repair(toolbox: Any) -> Callable[[Callable[..., Sequence[Rule]]], Repaired]:
    """Make a decorator that runs the toolbox's local search on what an operator returns.

    ``make_toolbox`` applies it to ``mate`` and ``mutate``. After registering your own, call
    ``toolbox.decorate("mutate", repair(toolbox))``.
    """
    return lambda operator: Repaired(operator, toolbox)


def varSimilar(population: Sequence[Rule], toolbox: Any, cxpb: float, mutpb: float) -> list[Rule]:
    """Work like ``deap.algorithms.varAnd``, but cross each rule with its ``toolbox.pair``."""
    offspring: list[Rule] = varAnd(toolbox.pair(population), toolbox, cxpb, mutpb)
    return offspring
