import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deap_hc.io import arff, read_dataset

TREE = """@RELATION 'yeast'

@ATTRIBUTE a/b=c+  NUMERIC
@ATTRIBUTE a/b=c+  numeric
@ATTRIBUTE failed  {2,1}
@ATTRIBUTE Class   HIERARCHICAL 01/02,01,1,01,01/03
@DATA
1.5,?,1,01/02@1
-2,3,?,01
"""
DAG = """@relation go
@attribute gene key
@attribute class hierarchical root/a,root/b,a/c,b/c
@attribute x numeric
@data
g1,c,1
g2,a@b,2
"""
WEKA = r"""% A comment, with an apostrophe's worth of trouble
@relation "my data"
@attribute 'pH (soil)' real % another
@attribute "it's" {'dark, red', 'say \'hi\'', 50%}
@attribute note string
@attribute class{TCP/IP,me@home}
@data
% a comment
1.5, 'dark, red', '100 %', TCP/IP % and another
?, 'say \'hi\'', "b", me@home
{0 2, 1 50%, 2 b}
{2 'b', 3 me@home}
"""
KEEL = """@relation k
@attribute Class {positive, negative}
@attribute a-1 real[0.0,1.0]
@attribute b integer [1, 5]
@attribute unused real [0, 0]
@inputs a-1, b
@output Class
@data
positive , .400, 1, 0
negative, 5.0E-4, <null>, 0"""


def test_clus_tree(read):
    data = read(TREE.replace("\n", "\r\n"))
    assert list(data.X) == ["a/b=c+", "a/b=c+_2", "failed"]
    np.testing.assert_array_equal(data.X.iloc[:, :2], [[1.5, np.nan], [-2, 3]])
    assert data.X["failed"].cat.categories.tolist() == ["2", "1"]
    assert data.X["failed"].cat.codes.tolist() == [1, -1]
    assert list(data.y) == ["01/02@1", "01"]
    assert set(data.hierarchy.nodes) == {"01", "1", "01/02", "01/03"}


def test_clus_dag(read):
    data = read(DAG)
    assert data.hierarchy.to_mapping() == {"a": [], "b": [], "c": ["a", "b"]}
    assert (list(data.X), list(data.y), list(data.ids)) == (["x"], ["c", "a@b"], ["g1", "g2"])


def test_a_tree_that_lists_only_its_second_level_is_no_dag(read):
    data = read("@attribute x real\n@attribute c hierarchical a/x,b/x\n@data\n1,a/x\n")
    assert set(data.hierarchy.nodes) == {"a", "b", "a/x", "b/x"}


def test_weka(read):
    data = read(WEKA)
    np.testing.assert_array_equal(data.X["pH (soil)"], [1.5, np.nan, 2, 0])
    assert data.X["it's"].tolist() == ["dark, red", "say 'hi'", "50%", "dark, red"]
    assert data.X["note"].tolist() == ["100 %", "b", "b", "b"]
    assert list(data.y) == [r"TCP\/IP", r"me\@home"] * 2
    assert (data.sep, list(data.labels_as_typed())) == (None, ["TCP/IP", "me@home"] * 2)


def test_declared_values_that_share_a_first_part_are_paths(read):
    assert list(read("@attribute x real\n@attribute c {a/b,a/c}\n@data\n1,a/b\n").y) == ["a/b"]


@pytest.mark.parametrize("row", ["{1 5, 2 a}", "{2 5, 3 a}"])
def test_sparse_rows_count_as_weka_or_clus_does(read, row):
    header = "@attribute x real\n@attribute y real\n@attribute c hierarchical a\n@data\n"
    assert read(header + row).X.iloc[0].tolist() == [0, 5]


def test_keel(read):
    data = read(KEEL)
    assert list(data.X) == ["a-1", "b"]
    np.testing.assert_array_equal(data.X, [[0.4, 1], [0.0005, np.nan]])
    assert list(data.y) == ["positive", "negative"]


def test_options_override_the_header(read):
    data = read(TREE.replace("3,?", "3,2"), target="failed", nominal=["a/b=c+"])
    assert (list(data.y), data.hierarchy, data.X.shape[1]) == (["1", "2"], None, 2)
    assert data.X["a/b=c+"].tolist() == ["1.5", "-2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TREE.replace("-2", "two"), r"Line 9 \(row 2\), column 'a/b=c\+': 'two' is not a number"),
        (TREE.replace("?,1,", "?,3,"), "Line 8.*'3' is not among the declared"),
        (TREE.replace("?,01\n", "?,02\n"), "Line 9.*'02' is not in the hierarchy"),
        (TREE.replace("?,01\n", "?,?\n"), "Line 9.*no label"),
        (TREE.replace("-2,", ""), "Line 9 has 3 cells"),
        (TREE.replace("{2,1}", "{2,1"), "Line 5.*closing brace"),
        (TREE.replace("numeric", "relational"), "Line 4.*not supported"),
        (TREE.replace("@DATA\n", ""), "Line 7.*out of place"),
        (TREE[: TREE.index("@DATA")], "Line 6.*before @data"),
        (TREE[: TREE.index("1.5")], "Line 7.*no rows"),
        (DAG.replace("b/c", "c/a"), "Line 3.*cycle"),
        (KEEL.replace("a-1, b", "a-1, c"), "Line 6.*no attribute 'c'"),
        (KEEL.replace("@output Class", "@outputs Class, unused"), "Name one"),
        (WEKA.replace("{0 2", "{9 2"), "Line 11.*number 9"),
        (WEKA.replace("{0 2", "{1 2"), "Line 11.*once"),
        (WEKA.replace('"b"', '"b'), "Line 10.*quote"),
    ],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_files_with_different_hierarchies_are_not_joined(write):
    with pytest.raises(ValueError, match="hierarchy differs"):
        read_dataset([write(TREE, "a.arff"), write(TREE.replace("01/03", "9"), "b.arff")])


def test_sparse_rows_have_a_limit(read, monkeypatch):
    monkeypatch.setattr(arff, "MAX_SPARSE_CELLS", 10)
    with pytest.raises(ValueError, match="limit"):
        read(WEKA)


@pytest.mark.parametrize("piece", ["'", " ", "\\'", "'a ", " '\\", "%", "{", "1", "a,"])
@pytest.mark.parametrize("place", ["real", "1.5", "{0 2"])
def test_long_runs_do_not_hang(read, piece, place):
    try:
        assert len(read(WEKA.replace(place, place + piece * 30_000 + "%")).y) == 4
    except ValueError as error:
        assert "Line" in str(error)  # noqa: PT017


DAMAGE = st.sampled_from(["", *"'\"{}%,@/\\\n ?[é\0", "@data\n", "@attribute ", "root/", "9" * 30])


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=500)
@given(
    content=st.sampled_from([TREE, DAG, WEKA, KEEL]),
    edits=st.lists(st.tuples(st.integers(0, 400), st.integers(0, 12), DAMAGE), max_size=3),
    keep=st.integers(20, 1500),
)
def test_a_damaged_file_gives_data_or_a_line_number(read, content, edits, keep):
    for start, length, new in edits:
        start %= len(content)
        content = content[:start] + new + content[start + length :]
    try:
        data = read(content[:keep])
    except ValueError as error:
        assert re.search(r"Line \d+", str(error))  # noqa: PT017
    else:
        assert len(data.X) == len(data.y) > 0


def test_every_benchmark_file_equals_a_plain_split(data_dir):
    paths = [*data_dir.glob("hmc/*.arff"), *data_dir.glob("keel/*.dat")]
    assert paths
    for path in paths:
        header, body = re.split(r"(?im)^@data\s*$", path.read_text())
        cells = np.array(
            [line.replace(" ", "").split(",") for line in body.strip().splitlines()], object
        )
        data = read_dataset(path)
        assert data.X.shape == (len(cells), header.lower().count("@attribute") - 1)
        assert list(data.y) == list(cells[:, -1])
        is_numeric = np.array([dtype.kind == "f" for dtype in data.X.dtypes])
        numbers, words = cells[:, :-1][:, is_numeric], cells[:, :-1][:, ~is_numeric]
        expected = np.where(numbers == "?", "nan", numbers).astype(float)
        np.testing.assert_allclose(data.X.loc[:, is_numeric], expected, rtol=1e-15)
        nominal = data.X.loc[:, ~is_numeric].to_numpy(object, na_value="?")
        np.testing.assert_array_equal(nominal, words)


@pytest.mark.parametrize(
    ("name", "n_nodes"),
    [
        ("church_FUN.train", 499),
        ("eisen_FUN.train", 461),
        ("pheno_FUN.train", 455),
        ("eisen_GO.train", 3573),
        ("Enron_corr_test", 56),
        ("ImCLEF07A_Test", 96),
    ],
)
def test_benchmark_hierarchies(data_dir, name, n_nodes):
    hierarchy = read_dataset(data_dir / "hmc" / f"{name}.arff").hierarchy
    assert (len(hierarchy), hierarchy.is_tree) == (n_nodes, "GO" not in name)
