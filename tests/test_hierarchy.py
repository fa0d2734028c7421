import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from deap_hc.hierarchy import MAX_DEPTH, MAX_NODES, Hierarchy, join_path, split_path

DIAMOND = Hierarchy({"b": "a", "c": "b", "d": ["a", "c"]})
parts = st.lists(st.text("ab /\\@.>\n", min_size=1).map(str.strip).filter(bool), min_size=1)


@given(parts, st.sampled_from(["/", ".", "@", " > ", "b"]))
def test_a_path_survives_joining_and_splitting(parts, sep):
    if sep == " > ":
        parts = [part.replace(">", "c") + " > d" for part in parts]
    assert split_path(join_path(parts, sep), sep) == tuple(parts)


@pytest.mark.parametrize(
    ("path", "sep"), [("/a//b c/", "/"), (" a / b c ", "/"), ("a\\b c", "\\"), ("a::b c", "::")]
)
def test_splitting_ignores_empty_parts_and_stray_spaces(path, sep):
    assert split_path(path, sep) == ("a", "b c")
    assert join_path(["a ", "b c"], sep) == f"a{sep}b c"


def test_a_node_is_its_whole_path():
    tree = Hierarchy.from_paths(["car/other", "boat/other", ["audio", "AC/DC"]])
    assert tree.nodes == ("car", "boat", "audio", "car/other", "boat/other", "audio/AC\\/DC")
    assert tree.depths.tolist() == [1, 1, 1, 2, 2, 2]
    assert tree.path("audio/AC\\/DC") == ("audio", "AC/DC")
    assert repr(tree) == "<Hierarchy: tree, 6 nodes, 2 levels>"


def test_paths_may_be_padded_or_numbers():
    tree = Hierarchy.from_paths([["a", ""], ["a", None], ["b", np.nan], [1, 2], 3])
    assert set(tree.nodes) == {"a", "b", "1", "1/2", "3"}


def test_ids_may_be_numbers_and_a_missing_parent_is_the_top():
    tree = Hierarchy({1: np.nan, 2: 1, 3: [1]}, names={1: "one"})
    assert tree.to_mapping() == {"1": [], "2": ["1"], "3": ["1"]}
    assert tree.name("1") == "one"


def test_depth_and_weight_in_a_dag():
    assert not DIAMOND.is_tree
    assert DIAMOND.depths.tolist() == [1, 2, 3, 4]
    assert DIAMOND.weights.tolist() == [0.75, 0.5625, 0.421875, 0.75 * (0.75 + 0.421875) / 2]
    assert DIAMOND.path("d") == ("a", "d")


def test_edges_leave_out_the_root():
    edges = [("root", "a"), ("a", "b"), ("b", "c"), ("a", "d"), ("c", "d"), ("c", "d")]
    assert Hierarchy.from_edges(edges, root="root") == DIAMOND
    assert hash(Hierarchy.from_edges(edges, root="root")) == hash(DIAMOND)
    assert DIAMOND != "abcd"
    with pytest.raises(ValueError, match="root 'a' cannot be a child"):
        Hierarchy.from_edges(edges, root="a")


def test_naming_gives_a_copy():
    named = DIAMOND.with_names({"a": "Animals", "z": "ignored"})
    assert (named.name("a"), named.name("b"), DIAMOND.name("a")) == ("Animals", "b", "a")
    assert named != DIAMOND


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Hierarchy({"a": "b", "b": "c", "c": "a"}), "cycle: a -> c -> b -> a"),
        (lambda: Hierarchy({"a": "a"}), "cycle: a -> a"),
        (lambda: Hierarchy({"a": None}, sep=""), "separator"),
        (lambda: Hierarchy(dict.fromkeys(range(MAX_NODES + 1))), "50,000 classes"),
        (lambda: Hierarchy({i + 1: i for i in range(MAX_DEPTH)}), "101 levels"),
        (lambda: Hierarchy.from_paths(["a/" * 100_000]), "100000 levels"),
        (lambda: DIAMOND.index("z"), "'z' is not in the hierarchy"),
    ],
)
def test_errors_name_the_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_too_many_ancestors_are_refused(monkeypatch):
    monkeypatch.setattr("deap_hc.hierarchy.MAX_ANCESTOR_LINKS", 5)
    with pytest.raises(ValueError, match="pairs of node and ancestor"):
        Hierarchy(DIAMOND.to_mapping()).ancestors.toarray()


@given(twins.seeds)
def test_random_dags_equal_their_twins(seed):
    rng = np.random.default_rng(seed)
    dag = twins.random_hierarchy(rng, dag=True)
    above = twins.class_vectors(dag.nodes, dag)
    assert all(up < node for node, parents in enumerate(dag.parents) for up in parents)
    assert (dag.ancestors.toarray() == above).all()
    assert dag.weights == pytest.approx([twins.weight(node, dag) for node in dag.nodes])

    proba = rng.random((3, len(dag)))
    assert dag.cap_by_parents(proba).tolist() == [[row[up].min() for up in above] for row in proba]
    members = proba > 0.5
    ends = [[row[i] and (row & above[:, i]).sum() == 1 for i in range(len(dag))] for row in members]
    assert (dag.most_specific(members).toarray() == ends).all()


def test_the_chosen_node_is_the_deepest_majority_or_the_likeliest_at_the_top():
    tree = Hierarchy.from_paths(["a/x", "b", "c"])
    shares = np.array([[0.6, 0.4, 0, 0.5], [0.9, 0.1, 0, 0.49], [0.4, 0.3, 0.3, 0.4], [0, 0, 1, 0]])
    assert [tree.nodes[i] for i in tree.deepest_majority(shares)] == ["a/x", "a", "a", "c"]
