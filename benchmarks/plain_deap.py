"""The baseline: rules as one would write them in plain DEAP, with a numpy mask per rule.

It is written to be quick: only active conditions are stored, and columns are contiguous. The
objectives are hF and PC.
"""

import random

import numpy as np
from deap import base, creator, tools

from deap_hc import Evaluator

TEST_PROBABILITY, MAX_TRIES = 0.03, 100

creator.create("PlainFitness", base.Fitness, weights=(1.0, 1.0))
creator.create("PlainRule", list, fitness=creator.PlainFitness)


def make_plain_toolbox(evaluator: Evaluator, repair: bool) -> base.Toolbox:
    """Register operators on lists of ``(column, lower, upper)``, with the evaluator's limits."""
    data, min_coverage = evaluator.data, evaluator.min_coverage
    columns, codes = np.ascontiguousarray(data.X.T), data.targets.codes
    class_nodes, scales = data.codec.class_marks.toarray(), columns.std(axis=1).tolist()
    n_columns, n_rows = columns.shape

    def condition(column, row):
        value = columns.item(column, row)
        reach = random.random() * scales[column]
        bounds = [(-np.inf, value), (value, np.inf), (value - reach, value + reach)]
        return column, *random.choice(bounds)

    def individual():
        row, n = random.randrange(n_rows), round(TEST_PROBABILITY * n_columns)
        return creator.PlainRule(condition(c, row) for c in random.sample(range(n_columns), n))

    def covers(rule):
        mask = np.ones(n_rows, dtype=bool)
        for column, lower, upper in rule:
            if lower > -np.inf:
                mask &= columns[column] >= lower
            if upper < np.inf:
                mask &= columns[column] <= upper
        return mask

    def evaluate(rule):
        covered = codes[covers(rule)]
        if len(covered) < min_coverage:
            return 0.0, 0.0
        counts = np.bincount(covered, minlength=len(class_nodes)) @ class_nodes
        predicted = 2 * counts >= len(covered)
        score = 2 * counts[predicted].sum() / (predicted.sum() * len(covered) + counts.sum())
        return float(score), len(covered) / n_rows

    def searched(rule):
        for _ in range(MAX_TRIES if repair else 0):
            size = np.count_nonzero(covers(rule))
            if size < min_coverage:
                del rule[random.randrange(len(rule))]
            elif size > evaluator.max_coverage:
                rule.append(condition(random.randrange(n_columns), random.randrange(n_rows)))
            else:
                break
        return rule

    def mate(first, second):
        children = [], []
        for side, parent in enumerate((first, second)):
            for test in parent:
                children[side ^ (random.random() < 0.5)].append(test)
        first[:], second[:] = children
        return searched(first), searched(second)

    def mutate(rule):
        if random.random() < 0.5:
            rule.append(condition(random.randrange(n_columns), random.randrange(n_rows)))
        else:
            steps = (random.gauss(0, 0.2) * scales[column] for column, _, _ in rule)
            rule[:] = [(c, a - s, b + s) for (c, a, b), s in zip(rule, steps, strict=True)]
        return (searched(rule),)

    toolbox = base.Toolbox()
    toolbox.register("population", tools.initRepeat, list, individual)
    toolbox.register("evaluate", evaluate)
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    return toolbox
