"""The methods of a study: building them, checking them, and what they have in common."""

import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from deap_hc.estimators import RuleClassifier, make_estimator
from deap_hc.evaluation.objectives import resolve_objective
from deap_hc.experiments.fingerprints import describe, digest

NEAREST_NEIGHBOUR = "Nearest neighbour"


def is_import_path(method: str) -> bool:
    """Tell a class's import path from the name of one of our methods."""
    return "." in method or ":" in method


def make_method(method: str, params: Mapping[str, Any]) -> Any:
    """Build one of our methods by its name, or a scikit-learn estimator by its import path."""
    if not is_import_path(method):
        return make_estimator(method, **params)
    try:
        kind = pkgutil.resolve_name(method)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"Cannot import {method}: {error}.") from None
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        raise ValueError(f"{method} is not a scikit-learn estimator class.")
    try:
        return kind(**params)
    except TypeError as error:
        raise ValueError(f"{error}.") from None


def checked(name: str, estimator: Any) -> Any:
    """Refuse what is wrong whatever the data, and give a copy that any process can fit."""
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise ValueError(f"{name}: {estimator!r} is not a scikit-learn classifier.")
    estimator = clone(estimator)
    if any(params_named(estimator, "checkpoint").values()):
        raise ValueError(f"{name}: runs cannot share a checkpoint. A study resumes by itself.")
    for part in [estimator, *estimator.get_params().values()]:
        try:
            if isinstance(part, RuleClassifier):
                part.check_settings()
                for setting in {"objective", "objectives"} & vars(part).keys():
                    setattr(part, setting, _unregistered(getattr(part, setting)))
            elif isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
                part._validate_params()  # scikit-learn has no public check short of a fit
        except (ValueError, TypeError) as error:
            raise ValueError(f"{name}: {error}") from None
    return estimator


def params_named(estimator: Any, name: str) -> dict[str, Any]:
    """Find a parameter at every depth of a pipeline or search."""
    return {k: v for k, v in estimator.get_params().items() if k.rpartition("__")[2] == name}


def last_step(estimator: Any) -> Any:
    """Find the classifier inside a pipeline or a fitted search."""
    if isinstance(estimator, Pipeline):
        return last_step(estimator[-1])
    best = getattr(estimator, "best_estimator_", None)
    return estimator if best is None else last_step(best)


def with_nearest_neighbour(methods: dict[str, Any]) -> dict[str, Any]:
    """Add plain nearest neighbour if a method leans on it, since it alone may score higher."""
    leans = any("nearest" in params_named(m, "conflict").values() for m in methods.values())
    present = any(type(m) is KNeighborsClassifier and m.n_neighbors == 1 for m in methods.values())
    if present or not leans:
        return methods
    name = f"{NEAREST_NEIGHBOUR} (plain)" if NEAREST_NEIGHBOUR in methods else NEAREST_NEIGHBOUR
    return methods | {name: KNeighborsClassifier(n_neighbors=1)}


def first_match_twins(methods: Mapping[str, Any]) -> dict[str, str]:
    """Map each method with ``conflict="nearest"`` to the one that has the same rules."""
    modes = {name: getattr(method, "conflict", None) for name, method in methods.items()}
    rules = {
        name: digest(describe(clone(methods[name]).set_params(conflict="first")))
        for name in methods
        if modes[name]
    }
    first = {rules[name]: name for name in rules if modes[name] == "first"}
    return {n: first[rules[n]] for n in rules if modes[n] == "nearest" and rules[n] in first}


def _unregistered(objectives: Any) -> Any:
    """Replace the names that ``register_objective`` gave, which only this process knows."""
    if type(objectives) in (list, tuple):
        return tuple(map(_unregistered, objectives))
    with suppress(ValueError):
        objective = resolve_objective(objectives)
        module = getattr(objective.function, "__module__", "")
        if not module.startswith("deap_hc.") and resolve_objective(objective.name) is objective:
            return objective
    return objectives
