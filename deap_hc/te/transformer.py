"""The scikit-learn face of the k-mer counter."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from deap_hc._types import Array, Ints
from deap_hc.te.features import either_strand_table, one_strand_table
from deap_hc.te.kmers import KMERS, count_kmers, orient


class KmerTransformer(TransformerMixin, BaseEstimator):
    """Turn DNA sequences into a table of k-mer features. It needs no fitting.

    Parameters
    ----------
    derived : bool, default=False
        False gives the thesis's 336 columns: the count of every 2-, 3- and 4-mer. True gives
        columns computed from those counts, such as ``length``, ``ACG per kb``, ``CG obs/exp`` and
        ``starts TG``, on which rules are more accurate.
    either_strand : bool, default=False
        Give a sequence and its reverse complement the same row. Counts are then those of the
        strand with more A than T, and derived columns pair each word with its reverse complement.

    Examples
    --------
    >>> KmerTransformer().fit_transform(["ACGTac", "acNgt"])["AC"].tolist()
    [2, 1]
    """

    def __init__(self, derived: bool = False, either_strand: bool = False) -> None:
        self.derived = derived
        self.either_strand = either_strand

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: the columns are the same for any data."""
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Give a row of features for each sequence.

        ``X`` holds strings, or is a DataFrame of counts whose columns are matched by name.
        """
        counts = orient(as_counts(X)) if self.either_strand else as_counts(X)
        if not self.derived:
            table = pd.DataFrame(counts, columns=list(KMERS), copy=False)
        else:
            table = (either_strand_table if self.either_strand else one_strand_table)(counts)
        if isinstance(X, pd.DataFrame | pd.Series):
            table.index = X.index
        return table

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the names of the columns."""
        return np.array(pd.DataFrame(self.transform([""])).columns, dtype=object)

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
    return count_kmers(as_sequences(X))


def as_sequences(X: Any) -> list[str]:
    """Check that ``X`` holds strings, and give them as a list."""
    if isinstance(X, str | bytes):
        raise ValueError("Expected a list of sequences, not one string.")
    sequences = list(X.iloc[:, 0] if isinstance(X, pd.DataFrame) else X)
    for row, sequence in enumerate(sequences):
        if not isinstance(sequence, str):
            raise ValueError(
                "Expected DNA sequences as strings, or a DataFrame of k-mer counts; "
                f"row {row} is of type {type(sequence).__name__}."
            )
    return sequences


def _from_table(table: pd.DataFrame) -> Ints:
    if missing := [word for word in KMERS if word not in table.columns]:
        raise ValueError(f"The table lacks {len(missing)} k-mer columns, such as {missing[0]}.")
    values = table[list(KMERS)].to_numpy(dtype=float)
    if not (np.isfinite(values) & (values >= 0) & (values == np.floor(values))).all():
        raise ValueError("K-mer counts must be whole numbers, zero or more.")
    return np.asarray(values, dtype=np.int64, order="C")
