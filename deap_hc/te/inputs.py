"""What users pass as ``X``: sequences, or a table of their k-mer counts."""

from typing import Any

import numpy as np
import pandas as pd

from deap_hc._types import Ints
from deap_hc.te.kmers import KMERS, count_kmers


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
