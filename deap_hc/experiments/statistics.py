"""Tests that compare methods (Demšar 2006), and the correlation between objectives.

``scores`` is a table with a row per data set and a column per method; higher is better.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from deap_hc._types import Floats
from deap_hc.experiments import corrections

_DECIMALS = 12  # scores that differ only by rounding error are ties
_SHAPIRO_LIMIT = 5000  # above it, scipy's p-value is not accurate


class Significance(NamedTuple):
    """A test statistic and its two-sided p-value."""

    statistic: float
    p_value: float


class Correlation(NamedTuple):
    """A correlation, the test that gave it, and the Shapiro-Wilk p-values that chose the test."""

    test: str
    coefficient: float
    p_value: float
    normality_x: float
    normality_y: float


def wilcoxon(a: ArrayLike, b: ArrayLike) -> Significance:
    """Compare two methods' paired scores by the signed-rank test. Tied pairs are left out."""
    first, second = _paired(a, b)
    differences = np.round(first - second, _DECIMALS)
    differences = differences[differences != 0]
    if not len(differences):
        return Significance(0.0, 1.0)
    result = stats.wilcoxon(differences)
    return Significance(float(result.statistic), float(result.pvalue))


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """Rank the methods on each data set, from 1 for the best, and average. Ties share ranks."""
    return _ranks(scores).mean()


def friedman(scores: pd.DataFrame) -> Significance:
    """Test whether any of the methods differ, by Friedman's chi-squared, corrected for ties."""
    # scipy's version refuses two methods, and gives NaN where all are tied.
    k = scores.shape[1]
    centred = _ranks(scores).to_numpy() - (k + 1) / 2
    if not centred.any():
        return Significance(0.0, 1.0)
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return Significance(float(statistic), float(stats.chi2.sf(statistic, k - 1)))


def against_control(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    """Compare each method's mean rank with the control's.

    Returns
    -------
    DataFrame
        A row per other method: ``rank``, ``p``, and the adjusted ``Finner`` and ``Li``.
    """
    ranks = mean_ranks(scores)
    if control not in ranks:
        raise ValueError(f"The control {control!r} is not one of the methods.")
    others = ranks.drop(control)
    p = _rank_p_values(others.to_numpy() - ranks[control], scores)
    return pd.DataFrame(
        {"rank": others, "p": p, "Finner": corrections.finner(p), "Li": corrections.li(p)}
    )


def all_pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare the mean ranks of all pairs, and give the square table of adjusted p-values.

    The adjustment is Bergmann-Hommel's for up to 10 methods, and Holm's above that.
    ``attrs["correction"]`` names it.
    """
    ranks = mean_ranks(scores).to_numpy()
    first, second = np.array(list(combinations(range(len(ranks)), 2))).T
    p = _rank_p_values(ranks[first] - ranks[second], scores)
    few = len(ranks) <= corrections.BERGMANN_HOMMEL_LIMIT
    adjust = corrections.bergmann_hommel if few else corrections.holm
    square = np.ones((len(ranks), len(ranks)))
    square[first, second] = square[second, first] = adjust(p)
    table = pd.DataFrame(square, index=scores.columns, columns=scores.columns)
    table.attrs["correction"] = "Bergmann-Hommel" if few else "Holm"
    return table


def correlation(x: ArrayLike, y: ArrayLike, *, alpha: float = 0.05) -> Correlation:
    """Correlate by Pearson if Shapiro-Wilk accepts both samples as normal, else by Spearman.

    Fewer than three pairs, or a constant sample, give the test ``"none"`` and NaN.
    """
    x, y = _paired(x, y)
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation("none", np.nan, np.nan, np.nan, np.nan)
    normality = _normality(x), _normality(y)
    normal = min(normality) >= alpha
    coefficient, p = (stats.pearsonr if normal else stats.spearmanr)(x, y)
    return Correlation("Pearson" if normal else "Spearman", coefficient, p, *normality)


def _normality(sample: Floats) -> float:
    if len(sample) > _SHAPIRO_LIMIT:
        sample = np.random.default_rng(0).choice(np.sort(sample), _SHAPIRO_LIMIT, replace=False)
    return float(stats.shapiro(sample).pvalue) if np.ptp(sample) else 0.0


def _paired(a: ArrayLike, b: ArrayLike) -> tuple[Floats, Floats]:
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError("A paired test needs two lists of the same length.")
    if not np.isfinite([first, second]).all():
        raise ValueError("A paired test cannot take missing or infinite values.")
    return first, second


def _ranks(scores: pd.DataFrame) -> pd.DataFrame:
    if min(scores.shape) < 2:
        raise ValueError("Ranking needs at least two methods and two data sets.")
    if scores.isna().any(axis=None):
        raise ValueError("Ranking needs a score for every method on every data set.")
    return scores.round(_DECIMALS).rank(axis=1, ascending=False)


def _rank_p_values(differences: Floats, scores: pd.DataFrame) -> Floats:
    n, k = scores.shape
    z = np.abs(differences).round(_DECIMALS) / np.sqrt(k * (k + 1) / (6 * n))
    return np.asarray(2 * stats.norm.sf(z))
