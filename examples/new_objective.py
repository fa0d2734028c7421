"""A new objective: a function from ``RuleStats`` to one value per rule, where higher is better."""

from deap_hc import HCGAClassifier
from deap_hc.datasets import make_transposons


def laplace(stats):
    """Purity, drawn towards chance for a rule that covers few rows."""
    return (stats.label_counts.max(axis=1) + 1) / (stats.n_covered + len(stats.classes))


train, test = make_transposons(500), make_transposons(500, random_state=1)
for name, objective in [("hF", "hF"), ("Laplace", laplace)]:
    clf = HCGAClassifier(objective, n_generations=30, random_state=0).fit(train.X, train.y)
    print(f"{name}: hF {clf.score(test.X, test.y):.3f} with {len(clf.rules_)} rules")
