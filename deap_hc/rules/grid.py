"""The places where conditions may cut, and conditions as three whole numbers (genes).

An *attribute* is a column as evolution sees it: its values sorted into bins. A nominal column has
a bin per category and a last one for all others; if it has many categories, it makes several
attributes. A gene is ``(attribute, start, stop)``, which passes bins ``start`` to ``stop - 1``, or
``(attribute, mask, 0)`` on a nominal attribute, with a bit per bin that passes.
"""

from collections.abc import Iterable
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from deap_hc._types import Array, Bools, Floats, Ints
from deap_hc.rules.condition import Condition
from deap_hc.rules.schema import Schema

MIN_BINS, MAX_BINS = 16, 32_000
CATEGORIES_PER_ATTRIBUTE = 62
MAX_TESTED_CATEGORIES = 16 * CATEGORIES_PER_ATTRIBUTE
MISSING = -1
HISTOGRAM_BINS = 64


class Attributes(NamedTuple):
    """The grid, as kernels take it.

    An attribute with ``n`` bins has ``n + 1`` cuts, stored from ``offsets[attribute]`` on.
    """

    codes: Ints  # attributes x rows: each row's bin, or MISSING
    offsets: Ints
    rows_below: Ints  # per cut
    nominal: Bools
    n_testable: int  # the attributes from here on are constant


class Histogram(NamedTuple):
    """The testable attributes, each with its bins merged into at most ``HISTOGRAM_BINS``."""

    codes: Array  # rows x attributes, in bytes; a missing value is HISTOGRAM_BINS
    n_bins: Ints
    edges: Ints  # attributes x (HISTOGRAM_BINS + 1): the cut at which each merged bin starts


class _Binned(NamedTuple):
    column: int
    codes: Ints
    rows_below: Ints
    smallest: Floats  # per bin; on a nominal attribute, its category
    largest: Floats
    nominal: bool


class Grid:
    """The bins of a table: one per distinct value if ``max_cuts`` allows, else quantiles."""

    def __init__(self, schema: Schema, X: Floats, max_cuts: int, max_bins: int = MAX_BINS) -> None:
        self.schema = schema
        # Keeping each column's order until its share of the cuts is known would double the table.
        n_distinct = np.array([len(_runs(np.sort(x))) - 1 for x in X.T])
        nominal = np.array([column.kind == "nominal" for column in schema.columns])
        max_cuts -= int(n_distinct[nominal].clip(max=MAX_TESTED_CATEGORIES).sum())
        n_bins = min(_fair_share(np.where(nominal, 1, n_distinct), max_cuts), max_bins)
        self.exact = bool(
            np.where(nominal, n_distinct <= MAX_TESTED_CATEGORIES, n_distinct <= n_bins).all()
        )
        binned = [
            attribute
            for i, column in enumerate(schema.columns)
            for attribute in (
                _bin_categories(i, X[:, i])
                if column.kind == "nominal"
                else [_bin_numbers(i, X[:, i], n_bins)]
            )
        ]
        constant = [bool(b.codes.min() == b.codes.max()) for b in binned]
        binned = [binned[i] for i in np.argsort(constant, kind="stable")]
        self.attributes = Attributes(
            np.array([b.codes for b in binned]),
            np.cumsum([0, *(len(b.rows_below) for b in binned)]),
            np.concatenate([b.rows_below for b in binned]),
            np.array([b.nominal for b in binned]),
            constant.count(False),
        )
        self._bins = [b._replace(codes=b.codes[:0].copy()) for b in binned]
        self._attributes_of: dict[int, list[int]] = {}
        for attribute, b in enumerate(binned):
            self._attributes_of.setdefault(b.column, []).append(attribute)

    def __deepcopy__(self, memo: object) -> "Grid":
        return self

    @cached_property
    def histogram(self) -> Histogram:
        """The coarser bins that the best-cut operator counts in."""
        fine, offsets, rows_below, _, width = self.attributes
        codes = np.empty((width, fine.shape[1]), dtype=np.uint8)
        n_bins, edges = np.empty(width, np.int64), np.zeros((width, HISTOGRAM_BINS + 1), np.int64)
        for attribute in range(width):
            below = rows_below[offsets[attribute] : offsets[attribute + 1]]
            cuts = _even_cuts(below, HISTOGRAM_BINS)
            n_bins[attribute], edges[attribute, : len(cuts)] = len(cuts) - 1, cuts
            merged = _bin_of_each(cuts, len(below), HISTOGRAM_BINS)  # MISSING reads the last
            codes[attribute] = merged.take(fine[attribute])
        return Histogram(np.ascontiguousarray(codes.T), n_bins, edges)

    def decode(self, genes: Ints) -> list[Condition]:
        """Give genes as conditions whose thresholds are values of the table."""
        return [self._decode(*gene) for gene in genes.tolist()]

    def encode(self, conditions: Iterable[Condition]) -> Ints:
        """Give conditions as genes, sorted by attribute; a bound inside a bin takes in the bin."""
        genes: dict[int, tuple[int, int]] = {}
        for condition in conditions:
            for attribute, start, stop in self._encode(condition):
                old_start, old_stop = genes.get(attribute, (start, stop))
                nominal = self._bins[attribute].nominal
                start = start & old_start if nominal else max(start, old_start)
                genes[attribute] = start, min(stop, old_stop)
        rows = [(attribute, *genes[attribute]) for attribute in sorted(genes)]
        return np.array(rows, dtype=np.int64).reshape(-1, 3)

    def _decode(self, attribute: int, start: int, stop: int) -> Condition:
        column, _, _, smallest, largest, nominal = self._bins[attribute]
        n_bins = len(smallest)
        if nominal:
            negated = bool(start >> (n_bins - 1))
            listed = (int(smallest[b]) for b in range(n_bins - 1) if (start >> b & 1) != negated)
            return Condition(column, categories=frozenset(listed), negated=negated)
        if start >= stop:
            return Condition(column, 1.0, 0.0)
        lower = smallest.item(start) if start else -inf
        return Condition(column, lower, largest.item(stop - 1) if stop < n_bins else inf)

    def _encode(self, condition: Condition) -> list[tuple[int, int, int]]:
        if not isinstance(condition, Condition) or condition.column not in self._attributes_of:
            raise ValueError(f"{condition!r} is not a Condition on a column of the table.")
        attributes = self._attributes_of[condition.column]
        first, column = self._bins[attributes[0]], self.schema.columns[condition.column]
        if first.nominal != (condition.categories is not None):
            raise ValueError(f"{condition} does not suit the {column.kind} column {column.name!r}.")
        if condition.categories is None:
            if condition.lower != condition.lower or condition.upper != condition.upper:
                raise ValueError(f"{condition} has a bound that is NaN.")
            start = int(first.largest.searchsorted(condition.lower))
            stop = int(first.smallest.searchsorted(condition.upper, "right"))
            return [(attributes[0], start, stop if condition.lower <= condition.upper else 0)]
        genes: list[tuple[int, int, int]] = []
        for attribute in attributes:
            categories = self._bins[attribute].smallest.tolist()
            mask = sum(1 << b for b, code in enumerate(categories) if code in condition.categories)
            flip = (1 << len(categories)) - 1 if condition.negated else 0
            if mask or (not genes and attribute == attributes[-1]):
                genes.append((attribute, mask ^ flip, 0))
        if len(genes) > 1 and not condition.negated:
            raise ValueError(f"{column.name!r} has too many categories to test that set of them.")
        return genes


def _runs(ordered: Array) -> Ints:
    """Give where each distinct value of a sorted column starts, and where the known ones end."""
    known = ordered[: ordered.searchsorted(inf)]
    changes = np.ones(len(known) + 1, dtype=bool)
    changes[1:-1] = known[1:] != known[:-1]
    return np.flatnonzero(changes)


def _fair_share(n_distinct: Ints, max_cuts: int) -> int:
    """Find the most bins per column that fit, given that a column needs no more than it has."""
    wanted = np.sort(n_distinct)
    used = np.cumsum(wanted) - wanted
    shares = (max_cuts - len(wanted) - used) // np.arange(len(wanted), 0, -1)
    short = shares < wanted
    return max(MIN_BINS, int(shares[short.argmax()] if short.any() else wanted[-1]))


def _even_cuts(rows_below: Ints, n_bins: int) -> Ints:
    """Choose among cuts, the first and last included, those that make bins of about equal size."""
    if len(rows_below) - 1 <= n_bins:
        return np.arange(len(rows_below))
    # A value that would fill many bins gets one to itself, which leaves the others for the rest.
    counts = rows_below[1:] - rows_below[:-1]
    by_size = np.sort(counts)[::-1][:n_bins]
    shares = (rows_below[-1] - by_size.cumsum() + by_size) // np.arange(n_bins, 0, -1)
    counts = np.minimum(counts, shares[(by_size <= shares).argmax()])
    return _runs((counts.cumsum() - counts) * n_bins // counts.sum())


def _bin_of_each(cuts: Ints, length: int, rest: int) -> Ints:
    """Give each position its bin among the cuts, and ``rest`` to those past the last cut."""
    bins = np.full(length, rest, dtype=np.int16)
    bins[: cuts[-1]] = np.arange(len(cuts) - 1, dtype=np.int16).repeat(cuts[1:] - cuts[:-1])
    return bins


def _bin_numbers(column: int, x: Floats, n_bins: int) -> _Binned:
    order = np.fmin(x, inf).argsort()  # NaN would keep numpy from its vectorised sort
    ordered = x[order]
    runs = _runs(ordered)
    rows_below = runs[_even_cuts(runs, n_bins)]
    codes = np.empty(len(x), dtype=np.int16)
    codes[order] = _bin_of_each(rows_below, len(x), MISSING)
    smallest, largest = ordered[rows_below[:-1]], ordered[rows_below[1:] - 1]
    return _Binned(column, codes, rows_below, smallest, largest, False)


def _bin_categories(column: int, x: Floats) -> list[_Binned]:
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    common = values[np.argsort(-counts, kind="stable")[:MAX_TESTED_CATEGORIES]]
    attributes = []
    for first in range(0, max(1, len(common)), CATEGORIES_PER_ATTRIBUTE):
        listed = np.sort(common[first : first + CATEGORIES_PER_ATTRIBUTE])
        codes = np.where(np.isin(x, listed), listed.searchsorted(x), len(listed))
        codes = np.where(np.isnan(x), MISSING, codes).astype(np.int16)
        categories = np.append(listed, np.nan)
        counts = np.bincount(codes[codes != MISSING], minlength=len(categories))
        rows_below = np.append(0, counts.cumsum())
        attributes.append(_Binned(column, codes, rows_below, categories, categories, True))
    return attributes
