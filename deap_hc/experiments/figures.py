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

from deap_hc._words import counted
from deap_hc.experiments.results import Results
from deap_hc.experiments.tables import label

_INK = "#1f5fa8"
_MARKERS = "os^Dv<>Ph*"
_MOST_NAMED = 10
_MOST_POINTS = 2000
_STYLE = {
    "text.parse_math": False,  # a name with dollar signs stays text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "axes.titlesize": 9,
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
    scores, rules = means[results.metric], means["rules"].clip(lower=1)
    named = _worth_naming(scores, rules)
    figure = Figure(figsize=(6, 3.8))
    axes = figure.subplots()
    handles, labels = [], [f" {name}" for name in named]  # a legend hides a leading underscore
    for i, name in enumerate(named):
        color, marker = f"C{i % 10}", _MARKERS[i % len(_MARKERS)]
        if pd.isna(rules[name]):
            handles.append(axes.axhline(scores[name], color=color, linestyle="--", linewidth=1))
        else:  # hollow, so that methods that tie all show
            handles += axes.plot(rules[name], scores[name], marker, color=color, mfc="none", ms=8)
    if len(others := scores.index.difference(named)):
        handles += axes.plot(rules[others], scores[others], ".", color="0.65", zorder=1)
        labels.append(f" {counted(len(others), 'other')}, which a named one matches or beats")
    margin = max(1.3, (10 * rules.min() / rules.max()) ** 0.5)  # the axis spans at least tenfold
    axes.set(xscale="log", xlabel="Rules (log scale)", ylabel=label(results.metric))
    axes.set_xlim(rules.min() / margin, rules.max() * margin)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.minorticks_off()
    axes.margins(y=0.1)
    axes.grid(alpha=0.25)
    axes.legend(handles, labels, frameon=False, loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def _worth_naming(scores: pd.Series, rules: pd.Series) -> list[str]:
    """Of many methods, give those without rules, and those that beat all that are no larger."""
    if len(scores) <= _MOST_NAMED:
        return list(scores.index)
    sized = pd.DataFrame({"rules": rules, "loss": -scores}).dropna()
    loss = sized.sort_values(["rules", "loss"])["loss"]
    return [*loss.cummin().drop_duplicates().index, *scores.index[rules.isna()]]


def critical_differences(ranks: pd.Series, pairs: pd.DataFrame, alpha: float) -> Figure:
    """Draw the mean ranks, with a bar over each group that the tests cannot tell apart."""
    from scikit_posthocs import critical_difference_diagram

    figure = Figure(figsize=(5.5 if len(ranks) < 20 else 8, 0.8 + 0.16 * len(ranks)))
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
    ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(1, len(ranks))
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= len(ranks))])
    return figure


def objective_plots(values: pd.DataFrame) -> Figure:
    """Draw a normal Q-Q plot of each objective, and a scatter plot of each pair."""
    values = values.sample(min(len(values), _MOST_POINTS), random_state=0)
    pairs = list(combinations(values, 2))
    n_panels = values.shape[1] + len(pairs)
    n_rows = -(-n_panels // 3)
    figure = Figure(figsize=(10.5, 3 * n_rows - 0.5))
    figure.subplots_adjust(wspace=0.45, hspace=0.55)
    panels = (figure.add_subplot(n_rows, 3, i + 1) for i in range(n_panels))
    dots: dict[str, Any] = {"marker": ".", "linestyle": "", "color": _INK, "alpha": 0.5}
    for name, axes in zip(values, panels, strict=False):
        normal, ordered = stats.probplot(values[name], fit=False)
        axes.plot(normal, ordered, **dots)
        axes.set_ylim(axes.get_ylim())  # the line would stretch it to values that cannot occur
        axes.plot(normal, ordered.mean() + ordered.std() * normal, color="0.3", linewidth=0.8)
        axes.set(xlabel="Normal quantile", ylabel=name, title=f"Q-Q plot of {name}")
    for (first, second), axes in zip(pairs, panels, strict=True):
        axes.plot(values[first], values[second], **dots)
        axes.set(xlabel=first, ylabel=second, title=f"{second} against {first}")
    return figure
