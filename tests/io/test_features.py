import numpy as np
import pandas as pd
import pytest

from deap_hc.io import read_features
from deap_hc.rules import Column, Schema


def test_columns_are_aligned_and_typed_by_the_schema(write):
    columns = Column("pH"), Column("code", "nominal", ("01", "1", "NA"))
    schema = Schema(columns, named=True)
    path = write("note;CODE;id;ph\nx;01;007;1,5\n3;1;8;\ny;NA;9;2\nz;n/a;9;2\nz;2;9;2\n")
    with pytest.warns(UserWarning, match="'code' holds '2', which the model has not seen"):
        X, ids = read_features(path, schema)
    np.testing.assert_array_equal(
        schema.encode(X), [[1.5, 0], [np.nan, 1], [2, 2], [2, np.nan], [2, -1]]
    )
    assert ids.tolist()[:2] == ["007", "8"]


def test_categories_that_were_not_text_are_recognised(write):
    fitted = pd.DataFrame({"flag": [False, True], "size": pd.Categorical([1, 2])})
    schema = Schema.infer(fitted)
    with pytest.warns(UserWarning, match="'size' holds 7"):
        X, ids = read_features(write("flag,size\nTRUE,1.0\nfalse,2\nTrue,7\n"), schema)
    assert schema.encode(X).tolist() == [[1, 0], [0, 1], [1, -1]]
    assert ids is None


def test_a_model_without_names_reads_by_position(write):
    schema = Schema.infer(np.zeros((1, 2)))
    for content in ("a,b\n1,2\n", "id,a,b,label\n7,1,2,u\n", "x1,x0\n2,1\n"):
        assert schema.encode(read_features(write(content), schema)[0]).tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="by position"):
        read_features(write("a\n1\n"), schema)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,z\n1,2\n", "no column 'X1'"),
        ("x,X1\noops,2\n", "Line 2.*'oops' is not a number"),
        ("x,X1\n1,2\n3\n", "Line 3 has 1 cell"),
    ],
)
def test_faults(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_features(write(content), Schema((Column("x"), Column("X1")), named=True))


@pytest.mark.parametrize("gap", ["", '""'])
def test_an_empty_row_in_the_only_column_is_a_missing_value(write, gap):
    X, _ = read_features(write(f"x\n1\n{gap}\n2\n\n"), Schema((Column("x"),), named=True))
    np.testing.assert_array_equal(X["x"], [1, np.nan, 2])
