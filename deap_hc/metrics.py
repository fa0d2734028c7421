"""Hierarchical measures. A node is its whole path, and the root is never counted.

Every function takes labels in any form that the estimators take. ``hierarchy`` is needed only
when the labels are bare ids.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from deap_hc._types import Floats, Ints
from deap_hc.hierarchy import Hierarchy, split_path
from deap_hc.labels import parse_labels
from deap_hc.labels.parsing import find_node


class Scores(NamedTuple):
    """Hierarchical precision, recall and F (Kiritchenko et al. 2005), micro-averaged."""

    hP: float
    hR: float
    hF: float


class NodeCounts(NamedTuple):
    """Per node: the rows that have it in both labels, in the true one, in the predicted one."""

    hierarchy: Hierarchy
    hits: Floats
    true: Floats
    predicted: Floats

    def scores(self, nodes: Any = slice(None)) -> Scores:
        """Pool the counts of some nodes, or of all."""
        hits, true, predicted = (float(counts[nodes].sum()) for counts in self[1:])
        if not hits:
            return Scores(0.0, 0.0, 0.0)
        return Scores(hits / predicted, hits / true, 2 * hits / (true + predicted))


def node_counts(
    y_true: Any,
    y_pred: Any,
    *,
    hierarchy: Hierarchy | None = None,
    sep: str | None = "/",
    sample_weight: Any = None,
    most_specific: bool = False,
) -> NodeCounts:
    """Count agreement at every node; with ``most_specific``, only where the labels end."""
    true, predicted = parse_labels(y_true, sep), parse_labels(y_pred, sep, predicted=True)
    if len(true.codes) != len(predicted.codes):
        raise ValueError(f"There are {len(true.codes)} labels and {len(y_pred)} predictions.")
    if hierarchy is None:
        paths = chain(true.all_paths(), predicted.all_paths())
        hierarchy = Hierarchy.from_paths(paths, sep=sep or "/")
    pairs, rows = np.unique(
        true.codes * len(predicted.paths) + predicted.codes, return_inverse=True
    )
    weights = np.bincount(rows, _row_weights(sample_weight, len(rows)))
    left = true.marks(hierarchy)[pairs // len(predicted.paths)]
    right = predicted.marks(hierarchy)[pairs % len(predicted.paths)]
    if most_specific:
        left, right = hierarchy.most_specific(left), hierarchy.most_specific(right)
    return NodeCounts(hierarchy, weights @ (left * right), weights @ left, weights @ right)


def _row_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"sample_weight must be {n_rows} finite numbers of at least 0.")
    return weights


def hierarchical_scores(y_true: Any, y_pred: Any, **options: Any) -> Scores:
    """Give hP, hR and hF. The options are those of :func:`node_counts`.

    Examples
    --------
    >>> hierarchical_scores(["a/b"], ["a"])[:2]
    (1.0, 0.5)
    """
    return node_counts(y_true, y_pred, **options).scores()


def hierarchical_precision(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give the share of the predicted nodes that are right."""
    return hierarchical_scores(y_true, y_pred, **options).hP


def hierarchical_recall(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give the share of the true nodes that are predicted."""
    return hierarchical_scores(y_true, y_pred, **options).hR


def hierarchical_f(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give the harmonic mean of hP and hR."""
    return hierarchical_scores(y_true, y_pred, **options).hF


def level_f(y_true: Any, y_pred: Any, **options: Any) -> dict[int, float]:
    """Give F per level, comparing the nodes at that depth alone. Unused levels are left out."""
    counts = node_counts(y_true, y_pred, **options)
    depths = counts.hierarchy.depths
    used = np.unique(depths[counts.true + counts.predicted > 0])
    return {int(level): counts.scores(depths == level).hF for level in used}


def leaf_f(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give F on the most specific labels, which is accuracy on single-label data."""
    return node_counts(y_true, y_pred, most_specific=True, **options).scores().hF


def _recalls(y_true: Any, y_pred: Any, **options: Any) -> Floats:
    counts = node_counts(y_true, y_pred, most_specific=True, **options)
    return counts.hits[counts.true > 0] / counts.true[counts.true > 0]


def balanced_accuracy(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give the mean recall of the most specific labels: with two classes, KEEL's AUC."""
    return float(_recalls(y_true, y_pred, **options).mean())


def geometric_mean(y_true: Any, y_pred: Any, **options: Any) -> float:
    """Give the geometric mean of the recalls of the most specific labels."""
    recalls = _recalls(y_true, y_pred, **options)
    return float(np.exp(np.log(recalls).mean())) if recalls.all() else 0.0


def interpolated_area(hits: Floats | Ints, sizes: Floats | Ints) -> Floats:
    """Give the area under precision-recall curves, interpolated as in Davis and Goadrich 2006.

    Along the last axis, each step of the threshold admits ``sizes`` more predictions (at least
    one), of which ``hits`` are right. Within a step, hits grow in proportion to predictions, and
    the integral of precision over recall has a closed form.
    """
    hits_before = hits.cumsum(axis=-1) - hits
    size_before = sizes.cumsum(axis=-1) - sizes
    rate = hits / sizes
    surplus = hits_before - rate * size_before
    steps = rate * (hits + surplus * np.log1p(sizes / np.maximum(size_before, 1)))
    area: Floats = steps.sum(axis=-1) / np.maximum(hits.sum(axis=-1), 1)
    return area


def pooled_auprc(
    y_true: Any,
    node_proba: pd.DataFrame,
    *,
    hierarchy: Hierarchy | None = None,
    sep: str | None = "/",
    exclude: Iterable[str] = (),
) -> float:
    """Give the area under the precision-recall curve of all pairs of row and node.

    Parameters
    ----------
    y_true : array-like
    node_proba : DataFrame
        As from ``predict_node_proba``. A node without a column has probability 0.
    exclude : iterable of str
        Nodes to leave out, such as the three that head the Gene Ontology.
    """
    true = parse_labels(y_true, sep)
    if not isinstance(node_proba, pd.DataFrame) or node_proba.isna().any(axis=None):
        raise ValueError("node_proba must be a DataFrame with a column per node, and without NaN.")
    if len(true.codes) != len(node_proba):
        raise ValueError(f"There are {len(true.codes)} labels and {len(node_proba)} predictions.")
    ids = list(map(str, node_proba))
    paths = [split_path(node, sep) if sep else ("/".join(split_path(node)),) for node in ids]
    if hierarchy is None:
        hierarchy = Hierarchy.from_paths(chain(paths, true.all_paths()), sep=sep or "/")
    columns = [
        hierarchy.index(node) if node in hierarchy else find_node(path, hierarchy)
        for node, path in zip(ids, paths, strict=True)
    ]
    proba = np.zeros((len(hierarchy), len(node_proba)))
    proba[columns] = node_proba.to_numpy(dtype=float).T
    kept = np.setdiff1d(np.arange(len(hierarchy)), [hierarchy.index(str(node)) for node in exclude])
    proba = proba[kept]
    nodes, rows = csr_array(true.marks(hierarchy)[true.codes].T)[kept].nonzero()
    thresholds, sizes = np.unique(proba, return_counts=True)
    positives = np.sort(proba[nodes, rows])  # searching in order spares the cache
    hits = np.bincount(thresholds.searchsorted(positives), minlength=len(sizes))
    return float(interpolated_area(hits[::-1], sizes[::-1]))


_MEASURES: dict[str, Callable[..., float]] = {
    "hp": hierarchical_precision,
    "hr": hierarchical_recall,
    "hf": hierarchical_f,
    "leaf_f": leaf_f,
    "balanced_accuracy": balanced_accuracy,
    "geometric_mean": geometric_mean,
    "auprc": pooled_auprc,
}


def make_scorer(name: str, **options: Any) -> Callable[[Any, Any, Any], float]:
    """Make a ``scoring=`` argument for scikit-learn.

    Parameters
    ----------
    name : {"hP", "hR", "hF", "leaf_f", "balanced_accuracy", "geometric_mean", "AUPRC"}
    **options
        For the measure. The hierarchy and separator default to those of the fitted model.
    """
    if name.lower() not in _MEASURES:
        raise ValueError(f"Unknown measure {name!r}. Choose from {', '.join(_MEASURES)}.")
    return partial(_score, _MEASURES[name.lower()], options)


def _score(
    measure: Callable[..., float], options: dict[str, Any], estimator: Any, X: Any, y: Any
) -> float:
    estimator = getattr(estimator, "best_estimator_", estimator)
    pipeline = hasattr(estimator, "steps")
    final = estimator[-1] if pipeline else estimator
    if hasattr(final, "rules_"):
        codec = final.rules_.codec
        options = {"sep": codec.sep, "hierarchy": codec.hierarchy_for(y)} | options
    if measure is not pooled_auprc:
        return measure(y, estimator.predict(X), **options)
    if pipeline and len(estimator) > 1:
        X = estimator[:-1].transform(X)
    return measure(y, final.predict_node_proba(X), **options)
