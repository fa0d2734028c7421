from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import eye_array

from deap_hc.rules import Column, Schema, TrainingSet
from deap_hc.rules.schema import MAX_CATEGORIES, MAX_COLUMNS

NAN = np.nan
SIZES = pd.CategoricalDtype(["S", "M", "L"], ordered=True)


def frame(values, dtype=None):
    return pd.DataFrame({"c": pd.Series(values, dtype=dtype)})


@pytest.mark.parametrize(
    ("values", "dtype", "kind", "categories", "encoded"),
    [
        ([2, None], "Int64", "numeric", (), [2, NAN]),
        ([1.5, None], "Float32", "numeric", (), [1.5, NAN]),
        ([0, 1.5], "Sparse[float]", "numeric", (), [0, 1.5]),
        ([Decimal("1.5"), None], object, "numeric", (), [1.5, NAN]),
        ([1, "0.30000000000000004", pd.NA], object, "numeric", (), [1, 0.1 + 0.2, NAN]),
        ([None, None], object, "numeric", (), [NAN, NAN]),
        ([True, False], bool, "nominal", (False, True), [1, 0]),
        ([True, None], "boolean", "nominal", (True,), [0, NAN]),
        (["b", None, "a"], "string", "nominal", ("a", "b"), [1, NAN, 0]),
        (["01", "1.10", "NA"], object, "nominal", ("01", "1.10", "NA"), [0, 1, 2]),
        ([30, 10], "category", "nominal", (10, 30), [1, 0]),
        ([np.inf, 1], "category", "nominal", (1.0, "inf"), [1, 0]),
        (["L", None, "S"], SIZES, "ordered", ("S", "M", "L"), [2, NAN, 0]),
        (pd.cut([1, 3], [0, 2, 4]), None, "ordered", ("(0, 2]", "(2, 4]"), [0, 1]),
    ],
)
def test_kinds_of_column(values, dtype, kind, categories, encoded):
    X = frame(values, dtype)
    assert Schema.infer(X).columns == (Column("c", kind, categories),)
    assert_array_equal(Schema.infer(X).encode(X)[:, 0], encoded)


def test_arrow_columns():
    pa = pytest.importorskip("pyarrow")
    columns = {
        "int": [2, None],
        "decimal": [Decimal("1.5"), None],
        "text": ["a", None],
        "bool": [True, None],
        "dictionary": pa.array(["a", None]).dictionary_encode(),
    }
    X = pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)
    assert_array_equal(Schema.infer(X).encode(X), [[2, 1.5, 0, 0, 0], [NAN] * 5])


@pytest.mark.parametrize(
    "X",
    [
        [[1.5, "b"], [None, "a"]],
        np.array([[1.5, "b"], [NAN, "a"]]),
        np.array([[1.5, "b"], [pd.NA, "a"]], dtype=object),
        [[1.5, 1], [pd.NA, 0]],
        np.array([[1.5, 1], [NAN, 0]], dtype=np.float32),
        np.ma.array([[1.5, 1], [9, 0]], mask=[[0, 0], [1, 0]]),
        pd.DataFrame([[1.5, "b"], [NAN, "a"]]),
    ],
)
def test_tables_without_names(X):
    schema = Schema.infer(X)
    assert (schema.names, schema.named) == (["x0", "x1"], False)
    assert_array_equal(schema.encode(X), [[1.5, 1], [NAN, 0]])


def test_categories_are_matched_by_value_and_unseen_ones_marked():
    nominal, ordered = Schema.infer(frame(["a", "b"])), Schema.infer(frame(["S"], SIZES))
    other_order = pd.CategoricalDtype(["z", "b", "a"])
    assert_array_equal(nominal.encode(frame(["b", "z", None], other_order))[:, 0], [1, -1, NAN])
    assert_array_equal(nominal.encode(frame([NAN]))[:, 0], [NAN])
    assert_array_equal(ordered.encode(frame(["L", "XXL"]))[:, 0], [2, NAN])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (frame([1, np.inf]), "'c' holds infinity in row 1"),
        (frame([1.5, "2,5"]), "'c' is numeric, but row 1 .* '2,5'"),
        (frame([*map(str, range(20)), "2O"]), "'c' is numeric, but row 20 .* '2O'"),
        (frame([f"{i}.5" for i in range(20)]), "'c' holds numbers as text"),
        (frame(pd.to_datetime(["2020-01-01"])), "'c' holds datetime"),
        (frame([[1], [2]]), "'c' holds lists"),
        (frame([1j]), "'c' holds complex"),
        (frame([f"id{i}" for i in range(MAX_CATEGORIES + 1)]), "10,001 categories"),
        (frame([]), "X is empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "'a' repeats"),
        (np.zeros((1, MAX_COLUMNS + 1)), "100,001 columns"),
        ([1, 2], "Expected 2D"),
    ],
)
def test_bad_tables_name_the_cause(X, message):
    with pytest.raises(ValueError, match=message):
        Schema.infer(X).encode(X)


def test_sparse_tables_are_refused():
    with pytest.raises(TypeError, match="dense data is required"):
        Schema.infer(eye_array(2))


@pytest.mark.parametrize(
    ("fitted", "given", "message"),
    [
        (["a", "b"], ["b", "a"], "same order"),
        (["a", "b"], ["a", "z"], "unseen at fit time:\n- z\n.*\n- b"),
        ([0, 1], [1, 0], "same order"),
        ([1, 0], [0, 1], "same order"),
        ([0, 1], [0], "X has 1 features"),
    ],
)
def test_other_columns_are_refused(fitted, given, message):
    schema = Schema.infer(pd.DataFrame(0, [0], fitted))
    with pytest.raises(ValueError, match=message):
        schema.encode(pd.DataFrame(0, [0], given))


@pytest.mark.parametrize(
    ("fitted", "given", "message"),
    [
        (["1", "2"], [1], "another type"),
        ([True], ["True"], "another type"),
        ([1.0], ["one"], "is numeric, but row 0"),
        ([1.0], pd.to_datetime(["2020-01-01"]), "is numeric, but now holds datetime"),
    ],
)
def test_a_column_cannot_change_its_type(fitted, given, message):
    with pytest.raises(ValueError, match=message):
        Schema.infer(frame(fitted)).encode(frame(given))


def test_rows_and_labels_are_paired_by_position():
    X, y = frame([1, 2, 3]).set_axis([2, 1, 0]), pd.Series(["a", "b", "c"])
    data = TrainingSet.of(X, y).take(np.array([2, 0]))
    assert (data.X.tolist(), data.targets.codes.tolist()) == ([[3], [1]], [2, 0])
    with pytest.raises(ValueError, match="3 rows, but y has 2"):
        TrainingSet.of(X, y[:2])
