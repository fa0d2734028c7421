"""HC-LGA: among the rules that are nearly the most accurate, take the one that covers most."""

from sklearn.model_selection import train_test_split

from deap_hc import HCLGAClassifier, load_model, metrics
from deap_hc.datasets import make_transposons

data = make_transposons(n_samples=1000)  # simulated; load_pgsb() gives the thesis's data
X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=0)

clf = HCLGAClassifier(("hF", "PC"), (0.05, 0.005), hierarchy=data.hierarchy, random_state=0)
clf.fit(X, y).save("model.json")

model = load_model("model.json")
print(model.text(max_rules=5))
for level, f in metrics.level_f(y_test, model.predict(X_test)).items():
    print(f"level {level}: F {f:.3f}")
