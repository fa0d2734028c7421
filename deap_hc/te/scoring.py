"""Hierarchical scores for calls that may abstain."""

from typing import Any

from deap_hc.metrics import hierarchical_scores
from deap_hc.te.aliases import UNKNOWN, find_labels


def score_calls(y: Any, codes: Any, sample_weight: Any = None) -> tuple[float, float, float]:
    """Give hP, hR and hF. ``Unknown`` predicts no node, so it costs recall and not precision."""
    called = ["" if code == UNKNOWN else code for code in codes]
    return hierarchical_scores(find_labels(y), called, sample_weight=sample_weight)
