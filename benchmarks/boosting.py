"""HC-Boost: what each part of its search adds, small data sets, and growth with the rows."""

import threading
import time

import numpy as np
import psutil
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import print_table, run, timed
from benchmarks.speed import SETS, first_fold, warm_up
from deap_hc import HCBoostClassifier, HCGAClassifier

# Each variant spends the time that it saves on more of what it has left.
VARIANTS = {
    "Full search": {"search": "full"},
    "No best-cut": {"operators": {"improve": None}, "population_size": 32, "n_generations": 5},
    "No crossover or mutation": {"search": "best-cut"},
}


def ablation(name: str, n_splits: str = "3") -> None:
    """Judged on random fifths of the first fold's training rows, so never on its test rows."""
    warm_up()
    X, y, *_ = first_fold(name)

    def row(variant):
        scores, start = [], time.process_time()
        for seed in range(int(n_splits)):
            held, fitted = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 5])
            model = HCBoostClassifier(random_state=seed, **VARIANTS[variant])
            scores.append(timed(model.fit, X[fitted], y[fitted])[0].score(X[held], y[held]))
        seconds = (time.process_time() - start) / len(scores)
        return name, variant, np.mean(scores), np.std(scores), seconds

    print_table(["Set", "Variant", "hF", "Deviation", "CPU s a fit"], map(row, VARIANTS))


def small() -> None:
    """Accuracy at the defaults on scikit-learn's sets, by five-fold cross-validation."""
    warm_up()

    def row(name):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        boost, start = HCBoostClassifier(random_state=0), time.process_time()
        ours, _ = timed(cross_validate, boost, X, y, cv=folds, return_estimator=True)
        seconds = (time.process_time() - start) / 5
        tree = cross_validate(DecisionTreeClassifier(random_state=0), X, y, cv=folds)
        n_rules = round(np.mean([len(model.rules_) for model in ours["estimator"]]))
        return name, ours["test_score"].mean(), tree["test_score"].mean(), n_rules, seconds

    header = ["Set", "HC-Boost", "Decision tree", "Rules", "CPU s a fit"]
    print_table(header, map(row, ("iris", "wine", "digits", "breast_cancer")))


def growth() -> None:
    """Ten times REPBASE's training rows, jittered so that all values differ, at a fixed size."""
    warm_up()
    X, y, *_ = first_fold("repbase")
    learners = {
        "HC-Boost, 100 rules": HCBoostClassifier(100, early_stopping=False, random_state=0),
        "HC-GA, 50 rules": HCGAClassifier(
            callbacks=[lambda now: now.n_rules >= 50], random_state=0
        ),
    }

    def cost(learner, times):
        rows = np.tile(X, (times, 1))
        rows += np.random.default_rng(0).random(rows.shape)
        held = peak_megabytes_during(lambda: timed(learner.fit, rows, np.tile(y, times))[1])
        return np.array(held)

    def row(name):
        once, tenfold = cost(learners[name], 1), cost(learners[name], 10)
        return name, once[0], tenfold[0] / once[0], round(once[1]), tenfold[1] / once[1]

    header = ["Learner", "Fit, s", "Growth", "MB beside the input", "Growth"]
    print_table(header, map(row, learners))


def peak_megabytes_during(function):
    """Call a function; give its result and how far resident memory rose meanwhile."""
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not finished.wait(0.02):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        result = function()
    finally:
        finished.set()
        watcher.join()
    return result, (max(sizes) - sizes[0]) / 2**20


def main() -> None:
    for name in SETS:
        ablation(name)
    small()
    growth()


if __name__ == "__main__":
    run(main, ablation, small, growth)
