"""A study's report: one HTML page that needs no other file, and its tables as CSV and LaTeX."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from deap_hc._files import atomic_write
from deap_hc.experiments import figures
from deap_hc.experiments.comparisons import compare, correlations
from deap_hc.experiments.results import CELL, Results
from deap_hc.experiments.store import REPORT, RUNS_TABLE, TABLES
from deap_hc.experiments.tables import Table, label, measure_tables, overview
from deap_hc.io import write_table

_OPTIONAL = ("levels", "size", "time", "friedman", "control", "pairs", "wilcoxon", "correlations")
_MOST_OBJECTIVE_PLOTS = 100


def write_report(results: Results, folder: str | os.PathLike[str]) -> None:
    """Write ``report.html``, ``runs.csv``, and each table under ``tables/``."""
    folder = Path(folder)
    (folder / TABLES).mkdir(parents=True, exist_ok=True)
    write_table(results.runs, folder / RUNS_TABLE)
    comparison, correlated = compare(results), correlations(results)
    found = [overview(results), *measure_tables(results), *comparison.tables, correlated]
    tables = {table.name: table for table in found if table}
    _write_tables(tables, folder / TABLES)
    diagram = None
    if comparison.ranks is not None:
        drawn = (comparison.ranks, comparison.pairs, results.alpha)
        diagram = figures.embedded(figures.critical_differences, *drawn)
    templates = Environment(
        loader=PackageLoader("deap_hc.experiments", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html.j2").render(
        results=results,
        metric=label(results.metric),
        tables=tables,
        notes=comparison.notes,
        diagram=diagram,
        size_plots=_size_plots(results),
        objective_plots=_objective_plots(results),
        failures=results.failures.groupby(CELL, sort=False)["error"],
        fingerprints={record.data: record.fingerprint for record in results.records},
        versions=_versions(results),
    )
    with atomic_write(folder / REPORT) as file:
        file.write(page)


def _write_tables(tables: dict[str, Table], folder: Path) -> None:
    for name in set(_OPTIONAL) - tables.keys():  # left from an earlier form of the study
        for suffix in ("csv", "tex"):
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    for name, table in tables.items():
        write_table(table.values.reset_index(allow_duplicates=True), folder / f"{name}.csv")
        with atomic_write(folder / f"{name}.tex") as file:
            file.write(table.latex())


def _size_plots(results: Results) -> dict[str, Any]:
    if "rules" not in results.mean:
        return {}
    sized = results.mean["rules"].dropna().index.unique("data")
    return {data: figures.embedded(figures.score_against_size, results, data) for data in sized}


def _objective_plots(results: Results) -> dict[str, Any]:
    """Methods that share their rules share a figure. Those past the limit get none."""
    names, samples = defaultdict(list), {}
    for (data, method), values in results.objectives().items():
        if values.shape[1] > 1 and len(values) > 2:
            key = data, *values, values.to_numpy().tobytes()
            names[key].append(method)
            samples[key] = values
    return {
        f"{key[0]}: {'; '.join(names[key])}": (
            figures.embedded(figures.objective_plots, values) if i < _MOST_OBJECTIVE_PLOTS else None
        )
        for i, (key, values) in enumerate(samples.items())
    }


def _versions(results: Results) -> str:
    found = {pair for record in results.records for pair in record.outcome.versions.items()}
    return ", ".join(f"{name} {version}" for name, version in sorted(found))
