"""Every feature through each interface, on few and many rows, and on narrow and wide tables."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks import peers
from benchmarks.common import print_table, run, timed
from benchmarks.speed import first_fold
from deap_hc import Evaluator, algorithms, load_model, make_toolbox, metrics
from deap_hc.estimators import make_estimator
from deap_hc.io import read_dataset
from deap_hc.rules import TrainingSet
from deap_hc.rules.neighbours import Neighbours

SHAPES = ("150x10", "300000x10", "150x5000", "3000x5000")
METHODS = ("hc-boost", "hc-lga", "hc-nsga2", "ar-nsgep")


def table(shape: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Six labels on two levels, from four of the columns and some noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=tuple(map(int, shape.split("x")))).round(4)
    noisy = X[:, :4] + 0.3 * rng.normal(size=(len(X), 4))
    top, sub = noisy[:, 0] + noisy[:, 1] > 0, np.digitize(noisy[:, 2] + noisy[:, 3], [-0.6, 0.6])
    labels = np.array([f"{a}/{b}" for a in "ab" for b in "xyz"], dtype=object)[3 * top + sub]
    return pd.DataFrame(X).add_prefix("c"), labels


def command(*arguments, **environment) -> float:
    line = [sys.executable, "-m", "deap_hc", *map(str, arguments)]
    settings = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | environment
    return timed(subprocess.run, line, check=True, capture_output=True, env=settings)[1]


def seconds(shape: str, folder: Path) -> Iterator[tuple[str, float]]:
    X, y = table(shape)
    data, saved, out = folder / "data.csv", folder / "model.json", folder / "out.csv"
    X.assign(label=y).to_csv(data, index=False)
    yield "Peer: `pandas.read_csv`", timed(pd.read_csv, data)[1]
    yield "Peer: a decision tree's fit", timed(DecisionTreeClassifier().fit, X, y)[1]
    yield "`read_dataset`", timed(read_dataset, data)[1]
    toolbox, built = timed(lambda: make_toolbox(Evaluator(X, y), ("hF", "PC")))
    yield "Toolbox: build", built
    yield "Toolbox: evolve one rule", timed(algorithms.GeneticAlgorithm(), toolbox)[1]
    for method in METHODS:
        clf, fitted = timed(make_estimator(method, random_state=0).fit, X, y)
        yield f"{method}: fit", fitted
        yield f"{method}: predict", timed(clf.predict, X)[1]
        yield f"{method}: explain, top 3", timed(clf.explain, X, 3)[1]
        stored = timed(clf.save, saved)[1] + timed(lambda: str(load_model(saved)))[1]
        yield f"{method}: save, load, print", stored
        if method == "hc-lga":
            nearest = clf.rules_.with_neighbours(Neighbours.of(TrainingSet.of(X, y)))
            unseen = -X[:30_000]
            yield (
                f"{method}: predict by nearest, up to 30,000 rows",
                timed(nearest.predict, unseen)[1],
            )
    yield "hF", timed(metrics.hierarchical_f, y, clf.predict(X))[1]
    yield "AU(PRC), with predicting", timed(metrics.make_scorer("AUPRC"), clf, X, y)[1]
    small = ("--set", "max_rules=10")
    yield "`deap-hc fit`, 10 rules", command("fit", data, *small, "-o", saved)
    yield "`deap-hc predict --explain`", command("predict", saved, data, "--explain", "-o", out)
    yield "`deap-hc rules`", command("rules", saved)
    report = ("--fold", 1, "-o", folder / shape)
    yield "`deap-hc evaluate`, one fold and report", command("evaluate", data, *small, *report)


def features(*shapes: str) -> None:
    with TemporaryDirectory() as folder:
        dict(seconds("100x10", Path(folder)))  # compiles the kernels
        found = {shape: dict(seconds(shape, Path(folder))) for shape in shapes or SHAPES}
    print_table(["Seconds", *found], pd.DataFrame(found).map("{:.2f}".format).itertuples())


def first_run() -> None:
    """The demo with nothing compiled, and again, beside a forest's fit on PGSB."""
    with TemporaryDirectory() as folder:
        first, second = (command("demo", NUMBA_CACHE_DIR=folder) for _ in range(2))
    forest = timed(peers.forest().fit, *first_fold("pgsb")[:2])[1]
    header = ["First demo, s", "Second demo, s", "Forest, s", "First / forest"]
    print_table(header, [(first, second, forest, first / forest)])


def main() -> None:
    features()
    first_run()


if __name__ == "__main__":
    run(main, features, first_run)
