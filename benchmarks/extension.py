"""What it costs to change a part: an objective, an operator, the loop, the number of workers.

All on the training rows of PGSB's first fold. Run as
``python -m benchmarks.extension [parts | stock_loop | pymoo_loop | workers]``.
"""

import gc
import random
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from deap import algorithms
from deap import tools as stock

from benchmarks.common import print_table, run, timed
from benchmarks.plain_deap import make_plain_toolbox
from deap_hc import Evaluator, HCLGAClassifier, RuleStats, make_toolbox
from deap_hc.algorithms import NSGA2, NSGA2_OPERATORS, GeneticAlgorithm
from deap_hc.algorithms.pymoo import PymooEvolution
from deap_hc.datasets import load_pgsb

N_SEEDS, N_GENERATIONS = 7, 50


@cache
def training_rows() -> tuple[Any, Any]:
    data = load_pgsb()
    train, _ = data.folds[0]
    return data.X.iloc[train], data.y[train]


def purity(stats: RuleStats) -> Any:
    return stats.label_counts.max(axis=1) / stats.n_covered.clip(min=1)


def entropy(stats: RuleStats) -> Any:
    shares = stats.label_counts / stats.n_covered.clip(min=1)[:, None]
    return (shares * np.log(shares.clip(min=1e-12))).sum(axis=1)


def compactness(stats: RuleStats, n_columns: int) -> Any:
    """A costly objective: how near the covered rows lie to their median, on some columns."""
    X = stats.X[:, :n_columns]
    covered = (X[mask] if mask.any() else X for mask in stats.masks)
    return np.array([-np.abs(rows - np.median(rows, axis=0)).mean() for rows in covered])


def drop_one(rule: Any) -> tuple[Any]:
    if len(rule) > 1:
        rule.pop(random.randrange(len(rule)))
    return (rule,)


def print_generations(title: str, runs: dict[str, Callable[[], Any]]) -> None:
    """Time each run in turn, seed after seed, and print the medians against the first's."""
    seconds = np.empty((N_SEEDS + 1, len(runs)))
    for seed in range(N_SEEDS + 1):
        for column, evolve in enumerate(runs.values()):
            random.seed(seed)
            seconds[seed, column] = timed(evolve)[1]
    each = np.median(seconds[1:], axis=0) / (N_GENERATIONS + 1)  # the first round loads kernels
    rows = ([n, f"{1e3 * s:.2f}", f"{s / each[0]:.2f}"] for n, s in zip(runs, each, strict=True))
    print_table([title, "ms a generation", "Ratio"], rows)


def parts() -> None:
    evaluator = Evaluator(*training_rows())

    def loop(objective: Any = "hF", **operators: Any) -> Callable[[], Any]:
        toolbox = make_toolbox(evaluator, (objective, "PC"), operators=operators)
        return partial(GeneticAlgorithm(n_generations=N_GENERATIONS, patience=None), toolbox)

    runs = {
        "Nothing (hF and PC)": loop(),
        "Objective: purity, in numpy": loop(purity),
        "Objective: entropy, in numpy": loop(entropy),
        "`mutate`: plain Python": loop(mutate=drop_one),
        "`select`: DEAP's `selTournament`": loop(select=partial(stock.selTournament, tournsize=3)),
    }
    print_generations("Changed", runs)


def stock_loop() -> None:
    evaluator = Evaluator(*training_rows())

    def loop(toolbox: Any) -> Callable[[], Any]:
        toolbox.register("select", stock.selTournament, tournsize=3)
        settings = 100, 100, 0.6, 0.3, N_GENERATIONS
        evolve = partial(algorithms.eaMuPlusLambda, verbose=False)
        return lambda: evolve(toolbox.population(n=100), toolbox, *settings)

    for title, repair in [("With local search", True), ("Without", False)]:
        ours = make_toolbox(evaluator, ("hF", "PC"), repair=repair)
        runs = {"Our rules": loop(ours), "Plain DEAP": loop(make_plain_toolbox(evaluator, repair))}
        print_generations(title, runs)


def pymoo_loop() -> None:
    from pymoo.algorithms.moo import nsga2

    toolbox = make_toolbox(Evaluator(*training_rows()), ("hF", "PC"), operators=NSGA2_OPERATORS)
    settings: dict[str, Any] = {"n_generations": N_GENERATIONS, "patience": None}
    runs = {
        "Default": partial(NSGA2(**settings), toolbox),
        "`algorithm=NSGA2`": partial(PymooEvolution(**settings, algorithm=nsga2.NSGA2), toolbox),
    }
    print_generations("NSGA-II", runs)


def workers() -> None:
    X, y = training_rows()

    def compare(name: str, objective: Any, budget: int, n_repeats: int = 1) -> list[str]:
        clf = HCLGAClassifier(("hF", objective), max_evaluations=budget, random_state=0)
        seconds, texts = [], set()
        for n_jobs in (1, 2) * n_repeats:
            gc.collect()  # else every other fit pays for fresh memory
            seconds.append(timed(clf.set_params(n_jobs=n_jobs).fit, X, y)[1])
            texts.add(str(clf.rules_))
        one, two = min(seconds[::2]), min(seconds[1::2])
        times = (f"{figure:.2f}" for figure in (one, two, one / two))
        return [name, f"{budget:,}", *times, str(len(texts) == 1)]

    cases = [("Purity", purity, 200_000, 2)]
    cases += [("Median of 64 columns", partial(compactness, n_columns=64), 100_000)]
    compare("Loads the kernels", purity, 300)
    header = ["Objective", "Evaluations", "One worker, s", "Two, s", "Speed-up", "Same rules"]
    print_table(header, (compare(*case) for case in cases))


def main() -> None:
    parts()
    stock_loop()
    pymoo_loop()
    workers()


if __name__ == "__main__":
    run(main, parts, stock_loop, pymoo_loop, workers)
