"""Time ``read_dataset`` against ``pandas.read_csv``, which is told the dialect."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import print_table, run, timed
from deap_hc.io import read_dataset

SHAPES = [(150, 10), (300_000, 10), (150, 5000), (3000, 5000)]
FORMS = ["CSV", "ARFF", "semicolons, decimal commas", "half nominal", "empty rows"]
DISTINCT_ROWS = 1000


def write(path: Path, form: str, n_rows: int, n_columns: int) -> dict[str, Any]:
    """Write a table, and give the options that pandas needs for it."""
    rng = np.random.default_rng(0)
    numbers = np.array([f"{value:.3f}" for value in rng.normal(size=5000)], dtype=object)
    cells = rng.choice(numbers, (min(n_rows, DISTINCT_ROWS), n_columns))
    if form == "half nominal":
        cells[:, ::2] = rng.choice(["red", "green", "blue"], cells[:, ::2].shape)
    rows = [",".join([*row, f"a/{i % 9}"]) + "\n" for i, row in enumerate(cells.tolist())]
    names = [f"x{i}" for i in range(n_columns)]
    header, options = ",".join([*names, "label"]) + "\n", {}
    if form == "empty rows":
        rows.insert(100, "," * n_columns + "\n")
    if form == "ARFF":
        header = "".join(f"@attribute {name} numeric\n" for name in names)
        header += f"@attribute label hierarchical {','.join(f'a/{i}' for i in range(9))}\n@data\n"
        options = {"skiprows": n_columns + 2, "header": None}
    text = header + "".join(rows) * max(1, n_rows // DISTINCT_ROWS)
    if form.startswith("semicolons"):
        text, options = text.replace(",", ";").replace(".", ","), {"sep": ";", "decimal": ","}
    path.write_text(text)
    return options


def ratios(path: Path) -> Iterator[list[str]]:
    """Give, for each form and shape, our best time and its ratio to pandas's."""
    for form in FORMS:
        row = [form]
        for n_rows, n_columns in SHAPES:
            options = write(path, form, n_rows, n_columns)
            n_cells = n_rows * n_columns
            repeats = range(1 if n_cells > 10**7 else 2 if n_cells > 10**4 else 9)
            ours = min(timed(read_dataset, path)[1] for _ in repeats)
            peer = min(timed(pd.read_csv, path, **options)[1] for _ in repeats)
            row.append(f"{ours / peer:.1f}x ({ours:.3f} s)")
        yield row


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shapes = [f"{n_rows:,} x {n_columns:,}" for n_rows, n_columns in SHAPES]
        print_table(["File, rows x columns", *shapes], ratios(Path(folder, "table")))


if __name__ == "__main__":
    run(main)
