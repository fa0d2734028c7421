"""How a study's time falls with a second process, and what its own bookkeeping costs."""

import tempfile
from pathlib import Path

from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from benchmarks.common import print_table, timed
from deap_hc import HCLGAClassifier
from deap_hc.datasets import load_pgsb, make_transposons
from deap_hc.experiments import Study


def main() -> None:
    """Print the speed-up on PGSB, and the cost of a run of a method that takes no time."""
    small = make_transposons(150)
    HCLGAClassifier().fit(small.X, small.y)  # fills the cache of compiled kernels
    study = Study([load_pgsb()], {"HC-LGA": HCLGAClassifier()}, only_folds=range(1, 9))
    (one, alone), (two, shared) = (timed(study.run, n_jobs=n) for n in (1, 2))
    print_table(
        ["HC-LGA, eight folds of PGSB", "Seconds", "Speed-up", "CPU s per fit", "Mean hF"],
        [
            [
                name,
                f"{seconds:.1f}",
                f"{alone / seconds:.2f}",
                *results.mean[["cpu_seconds", "hF"]].iloc[0],
            ]
            for name, results, seconds in [("1 process", one, alone), ("2 processes", two, shared)]
        ],
    )

    with tempfile.TemporaryDirectory() as folder:
        study = Study([small], {"Bayes": GaussianNB()}, seeds=range(10), output=Path(folder))
        folds = list(study.datasets[0].folds or ())
        _, peer = timed(cross_val_predict, GaussianNB(), small.X, small.y, cv=folds)
        rows = [["cross_val_predict, without scores", 100 * peer]]
        rows += [[name, 10 * timed(study.run, n_jobs=0)[1]] for name in ("Study", "Study, rerun")]
    print_table(["Naive Bayes, 150 rows", "ms per run"], [[name, round(ms)] for name, ms in rows])


if __name__ == "__main__":
    main()
