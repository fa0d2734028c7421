"""DEAP's own SPEA2 and (mu + lambda) loop find a front of rules."""

import random

from deap import algorithms, tools

from deap_hc import Evaluator, make_toolbox
from deap_hc.datasets import make_transposons

random.seed(0)
data = make_transposons(500)
toolbox = make_toolbox(Evaluator(data.X, data.y), objectives=("hF", "PC"))
toolbox.register("select", tools.selSPEA2)

front = tools.ParetoFront(similar=lambda a, b: a.fitness == b.fitness)
statistics = tools.Statistics(lambda rule: rule.fitness.values[1])
statistics.register("widest", max)
population = toolbox.population(n=40)
algorithms.eaMuPlusLambda(population, toolbox, 40, 40, 0.6, 0.3, 15, statistics, front)

for rule in front:
    print("hF {:.3f}, PC {:.3f}:".format(*rule.fitness.values), rule)
