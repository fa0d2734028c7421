"""Hierarchical scores for calls that may abstain."""

from typing import Any

import numpy as np

from deap_hc.metrics import hierarchical_precision, hierarchical_recall
from deap_hc.te.aliases import UNKNOWN, find_labels


def score_calls(y: Any, codes: Any, sample_weight: Any = None) -> tuple[float, float, float]:
    """Give hP, hR and hF. ``Unknown`` predicts no node, so it costs recall and not precision."""
    true, called = np.array(find_labels(y), dtype=object), np.asarray(codes, dtype=object)
    recall = hierarchical_recall(true, called, sample_weight=sample_weight)
    if not recall:
        return 0.0, 0.0, 0.0
    made = called != UNKNOWN
    weights = None if sample_weight is None else np.asarray(sample_weight)[made]
    precision = hierarchical_precision(true[made], called[made], sample_weight=weights)
    return precision, recall, 2 * precision * recall / (precision + recall)
