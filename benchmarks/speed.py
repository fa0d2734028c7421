"""Time to fit and to predict on the first fold of PGSB and REPBASE, as a ratio to a peer."""

import numpy as np

from benchmarks import peers
from benchmarks.common import peak_megabytes, print_table, run, timed
from deap_hc import HCBoostClassifier
from deap_hc.datasets import load_dataset, make_transposons
from deap_hc.estimators import make_estimator
from deap_hc.metrics import hierarchical_f

SETS = ("pgsb", "repbase")


def first_fold(name):
    data = load_dataset(name)
    train, test = data.folds[0]
    X = data.X.to_numpy()
    return X[train], data.y[train], X[test], data.y[test]


def warm_up() -> None:
    data = make_transposons(n_samples=200)
    for method, settings in (("hc-lga", {"n_generations": 2}), ("hc-boost", {"max_rules": 3})):
        make_estimator(method, **settings).fit(data.X, data.y).predict(data.X)


def lists(name: str) -> None:
    """The thesis's methods beside a forest of 100 trees, and predicting 100,000 rows."""
    warm_up()
    X, y, X_test, _ = first_fold(name)
    fits = {
        method: timed(make_estimator(method, random_state=0).fit, X, y)
        for method in ("hc-ga", "hc-wga", "hc-lga")
    }
    peak = peak_megabytes()
    forest, forest_fit = timed(peers.forest().fit, X, y)
    many = np.resize(X_test, (100_000, X.shape[1]))
    _, forest_predict = timed(forest.predict, many)
    rows = []
    for method, (model, seconds) in fits.items():
        per_generation = round(1e6 * seconds / len(model.logbook_))
        predict = timed(model.predict, many)[1] / forest_predict
        rows.append((name, method, seconds, seconds / forest_fit, per_generation, predict))
    header = ["Set", "Method", "Fit, s", "Fit / forest", "µs a generation", "Predict / forest"]
    print_table(header, rows)
    print(f"\nForest: fit {forest_fit:.1f} s, predict {forest_predict:.2f} s. Our peak: {peak} MB.")


def boomer(name: str) -> None:
    """HC-Boost beside BOOMER, with 1000 rules each."""
    warm_up()
    X, y, X_test, y_test = first_fold(name)
    row = [name]
    for learner in (HCBoostClassifier(max_rules=1000, random_state=0), peers.Boomer(1000)):
        _, seconds = timed(learner.fit, X, y)
        row += [hierarchical_f(y_test, learner.predict(X_test)), seconds]
    header = ["Set", "HC-Boost hF", "s", "BOOMER hF", "s", "Time ratio"]
    print_table(header, [[*row, row[2] / row[4]]])


def main() -> None:
    for name in SETS:
        lists(name)
        boomer(name)


if __name__ == "__main__":
    run(main, lists, boomer)
