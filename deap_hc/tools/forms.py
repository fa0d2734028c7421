"""Operators that also exist for a whole population.

An operator is written once, as a function of a population. Its DEAP-style function is a view of
that, and is linked to it here, so that our loop can skip the view. The link is by identity: a
user's wrapper around an operator is never skipped.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_forms: list[tuple[Callable[..., Any], Callable[..., Any]]] = []


def view_of(form: Callable[..., Any]) -> Callable[[F], F]:
    """Declare that an operator is ``form``, applied to single individuals.

    ``form`` takes the operator's keyword arguments, after these positional ones:

    =================== =========================== ==============================
    Toolbox entry       Arguments                   Result
    =================== =========================== ==============================
    individual          n                           a population
    mate, mutate        population, probability     a population; pairs are adjacent
    local_search, pair  population                  a population
    select, elite       population, k               a population
    best                population                  a population of one
    =================== =========================== ==============================
    """

    def link(operator: F) -> F:
        _forms.append((operator, form))
        return operator

    return link


def population_form(operator: Any) -> Callable[..., Any] | None:
    """Give the form of a toolbox entry with its keyword arguments bound, or ``None``."""
    if isinstance(operator, partial):
        form = None if operator.args else population_form(operator.func)
        return form and partial(form, **operator.keywords)
    return next((form for view, form in _forms if view is operator), None)
