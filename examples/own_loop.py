"""A hand-written DEAP loop evolves each rule, and sequential covering makes a model of them."""

import random

from deap_hc import Evaluator, make_toolbox, tools
from deap_hc.algorithms import sequential_covering
from deap_hc.datasets import make_transposons


def evaluated(rules, toolbox):
    new = [rule for rule in rules if not rule.fitness.valid]
    for rule, values in zip(new, toolbox.map(toolbox.evaluate, new), strict=True):
        rule.fitness.values = values
    return rules


def evolve(toolbox, monitor):
    population = evaluated(toolbox.population(n=40), toolbox)
    for _ in range(10):
        children = tools.varSimilar(toolbox.select(population, 38), toolbox, cxpb=0.9, mutpb=0.3)
        population = toolbox.elite(population, 2) + evaluated(children, toolbox)
    return toolbox.best(population)


random.seed(0)
train, test = make_transposons(500), make_transposons(500, random_state=1)
evaluator = Evaluator(train.X, train.y, hierarchy=train.hierarchy)
model = sequential_covering(make_toolbox(evaluator, ("hF", "PC")), evolve)
print(f"{model.text(max_rules=3)}\nhF on new rows: {model.score(test.X, test.y):.3f}")
