import importlib
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deap_hc.io import Dataset


@pytest.fixture
def probe(tmp_path, monkeypatch):
    """The Probe class, from a module that lies in the test's folder as a user's would."""
    shutil.copy(Path(__file__).with_name("probes.py"), tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("probes").Probe
    del sys.modules["probes"]


@pytest.fixture(scope="session")
def noisy():
    """Make a small hierarchical data set that no method gets all right."""

    def make(seed=0, name=None, n=90):
        rng = np.random.default_rng(seed)
        codes = np.arange(n) % 3
        X = pd.DataFrame(rng.normal(size=(n, 3)) + 2 * np.eye(3)[codes], columns=list("uvw"))
        y = np.array(["moss", "tree/oak", "tree/elm"], dtype=object)[codes]
        return Dataset(X.round(3), y, name=name or f"set{seed}")

    return make
