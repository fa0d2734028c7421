import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from deap_hc.experiments.statistics import (
    against_control,
    all_pairs,
    correlation,
    friedman,
    mean_ranks,
    wilcoxon,
)

TIED_TABLES = arrays(
    int,
    st.tuples(st.integers(2, 9), st.integers(3, 6)),
    elements=st.integers(0, 4),
    fill=st.nothing(),
).map(lambda values: pd.DataFrame(values / 8).add_prefix("m"))


@given(TIED_TABLES)
def test_friedman_agrees_with_scipy(scores):
    assume((scores.nunique(axis=1) > 1).any())
    assert friedman(scores) == pytest.approx(tuple(stats.friedmanchisquare(*scores.to_numpy().T)))


@pytest.mark.parametrize("n", [6, 10, 60])
def test_wilcoxon_agrees_with_scipy(n):
    a, b = np.random.default_rng(n).random((2, n))
    assert wilcoxon(a, b) == pytest.approx(tuple(stats.wilcoxon(a, b)))
    assert wilcoxon(b, a) == wilcoxon(a, b)


def test_wilcoxon_by_hand_with_ties():
    # One tied pair goes, and six wins of six have the chance 2 / 2**6.
    assert wilcoxon([1, 2, 3, 4, 5, 6, 0.1 + 0.2], [0] * 6 + [0.3]) == (0, 1 / 32)
    assert wilcoxon([1, 2], [1, 2]) == (0, 1)
    a, b = np.random.default_rng(0).integers(0, 4, (2, 80))
    assert wilcoxon(a, b) == pytest.approx(tuple(stats.wilcoxon(a, b)))


def test_ranks_and_control_by_hand():
    scores = pd.DataFrame({"a": [0.9, 0.3], "b": [0.8, 0.1 + 0.2], "c": [0.7, 0.1]})
    assert mean_ranks(scores).to_dict() == {"a": 1.25, "b": 1.75, "c": 3}
    table = against_control(scores, "a")  # the standard error is sqrt(3 * 4 / (6 * 2)) = 1
    assert table["p"].tolist() == pytest.approx([0.61708, 0.08012], abs=1e-5)
    assert table["Finner"].tolist() == pytest.approx([0.61708, 1 - 0.91988**2], abs=1e-5)
    assert table["Li"].tolist() == pytest.approx([0.61708, 0.08012 / 0.46304], abs=1e-5)
    assert all_pairs(scores).loc["c", "a"] == pytest.approx(3 * 0.08012, abs=1e-4)


@given(TIED_TABLES, st.randoms())
def test_reordering_the_methods_changes_nothing(scores, random):
    names = list(scores)
    shuffled = scores[random.sample(names, len(names))]
    assert friedman(shuffled) == friedman(scores)
    assert all_pairs(shuffled).loc[names, names].equals(all_pairs(scores))
    assert against_control(shuffled, "m0").loc[names[1:]].equals(against_control(scores, "m0"))


def test_all_tied_and_two_methods():
    tied = pd.DataFrame(np.ones((4, 3)), columns=list("abc"))
    assert friedman(tied) == (0, 1)
    assert (all_pairs(tied) == 1).all(axis=None)
    assert (against_control(tied, "a")[["Finner", "Li"]] == 1).all(axis=None)
    assert friedman(pd.DataFrame({"a": [1] * 4, "b": [0] * 4})).statistic == 4


def test_many_methods_get_holm():
    scores = pd.DataFrame(np.random.default_rng(0).random((5, 11)))
    assert all_pairs(scores).attrs["correction"] == "Holm"
    assert all_pairs(scores.iloc[:, :4]).attrs["correction"] == "Bergmann-Hommel"


def test_refusals():
    scores = pd.DataFrame({"a": [1, 2], "b": [2, np.nan]})
    with pytest.raises(ValueError, match="two data sets"):
        friedman(scores[:1])
    with pytest.raises(ValueError, match="a score for every method"):
        friedman(scores)
    with pytest.raises(ValueError, match="'c' is not one"):
        against_control(scores.fillna(0), "c")
    with pytest.raises(ValueError, match="missing"):
        wilcoxon(scores["a"], scores["b"])
    with pytest.raises(ValueError, match="same length"):
        wilcoxon([1], [1, 2])


def test_normality_chooses_the_correlation():
    x, noise = np.random.default_rng(1).normal(size=(2, 100))
    y = x + noise
    expected = (*stats.pearsonr(x, y), stats.shapiro(x).pvalue, stats.shapiro(y).pvalue)
    assert correlation(x, y) == ("Pearson", *expected)
    assert correlation(x, np.exp(y))[:3] == ("Spearman", *stats.spearmanr(x, y))
    assert correlation(x, np.ones(100)).test == correlation([1, 2], [2, 1]).test == "none"


@pytest.mark.filterwarnings("error")
def test_correlation_of_a_large_sample():
    x = np.arange(6000.0)
    assert correlation(x, -x)[:2] == ("Spearman", pytest.approx(-1))
