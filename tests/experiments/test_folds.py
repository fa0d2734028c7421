import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from deap_hc.experiments import with_folds, with_test_file
from deap_hc.io import Dataset, read_dataset


def labelled(y):
    return Dataset(pd.DataFrame({"x": range(len(y))}), np.array(y, dtype=object))


def test_folds_are_those_of_scikit_learn():
    y = np.random.default_rng(0).choice(["b/x", "a", "b/y"], 90)
    expected = StratifiedKFold(10, shuffle=True, random_state=0).split(y, y)
    assert [t.tolist() for _, t in with_folds(labelled(y)).folds] == [
        t.tolist() for _, t in expected
    ]


@pytest.mark.filterwarnings("error")
@given(st.lists(st.sampled_from(["a", "b/x", "b/y", "c", "a@b/x", "d@c"]), min_size=4, max_size=30))
def test_every_row_is_tested_once_whatever_the_labels(y):
    folds = with_folds(labelled(y), 4).folds
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert len(test)
        assert sorted([*train, *test]) == list(range(len(y)))


def test_a_rare_label_of_multi_label_rows_reaches_every_fold():
    y = [f"common/{i}@rare" for i in range(5)] + [f"common/{i % 3 + 5}" for i in range(95)]
    assert [(test < 5).sum() for _, test in with_folds(labelled(y), 5).folds] == [1] * 5


def test_the_last_file_is_the_test_set(tmp_path):
    files = [tmp_path / f"{name}.csv" for name in ("train", "valid", "test")]
    for file in files:
        file.write_text("x,y\n1,a\n2,b\n")
    [(train, test)] = with_test_file(read_dataset(files)).folds
    assert (train.tolist(), test.tolist()) == ([0, 1, 2, 3], [4, 5])
    with pytest.raises(ValueError, match="several files"):
        with_test_file(read_dataset(files[0]))


def test_too_few_rows():
    with pytest.raises(ValueError, match="the 3 rows of data in 10 folds"):
        with_folds(labelled(["a", "b", "a"]))
