"""A study: data sets x methods x folds x seeds."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from rich.progress import MofNCompleteColumn, Progress

from deap_hc._console import ProgressConsole
from deap_hc.experiments.cluster import run_on_cluster
from deap_hc.experiments.fingerprints import data_fingerprint, describe, digest
from deap_hc.experiments.folds import DEFAULT_FOLDS, with_folds
from deap_hc.experiments.local import run_locally
from deap_hc.experiments.methods import checked, first_match_twins, with_nearest_neighbour
from deap_hc.experiments.results import POOLED, SCORES, Results
from deap_hc.experiments.runs import Run, deciding_versions
from deap_hc.experiments.store import Record, Store
from deap_hc.io import Dataset
from deap_hc.labels import encode_labels

MAX_RUNS = 200_000


@dataclass
class Study:
    """A comparison of methods. Making one checks it; `run` does the work.

    Parameters
    ----------
    datasets : sequence of Dataset
        Each keeps the folds that it has, and otherwise gets ``folds`` stratified ones.
    methods : mapping of name to classifier
        Ours, or any of scikit-learn's. Their ``random_state`` and ``hierarchy`` are set per run.
    folds : int
    only_folds : sequence of int, optional
        Run only these folds, counted from 1.
    seeds : sequence of int
        Every fold is run once per seed. The folds do not depend on it.
    metric : {"hF", "hP", "hR", "leaf_f", "AUPRC", "balanced_accuracy", "geometric_mean"}
        What the statistical tests and the plots compare.
    control : str, optional
        The method that the others are tested against; by default the best ranked.
    alpha : float
        The significance level.
    name : str
        The title of the report.
    output : path, optional
        A folder for the stored runs, the report and the tables. Without it, nothing is written.
    code : path, optional
        A folder whose imported modules a cluster's workers need.
    """

    datasets: Sequence[Dataset]
    methods: Mapping[str, Any]
    _: KW_ONLY
    folds: int = DEFAULT_FOLDS
    only_folds: Sequence[int] | None = None
    seeds: Sequence[int] = (0,)
    metric: str = "hF"
    control: str | None = None
    alpha: float = 0.05
    name: str = "Study"
    output: str | os.PathLike[str] | None = None
    code: Path | None = None

    def __post_init__(self) -> None:
        check_distinct("data set", [data.name for data in self.datasets])
        check_distinct("method", list(self.methods))
        check_distinct("seed", self.seeds)
        if self.only_folds is not None:
            check_distinct("fold", self.only_folds)
        if not all(0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("A seed must be from 0 to 2**32 - 1.")
        if not 0 < self.alpha < 1:
            raise ValueError(f"alpha must be between 0 and 1, not {self.alpha}.")
        metrics = {name.lower(): name for name in SCORES}
        if self.metric.lower() not in metrics:
            raise ValueError(f"Unknown metric {self.metric!r}. Choose from {', '.join(SCORES)}.")
        self.metric = metrics[self.metric.lower()]
        methods = {name: checked(name, method) for name, method in self.methods.items()}
        self.methods = with_nearest_neighbour(methods)
        if self.control is not None and self.control not in self.methods:
            known = "; ".join(self.methods)
            raise ValueError(f"The control {self.control!r} is not one of the methods: {known}.")
        self.datasets = [self._prepared(data) for data in self.datasets]
        n_folds = sum(len(self._fold_numbers(data)) for data in self.datasets)
        if (n_runs := n_folds * len(self.methods) * len(self.seeds)) > MAX_RUNS:
            raise ValueError(f"The study has {n_runs:,} runs; the limit is {MAX_RUNS:,}.")

    def run(
        self, *, n_jobs: int = -1, scheduler: str | None = None, verbose: bool = False
    ) -> Results:
        """Do the runs that are not stored yet, and write the report if there is an ``output``.

        Parameters
        ----------
        n_jobs : int
            Worker processes; -1 is one per core. 0 runs in this process, for a debugger.
        scheduler : str, optional
            The address of a dask.distributed scheduler, to use in place of local workers.
        verbose : bool
            Show progress, and failures, on standard error.
        """
        store = None if self.output is None else Store(Path(self.output))
        records = self._plan()
        done = {r.key: found for r in records if store and (found := store.finished(r.key))}
        n_stored = sum(record.key in done for record in records)
        if missing := {r.key: r for r in records if r.key not in done}:
            jobs = self._jobs(missing)
            if scheduler:
                stream = run_on_cluster(jobs, scheduler, self.code)
            else:
                stream = run_locally(jobs, n_jobs and joblib.effective_n_jobs(n_jobs))
            with closing(stream), _Progress(len(done), len(missing), verbose) as progress:
                for finished in stream:
                    done |= finished
                    for key, outcome in finished.items():
                        missing[key].outcome = outcome
                        if store:
                            store.save(missing[key])
                        progress.count(missing[key])
        for record in records:
            record.outcome = done[record.key]
        results = Results(self.name, records, self.metric, self.control, self.alpha, n_stored)
        if self.output is not None:
            from deap_hc.experiments.report import write_report  # workers need no matplotlib

            write_report(results, self.output)
        return results

    def _prepared(self, data: Dataset) -> Dataset:
        """Give a data set its folds, and the hierarchy of all its rows, which a fold may lack."""
        data = replace(data, X=pd.DataFrame(data.X), y=np.asarray(data.y))
        if len(data.X) != len(data.y):
            raise ValueError(f"{data.name} has {len(data.X)} rows and {len(data.y)} labels.")
        codec = encode_labels(data.y, data.hierarchy).codec
        if self.metric in (POOLED if codec.multilabel else ["AUPRC"]):
            kind = "multi-label" if codec.multilabel else "single-label"
            raise ValueError(f"{self.metric} is not measured on {data.name}, which is {kind}.")
        data = replace(data, hierarchy=codec.hierarchy)
        return data if data.folds else with_folds(data, self.folds)

    def _fold_numbers(self, data: Dataset) -> list[int]:
        numbers = range(1, len(data.folds or ()) + 1)
        if beyond := [fold for fold in self.only_folds or () if fold not in numbers]:
            raise ValueError(f"{data.name} has folds 1 to {len(numbers)}, and no fold {beyond[0]}.")
        return sorted(self.only_folds or numbers)

    def _plan(self) -> list[Record]:
        """List the runs, each under a hash of all that it depends on."""
        settings = {name: describe(estimator) for name, estimator in self.methods.items()}
        hashes = {name: digest(settings[name], deciding_versions()) for name in settings}
        records = []
        for data in self.datasets:
            whole = data_fingerprint(data)
            folds = {
                fold: digest(whole, *map(np.asarray, (data.folds or [])[fold - 1]))
                for fold in self._fold_numbers(data)
            }
            records += [
                Record(
                    key=digest(folds[fold], hashes[name], int(seed)),
                    data=data.name,
                    method=name,
                    fold=fold,
                    seed=seed,
                    fingerprint=whole,
                    settings=settings[name],
                )
                for name, fold, seed in product(self.methods, folds, self.seeds)
            ]
        return records

    def _jobs(self, missing: dict[str, Record]) -> list[tuple[Run, Dataset]]:
        """Make a fit for each record, or for each two that differ only in conflict mode."""
        datasets = {data.name: data for data in self.datasets}
        twins = first_match_twins(self.methods)
        keys = {(r.data, r.method, r.fold, r.seed): key for key, r in missing.items()}
        shared = {
            key: keys[twin]
            for key, r in missing.items()
            if (twin := (r.data, twins.get(r.method, ""), r.fold, r.seed)) in keys
        }
        served = set(shared.values())
        jobs = []
        for key, record in missing.items():
            if key not in served:
                fills = (key, shared[key]) if key in shared else (key,)
                estimator = self.methods[record.method]
                run = Run(fills, estimator, record.fold, record.seed, deciding_versions())
                jobs.append((run, datasets[record.data]))
        return jobs


def check_distinct(kind: str, values: Sequence[Any]) -> None:
    """Refuse an empty list, and one with a value twice."""
    if not len(values):
        raise ValueError(f"A study needs at least one {kind}.")
    if (twice := pd.Index(values).duplicated()).any():
        raise ValueError(f"The {kind} {values[twice.argmax()]!r} is listed twice.")


class _Progress(Progress):
    def __init__(self, stored: int, missing: int, verbose: bool) -> None:
        console = ProgressConsole(quiet=not verbose, markup=False, emoji=False)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        super().__init__(*columns, console=console, disable=not verbose, redirect_stdout=False)
        self._task = self.add_task("Runs", total=stored + missing, completed=stored)
        self._shown: set[str] = set()

    def count(self, record: Record) -> None:
        failure = f"{record.method} failed on {record.data}"
        if record.outcome.error and failure not in self._shown:
            self._shown.add(failure)
            self.console.print(f"{failure}: {record.outcome.error}", soft_wrap=True)
        self.advance(self._task)
