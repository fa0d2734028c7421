"""HC-NSGA2 against HC-GA, and the model front against a decision tree, on the first three folds.

Run as ``python -m benchmarks.pareto [rules | lists | hundred] [pgsb | repbase]``.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table, run
from deap_hc import HCGAClassifier, HCNSGA2Classifier
from deap_hc.datasets import load_dataset
from deap_hc.io import Dataset
from deap_hc.labels import encode_labels
from deap_hc.metrics import hierarchical_f

SIZES = np.arange(10, 201)
SHOWN = (10, 25, 50, 100, 200)
N_FOLDS = 3
SETS = ("pgsb", "repbase")


def fitted(estimator: Any, data: Dataset, rows: Any) -> float:
    """Fit on some rows, and give the processor seconds."""
    with threadpool_limits(1):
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
    # The default rule counts, as a leaf does.
    ours = [scores[front.best(size - 1)] for size in SIZES]
    return [ours, *tree_scores(data, train, test)], seconds


def rules(*names: str) -> None:
    """HC-NSGA2 beside HC-GA."""

    def rows() -> Iterator[list[Any]]:
        for data in map(load_dataset, names or SETS):
            means = np.mean([list(rules_on_fold(data, fold)) for fold in range(N_FOLDS)], axis=0)
            *_, ga_size, ga_seconds = means[0]
            for method, (hf, n, size, seconds) in zip(["HC-GA", "HC-NSGA2"], means, strict=True):
                sizes = round(n), round(size), f"{size / ga_size:.2f}"
                yield [data.name, method, hf, *sizes, round(seconds), f"{seconds / ga_seconds:.2f}"]

    against = "Against HC-GA's"
    header = ["Data", "Method", "hF", "Rules", "Conditions", against, "Seconds", against]
    print_table(header, rows())


def lists(*names: str) -> None:
    """The model front beside a tree, by size."""

    def rows() -> Iterator[list[Any]]:
        for data in map(load_dataset, names or SETS):
            by_fold, seconds = zip(*(lists_on_fold(data, i) for i in range(N_FOLDS)), strict=True)
            ours, *trees = np.swapaxes(by_fold, 0, 1)  # each is folds x sizes
            yield [data.name, "Model front", *shown(ours), "", "", round(np.mean(seconds))]
            for name, tree in zip(["Tree", "Tree, deepest majority"], trees, strict=True):
                leads = (ours - tree).mean(axis=0).min(), (ours - tree).min()
                yield [data.name, name, *shown(tree), *(f"{lead:+.3f}" for lead in leads), ""]

    def shown(scores: Any) -> Any:
        return scores.mean(axis=0)[np.isin(SIZES, SHOWN)]

    header = ["Data", "Model", *map(str, SHOWN), "Least lead", "On any one fold", "Seconds"]
    print_table(header, rows())


def hundred(*names: str) -> None:
    """The best list of a front that is searched for at most 100 rules."""

    def on_fold(data: Dataset, fold: int) -> tuple[float, int]:
        train, test = data.folds[fold]
        clf = HCNSGA2Classifier(hierarchy=data.hierarchy, max_rules=100, random_state=fold)
        fitted(clf, data, train)
        return clf.score(data.X.iloc[test], data.y[test]), len(clf.rules_)

    def row(data: Dataset) -> list[Any]:
        hf, n_rules = np.mean([on_fold(data, fold) for fold in range(N_FOLDS)], axis=0)
        return [data.name, hf, round(n_rules)]

    print_table(["`max_rules=100`", "hF", "Rules"], map(row, map(load_dataset, names or ["pgsb"])))


def main() -> None:
    rules()
    lists()
    hundred()


if __name__ == "__main__":
    run(main, rules, lists, hundred)
