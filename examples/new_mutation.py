"""A new mutation, compared with the thesis's on the same budget of evaluations."""

import random

from deap_hc import HCLGAClassifier, tools
from deap_hc.datasets import make_transposons


def mutDropOrChange(rule, evaluator):
    """Drop a random condition half the time, and otherwise mutate as usual."""
    if len(rule) > 1 and random.random() < 0.5:
        rule.pop(random.randrange(len(rule)))
        return (rule,)
    return tools.mutRule(rule, evaluator=evaluator)


train, test = make_transposons(500), make_transposons(500, random_state=1)
for name, operators in [("thesis", None), ("new", {"mutate": mutDropOrChange})]:
    clf = HCLGAClassifier(operators=operators, n_generations=20, max_evaluations=60_000)
    clf.set_params(random_state=0).fit(train.X, train.y)
    print(f"{name}: hF {clf.score(test.X, test.y):.3f}, {clf.rules_.n_conditions} conditions")
