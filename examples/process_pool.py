"""A costly objective in two processes: through ``n_jobs``, and as ``toolbox.map``."""

import random
import time

import numpy as np
from deap import algorithms

from deap_hc import Evaluator, HCLGAClassifier, ProcessPool, make_toolbox
from deap_hc.datasets import make_transposons


def compactness(stats):
    """How near the covered rows lie to their median."""
    covered = (stats.X[mask] if mask.any() else stats.X for mask in stats.masks)
    return np.array([-np.abs(rows - np.median(rows, axis=0)).mean() for rows in covered])


if __name__ == "__main__":  # needed where workers start by importing this file
    data, texts = make_transposons(400), []
    for n_jobs in (1, 2):
        clf = HCLGAClassifier(("hF", compactness), max_evaluations=2000, random_state=0)
        start = time.perf_counter()
        texts.append(str(clf.set_params(n_generations=5, n_jobs=n_jobs).fit(data.X, data.y).rules_))
        print(f"n_jobs={n_jobs}: {time.perf_counter() - start:.1f} s")
    print("The same rules:", texts[0] == texts[1])

    random.seed(0)
    toolbox = make_toolbox(Evaluator(data.X, data.y), ("hF", compactness))
    with ProcessPool(2) as pool:
        toolbox.register("map", pool.map)
        rules, _ = algorithms.eaMuPlusLambda(toolbox.population(n=50), toolbox, 50, 50, 0.6, 0.3, 6)
    print(toolbox.best(rules))
