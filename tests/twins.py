"""Slow, obvious twins of the fast code, and random problems to compare them on."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from deap_hc import Condition, Hierarchy

SHAPES = ("tree", "dag", "multilabel tree", "multilabel dag")
EXTREMES = [-1.7e308, -1e300, -1e-300, -0.0, 0.0, 5e-324, 1e-300, 1.0, 1 + 2**-52, 1e300, 1.7e308]
QUICK = {"population_size": 12, "n_generations": 4, "random_state": 0}
seeds = st.integers(0, 2**32 - 1)
shapes = st.sampled_from(SHAPES)


def random_hierarchy(rng, *, dag, n_nodes=9):
    parents = {"n0": [], "n1": []}
    for i in range(2, n_nodes):
        chosen = rng.choice(i, size=rng.integers(1, 3) if dag else 1, replace=False)
        parents[f"n{i}"] = [f"n{up}" for up in chosen]
    return Hierarchy(parents)


def random_table(rng, n_rows):
    """Every kind of column, with ties, gaps, and huge and tiny values."""
    sizes = pd.CategoricalDtype(["S", "M", "L", "XL"], ordered=True)
    table = pd.DataFrame(
        {
            "normal": rng.normal(size=n_rows),
            "ties": rng.integers(-2, 3, n_rows),
            "extreme": rng.choice(EXTREMES, n_rows),
            "pH (soil)": rng.uniform(4, 9, n_rows).round(1),
            "colour": rng.choice(["red", "green", "dark blue", "grey", "pink"], n_rows),
            "flag": rng.random(n_rows) < 0.4,
            "size": pd.Series(rng.choice(sizes.categories, n_rows), dtype=sizes),
            "constant": 7.0,
            "empty": np.nan,
        }
    )
    for name in ("pH (soil)", "colour", "size"):
        table[name] = table[name].mask(rng.random(n_rows) < 0.15)
    return table


def random_problem(seed, shape="tree", n_rows=70):
    """Give X, y and the hierarchy. The labels depend on X, with noise."""
    rng = np.random.default_rng(seed)
    hierarchy, X = random_hierarchy(rng, dag="dag" in shape), random_table(rng, n_rows)
    nodes = rng.permutation(hierarchy.nodes).tolist()
    cell = (X["normal"] > 0) + 2 * X["colour"].isin(["red", "grey"]) + 4 * X["flag"]
    cell = np.where(rng.random(n_rows) < 0.2, rng.integers(len(nodes), size=n_rows), cell)
    y = [nodes[i] for i in cell]
    if "multilabel" in shape:
        y = [{label, *rng.choice(nodes, rng.integers(3)).tolist()} for label in y]
    return X, y, hierarchy


def random_conditions(rng, data, most=3):
    """Conditions on different columns. Bounds are values of the table or lie between them."""
    conditions = []
    for i in rng.choice(data.X.shape[1], rng.integers(most + 1), replace=False).tolist():
        column = data.schema.columns[i]
        if column.kind == "nominal":
            listed = np.flatnonzero(rng.random(len(column.categories)) < 0.5).tolist()
            conditions.append(
                Condition(i, categories=frozenset(listed), negated=rng.random() < 0.5)
            )
            continue
        values = [v for v in data.X[:, i].tolist() if not math.isnan(v)] or [0.0]
        shift = rng.choice([0, 0, 0.05]) * (column.kind == "numeric")
        lower, upper = sorted((rng.choice(values, 2) + shift).tolist())
        bounds = [(lower, upper), (lower, math.inf), (-math.inf, upper), (-math.inf, math.inf)]
        conditions.append(Condition(i, *bounds[rng.choice(4, p=[0.3, 0.3, 0.3, 0.1])]))
    return conditions


def passes(condition, value):
    if math.isnan(value):
        return False
    if condition.categories is not None:
        return (value in condition.categories) != condition.negated
    return condition.lower <= value <= condition.upper


def covers(conditions, X):
    conditions = list(conditions)
    marked = [all(passes(c, row[c.column]) for c in conditions) for row in X.tolist()]
    return np.array(marked, dtype=bool)


def closure(label, hierarchy):
    """The nodes that a label, or a set of labels, stands for."""
    parents = hierarchy.to_mapping()
    found, waiting = set(), list(label) if isinstance(label, set) else [label]
    while waiting:
        found.add(node := waiting.pop())
        waiting += parents[node]
    return found


def class_vectors(y, hierarchy):
    closures = [closure(label, hierarchy) for label in y]
    return np.array([[node in nodes for node in hierarchy.nodes] for nodes in closures])


def weight(node, hierarchy):
    above = hierarchy.to_mapping()[node]
    return 0.75 * (np.mean([weight(up, hierarchy) for up in above]) if above else 1)


def precision_recall_f(true, predicted):
    """Of two lists of sets of nodes."""
    hits = sum(len(t & p) for t, p in zip(true, predicted, strict=True))
    if not hits:
        return 0.0, 0.0, 0.0
    precision, recall = hits / sum(map(len, predicted)), hits / sum(map(len, true))
    return precision, recall, 2 * precision * recall / (precision + recall)


def area_under_pr(true, scores, steps=2000):
    """Davis and Goadrich's curve, integrated by the midpoint rule."""
    true, scores = np.ravel(true), np.ravel(scores)
    area, hits, size = 0.0, 0, 0
    along = (np.arange(steps) + 0.5) / steps
    for threshold in sorted(set(scores.tolist()), reverse=True):
        new_hits, new_size = true[scores == threshold].sum(), (scores == threshold).sum()
        precision = (hits + along * new_hits) / (size + along * new_size)
        area += precision.mean() * new_hits / true.sum()
        hits, size = hits + new_hits, size + new_size
    return area


def prediction(labels, hierarchy):
    """The nodes that a rule predicts, from the labels of the rows that it covers."""
    closures = [closure(label, hierarchy) for label in labels]
    share = {n: Fraction(sum(n in c for c in closures), len(labels)) for n in hierarchy.nodes}
    majority = [node for node in hierarchy.nodes if 2 * share[node] >= 1]
    if isinstance(labels[0], set):
        return set(majority)
    if not majority:
        return closure(max(hierarchy.nodes, key=share.get), hierarchy)
    deepest = max(majority, key=lambda node: (len(closure(node, hierarchy)), share[node]))
    return closure(deepest, hierarchy)


def objectives(covered, y, hierarchy):
    """The thesis's six objectives, for a mask of the rows."""
    if not covered.any():
        return dict.fromkeys(["hP", "hR", "hF", "AUPRC", "PC", "VG"], 0.0)
    labels = [label for label, inside in zip(y, covered, strict=True) if inside]
    vectors = class_vectors(y, hierarchy)
    weights = np.array([weight(node, hierarchy) for node in hierarchy.nodes])

    def variance(rows):
        return ((rows - rows.mean(axis=0)) ** 2 @ weights).mean() if len(rows) else 0.0

    inside, outside, share = vectors[covered], vectors[~covered], covered.mean()
    true = [closure(label, hierarchy) for label in labels]
    scores = precision_recall_f(true, [prediction(labels, hierarchy)] * len(labels))
    return dict(zip(["hP", "hR", "hF"], scores, strict=True)) | {
        "AUPRC": area_under_pr(inside, np.broadcast_to(inside.mean(axis=0), inside.shape)),
        "PC": share,
        "VG": variance(vectors) - share * variance(inside) - (1 - share) * variance(outside),
    }


def lexicographic_winners(values, violation, tolerances, among=None):
    """The positions between which only chance decides."""
    left = list(range(len(values)) if among is None else among)
    left = [i for i in left if violation[i] == min(violation[j] for j in left)]
    for k, tolerance in [*enumerate(tolerances), (0, 0.0)]:
        best = max(values[i][k] for i in left)
        left = [i for i in left if values[i][k] >= best - tolerance]
    return left


def front(values, violation):
    """The distinct undominated points among those of least violation."""
    points = {tuple(v) for v, bad in zip(values, violation, strict=True) if bad == min(violation)}
    return {
        point
        for point in points
        if not any(other != point and min(np.subtract(other, point)) >= 0 for other in points)
    }
