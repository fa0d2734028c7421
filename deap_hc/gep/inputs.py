"""The table as genomes see it: standardised numbers, and indicators of categories."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from deap_hc._types import Floats
from deap_hc.gep.formula import Attribute, compute
from deap_hc.rules.schema import Schema

#: A nominal column gives an indicator for at most this many of its commonest categories.
MAX_INDICATORS = 32


@dataclass(frozen=True, eq=False)
class Inputs:
    """The attributes that genes can read: attribute ``j`` is ``(x - centres[j]) / scales[j]``.

    Attributes
    ----------
    schema : Schema
    X : ndarray
        The encoded table, in the user's units.
    attributes : tuple of Attribute
        Numeric columns and indicators of categories; constant ones are left out.
    centres, scales : ndarray
    columns : ndarray
        The standardised values, attributes x rows, in single precision.
    """

    schema: Schema
    X: Floats
    attributes: tuple[Attribute, ...]
    centres: Floats
    scales: Floats
    columns: Floats

    @classmethod
    def of(cls, X: Any, schema: Schema | None = None) -> Self:
        """Standardise an array or DataFrame or, with ``schema``, a table that it has encoded."""
        if schema is None:
            schema = Schema.infer(X)
            X = schema.encode(X)
        attributes = [a for j in range(X.shape[1]) for a in _attributes(X, j, schema)]
        centres, scales = np.zeros((2, len(attributes)))
        columns = np.empty((len(attributes), len(X)), np.float32)
        for j, attribute in enumerate(attributes):
            values = compute(attribute, X)
            size = np.nanmax(np.abs(values))  # squares of huge or tiny numbers would be lost
            scales[j] = np.nanstd(values / size) * size
            if attribute.category is None:
                centres[j] = round_within(np.nanmean(values / size) * size, scales[j] / 10)
            columns[j] = values / scales[j] - centres[j] / scales[j]
        return cls(schema, X, tuple(attributes), centres, scales, columns)


def round_within(value: float, step: float) -> float:
    """Round to the largest power of ten that is at most ``step``, so that a number prints short."""
    return (
        round(float(value), -int(np.floor(np.log10(step)))) if 0 < step < np.inf else float(value)
    )


def _attributes(X: Floats, column: int, schema: Schema) -> list[Attribute]:
    known = X[~np.isnan(X[:, column]), column]
    if not len(known) or known.min() == known.max():
        return []
    if schema.columns[column].kind == "numeric":
        return [Attribute(column)]
    codes, counts = np.unique(known, return_counts=True)
    commonest = codes[np.argsort(-counts, kind="stable")]
    # Of two categories, one indicator says it all.
    chosen = commonest[1:] if len(codes) == 2 else commonest[:MAX_INDICATORS]
    return [Attribute(column, int(code)) for code in chosen]
