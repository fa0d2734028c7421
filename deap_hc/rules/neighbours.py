"""The training rows that ``conflict="nearest"`` keeps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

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
BATCH = 512  # the queries, or points, that are taken together
TREE_COLUMNS = 10  # on wider tables a k-d tree can be slower than comparing every pair
ROUNDING = 1e-6  # more than a distance from dot products can be off, as a share of the lengths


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
        codes: Ints = self.codes[self._search.nearest(self._space.embed(X))]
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
    def _search(self) -> "_Search":
        return _Search(self._space.embed(self.X))


class _Search:
    """An exact search that skips the points which are too far away along one axis alone.

    The axis is about the first principal one. On a narrow table a k-d tree answers first.
    """

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.axis: Floats = np.ones(points.shape[1])
        for _ in range(3):
            self.axis = _unit(_unit(points @ self.axis) @ points)
        self.places = points @ self.axis
        self.order = self.places.argsort()

    def nearest(self, queries: Floats) -> Ints:
        """Give the position of each query's nearest point; of several, the first."""
        if len(queries) <= BATCH or queries.shape[1] > TREE_COLUMNS:
            return self._along_axis(queries)
        tree, first = self._tree
        distances, found = tree.query(queries, 2)
        nearest: Ints = first[found[:, 0]]
        tied = distances[:, 1] <= distances[:, 0] * (1 + ROUNDING)
        if tied.any():  # the tree may give either
            nearest[tied] = self._along_axis(queries[tied])
        return nearest

    @cached_property
    def _tree(self) -> tuple[Any, Ints]:
        """A k-d tree of the distinct points, and the first position of each."""
        from scipy.spatial import KDTree  # slow to import

        distinct, first = np.unique(self.points, axis=0, return_index=True)
        return KDTree(distinct, leafsize=32), first

    def _along_axis(self, queries: Floats) -> Ints:
        if len(queries) <= BATCH:
            return _nearest(queries, self.points)
        places = queries @ self.axis
        found, reach = self._guess(queries, places)
        alike_together = np.lexsort((places, np.frexp(reach)[1]))
        for rows in np.array_split(alike_together, len(queries) // BATCH):
            low, high = (places[rows] - reach[rows]).min(), (places[rows] + reach[rows]).max()
            near = (self.places >= low) & (self.places <= high)
            near[found[rows]] = True
            found[rows] = np.flatnonzero(near)[_nearest(queries[rows], self.points[near])]
        return found

    def _guess(self, queries: Floats, places: Floats) -> tuple[Ints, Floats]:
        """Give a point near each query, and how far away a better one can be."""
        batches = self.places[self.order[BATCH::BATCH]].searchsorted(places)
        found, reach = np.empty(len(queries), dtype=np.int64), np.empty(len(queries))
        for batch in np.unique(batches):
            rows, beside = batches == batch, self.order[BATCH * batch :][:BATCH]
            asking = queries[rows]
            found[rows] = beside[_nearest(asking, self.points[beside])]
            distance = np.linalg.norm(asking - self.points[found[rows]], axis=1)
            reach[rows] = distance + ROUNDING * (distance + np.linalg.norm(asking, axis=1))
        return found, reach


def _nearest(queries: Floats, points: Floats) -> Ints:
    from sklearn.metrics import pairwise_distances_argmin  # slow to import

    return np.asarray(pairwise_distances_argmin(queries, points))


def _unit(vector: Floats) -> Floats:
    vector = vector / (np.abs(vector).max(initial=0) or 1)  # so that its squares are finite
    return np.asarray(vector / (np.linalg.norm(vector) or 1))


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
