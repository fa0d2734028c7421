import functools
import json
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from deap_hc.experiments.fingerprints import data_fingerprint, describe
from deap_hc.hierarchy import Hierarchy
from deap_hc.io import Dataset


def typed(source):
    space = {"__name__": "notebook", "functools": functools, "np": np}
    exec(source, space)
    return json.dumps(describe(space["f"]), sort_keys=True, allow_nan=False)


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda s: s + {}",
        "def f(s, k={}): return k",
        "def f(s, *, k={}): return k",
        "K = {}\ndef f(s): return [K for _ in s]",
        "K = np.array([{}, np.inf])\ndef f(s): return K",
        "def g(s): return f(s) + {}\ndef f(s): return g(s)",
        "f = (lambda k: lambda s: k)({})",
        "f = functools.partial(max, {})",
        "@functools.cache\ndef f(s): return s in {{0, {}}}",
        "class C:\n def __call__(self): return {}\nf = C()",
        "class C:\n @staticmethod\n def g(): return {}\nf = C()",
        "class C:\n @property\n def g(self): return {}\nf = C()",
        "class C:\n def g(self): return self.k\nc = C(); c.k = {}; f = c.g",
        "f = np.random.RandomState({})",
    ],
)
def test_a_change_in_the_users_code_shows_and_a_comment_does_not(source):
    assert typed(source.format(1)) == typed("# moved down\n" + source.format(1))
    assert typed(source.format(1)) != typed(source.format(2))


def test_settings_count_unless_they_have_no_effect():
    def forest(**params):
        return describe(make_pipeline(RandomForestClassifier(**params)))

    assert forest() == forest(n_jobs=2, verbose=1) != forest(max_depth=3)
    assert describe(["no_such:thing", threading.Lock()]) == ["no_such:thing", "lock"]


def test_everything_but_the_name_is_in_a_data_fingerprint():
    X = pd.DataFrame({"x": [1.0, np.nan], "c": pd.Categorical(["u", "v"])})
    data = Dataset(X, np.array(["a", "b"], dtype=object), Hierarchy({"a": None, "b": None}))
    changed = [
        replace(data, X=X.fillna({"x": 0})),
        replace(data, X=X[::-1]),
        replace(data, X=X.rename(columns={"x": "z"})),
        replace(data, X=X.assign(c=X["c"].cat.as_ordered())),
        replace(data, y=data.y[::-1]),
        replace(data, hierarchy=Hierarchy({"b": "a"})),
    ]
    assert len({data_fingerprint(d) for d in [data, *changed]}) == 7
    assert data_fingerprint(replace(data, name="other", X=X.copy())) == data_fingerprint(data)
