"""HC-NSGA2 against HC-GA, and the model front against a decision tree, on the first three folds.

Run as ``python -m benchmarks.pareto [--table rules lists hundred] [--data pgsb repbase]``.
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table
from deap_hc import HCGAClassifier, HCNSGA2Classifier
from deap_hc.datasets import load_dataset
from deap_hc.io import Dataset
from deap_hc.labels import encode_labels
from deap_hc.metrics import hierarchical_f

SIZES = np.arange(10, 201)
SHOWN = (10, 25, 50, 100, 200)
N_FOLDS = 3


def fitted(estimator: Any, data: Dataset, rows: Any) -> float:
    """Fit on some rows, and give the processor seconds."""
    start = time.process_time()
    estimator.fit(data.X.iloc[rows], data.y[rows])
    return time.process_time() - start


def rules_on_fold(data: Dataset, fold: int) -> Iterator[list[float]]:
    """hF, rules, conditions and seconds, of HC-GA and then of HC-NSGA2."""
    train, test = data.folds[fold]
    for method in (HCGAClassifier, HCNSGA2Classifier):
        fitted(method(n_generations=2, max_evaluations=500), data, train[::20])  # loads kernels
        clf = method(hierarchy=data.hierarchy, random_state=fold)
        seconds = fitted(clf, data, train)
        score = clf.score(data.X.iloc[test], data.y[test])
        yield [score, len(clf.rules_), clf.rules_.n_conditions, seconds]


def tree_scores(data: Dataset, train: Any, test: Any) -> list[list[float]]:
    """hF at each number of leaves, if a leaf gives its commonest label or its deepest majority."""
    X, targets = data.X.to_numpy(), encode_labels(data.y[train], data.hierarchy)
    tree = DecisionTreeClassifier(max_leaf_nodes=SIZES[-1], random_state=0)
    paths = tree.fit(X[train], targets.codes).decision_path(X[test]).toarray()
    codec, shares = targets.codec, tree.tree_.value[:, 0]
    commonest = codec.classes[shares.argmax(axis=1)]
    majority = codec.decode(codec.hierarchy.deepest_majority(codec.to_nodes(shares)))
    # The tree grows best first, so its first 2k - 1 nodes are the tree of k leaves.
    leaves = [(paths * np.arange(paths.shape[1]))[:, : 2 * k - 1].max(axis=1) for k in SIZES]
    return [
        [hierarchical_f(data.y[test], labels[leaf], hierarchy=data.hierarchy) for leaf in leaves]
        for labels in (commonest, majority)
    ]


def lists_on_fold(data: Dataset, fold: int) -> tuple[list[list[float]], float]:
    """Test hF at each size, of the front and the two trees; and the front's seconds."""
    train, test = data.folds[fold]
    clf = HCNSGA2Classifier(hierarchy=data.hierarchy, max_rules=200, random_state=fold)
    seconds, front = fitted(clf, data, train), clf.model_front_
    scores = {model: model.score(data.X.iloc[test], data.y[test]) for model in front}
    ours = [
        scores[front.best(size - 1)] for size in SIZES
    ]  # the default rule counts, as a leaf does
    return [ours, *tree_scores(data, train, test)], seconds


def print_hundred(data: Dataset) -> None:
    def row(fold: int) -> list[Any]:
        train, test = data.folds[fold]
        clf = HCNSGA2Classifier(hierarchy=data.hierarchy, max_rules=100, random_state=fold)
        fitted(clf, data, train)
        return [fold + 1, clf.score(data.X.iloc[test], data.y[test]), len(clf.rules_)]

    rows = [row(fold) for fold in range(N_FOLDS)]
    mean = ["Mean", np.mean([row[1] for row in rows]), round(np.mean([row[2] for row in rows]))]
    print_table([f"{data.name}, `max_rules=100`", "hF", "Rules"], [*rows, mean])


def print_rules(data: Dataset) -> None:
    ga, pareto = np.mean([list(rules_on_fold(data, fold)) for fold in range(N_FOLDS)], axis=0)
    print_table(
        [data.name, "hF", "Rules", "Conditions", "Against HC-GA's", "Seconds", "Against HC-GA's"],
        [
            [name, hf, round(n), round(size), f"{size / ga[2]:.2f}", round(s), f"{s / ga[3]:.2f}"]
            for name, (hf, n, size, s) in [("HC-GA", ga), ("HC-NSGA2", pareto)]
        ],
    )


def print_lists(data: Dataset) -> None:
    curves, seconds = zip(*(lists_on_fold(data, fold) for fold in range(N_FOLDS)), strict=True)
    mean = np.mean(curves, axis=0)
    names = ["Model front", "Tree", "Tree, deepest majority"]
    leads = ["", *(f"{(mean[0] - tree).min():+.3f}" for tree in mean[1:])]
    shown = mean[:, np.isin(SIZES, SHOWN)].tolist()
    rows = ([name, *row, lead] for name, row, lead in zip(names, shown, leads, strict=True))
    print_table([data.name, *map(str, SHOWN), "The front's least lead"], rows)
    by_fold = [round(float(np.subtract(ours, tree).min()), 3) for ours, tree, _ in curves]
    at_100 = [round(ours[100 - SIZES[0]], 3) for ours, _, _ in curves]
    print(f"\nBy fold: least lead over the tree {by_fold}, hF at 100 {at_100}.")
    print(f"A fit with its front took {np.mean(seconds):.0f} s.", flush=True)


def main() -> None:
    tables = {"rules": print_rules, "lists": print_lists, "hundred": print_hundred}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--data", nargs="+", default=["pgsb", "repbase"])
    options = parser.parse_args()
    with threadpool_limits(1):
        for data in map(load_dataset, options.data):
            for table in options.table:
                tables[table](data)


if __name__ == "__main__":
    main()
