"""The figures of a study's report."""

import base64
import io
from collections.abc import Callable
from itertools import combinations
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter
from scipy import stats

from deap_hc.experiments.results import Results
from deap_hc.experiments.tables import label

_INK = "#1f5fa8"
_MARKERS = "os^Dv<>Ph"
_MOST_POINTS = 2000
_STYLE = {
    "text.parse_math": False,  # a name with dollar signs stays text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def embedded(draw: Callable[..., Figure], *args: Any) -> dict[str, Any]:
    """Draw a figure, and give the ``src`` and ``width`` of its ``img`` element."""
    image = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):
        draw(*args).savefig(image, format="png", dpi=150, bbox_inches="tight")
    pixels = int.from_bytes(image.getvalue()[16:20])  # the width, in the PNG header
    source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    return {"src": source, "width": round(pixels * 0.7)}


def score_against_size(results: Results, data: str) -> Figure:
    """Plot each method's score against its rules. One without rules is a horizontal line."""
    means = results.mean.loc[data].dropna(subset=results.metric)
    figure = Figure(figsize=(5.5, 3.6))
    axes = figure.subplots()
    handles = []
    for i, (score, rules) in enumerate(means[[results.metric, "rules"]].to_numpy()):
        color, marker = f"C{i % 10}", _MARKERS[i // 10 % len(_MARKERS)]
        if pd.isna(rules):
            handles.append(axes.axhline(score, color=color, linestyle="--", linewidth=1))
        else:
            handles += axes.plot(max(rules, 1), score, marker, color=color, alpha=0.85)
    axes.set(xscale="log", xlabel="Rules (log scale)", ylabel=label(results.metric))
    axes.set_xlim(max(means["rules"].min(), 1) / 3.2, max(means["rules"].max(), 1) * 3.2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.minorticks_off()
    axes.margins(y=0.1)
    axes.grid(alpha=0.25)
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.16), "ncols": 3, "fontsize": 7}
    beside = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
    place: dict[str, Any] = below if len(means) > 16 else beside
    axes.legend(handles, [f" {name}" for name in means.index], frameon=False, **place)
    return figure


def critical_differences(ranks: pd.Series, pairs: pd.DataFrame, alpha: float) -> Figure:
    """Draw the mean ranks, with a bar over each group that the tests cannot tell apart."""
    from scikit_posthocs import critical_difference_diagram

    figure = Figure(figsize=(5.5, 0.8 + 0.16 * len(ranks)))
    axes = figure.subplots()
    critical_difference_diagram(
        ranks,
        pairs,
        alpha=alpha,
        ax=axes,
        label_fmt_left="{label} ({rank:.2f})  ",
        label_fmt_right="  ({rank:.2f}) {label}",
        color_palette=dict.fromkeys(ranks.index, _INK),
        elbow_props={"linewidth": 0.8},
        crossbar_props={"linewidth": 3},
        text_h_margin=len(ranks) / 20,
    )
    axes.spines["top"].set_visible(True)
    axes.set_xlim(min(axes.get_xlim()[0], 1), max(axes.get_xlim()[1], len(ranks)))
    ticks = MaxNLocator(integer=True).tick_values(1, len(ranks))
    axes.set_xticks([tick for tick in ticks if 1 <= tick <= len(ranks)])
    return figure


def objective_plots(values: pd.DataFrame) -> Figure:
    """Draw a normal Q-Q plot of each objective, and a scatter plot of each pair."""
    values = values.sample(min(len(values), _MOST_POINTS), random_state=0)
    pairs = list(combinations(values, 2))
    n_panels = values.shape[1] + len(pairs)
    n_rows = -(-n_panels // 3)
    figure = Figure(figsize=(8.4, 2.7 * n_rows - 0.5))
    figure.subplots_adjust(wspace=0.4, hspace=0.45)
    panels = (figure.add_subplot(n_rows, 3, i + 1) for i in range(n_panels))
    dots: dict[str, Any] = {"marker": ".", "linestyle": "", "color": _INK, "alpha": 0.5}
    for name, axes in zip(values, panels, strict=False):
        normal, ordered = stats.probplot(values[name], fit=False)
        axes.plot(normal, ordered, **dots)
        axes.plot(normal, ordered.mean() + ordered.std() * normal, color="0.3", linewidth=0.8)
        axes.set(xlabel="Normal quantile", ylabel=name)
    for (first, second), axes in zip(pairs, panels, strict=True):
        axes.plot(values[first], values[second], **dots)
        axes.set(xlabel=first, ylabel=second)
    return figure
