"""The model front: the best decision list of each size, and plots of the fit."""

from matplotlib import pyplot

from deap_hc import HCNSGA2Classifier
from deap_hc.datasets import make_transposons
from deap_hc.experiments import plots

train, test = make_transposons(1000), make_transposons(500, random_state=1)
clf = HCNSGA2Classifier(hierarchy=train.hierarchy, max_rules=12, n_generations=20, random_state=0)
clf.fit(train.X, train.y)
print(clf.model_front_.table())

small = clf.model_front_.best(max_rules=5)
print(f"{small}\nhF on new rows: {small.score(test.X, test.y):.3f}")

figure, axes = pyplot.subplots(2, 2, figsize=(11, 8), layout="constrained")
plots.plot_convergence(clf, "hypervolume", ax=axes[0, 0])
plots.plot_rule_front(clf.fronts_[0], ax=axes[0, 1])
plots.plot_model_front(clf.model_front_, ax=axes[1, 0])
plots.plot_hierarchy(clf, test.X, test.y, ax=axes[1, 1])
figure.savefig("model_front.png")
