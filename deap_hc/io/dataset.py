"""A table of features with its labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from deap_hc._types import Array, Ints
from deap_hc._words import counted
from deap_hc.hierarchy import Hierarchy
from deap_hc.io.targets import join_label, split_label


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
    parts : list of row numbers, or None
        The rows of each file, if several were read as one.
    sep : str or None
        What separated levels in the file; None if its labels were flat.
    """

    X: pd.DataFrame
    y: Array
    hierarchy: Hierarchy | None = None
    folds: list[tuple[Ints, Ints]] | None = None
    name: str = "data"
    ids: pd.Series | None = None
    parts: list[Ints] | None = None
    sep: str | None = "/"

    def labels_as_typed(self) -> Array:
        """Give ``y`` as the file wrote it, for an estimator with ``sep=self.sep``."""
        if self.sep == "/":
            return self.y
        codes, labels = pd.factorize(self.y)
        paths = [split_label(label, "/") for label in labels]
        typed = [join_label(each, self.sep) if self.sep else each[0][0] for each in paths]
        return np.asarray(np.array(typed, dtype=object)[codes])

    def __repr__(self) -> str:
        n_rows, n_columns = self.X.shape
        return f"Dataset({self.name!r}, {counted(n_rows, 'row')}, {counted(n_columns, 'column')})"
