"""The scikit-learn face of the k-mer counter."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from deap_hc._types import Array
from deap_hc.te.features import either_strand_table, one_strand_table
from deap_hc.te.inputs import as_counts
from deap_hc.te.kmers import KMERS, orient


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
