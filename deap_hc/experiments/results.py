"""The runs of a study, and their averages."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from deap_hc.experiments.runs import class_balance
from deap_hc.experiments.store import Record

SCORES = ("hP", "hR", "hF", "leaf_f", "AUPRC", "balanced_accuracy", "geometric_mean")
POOLED = ("balanced_accuracy", "geometric_mean")
SIZES = ("rules", "conditions", "conditions_per_rule")
TIMES = ("seconds", "cpu_seconds")
CELL = ["data", "method"]


@dataclass(frozen=True, repr=False)
class Results:
    """What `Study.run` gives. ``print`` shows a summary.

    Attributes
    ----------
    records : list of Record
        Every run, with its settings and outcome.
    n_stored : int
        How many of them were found in the store, and not done again.
    """

    name: str
    records: list[Record]
    metric: str
    control: str | None
    alpha: float
    n_stored: int

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run: data, method, fold, seed, error, and a column per measure."""
        rows = pd.DataFrame(
            {"data": r.data, "method": r.method, "fold": r.fold, "seed": r.seed}
            | {"error": r.outcome.error}
            | r.outcome.measures
            for r in self.records
        )
        levels = sorted((c for c in rows if c.startswith("level_")), key=lambda c: int(c[6:]))
        known = [*SCORES, *levels, *SIZES, *TIMES]
        measures = [name for name in known if name in rows or name == self.metric]
        return rows.reindex(columns=[*CELL, "fold", "seed", "error", *measures])

    @cached_property
    def counts(self) -> pd.DataFrame:
        """A row per data set and method: how many ``runs`` it has, and how many ``failed``."""
        return self.runs.groupby(CELL, sort=False)["error"].agg(runs="size", failed="count")

    @cached_property
    def mean(self) -> pd.DataFrame:
        """A row per data set and method, and a column per measure: the mean over its runs.

        Where any run failed, the row is NaN. Balanced accuracy and the geometric mean pool the
        predictions of all folds, which one by one may lack a rare class, and average over seeds.
        """
        return self._aggregate("mean")

    @cached_property
    def std(self) -> pd.DataFrame:
        """The sample standard deviations that go with `mean`."""
        return self._aggregate("std")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The mean of the study's metric, with a row per data set and a column per method."""
        names = {axis: self.runs[axis].unique() for axis in CELL}
        return self.mean[self.metric].unstack().loc[names["data"], names["method"]]

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that failed, each with its error."""
        return self.runs.loc[self.runs["error"].notna(), :"error"]

    @property
    def warnings(self) -> list[str]:
        """What the methods warned of, each thing once."""
        found = (f"{r.method}: {text}" for r in self.records for text in r.outcome.warnings)
        return list(dict.fromkeys(found))

    def objectives(self) -> dict[tuple[str, str], pd.DataFrame]:
        """Per data set and method: a row per learned rule, and a column per objective."""
        parts = defaultdict(list)
        for record in self.records:
            if record.outcome.objectives:
                parts[record.data, record.method].append(pd.DataFrame(record.outcome.objectives))
        return {cell: pd.concat(frames, ignore_index=True) for cell, frames in parts.items()}

    def __str__(self) -> str:
        from deap_hc.experiments.tables import summary_text

        return summary_text(self)

    def _aggregate(self, how: str) -> pd.DataFrame:
        table = self.runs.drop(columns=["fold", "seed", "error"]).groupby(CELL, sort=False).agg(how)
        if len(self._pooled):
            table[list(POOLED)] = self._pooled.groupby(level=[0, 1]).agg(how).reindex(table.index)
        table[self.counts["failed"] > 0] = np.nan
        return table

    @cached_property
    def _pooled(self) -> pd.DataFrame:
        confusion: dict[Any, list[Any]] = defaultdict(list)
        for record in self.records:
            confusion[record.data, record.method, record.seed] += record.outcome.confusion
        return pd.DataFrame({key: class_balance(rows) for key, rows in confusion.items() if rows}).T
