"""The scikit-learn face of the k-mer counter."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from deap_hc._types import Array, Ints
from deap_hc.te.kmers import DERIVED, KMERS, count_kmers, derive_columns


class KmerTransformer(TransformerMixin, BaseEstimator):
    """Turn DNA sequences into a table of k-mer features. It needs no fitting.

    Parameters
    ----------
    derived : bool, default=False
        False gives the thesis's 336 columns: the count of every 2-, 3- and 4-mer. True adds
        ``length``, ``GC%``, and for each word ``ACG per kb`` and ``ACG obs/exp``, its count over
        the count expected from its shorter parts.

    Examples
    --------
    >>> KmerTransformer().fit_transform(["ACGTac", "acNgt"])["AC"].tolist()
    [2, 1]
    """

    def __init__(self, derived: bool = False) -> None:
        self.derived = derived

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: the columns are the same for any data."""
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Give a row of features for each sequence.

        ``X`` holds strings, or is a DataFrame of counts whose columns are matched by name.
        """
        counts = as_counts(X)
        values = np.hstack([counts, derive_columns(counts)]) if self.derived else counts
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(values, columns=self.get_feature_names_out(), index=index, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the names of the columns."""
        return np.array(KMERS + DERIVED if self.derived else KMERS, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def as_counts(X: Any) -> Ints:
    """Give the counts, in the order of ``KMERS``, of sequences or of a table with those columns."""
    if isinstance(X, pd.DataFrame) and X.shape[1] > 1:
        return _from_table(X)
    if isinstance(X, str | bytes):
        raise ValueError("Expected a list of sequences, not one string.")
    sequences = list(X.iloc[:, 0] if isinstance(X, pd.DataFrame) else X)
    for row, sequence in enumerate(sequences):
        if not isinstance(sequence, str):
            raise ValueError(
                "Expected DNA sequences as strings, or a DataFrame of k-mer counts; "
                f"row {row} is of type {type(sequence).__name__}."
            )
    return count_kmers(sequences)


def _from_table(table: pd.DataFrame) -> Ints:
    if missing := [word for word in KMERS if word not in table.columns]:
        raise ValueError(f"The table lacks {len(missing)} k-mer columns, such as {missing[0]}.")
    values = table[list(KMERS)].to_numpy(dtype=float)
    if not (np.isfinite(values) & (values >= 0) & (values == np.floor(values))).all():
        raise ValueError("K-mer counts must be whole numbers, zero or more.")
    return np.asarray(values, dtype=np.int64, order="C")
