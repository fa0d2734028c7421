"""A toolbox's operators, each as one call on a whole population."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from deap_hc._random import draw_seed
from deap_hc.rules import Population, ScoreTable
from deap_hc.tools.forms import population_form
from deap_hc.tools.variation import Repaired


class Steps:
    """Uses an operator's population form where it has one, and else calls it per individual.

    Parameters
    ----------
    toolbox : deap.base.Toolbox
    pack : callable, optional
        Makes a population of individuals, with their fitness if called with ``scored=True``.
        By default for rules, on ``toolbox.evaluator``.
    """

    population: Callable[[int], Any]
    select: Callable[[Any, int], Any]
    elite: Callable[[Any, int], Any]
    best: Callable[[Any], Any]
    pair: Callable[[Any], Any]
    mate: Callable[[Any, float], Any]
    mutate: Callable[[Any, float], Any]
    local_search: Callable[[Any], Any]
    improve: Callable[[Any], Any] | None = None

    def __init__(self, toolbox: Any, pack: Callable[..., Any] | None = None) -> None:
        self.toolbox = toolbox
        self._pack = pack or partial(Population.of, grid=toolbox.evaluator.grid)
        for name, adapter in _ADAPTERS.items():
            if getattr(toolbox, name, None):
                setattr(self, name, self.adapt(name, adapter))

    def adapt(self, name: str, like: str) -> Callable[..., Any]:
        """Give the population form of any entry that is called like the standard one ``like``."""
        operator = _unrepaired(getattr(self.toolbox, name))
        return population_form(operator) or partial(getattr(self, f"_{like}"), name, operator)

    def evaluate(self, rules: Population) -> Population:
        """Give the rules with their scores, through ``toolbox.map`` and ``toolbox.evaluate``."""
        if not len(rules):
            return rules
        scores = self.toolbox.map(self.toolbox.evaluate, rules)
        if not isinstance(scores, ScoreTable):
            evaluator = self.toolbox.evaluator
            scores = ScoreTable.of(list(scores), evaluator.violation(evaluator.stats(rules)))
        return Population(rules.grid, rules.genes, rules.starts, rules.seeds, scores)

    def _population(self, name: str, operator: Any, n: int) -> Any:
        if getattr(operator, "func", None) is repeat_individual:
            form = population_form(self.toolbox.individual)
            return form(n) if form else self._pack(operator(n=n))
        return self._pack(operator(n=n))

    def _select(self, name: str, operator: Any, individuals: Iterable[Any], k: int) -> Any:
        return self._pack(operator(list(individuals), k), scored=True)

    def _best(self, name: str, operator: Any, individuals: Iterable[Any]) -> Any:
        return self._pack([operator(list(individuals))], scored=True)

    def _pair(self, name: str, operator: Any, individuals: Iterable[Any]) -> Any:
        return self._pack(operator(list(individuals)))

    def _mate(
        self, name: str, operator: Any, individuals: Iterable[Any], probability: float
    ) -> Any:
        return self._vary(name, operator, individuals, probability, 2)

    def _mutate(
        self, name: str, operator: Any, individuals: Iterable[Any], probability: float = 1.0
    ) -> Any:
        return self._vary(name, operator, individuals, probability, 1)

    def _vary(
        self, name: str, operator: Any, individuals: Iterable[Any], probability: float, arity: int
    ) -> Any:
        children = list(individuals)
        draws = np.random.default_rng(draw_seed()).random(len(children) // arity)
        for first in (arity * np.flatnonzero(draws < probability)).tolist():
            varied = operator(*children[first : first + arity])
            if not isinstance(varied, tuple | list) or len(varied) != arity:
                raise TypeError(
                    f"toolbox.{name} must return a tuple of {arity}, as DEAP's operators do, but "
                    f"it returned {varied!r}."
                )
            children[first : first + arity] = varied
        return self._pack(children)


_ADAPTERS = {
    "population": "population",
    "select": "select",
    "elite": "select",
    "best": "best",
    "pair": "pair",
    "mate": "mate",
    "mutate": "mutate",
    "local_search": "mutate",
    "improve": "mutate",
}


def repeat_individual(toolbox: Any, n: int) -> list[Any]:
    """``toolbox.population``: ``n`` results of whatever ``toolbox.individual`` is by then."""
    form = population_form(toolbox.individual)
    return list(form(n)) if form else [toolbox.individual() for _ in range(n)]


def _unrepaired(operator: Any) -> Any:
    """Our loop runs the local search once, as a step of its own."""
    if isinstance(operator, partial) and isinstance(operator.func, Repaired):
        return partial(operator.func.operator, *operator.args, **operator.keywords)
    return operator
