"""Accuracy and size on PGSB and REPBASE, for our methods and their peers.

If DEAP_HC_BENCH_CACHE names a folder, finished fits are kept there and not repeated.
"""

import os
from functools import cache, partial

import numpy as np
import pandas as pd
from joblib import Memory

from benchmarks import peers
from benchmarks.common import print_table, run
from deap_hc.datasets import load_dataset
from deap_hc.estimators import make_estimator
from deap_hc.metrics import hierarchical_f

SETS = ("pgsb", "repbase")
LISTS = ("hc-ga", "hc-wga", "hc-lga")
SINGLE_SIZE = (*LISTS, "hc-nsga2", "ar-nsgep")
BOOST_SIZES = {"pgsb": (100, 1000, 4000), "repbase": (250, 1000, 4000)}
CURVES = {
    "hc-boost": (10, 30, 100, 250, 1000, 4000),
    "boomer": (30, 100, 250, 1000),
    "tree": (10, 30, 100, 300, 1000),
}
PEERS = ("hiclass-node", "hiclass-parent", "hiclass-level", "forest", "neighbour")
PLOT = "docs/images/accuracy-against-size.png"

dataset = cache(load_dataset)
remembered = Memory(os.environ.get("DEAP_HC_BENCH_CACHE"), verbose=0).cache


def calibration_error(proba, right, n_bins=15) -> float:
    """The mean gap between the top probability and how often it is right, over equal bins."""
    confidence = proba.max(axis=1)
    bins = np.minimum((confidence * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


@remembered
def measure(name: str, method: str, size: int | None, fold: int) -> dict[str, float]:
    data = dataset(name)
    train, test = data.folds[fold]
    X, y, X_test, y_test = data.X.iloc[train], data.y[train], data.X.iloc[test], data.y[test]
    if method in peers.PEERS:
        peer = peers.PEERS[method](size).fit(X.to_numpy(), y)
        return {"hF": hierarchical_f(y_test, peer.predict(X_test.to_numpy())), **peers.size(peer)}
    settings = {"max_rules": size} if size else {"conflict": "nearest"} if method in LISTS else {}
    model = make_estimator(method, hierarchy=data.hierarchy, random_state=0, **settings)
    rules = model.fit(X, y).rules_
    result = {"rules": len(rules), "conditions": rules.n_conditions}
    if method in LISTS:
        result["nearest"], rules = rules.score(X_test, y_test), rules.first_match()
    proba = rules.predict_proba(X_test)
    error = calibration_error(proba, rules.classes_[proba.argmax(axis=1)] == y_test)
    return result | {"hF": rules.score(X_test, y_test), "ECE": error}


def ten_folds(name: str, method: str, size: int | None = None) -> pd.Series:
    return pd.DataFrame([measure(name, method, size, fold) for fold in range(10)]).mean()


def lists() -> None:
    def rows():
        for name in SETS:
            for method in LISTS:
                mean = ten_folds(name, method)
                yield name, method, mean.hF, mean.nearest, round(mean.rules), round(mean.conditions)
            yield name, "nearest neighbour", "", ten_folds(name, "neighbour").hF, "", ""

    print_table(["Set", "Method", "First match", "Nearest", "Rules", "Conditions"], rows())


def boost() -> None:
    def rows():
        for name, sizes in BOOST_SIZES.items():
            for size in sizes:
                mean = ten_folds(name, "hc-boost", size)
                yield name, size, mean.hF, f"{mean.conditions / mean.rules:.1f}", mean.ECE

    print_table(["Set", "max_rules", "hF", "Conditions per rule", "Calibration error"], rows())


def comparison() -> None:
    methods = [
        *(("hc-boost", size) for size in (4000, 1000)),
        *((method, None) for method in SINGLE_SIZE),
        ("boomer", 1000),
        ("tree", 100),
        *((method, None) for method in PEERS),
    ]

    def row(method, size):
        yield f"{method} {size or ''}"
        for result in (measure(name, method, size, 0) for name in SETS):
            yield from (result["hF"], result.get("conditions", ""))

    header = ["Method", "PGSB hF", "Conditions", "REPBASE hF", "Conditions"]
    print_table(header, (list(row(*method)) for method in methods))


def plot() -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9.5, 4), layout="constrained")
    points = dict(zip(SINGLE_SIZE, "s^vDP", strict=True))
    titles = {"hc-boost": "HC-Boost", "boomer": "BOOMER", "tree": "Decision tree"}
    for axes, name in zip(figure.subplots(1, 2), SETS, strict=True):
        draw = partial(axes.plot, "conditions", "hF", markersize=5)
        for method, sizes in CURVES.items():
            curve = pd.DataFrame([measure(name, method, size, 0) for size in sizes])
            draw(
                data=curve,
                marker="o",
                ls="--" if method in peers.PEERS else "-",
                label=titles[method],
            )
        for method, marker in points.items():
            point = pd.DataFrame([measure(name, method, None, 0)])
            draw(data=point, marker=marker, ls="", label=method.upper())
        axes.set(title=name.upper(), xscale="log", xlabel="Conditions in the model", ylabel="hF")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(PLOT, dpi=110)


def one(name: str, method: str, size: str, *folds: str) -> None:
    for fold in folds:
        print(name, method, size, fold, measure(name, method, int(size) or None, int(fold)))


def main() -> None:
    lists()
    boost()
    comparison()
    plot()


if __name__ == "__main__":
    run(main, lists, boost, comparison, plot, one)
