"""The thesis's operators, registered in a DEAP toolbox."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from deap.base import Toolbox

from deap_hc import tools
from deap_hc._random import seeded
from deap_hc.algorithms.steps import repeat_individual
from deap_hc.evaluation import Evaluator, Objective, Scoring, batch_map
from deap_hc.tools.local_search import search_rules
from deap_hc.tools.seeding import seed_rules

Operators = Mapping[str, Callable[..., Any]]

_SELECTORS: dict[str, tuple[Callable[..., Any], ...]] = {
    "lexicographic": (tools.selLexicographic, tools.selEliteLexicographic, tools.bestLexicographic),
    "weighted": (tools.selWeighted, tools.selEliteWeighted, tools.bestWeighted),
}


def make_toolbox(
    evaluator: Evaluator,
    objectives: Any = ("hF",),
    *,
    selection: str = "lexicographic",
    tolerances: Sequence[float | None] | None = None,
    weights: Sequence[float] | None = None,
    tournament_size: int = 3,
    test_probability: float | None = None,
    operators: Operators | None = None,
    repair: bool = True,
) -> Toolbox:
    """Register the operators of HC-GA, for our loops and for DEAP's.

    The entries are ``individual``, ``population``, ``evaluate``, ``select``, ``elite``, ``best``,
    ``pair``, ``mate``, ``mutate``, ``local_search``, ``clone`` and ``map``. One more, ``improve``,
    is ``None``; given a mutation, our loop applies it to the elite in every generation.

    Parameters
    ----------
    evaluator : Evaluator
        Kept as ``toolbox.evaluator``.
    objectives : sequence of str or callable
        Each is tried on a few rules at once, so that a faulty one fails here.
    selection : {"lexicographic", "weighted"}
        Sets ``select``, ``elite`` and ``best``.
    tolerances, weights : sequence of float, optional
        One per objective. By default each objective's own tolerance, or equal weights.
    tournament_size : int
    test_probability : float, optional
        The thesis's ``pt``.
    operators : mapping, optional
        Entries to replace. One with a parameter named ``evaluator`` is given the evaluator.
    repair : bool
        Whether ``mate`` and ``mutate`` end with the local search, which DEAP's loops do not call.

    Examples
    --------
    >>> toolbox = make_toolbox(Evaluator([[1.0], [2.0]], ["a", "b"]), ("hF", "PC"))
    >>> len(toolbox.evaluate(toolbox.individual()))
    2
    """
    scoring = Scoring(evaluator, objectives)
    ranking = selection_settings(scoring.objectives, selection, tolerances, weights)
    select, elite, best = _SELECTORS[selection]
    genes = {"evaluator": evaluator, "test_probability": test_probability}

    toolbox = Toolbox()
    toolbox.evaluator = evaluator
    toolbox.register("individual", tools.initRule, **genes)
    toolbox.register("population", repeat_individual, toolbox)
    toolbox.register("evaluate", scoring)
    toolbox.register("map", batch_map)
    toolbox.register("select", select, **ranking, tournsize=tournament_size)
    toolbox.register("elite", elite, **ranking)
    toolbox.register("best", best, **ranking)
    toolbox.register("pair", tools.pairSimilar, evaluator=evaluator)
    toolbox.register("mate", tools.cxUniformGenes, evaluator=evaluator)
    toolbox.register("mutate", tools.mutRule, **genes)
    toolbox.register("local_search", tools.searchMinMax, evaluator=evaluator)
    toolbox.improve = None
    swap_operators(toolbox, operators or {}, evaluator=evaluator)
    if repair:
        toolbox.decorate("mate", tools.repair(toolbox))
        toolbox.decorate("mutate", tools.repair(toolbox))

    with seeded(0):
        scoring.table(search_rules(seed_rules(7, evaluator=evaluator), evaluator=evaluator))
    return toolbox


def make_boosting_toolbox(
    evaluator: Evaluator,
    objective: Any = "gain",
    operators: Operators | None = None,
    n_moves: int = 28,
) -> Toolbox:
    """Register the operators of HC-Boost: those of HC-GA, with ``mutBestCut`` as ``improve``.

    Rules are seeded with about one test, and paired as they are selected. ``n_moves`` is the
    number of best-cut moves in a generation.
    """
    improve = partial(tools.mutBestCut, n_moves=n_moves, grow=True, max_attributes=48)
    operators = {"improve": improve, "pair": tools.pairAsSelected, **(operators or {})}
    one_test = 1 / max(2, evaluator.grid.attributes.n_testable)
    evaluator.focus(evaluator.rows, np.ones((evaluator.n_remaining, 2)))  # to try the objective
    try:
        return make_toolbox(evaluator, [objective], test_probability=one_test, operators=operators)
    finally:
        evaluator.focus(evaluator.rows)


@contextmanager
def disposable(toolbox: Toolbox) -> Iterator[Toolbox]:
    """Empty a toolbox after the block. It refers to itself, which would keep its index alive."""
    yield toolbox
    vars(toolbox).clear()


def swap_operators(toolbox: Toolbox, operators: Operators, **context: Any) -> None:
    """Replace entries. Each gets those of ``context`` that it has an unbound parameter for."""
    entries = [name for name, entry in vars(toolbox).items() if callable(entry) or entry is None]
    for name, operator in operators.items():
        if name not in entries:
            raise ValueError(f"There is no operator {name!r}. Choose from {', '.join(entries)}.")
        if operator is None and getattr(toolbox, name) is None:  # an optional entry stays off
            continue
        if not callable(operator):
            raise ValueError(f"The operator {name!r} must be a function, not {operator!r}.")
        try:
            wanted = inspect.signature(operator).parameters
        except ValueError:  # some built-ins, such as map, have no signature
            toolbox.register(name, operator)
            continue
        free = context.keys() & wanted.keys() - getattr(operator, "keywords", {}).keys()
        toolbox.register(name, operator, **{key: context[key] for key in free})


def selection_settings(
    objectives: Sequence[Objective],
    selection: str,
    tolerances: Sequence[float | None] | None = None,
    weights: Sequence[float] | None = None,
) -> dict[str, tuple[float, ...]]:
    """Check the weights or tolerances, and give them as the selectors' keyword argument."""
    if selection not in _SELECTORS:
        raise ValueError(f"selection must be 'lexicographic' or 'weighted', not {selection!r}.")
    is_weighted = selection == "weighted"
    name, given = ("weights", weights) if is_weighted else ("tolerances", tolerances)
    if (tolerances if is_weighted else weights) is not None:
        raise ValueError(f"With selection={selection!r}, only {name} apply.")
    defaults = [1 / len(objectives) if is_weighted else each.tolerance for each in objectives]
    values = defaults if given is None else list(given)
    if len(values) != len(objectives):
        raise ValueError(f"There are {len(objectives)} objectives but {len(values)} {name}.")
    settled = tuple(float(d if v is None else v) for v, d in zip(values, defaults, strict=True))
    if not all(0 <= value < float("inf") for value in settled) or (
        is_weighted and not any(settled)
    ):
        raise ValueError(f"The {name} {settled} must be at least 0, and some weight above 0.")
    return {name: settled}
