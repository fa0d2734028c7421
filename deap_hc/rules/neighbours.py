"""The training rows that ``conflict="nearest"`` keeps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, FiniteFloat
from scipy.sparse import csr_array

from deap_hc._types import Floats, Ints
from deap_hc.rules.documents import (
    Count,
    Document,
    Json,
    SparseRow,
    dense_rows,
    require,
    sparse_rows,
)
from deap_hc.rules.schema import Schema
from deap_hc.rules.training import TrainingSet

MAX_INDICATORS = 64


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Encoded rows, and for each a position in ``marks``, a matrix of distinct labels x nodes."""

    schema: Schema
    X: Floats
    codes: Ints
    marks: csr_array

    @classmethod
    def of(cls, data: TrainingSet) -> Self:
        """Keep a copy of the training rows."""
        _, first, codes = np.unique(data.targets.codes, return_index=True, return_inverse=True)
        return cls(data.schema, np.array(data.X, order="C"), codes, data.targets.nodes[first])

    def nearest(self, X: Floats) -> Ints:
        """Give the label code of the nearest kept row, by Euclidean distance.

        A missing number stands at its column's mean. Two categories that differ are 1 apart.
        """
        from sklearn.metrics import pairwise_distances_argmin

        codes: Ints = self.codes[pairwise_distances_argmin(self._embed(X), self._embed(self.X))]
        return codes

    def to_json(self) -> Json:
        """Give the rows as plain data."""
        whole = np.abs(self.X).max() < 2**53 and not (self.X % 1).any()
        rows = self.X.astype(np.int64) if whole else self.X
        marks = sparse_rows(self.marks)
        return {"rows": rows.tolist(), "codes": self.codes.tolist(), "marks": marks}

    @cached_property
    def _frame(self) -> tuple[list[int], float, Floats]:
        """The numeric columns, a scale at which squares cannot overflow, and the scaled means."""
        numeric = [i for i, column in enumerate(self.schema.columns) if column.kind != "nominal"]
        known = ~np.isnan(self.X[:, numeric])
        filled = np.where(known, self.X[:, numeric], 0.0)
        scale = 2.0 ** -np.clip(np.frexp(np.abs(filled).max(initial=0))[1], -1000, 1000)
        return numeric, scale, (filled * scale).sum(axis=0) / known.sum(axis=0).clip(min=1)

    def _embed(self, X: Floats) -> Floats:
        numeric, scale, means = self._frame
        parts = [np.nan_to_num(X[:, numeric] * scale - means, copy=False).clip(-1e150, 1e150)]
        for i in sorted(set(range(X.shape[1])) - set(numeric)):
            categories, counts = np.unique(self.X[:, i], return_counts=True)
            common = categories[np.argsort(-counts, kind="stable")[:MAX_INDICATORS]]
            parts.append((X[:, [i]] == common) * min(scale * 0.5**0.5, 1e150))
        return np.hstack(parts) if len(parts) > 1 else parts[0]


class NeighboursDocument(Document):
    """The stored form of :class:`Neighbours`."""

    rows: list[list[FiniteFloat | None]] = Field(min_length=1)
    codes: list[Count]
    marks: list[SparseRow]

    def read(self, schema: Schema, n_nodes: int) -> Neighbours:
        require({*map(len, self.rows)} == {len(schema.columns)}, "a kept row has the wrong length")
        require(len(self.codes) == len(self.rows), "the kept rows and their labels differ")
        require(max(self.codes) < len(self.marks), "a kept row has a label that does not exist")
        marks = csr_array(dense_rows(self.marks, n_nodes) > 0, dtype=float)
        return Neighbours(schema, np.array(self.rows, dtype=float), np.array(self.codes), marks)
