"""Rebuild the model that ``deap-hc te classify`` uses by default, from PGSB and REPBASE.

Run it from the repository's root: ``python -m scripts.build_te_model``.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from deap_hc import HCBoostClassifier, te
from deap_hc.datasets import load_pgsb, load_repbase

TARGET = Path(te.__file__).with_name("bundled_model.json")
MAX_BYTES = 2_000_000


def fit(X, y, verbose=False):
    """Train with the bundled model's settings."""
    estimator = HCBoostClassifier(
        max_rules=6500,
        max_conditions=5,
        search="full",
        n_generations=4,
        learning_rate=0.2,
        verbose=verbose,
    )
    return te.train(X, y, estimator, background=0.4, ragged=0.4, random_state=0)


def main():
    sets = load_pgsb(), load_repbase()
    X, y = pd.concat([data.X for data in sets]), np.concatenate([data.y for data in sets])
    model = fit(X, y, verbose=True)
    model.save(TARGET)
    size = TARGET.stat().st_size
    print(f"{len(model):,} rules with {model.n_conditions:,} conditions, in {size:,} bytes.")
    if size > MAX_BYTES:
        raise SystemExit(f"That is more than {MAX_BYTES:,} bytes: lower max_rules.")


if __name__ == "__main__":
    main()
