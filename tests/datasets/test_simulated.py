import pytest
from sklearn.tree import DecisionTreeClassifier

from deap_hc.datasets import make_sequences, make_transposons
from deap_hc.metrics import hierarchical_f


def test_the_table_counts_the_sequences_of_the_same_seed():
    data, (sequences, labels) = make_transposons(30), make_sequences(30)
    assert list(data.y) == list(labels)
    assert list(data.X["ACG"]) == [sequence.count("ACG") for sequence in sequences]
    assert data.hierarchy.name("1/1/2") == "Gypsy"
    assert not data.X.equals(make_transposons(30, random_state=1).X)


def test_it_is_learnable_but_not_trivial():
    train, test = make_transposons(400), make_transposons(400, random_state=1)
    tree = DecisionTreeClassifier(max_leaf_nodes=20, random_state=0).fit(train.X, train.y)
    assert 0.7 < hierarchical_f(test.y, tree.predict(test.X)) < 0.95


def test_no_rows_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        make_transposons(0)
