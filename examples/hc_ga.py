"""HC-GA: a decision list whose rules each maximise one objective."""

from sklearn.model_selection import train_test_split

from deap_hc import HCGAClassifier
from deap_hc.datasets import make_transposons

data = make_transposons(n_samples=1000)  # simulated; load_pgsb() gives the thesis's data
X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=0)

clf = HCGAClassifier(objective="hF", hierarchy=data.hierarchy, random_state=0).fit(X, y)

print(clf.rules_.text(max_rules=5))
print(f"hF on new rows: {clf.score(X_test, y_test):.3f}")
print(clf.explain(X_test[:3]).to_string())
