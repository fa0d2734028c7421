"""AR-NSGEP on the 15 KEEL sets, and its speed beside gplearn.

Run as ``python -m benchmarks.imbalance [accuracy [SET...] | speed]``.
"""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import data_dir, print_table, run, timed
from deap_hc import ARNSGEPClassifier
from deap_hc.io import read_dataset

BALANCED = {"class_weight": "balanced"}


def figs():
    from imodels import FIGSClassifier

    return FIGSClassifier(**BALANCED)


OURS = {
    "Tuned": {},
    "Tuned, no adaptation": {"adaptive": False},
    "Paper": {"tuning": False},
    "Paper, no adaptation": {"tuning": False, "adaptive": False},
}
PEERS = {
    "Tree": lambda: DecisionTreeClassifier(random_state=0),
    "Small tree": lambda: DecisionTreeClassifier(
        max_depth=3, min_samples_leaf=3, random_state=0, **BALANCED
    ),
    "FIGS": figs,
    "Forest": lambda: RandomForestClassifier(random_state=0, **BALANCED),
    "SVM": lambda: make_pipeline(StandardScaler(), SVC(**BALANCED)),
    "Logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(**BALANCED)),
}


def size(model):
    """Rules without the default, or leaves; and for our rules, how often they mention a column."""
    if isinstance(model, ARNSGEPClassifier):
        return len(model.rules_), model.rules_.n_conditions
    if isinstance(model, DecisionTreeClassifier):
        return model.get_n_leaves(), np.nan
    if hasattr(model, "trees_"):
        return model.complexity_ + len(model.trees_), np.nan
    return np.nan, np.nan


def cross_validate(make, X, y):
    """Give balanced accuracy and accuracy of pooled out-of-fold predictions, and the mean sizes."""
    predicted, sizes = np.empty_like(y), []
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
        model = make().fit(X[train], y[train])
        predicted[test] = model.predict(X[test])
        sizes.append(size(model))
    return (
        balanced_accuracy_score(y, predicted),
        accuracy_score(y, predicted),
        *np.mean(sizes, axis=0),
    )


def measure(method, path):
    """Give seeds x figures for one method on one set; the peers run once."""
    data = read_dataset(path)
    X, y = data.X.to_numpy(float), np.unique(data.y, return_inverse=True)[1]
    if method in PEERS:
        return np.array([cross_validate(PEERS[method], X, y)])
    return np.array(
        [
            cross_validate(
                lambda seed=seed: ARNSGEPClassifier(random_state=seed, **OURS[method]), X, y
            )
            for seed in range(5)
        ]
    )


def print_accuracy(names, results):
    """Print the tables of ``results``: per method, an array of sets x seeds x figures."""
    for figure, (title, digits) in enumerate(
        [
            ("Balanced accuracy", 3),
            ("Accuracy", 3),
            ("Rules or leaves", 1),
            ("Columns mentioned", 1),
        ]
    ):
        means = {method: values[:, :, figure].mean(axis=1) for method, values in results.items()}
        means = {method: values for method, values in means.items() if not np.isnan(values).any()}
        table = np.column_stack(list(means.values()))
        rows = zip([*names, "**Mean**"], [*table, table.mean(axis=0)], strict=True)
        print_table(
            [title, *means], ([name, *(f"{v:.{digits}f}" for v in row)] for name, row in rows)
        )
    by_seed = {method: results[method][:, :, 0].mean(axis=0) for method in OURS}
    print_table(
        ["Mean balanced accuracy", "Worst seed", "Best seed"],
        ([m, v.min(), v.max()] for m, v in by_seed.items()),
    )


def accuracy(*names):
    """Several tables, all from the same fits."""
    folder = data_dir() / "keel"
    paths = [folder / f"{name}.dat" for name in names] or sorted(folder.glob("*.dat"))
    results = {m: np.array([measure(m, path) for path in paths]) for m in OURS | PEERS}
    print_accuracy([path.stem for path in paths], results)


def speed_rows():
    from gplearn.genetic import SymbolicClassifier

    for n_rows in (200, 20_000):
        X = np.random.default_rng(0).normal(size=(n_rows + 5000, 9))
        y = X[:, 0] * X[:, 1] > X[:, 2]
        train, test = (X[:n_rows], y[:n_rows]), (X[n_rows:], y[n_rows:])
        peer, seconds = timed(SymbolicClassifier(random_state=0).fit, *train)
        n_theirs = peer.population_size * len(peer.run_details_["generation"])
        theirs = seconds / n_theirs
        yield n_rows, "gplearn", n_theirs, seconds, round(theirs * 1e6), "", peer.score(*test)
        for method in ("Tuned", "Paper"):
            model = ARNSGEPClassifier(random_state=0, **OURS[method]).fit(*train)  # compiles
            _, seconds = timed(model.fit, *train)
            ours = seconds / model.n_evaluations_
            times = seconds, round(ours * 1e6), f"{theirs / ours:.0f}x"
            yield n_rows, method, model.n_evaluations_, *times, model.score(*test)


def speed():
    times = "Fit (s)", "Per individual (µs)", "Faster by"
    print_table(["Rows", "Method", "Individuals", *times, "Accuracy on new rows"], speed_rows())


def main():
    accuracy()
    speed()


if __name__ == "__main__":
    run(main, accuracy, speed)
