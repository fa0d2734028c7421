"""Checked and encoded training data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from deap_hc._types import Floats, Ints
from deap_hc.hierarchy import Hierarchy
from deap_hc.labels import LabelCodec, Targets, encode_labels
from deap_hc.rules.schema import Schema


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A table as a matrix of floats, with each column contiguous, and its labels as nodes."""

    schema: Schema
    X: Floats
    targets: Targets

    @classmethod
    def of(cls, X: Any, y: Any, hierarchy: Hierarchy | None = None, sep: str | None = "/") -> Self:
        """Check and encode a user's table and labels."""
        schema = Schema.infer(X)
        matrix = np.asfortranarray(schema.encode(X))
        targets = encode_labels(y, hierarchy, sep=sep)
        if len(targets) != len(matrix):
            raise ValueError(f"X has {len(matrix)} rows, but y has {len(targets)} labels.")
        return cls(schema, matrix, targets)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def codec(self) -> LabelCodec:
        """The classes and their hierarchy."""
        return self.targets.codec

    def take(self, rows: Ints) -> Self:
        """Give some of the rows, with the same columns and classes."""
        return type(self)(self.schema, self.X.T.take(rows, axis=1).T, self.targets.take(rows))
