"""HC-WGA: trade accuracy against size with the weights of two objectives."""

from sklearn.model_selection import train_test_split

from deap_hc import HCWGAClassifier
from deap_hc.datasets import make_transposons

data = make_transposons(n_samples=1000)  # simulated; load_pgsb() gives the thesis's data
X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=0)

for weights in [(0.8, 0.2), (0.5, 0.5), (0.2, 0.8)]:
    clf = HCWGAClassifier(("hF", "PC"), weights, hierarchy=data.hierarchy, random_state=0)
    clf.fit(X, y)
    print(f"weights {weights}: hF {clf.score(X_test, y_test):.3f} from {len(clf.rules_)} rules")
