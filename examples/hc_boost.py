"""HC-Boost: rules that vote, and the votes behind one answer."""

from sklearn.model_selection import train_test_split

from deap_hc import HCBoostClassifier
from deap_hc.datasets import make_transposons

data = make_transposons(n_samples=1000)  # simulated; load_pgsb() gives the thesis's data
X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=0)

clf = HCBoostClassifier(max_rules=30, max_conditions=4, hierarchy=data.hierarchy, random_state=0)
clf.fit(X, y)

print(clf.rules_.text(max_rules=5))
print(f"hF on new rows: {clf.score(X_test, y_test):.3f}")
print(clf.explain(X_test[:1], top=3).to_string())
print(clf.rules_.importances().head())
