"""The tables of a study's measures, as text and as LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from deap_hc.experiments.results import POOLED, SCORES, SIZES, TIMES, Results

_LABELS = {
    "leaf_f": "Leaf F",
    "AUPRC": "AU(PRC)",
    "seconds": "Fit (s)",
    "cpu_seconds": "Fit (CPU s)",
    **{name: name for name in ("hP", "hR", "hF")},
}
_DECIMALS = dict.fromkeys(SIZES, 1) | dict.fromkeys(TIMES, 2)
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: "{" + sign + "}" for sign in "[]*`"}  # else options of a line break, or a ligature
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "\n": " ",
    }
)
NOT_MEASURED = "n/a"


@dataclass(frozen=True)
class Table:
    """One table of the report.

    Attributes
    ----------
    name : str
        The stem of its files.
    title, note : str
    values : DataFrame
        The numbers in full, for CSV. Its index holds the names.
    shown : DataFrame
        The same rows, as text for a reader.
    best : frozenset
        The row and column, in ``shown``, of each cell that the page sets in bold.
    """

    name: str
    title: str
    note: str
    values: pd.DataFrame
    shown: pd.DataFrame
    best: frozenset[tuple[int, int]] = frozenset()

    @property
    def n_names(self) -> int:
        """How many columns at the left hold names."""
        return int(self.shown.index.nlevels)

    @property
    def header(self) -> list[str]:
        """The heading of each column."""
        return [*map(label, self.shown.index.names), *self.shown.columns]

    @property
    def rows(self) -> list[list[str]]:
        """The cells. In a group of rows, only the first names the group."""
        rows, group = [], None
        for key, *cells in self.shown.itertuples():
            names = list(map(str, key if self.n_names > 1 else [key]))
            repeated, group = self.n_names > 1 and names[0] == group, names[0]
            rows.append(["" if repeated else group, *names[1:], *cells])
        return rows

    def latex(self) -> str:
        """Give a ``tabular``, which needs the booktabs package."""
        header, *rows = (
            " & ".join(map(_escape, row)) + r" \\" for row in [self.header, *self.rows]
        )
        layout = "l" * self.n_names + "r" * self.shown.shape[1]
        top = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule"]
        return "\n".join([*top, *rows, r"\bottomrule", r"\end{tabular}", ""])


def label(name: str) -> str:
    """Name a measure for a reader."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize().replace("Data", "Data set")


def measure_tables(results: Results) -> list[Table]:
    """Tabulate the scores, the scores by level, the sizes and the times."""
    spread = "Mean ± standard deviation over the runs."
    pooled = " Balanced accuracy and the geometric mean pool the folds, and vary over seeds alone."
    levels = [name for name in results.mean if name.startswith("level_")]
    if POOLED[0] in results.mean:
        spread += pooled + " On flat labels, hP, hR, hF and leaf F are all accuracy." * (not levels)
    layouts = [
        ("scores", "Scores", spread, SCORES),
        ("levels", "hF by level", "A level compares the nodes at that depth alone.", levels),
        ("size", "Size", "The default rule is not counted. A tree has a rule per leaf.", SIZES),
        ("time", "Time", "Seconds per fit on one thread, without compilation.", TIMES),
    ]
    tables = []
    for name, title, note, wanted in layouts:
        if measures := [measure for measure in wanted if measure in results.mean]:
            values = results.counts.copy()
            for measure in measures:
                values[measure] = results.mean[measure]
                values[f"{measure}_sd"] = results.std[measure]
            shown = _cells(results, measures).rename(columns=label)
            tables.append(Table(name, title, note, values, shown))
    return tables


def overview(results: Results) -> Table:
    """Tabulate the study's metric, with data sets and methods as the two sides."""
    scores = results.scores
    shown = _cells(results, [results.metric])[results.metric].unstack()
    shown = shown.loc[scores.index, scores.columns]
    numbers = scores
    if len(scores) > 1:
        means = scores.mean(skipna=False).to_frame("Mean").T
        numbers = pd.concat([scores, means])
        shown = pd.concat([shown, means.map("{:.3f}".format).replace("nan", NOT_MEASURED)])
        shown = shown.rename_axis("data")
    numbers = numbers.round(3)  # as shown
    is_best = numbers.eq(numbers.max(axis=1), axis=0) & (scores.shape[1] > 1)
    if scores.shape[1] > len(scores):
        scores, shown, is_best = scores.T, shown.T, is_best.T
    best = frozenset((row, column) for row, column in np.argwhere(is_best.to_numpy()).tolist())
    title = f"{label(results.metric)} at a glance"
    note = "The measure that the tests compare." + " The best method is in bold." * bool(best)
    return Table("overview", title, note, scores, shown, best)


def summary_text(results: Results) -> str:
    """Give every measure of a small study, or the metric alone of a larger one."""
    if len(results.scores) > 1 or results.scores.shape[1] > 6:
        table = overview(results)
        return f"{table.title}\n{table.shown.rename_axis(index=None, columns=None).to_string()}"
    runs = results.runs
    counts = {"fold": runs["fold"].nunique(), "seed": runs["seed"].nunique()}
    protocol = ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items())
    cells = _cells(results, list(results.mean)).droplevel("data").rename(columns=label)
    body = cells.T.rename_axis(columns=None).to_string()
    return f"{results.scores.index[0]} ({protocol})\n{body}"


def _cells(results: Results, measures: Sequence[str]) -> pd.DataFrame:
    def cell(mean: float, std: float, decimals: int) -> str:
        text = NOT_MEASURED if pd.isna(mean) else f"{mean:.{decimals}f}"
        return text if pd.isna(std) else f"{text} ± {std:.{decimals}f}"

    columns = {
        name: [
            f"{failed} of {runs} failed" if failed else cell(mean, std, _DECIMALS.get(name, 3))
            for mean, std, (runs, failed) in zip(
                results.mean[name], results.std[name], results.counts.to_numpy(), strict=True
            )
        ]
        for name in measures
    }
    return pd.DataFrame(columns, index=results.mean.index)


def _escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))
