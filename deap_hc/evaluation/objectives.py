"""Objectives: functions from ``RuleStats`` to one value per rule, where higher is better."""

import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from deap_hc._types import Floats
from deap_hc.evaluation.stats import RuleStats
from deap_hc.metrics import interpolated_area

ObjectiveFunction = Callable[[RuleStats], Any]
GAIN_PENALTY = 10.0


def hierarchical_precision(stats: RuleStats) -> Floats:
    """hP of the rule's prediction on the rows that it covers."""
    hits, predicted, _ = stats.agreement
    return np.asarray(hits / np.maximum(predicted, 1))


def hierarchical_recall(stats: RuleStats) -> Floats:
    """hR of the rule's prediction on the rows that it covers."""
    hits, _, true = stats.agreement
    return np.asarray(hits / np.maximum(true, 1))


def hierarchical_f(stats: RuleStats) -> Floats:
    """hF of the rule's prediction on the rows that it covers."""
    hits, predicted, true = stats.agreement
    return np.asarray(2 * hits / np.maximum(predicted + true, 1))


def auprc(stats: RuleStats) -> Floats:
    """Area under the pooled precision-recall curve of the consequent, on the covered rows."""
    hits = np.sort(stats.node_counts, axis=1)[:, ::-1].astype(float)
    sizes = np.broadcast_to(np.maximum(stats.n_covered, 1.0)[:, None], hits.shape)
    return interpolated_area(hits, sizes)


def coverage_share(stats: RuleStats) -> Floats:
    """PC: the share of the remaining rows that the rule covers."""
    return stats.n_covered / max(stats.n_remaining, 1)


def variance_gain(stats: RuleStats) -> Floats:
    """VG: the weighted variance of the class vectors that splitting off the rule removes."""
    inside, total = stats.n_covered, max(stats.n_remaining, 1)
    # The variance between the two sides: the same value, without cancellation.
    surplus = stats.node_counts - inside[:, None] * (stats.remaining_node_counts / total)
    spread = np.einsum("rn,rn,n->r", surplus, surplus, stats.hierarchy.weights)
    pairs = inside * (total - inside)
    return np.asarray(spread * (pairs > 0) / np.maximum(pairs, 1))


def simplicity(stats: RuleStats) -> Floats:
    """1 / (1 + the number of conditions)."""
    return 1 / (1 + stats.n_conditions)


def gain(stats: RuleStats) -> Floats:
    """In boosting, how far a Newton step on the covered rows lowers the loss."""
    return np.asarray(stats.gradient**2 / (stats.curvature + GAIN_PENALTY))


class Objective(NamedTuple):
    """An objective with its default tolerance and, if known, the most that it can be."""

    name: str
    function: ObjectiveFunction
    tolerance: float = 0.0
    maximum: float = np.inf


ObjectiveLike = str | ObjectiveFunction | Objective

_BUILT_IN = (
    Objective("hP", hierarchical_precision, 0.05, 1.0),
    Objective("hR", hierarchical_recall, 0.05, 1.0),
    Objective("hF", hierarchical_f, 0.05, 1.0),
    Objective("AUPRC", auprc, 0.05, 1.0),
    Objective("PC", coverage_share, 0.005, 1.0),
    Objective("VG", variance_gain, 0.005),
    Objective("simplicity", simplicity, 0.0, 1.0),
    Objective("gain", gain),
)
_registry = {objective.name.lower(): objective for objective in _BUILT_IN}


def register_objective(
    name: str, function: ObjectiveFunction, *, tolerance: float = 0.0, maximum: float = np.inf
) -> None:
    """Make an objective usable by name in this process.

    Parameters
    ----------
    name : str
        Case is ignored. A built-in name cannot be taken.
    function : callable
        From ``RuleStats`` to one value per rule; higher is better.
    tolerance : float
        Its default in lexicographic selection.
    maximum : float
        When it is the only objective, evolution stops on reaching this.
    """
    if any(name.lower() == objective.name.lower() for objective in _BUILT_IN):
        raise ValueError(f"{name!r} is a built-in objective; choose another name.")
    _registry[name.lower()] = Objective(name, function, tolerance, maximum)


def resolve_objective(objective: ObjectiveLike) -> Objective:
    """Find an objective from its name, from ``"module:function"``, or from a function."""
    if isinstance(objective, Objective):
        return objective
    if isinstance(objective, str):
        if objective.lower() in _registry:
            return _registry[objective.lower()]
        if ":" not in objective:
            names = ", ".join(known.name for known in _registry.values())
            raise ValueError(
                f"Unknown objective {objective!r}. Choose from {names}, or give module:function."
            )
        try:
            objective = pkgutil.resolve_name(objective)
        except Exception as error:
            raise ValueError(f"Cannot import the objective {objective!r}: {error}") from error
    if not callable(objective):
        raise ValueError(f"An objective is a name or a function, not {objective!r}.")
    registered = (known for known in _registry.values() if known.function is objective)
    name = getattr(objective, "__name__", type(objective).__name__)
    return next(registered, Objective(name, objective))


def resolve_objectives(objectives: Any) -> tuple[Objective, ...]:
    """Find one objective or several."""
    single = isinstance(objectives, Objective) or not isinstance(objectives, list | tuple)
    resolved = tuple(map(resolve_objective, [objectives] if single else objectives))
    if not resolved:
        raise ValueError("At least one objective is needed.")
    return resolved
