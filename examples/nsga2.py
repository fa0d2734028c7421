"""HC-NSGA2: a front of candidates for every rule, other choosers, and another pymoo algorithm."""

from pymoo.algorithms.moo.sms import SMSEMOA

from deap_hc import HCNSGA2Classifier
from deap_hc.datasets import make_transposons

train, test = make_transposons(500), make_transposons(500, random_state=1)
quick = {"hierarchy": train.hierarchy, "population_size": 30, "n_generations": 8, "random_state": 0}

clf = HCNSGA2Classifier(**quick).fit(train.X, train.y)
front = clf.fronts_[0]
print("The first rule's front, by", front.objectives)
for position, rule in enumerate(front):
    print("*" if position == front.chosen else " ", front.values[position].round(3), rule)

for title, settings in {
    "default": {},
    "knee": {"chooser": "knee"},
    "own chooser": {"chooser": lambda values: (values[:, 0] + values[:, 1] / 2).argmax()},
    "SMS-EMOA": {"algorithm": SMSEMOA},
}.items():
    clf = HCNSGA2Classifier(**quick, **settings).fit(train.X, train.y)
    print(f"{title}: hF {clf.score(test.X, test.y):.3f} with {len(clf.rules_)} rules")
