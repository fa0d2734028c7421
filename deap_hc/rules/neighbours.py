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
    read_rows,
    require,
    sparse_rows,
)
from deap_hc.rules.schema import Schema
from deap_hc.rules.training import TrainingSet

MAX_INDICATORS = 64
FAR = 1e150  # squares of this can still be summed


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

        A missing number stands at its column's mean. Two categories that differ are 1 apart; only
        a column's 64 commonest are told apart.
        """
        from sklearn.metrics import pairwise_distances_argmin

        codes: Ints = self.codes[pairwise_distances_argmin(self._space.embed(X), self._points)]
        return codes

    def to_json(self) -> Json:
        """Give the rows as plain data."""
        whole = np.abs(self.X).max() < 2**53 and not (self.X % 1).any()
        rows = self.X.astype(np.int64) if whole else self.X
        marks = sparse_rows(self.marks)
        return {"rows": rows.tolist(), "codes": self.codes.tolist(), "marks": marks}

    @cached_property
    def _space(self) -> "_Space":
        return _Space(self.schema, self.X)

    @cached_property
    def _points(self) -> Floats:
        return self._space.embed(self.X)


class _Space:
    """Turns encoded rows into points whose squared distances neither overflow nor cancel."""

    def __init__(self, schema: Schema, X: Floats) -> None:
        nominal = np.array([column.kind == "nominal" for column in schema.columns])
        self.numeric = np.flatnonzero(~nominal)
        self.common = {i: _commonest(X[:, i]) for i in np.flatnonzero(nominal)}
        known = ~np.isnan(X[:, self.numeric])
        values = np.where(known, X[:, self.numeric], 0.0)
        self.scale = 2.0 ** min(400 - int(np.frexp(np.abs(values).max(initial=0))[1]), 1000)
        values *= self.scale
        self.means = values.sum(axis=0) / known.sum(axis=0).clip(min=1)
        # Distances come from dot products, so an outlier must not pull the origin from the rest.
        self.origin = np.median(np.where(known, values, self.means), axis=0)

    def embed(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            values = X.take(self.numeric, axis=1) * self.scale
        np.copyto(values, self.means, where=np.isnan(values))
        values -= self.origin
        np.clip(values, -FAR, FAR, out=values)
        step = min(self.scale * 0.5**0.5, FAR)
        indicators = [(X[:, [i]] == common) * step for i, common in self.common.items()]
        return np.hstack([values, *indicators]) if indicators else values


def _commonest(codes: Floats) -> Floats:
    categories, counts = np.unique(codes, return_counts=True)
    return categories[np.argsort(-counts, kind="stable")[:MAX_INDICATORS]]


class NeighboursDocument(Document):
    """The stored form of :class:`Neighbours`."""

    rows: list[list[FiniteFloat | None]] = Field(min_length=1)
    codes: list[Count]
    marks: list[SparseRow]

    def read(self, schema: Schema, n_nodes: int) -> Neighbours:
        require({*map(len, self.rows)} == {len(schema.columns)}, "a kept row has the wrong length")
        require(len(self.codes) == len(self.rows), "the kept rows and their labels differ")
        require(max(self.codes) < len(self.marks), "a kept row has a label that does not exist")
        marks = csr_array(read_rows(self.marks, n_nodes) > 0, dtype=float)
        return Neighbours(schema, np.array(self.rows, dtype=float), np.array(self.codes), marks)
