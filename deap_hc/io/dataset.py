"""A table of features with its labels."""

from dataclasses import dataclass

import pandas as pd

from deap_hc._types import Array, Ints
from deap_hc.hierarchy import Hierarchy


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features, labels, and what is known about them.

    Attributes
    ----------
    X : DataFrame
        Numeric columns are floats and nominal ones are categorical. NaN is missing.
    y : ndarray of str
        One label per row: a path such as ``"1/1/2"``, or a bare id where ``hierarchy`` has those.
        ``@`` joins the labels of a row that has several.
    hierarchy : Hierarchy or None
        The declared hierarchy. Without one, the paths in ``y`` imply it.
    folds : list of (train, test) row numbers, or None
        The published cross-validation folds.
    name : str
    ids : Series or None
        The id column, which is not part of ``X``.
    """

    X: pd.DataFrame
    y: Array
    hierarchy: Hierarchy | None = None
    folds: list[tuple[Ints, Ints]] | None = None
    name: str = "data"
    ids: pd.Series | None = None

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self.X):,} rows, {self.X.shape[1]:,} columns)"
