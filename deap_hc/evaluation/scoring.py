"""``toolbox.evaluate``, and the ``toolbox.map`` that runs it on many rules at once."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from deap_hc.evaluation.evaluator import Evaluator
from deap_hc.evaluation.objectives import resolve_objectives
from deap_hc.rules import Population, Rule, RuleFitness, Scores, ScoreTable


class Scoring:
    """Gives rules their objective values on an evaluator's remaining rows."""

    __slots__ = ("__weakref__", "evaluator", "objectives")

    def __init__(self, evaluator: Evaluator, objectives: Any) -> None:
        self.evaluator = evaluator
        self.objectives = resolve_objectives(objectives)

    def __call__(self, rule: Rule) -> Scores:
        """Score one rule."""
        return for_individuals(self.table(self.evaluator.pack([rule])), [rule])[0]

    def table(self, rules: Population) -> ScoreTable:
        """Score a population."""
        stats = self.evaluator.stats(rules)
        scores = ScoreTable(
            np.empty((len(rules), len(self.objectives))), self.evaluator.violation(stats)
        )
        for column, objective in enumerate(self.objectives):
            values = np.asarray(objective.function(stats))
            if values.shape != (len(rules),) or values.dtype.kind not in "biuf":
                raise ValueError(
                    f"The objective {objective.name!r} must give one number per rule: shape "
                    f"({len(rules)},). It gave shape {values.shape} and type {values.dtype}."
                )
            scores.values[:, column] = values
        if not np.isfinite(scores.values).all():
            self._check_finite(scores)
        return scores

    def _check_finite(self, scores: ScoreTable) -> None:
        """A rule that breaks the limits loses anyway, so dividing by its no rows is forgiven."""
        unsound = ~np.isfinite(scores.values)
        if (failed := unsound[scores.violation == 0].any(axis=0)).any():
            name = self.objectives[failed.argmax()].name
            raise ValueError(
                f"The objective {name!r} gave NaN or infinity, which cannot be ranked."
            )
        scores.values[unsound] = 0.0


def for_individuals(table: ScoreTable, rules: Iterable[Rule]) -> list[Scores]:
    """Split a table. A plain DEAP fitness cannot hold a violation, so it gets a penalty."""
    return [
        Scores(scores.penalised(rule.fitness.weights), scores.violation)
        if scores.violation and not isinstance(rule.fitness, RuleFitness)
        else scores
        for rule, scores in zip(rules, table, strict=True)
    ]


def as_scoring(function: Any) -> Scoring | None:
    """Give the ``Scoring`` behind a toolbox entry, if that is all that the entry is."""
    while isinstance(function, partial) and not function.args and not function.keywords:
        function = function.func
    return function if isinstance(function, Scoring) else None


def batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> Any:
    """Work like ``map``, but score all rules in one call if ``function`` is ``toolbox.evaluate``.

    A ``Population`` gives a ``ScoreTable``; anything else gives a list.
    """
    scoring = as_scoring(function)
    if scoring is None:
        return list(map(function, *iterables))
    (rules,) = iterables
    if isinstance(rules, Population):
        return scoring.table(scoring.evaluator.pack(rules))
    rules = list(rules)
    return for_individuals(scoring.table(scoring.evaluator.pack(rules)), rules) if rules else []
