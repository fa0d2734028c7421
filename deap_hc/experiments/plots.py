"""Plots of one fit. Each draws on ``ax``, or on a new pyplot figure, and gives the axes."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from deap_hc.algorithms import ModelFront, RuleFront
from deap_hc.hierarchy import Hierarchy
from deap_hc.metrics import node_counts

MAX_NAME = 40
_MEASURES = {"diversity": "share of distinct individuals", "hypervolume": "hypervolume"}


def plot_convergence(
    run: Any,
    measure: int | Literal["diversity", "hypervolume"] = 0,
    *,
    by: Literal["generation", "rule"] = "generation",
    ax: Axes | None = None,
) -> Axes:
    """Plot how evolution went.

    Parameters
    ----------
    run : fitted estimator, or its logbook
    measure : int, "diversity" or "hypervolume"
        A number is the best candidate's value of the objective at that position.
    by : {"generation", "rule"}
        Against the generation: the median and quartiles over all rules, where a rule that ended
        early keeps its last value. Or each rule's last value, in order.
    """
    log = pd.DataFrame(list(getattr(run, "logbook_", run)))
    if log.empty:
        raise ValueError("The logbook is empty: no rule was evolved.")
    objectives = range(len(log["best"][0]))
    if measure not in (choices := [*objectives, *_MEASURES]) or by not in ("generation", "rule"):
        raise ValueError(f"measure must be one of {choices}, and by 'generation' or 'rule'.")
    log["value"] = log[measure] if isinstance(measure, str) else log["best"].str[measure]
    ax = ax or _new_axes()
    if by == "rule":
        last = log.groupby("rule")["value"].last()
        ax.plot(last.index + 1, last, ".", markersize=4)
    else:
        curves = log.pivot_table("value", index="gen", columns="rule", aggfunc="last").ffill()
        low, median, high = curves.quantile([0.25, 0.5, 0.75], axis=1).to_numpy()
        ax.plot(
            curves.index, median, ".-", markersize=3, label=f"median of {curves.shape[1]} rules"
        )
        ax.fill_between(curves.index, low, high, alpha=0.2, label="quartiles")
        ax.legend()
    label = _MEASURES[measure] if isinstance(measure, str) else f"best on objective {measure + 1}"
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _labelled(ax, by, label)


def plot_rule_front(
    front: RuleFront, objectives: Sequence[int] = (1, 0), *, ax: Axes | None = None
) -> Axes:
    """Plot one of ``fronts_``, with the chosen rule marked.

    ``objectives`` are the positions of those on the horizontal and the vertical axis.
    """
    if len(objectives) != 2 or not all(0 <= i < len(front.objectives) for i in objectives):
        raise ValueError(f"objectives must be two positions in {front.objectives}.")
    ax = ax or _new_axes()
    x, y = front.values[:, list(objectives)].T
    ax.scatter(x, y, s=12, label=f"{len(front)} candidates for rule {front.position + 1}")
    ax.scatter(x[front.chosen], y[front.chosen], s=140, marker="*", color="C3", label="chosen")
    ax.legend()
    return _labelled(ax, *(front.objectives[i] for i in objectives))


def plot_model_front(
    front: ModelFront, size: Literal["rules", "conditions"] = "rules", *, ax: Axes | None = None
) -> Axes:
    """Plot the best held-out hF within each size."""
    if size not in ("rules", "conditions"):
        raise ValueError(f"size must be 'rules' or 'conditions', not {size!r}.")
    ax, table = ax or _new_axes(), front.table().sort_values(size)
    (steps,) = ax.step(table[size], table["hF"].cummax(), where="post", linewidth=1)
    ax.scatter(table[size], table["hF"], s=12, color=steps.get_color())
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _labelled(ax, size, "hF on held-out rows")


def plot_hierarchy(
    model: Any, X: Any, y: Any, *, max_nodes: int = 60, ax: Axes | None = None
) -> Axes:
    """Draw the hierarchy as an outline, with each node's F-measure and rows.

    A dashed line leads from a node's further parents. A grey node has no rows and no predictions.

    Parameters
    ----------
    model : fitted estimator or loaded model
    X, y : array-like
        The rows to score it on.
    max_nodes : int
        Of a larger hierarchy, the nodes with the most rows are drawn.
    """
    if max_nodes < 1:
        raise ValueError(f"max_nodes must be at least 1, not {max_nodes}.")
    rules = model.rules_
    options = {"hierarchy": rules.codec.hierarchy_for(y), "sep": rules.codec.sep}
    counts = node_counts(y, rules.predict(X), **options)
    hierarchy = counts.hierarchy
    places = _outline(hierarchy, np.argsort(-counts.true, kind="stable")[:max_nodes].tolist())
    ax = ax or _new_axes(0.8 + 0.24 * len(places))
    for node, (depth, line) in places.items():
        for i, parent in enumerate(hierarchy.parents[node]):
            xs, ys = zip(places[parent], (places[parent][0], line), (depth, line), strict=True)
            corners = slice(None, None, 2 if i else 1)
            ax.plot(xs[corners], ys[corners], "--" if i else "-", color="0.7", lw=0.8, zorder=1)
        score, seen = counts.scores([node]).hF, counts.true[node] + counts.predicted[node] > 0
        colour = colormaps["viridis"](score) if seen else "0.85"
        ax.scatter(depth, line, s=70, color=colour, zorder=2)
        name = _short_name(hierarchy, node, rules.hierarchy)
        text = f"{name}   F {score:.2f}, n = {counts.true[node]:,.0f}" if seen else name
        ax.text(depth + 0.3, line, text, va="center", fontsize=9, parse_math=False)
    shown = f", {len(places)} of {len(hierarchy)} nodes" if len(places) < len(hierarchy) else ""
    ax.set_title(f"hF {counts.scores().hF:.3f}{shown}", loc="left")
    ax.set(xlim=(-0.3, max(depth for depth, _ in places.values()) + 12), ylim=(len(places), -1))
    ax.set_axis_off()
    return ax


def _outline(hierarchy: Hierarchy, nodes: list[int]) -> dict[int, tuple[int, int]]:
    """Give each node its indent and its line, depth first, under its first parent."""
    below: dict[int, list[int]] = {}
    for node in sorted(nodes, reverse=True):
        below.setdefault(next(iter(hierarchy.parents[node]), -1), []).append(node)
    places: dict[int, tuple[int, int]] = {}
    waiting = [(node, 0) for node in below[-1]]
    while waiting:
        node, depth = waiting.pop()
        places[node] = depth, len(places)
        waiting += [(child, depth + 1) for child in below.get(node, ())]
    return places


def _short_name(hierarchy: Hierarchy, position: int, named: Hierarchy) -> str:
    node = hierarchy.nodes[position]
    name = " ".join((named.names.get(node) or hierarchy.path(node)[-1]).split())
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 1]}…"


def _new_axes(height: float = 3.8) -> Axes:
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(6, height), layout="constrained")[1]


def _labelled(ax: Axes, x: str, y: str) -> Axes:
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
