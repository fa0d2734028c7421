"""Sequential covering: the outer loop of Algorithm 2 in Pereira 2018."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from deap_hc._random import draw_seed, seeded
from deap_hc.algorithms.checkpoint import Checkpoint
from deap_hc.algorithms.evolution import GeneticAlgorithm
from deap_hc.algorithms.monitor import Monitor
from deap_hc.evaluation import Evaluator
from deap_hc.rules import DecisionList, Rule
from deap_hc.rules.simplify import simplify

Evolve = Callable[[Any, Monitor], Rule | None]


def sequential_covering(
    toolbox: Any,
    evolve: Evolve | None = None,
    *,
    max_uncovered: int | None = None,
    monitor: Monitor | None = None,
    checkpoint: Checkpoint | None = None,
) -> DecisionList:
    """Evolve a rule, drop the rows that it covers, and repeat.

    Parameters
    ----------
    toolbox : deap.base.Toolbox
        From ``make_toolbox``. Its evaluator has all its rows back afterwards.
    evolve : callable, optional
        ``evolve(toolbox, monitor)`` gives one rule for the rows that remain, from any loop. By
        default, ``GeneticAlgorithm()``.
    max_uncovered : int, optional
        Stop once no more rows than this remain. By default 10, or a tenth of the rows if fewer.
    """
    evaluator: Evaluator = toolbox.evaluator
    evolve, monitor = evolve or GeneticAlgorithm(), monitor or Monitor()
    n_rows = len(evaluator.data)
    if max_uncovered is None:
        max_uncovered = min(10, n_rows // 10)
    with checkpoint or Checkpoint() as run:
        seed = run.start(draw_seed() >> 10, evaluator.data.schema, monitor)
        evaluator.reset()
        try:
            for finished in run.rules:
                evaluator.remove(finished)
            while evaluator.n_remaining >= evaluator.min_coverage and not monitor.stopped:
                if _all_alike(evaluator):
                    rule: Rule | None = Rule()
                elif evaluator.n_remaining <= max_uncovered:
                    break
                else:
                    with seeded(seed + len(run.rules)):
                        rule = evolve(toolbox, monitor)
                if rule is None or evaluator.violation(evaluator.stats([rule]))[0]:
                    break
                evaluator.remove(rule)
                run.add(toolbox.clone(rule), monitor)
                monitor.end_rule(done=1 - evaluator.n_remaining / n_rows)
        finally:
            evaluator.reset()
    return decision_list(run.rules, evaluator)


def decision_list(rules: Iterable[Rule], evaluator: Evaluator) -> DecisionList:
    """Make a model of rules in order: each is simplified on the training rows that reach it."""
    data, antecedents = evaluator.data, []
    rows = np.arange(len(data))
    for rule in rules:
        antecedent, covered = simplify(rule, data.X, rows)
        antecedents.append(antecedent)
        rows = np.delete(rows, covered)
    return DecisionList.fit(antecedents, data)


def _all_alike(evaluator: Evaluator) -> bool:
    totals = evaluator.coverage.totals
    return bool(((totals == 0) | (totals == evaluator.n_remaining)).all())
