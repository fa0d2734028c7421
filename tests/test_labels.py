import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given
from scipy.sparse import eye_array
from sklearn.exceptions import DataConversionWarning

from deap_hc import Hierarchy
from deap_hc.labels import encode_labels

DIAMOND = Hierarchy({"b": "a", "c": "a", "d": ["b", "c"]})


def round_trip(y, *args, **options):
    targets = encode_labels(y, *args, **options)
    if targets.codec.multilabel:
        return targets.codec.decode_sets(targets.nodes.toarray() > 0)
    return targets.codec.decode(targets.codec.class_nodes[targets.codes])


@pytest.mark.parametrize(
    "y",
    [
        ["tree/oak", "moss", "tree", "tree/red oak"],
        ["1.10", "01", "NA", "nan", "1.1"],
        ["audio/AC\\/DC", "me\\@home", "back\\slash"],
        [3, 1, -2],
        [2**70, 1],
        [1.0, 2.0],
        [True, False],
        [1, "a"],
        np.array(["b/c", "a"]),
        np.array([2, 1], dtype=np.uint8),
        pd.Series(["b/c", "a"], dtype="category", index=[7, 7]),
        pd.Series(["b/c", "a"], dtype="string", index=["x", "y"]),
        pd.Series([3, 1], dtype="Int64"),
        pd.Series([True, False], dtype="boolean"),
        [["audio", "AC/DC"], ["moss", ""]],
        [[1, 2], [2, 1]],
        [[1, 1], [1, 1]],
        [{"a/x", "b"}, {"a"}],
        [{np.int64(1), np.int64(2)}, {np.int64(3)}],
        ["b@a/x", "a", "a\\@b@b"],
    ],
)
def test_labels_come_back_as_they_were_given(y):
    assert round_trip(y).tolist() == (y if isinstance(y, list) else y.tolist())
    if isinstance(y, np.ndarray):
        assert round_trip(y).dtype == y.dtype


@pytest.mark.parametrize("sep", [".", " > ", "::", "\\", "@"])
def test_other_separators(sep):
    codec = encode_labels([f"a{sep}b/c{sep}d", "e"], sep=sep).codec
    assert not codec.multilabel
    assert codec.decode(np.arange(4)).tolist() == ["a", "e", f"a{sep}b/c", f"a{sep}b/c{sep}d"]


def test_without_a_separator_labels_are_flat():
    assert encode_labels(["a/b", "a@c"], sep=None).codec.hierarchy.depths.tolist() == [1, 1]
    assert round_trip(["a/b", "a@c"], sep=None).tolist() == ["a/b", "a@c"]


@pytest.mark.parametrize(
    "y",
    [
        [("a", "x"), ("b",)],
        np.array([["a", "x"], ["b", ""]]),
        pd.DataFrame({"top": ["a ", "b"], "low": ["x", None]}),
        pd.DataFrame({"top": ["a", "b"], "low": ["x", None]}, dtype="string"),
    ],
)
def test_short_rows_of_parts_are_padded(y):
    assert round_trip(y).tolist() == [["a", "x"], ["b", ""]]


def test_sets_may_hold_tuples_of_parts():
    assert round_trip([{("a", "x/y"), ("b",)}]).tolist() == [{"a/x\\/y", "b"}]


def test_one_column_is_read_as_a_vector():
    with pytest.warns(DataConversionWarning):
        assert round_trip(np.array([["a/b"], ["c"]])).tolist() == ["a/b", "c"]


def test_spellings_of_one_node_are_one_class():
    targets = encode_labels(["a/b/", "a/b", "c", " a / b", "a/b"])
    assert targets.codec.classes.tolist() == ["a/b", "c"]
    assert targets.codes.tolist() == [0, 0, 1, 0, 0]
    assert round_trip(["a/b/d", "a/c/d", "a/c/d"], DIAMOND).tolist() == ["a/c/d"] * 3
    assert round_trip(["a/x @ b", "b"]).tolist() == ["b@a/x", "b"]


@pytest.mark.parametrize(
    ("y", "hierarchy", "sep", "expected"),
    [
        (["d"], DIAMOND, "/", ["a", "b", "c", "d"]),
        (["a/c/d"], DIAMOND, "/", ["a", "a/b", "a/c", "a/c/d"]),
        (["a.x"], Hierarchy.from_paths(["a/x", "a/y"]), ".", ["a", "a.x", "a.y"]),
        (["AC/DC"], Hierarchy({"rock": "art", "AC/DC": "rock"}), "/", ["art", "rock", "AC/DC"]),
        ([2, 3], Hierarchy({2: 1, 3: 1}), "/", [1, 2, 3]),
        ([2, 3], Hierarchy({2: "01", 3: "01"}), "/", ["01", 2, 3]),
        ([[2, 3]], Hierarchy({2: "a", 3: 2}), "/", [["a", "", ""], ["a", 2, ""], ["a", 2, 3]]),
    ],
)
def test_inner_nodes_are_written_like_the_classes(y, hierarchy, sep, expected):
    labels = encode_labels(y, hierarchy, sep=sep).codec.decode(np.arange(len(hierarchy)))
    assert labels.tolist() == expected
    again = encode_labels(labels, hierarchy, sep=sep)
    assert again.codec.class_nodes[again.codes].tolist() == list(range(len(hierarchy)))


def test_unseen_labels_hang_below_the_nodes_that_are_known():
    codec = encode_labels(["a/b/d"], DIAMOND).codec
    assert codec.hierarchy_for(["a/c"]) is DIAMOND
    grown = codec.hierarchy_for(["a/b/new/newer", "z"]).to_mapping()
    new = {"a/b/new": ["b"], "a/b/new/newer": ["a/b/new"], "z": []}
    assert grown == DIAMOND.to_mapping() | new


@given(twins.seeds, twins.shapes)
def test_rows_are_marked_with_all_their_ancestors(seed, shape):
    _, y, hierarchy = twins.random_problem(seed, shape, 12)
    targets, vectors = encode_labels(y, hierarchy), twins.class_vectors(y, hierarchy)
    assert (targets.nodes.toarray() == vectors).all()
    assert (targets.take(np.array([5, 2])).nodes.toarray() == vectors[[5, 2]]).all()
    assert (twins.class_vectors(round_trip(y, hierarchy), hierarchy) == vectors).all()


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (None, {}, "y is None"),
        ([], {}, "y is empty"),
        ("ab", {}, "shape is"),
        (eye_array(2), {}, "sparse"),
        (["a", None], {}, "Row 1 .* no label"),
        (["a", np.nan], {}, "Row 1 .* no label"),
        (["a", " "], {"sep": None}, "Row 1 .* no label"),
        (["a@b", "@"], {}, "Row 1 .* no label"),
        ([{"a"}, set()], {}, "Row 1 .* no label"),
        ([["a", "b"], []], {}, "Row 1 .* no label"),
        (pd.Series([1, None], dtype="Int64"), {}, "Row 1 .* no label"),
        ([0.5, 1.0], {}, "continuous"),
        ([np.inf, 1.0], {}, "continuous"),
        ([b"a"], {}, "Unknown label type"),
        (["a", {"b"}], {}, "Unknown label type"),
        ([{"a"}, "b"], {}, "Unknown label type"),
        ([["a"], "b"], {}, "Unknown label type"),
        ([[["a"], ["b"]], [["a"]]], {}, "lists of lists"),
        ([["a", "", "c"]], {}, "skips a level"),
        (np.eye(3), {}, "0/1 matrix"),
        (["a"], {"sep": ""}, "sep must be"),
        (["b/c"], {"hierarchy": DIAMOND}, "'b/c' is not in the hierarchy"),
        (["a"], {"hierarchy": {"a": None}}, "must be a Hierarchy"),
    ],
)
def test_bad_labels_name_the_cause(y, options, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(y, **options)
