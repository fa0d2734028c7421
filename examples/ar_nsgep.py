"""AR-NSGEP: a formula that finds a rare class, with and without tuned weights."""

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

from deap_hc import ARNSGEPClassifier

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "voltage": rng.uniform(200, 250, 2000),
        "current": rng.uniform(1, 16, 2000),
        "rating (W)": rng.choice([3000, 3500, 4000], 2000),
        "age": rng.integers(0, 30, 2000),
    }
)
y = np.where(X["voltage"] * X["current"] > X["rating (W)"], "trips", "holds")
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
print(f"{np.mean(y == 'trips'):.0%} of the circuits trip.")

for title, tuning in [("With tuned weights", True), ("The paper's method alone", False)]:
    model = ARNSGEPClassifier(tuning=tuning, random_state=0).fit(X_train, y_train)
    score = balanced_accuracy_score(y_test, model.predict(X_test))
    print(f"\n{title}: balanced accuracy {score:.3f} on new rows\n{model.rules_}")
