"""What all fitted models share. A model needs nothing from evolution to predict."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from deap_hc._types import Array, Bools, Floats, Ints
from deap_hc._words import counted
from deap_hc.hierarchy import Hierarchy
from deap_hc.labels import LabelCodec
from deap_hc.metrics import hierarchical_f
from deap_hc.rules.antecedent import Antecedent, AntecedentKinds
from deap_hc.rules.conjunction import Conjunction, ConjunctionTable
from deap_hc.rules.documents import (
    Document,
    Json,
    LabelsDocument,
    StrPath,
    TableDocument,
    write_document,
)
from deap_hc.rules.schema import Schema


class Matcher:
    """Applies many antecedents to a table, in blocks of rows that fit the processor's cache."""

    def __init__(self, antecedents: Sequence[Antecedent]) -> None:
        self._antecedents = antecedents
        plain = [antecedent for antecedent in antecedents if isinstance(antecedent, Conjunction)]
        self._table = ConjunctionTable(plain) if len(plain) == len(antecedents) else None
        n_columns = len({column for antecedent in antecedents for column in antecedent.columns})
        self._block = max(256, 2**20 // max(1 + 8 * n_columns, len(antecedents)))

    def blocks(self, X: Floats) -> Iterator[tuple[slice, Bools]]:
        """Give each block's rows, and a matrix of antecedents x those rows."""
        for first in range(0, len(X), self._block):
            rows = slice(first, first + self._block)
            if self._table:
                yield rows, self._table.covers(X[rows])
            else:
                yield rows, np.array([each.covers(X[rows]) for each in self._antecedents])


class Model(ABC):
    """Fitted rules. ``len`` counts them, without the default; ``print`` shows them.

    Attributes
    ----------
    antecedents : tuple
        The "if" part of each rule.
    schema : Schema
    codec : LabelCodec
    threshold : float
        On multi-label data, the probability from which a node is predicted.
    """

    kind: ClassVar[str]

    def __init__(
        self,
        schema: Schema,
        codec: LabelCodec,
        antecedents: Sequence[Antecedent],
        threshold: float = 0.5,
    ) -> None:
        self.schema = schema
        self.codec = codec
        self.antecedents = tuple(antecedents)
        self.threshold = threshold

    def __len__(self) -> int:
        return len(self.antecedents)

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'rule')}, {counted(self.n_conditions, 'condition')}"
        return f"<{type(self).__name__}: {size}>"

    @property
    def n_conditions(self) -> int:
        """The number of conditions in all rules; an interval is one."""
        return sum(antecedent.n_conditions for antecedent in self.antecedents)

    @property
    def hierarchy(self) -> Hierarchy:
        """The hierarchy of the classes."""
        return self.codec.hierarchy

    @property
    def classes_(self) -> Array:
        """The labels that the columns of ``predict_proba`` stand for."""
        return self.codec.classes

    @property
    def rules_(self) -> Self:
        """The model itself, so that a loaded model reads like the estimator that saved it."""
        return self

    def predict(self, X: Any) -> Array:
        """Give each row's label, in the form that ``y`` had."""
        return self.predict_encoded(self.schema.encode(X))

    def predict_proba(self, X: Any) -> Floats:
        """Give rows x ``classes_``. On single-label data each row sums to 1."""
        outputs = self.outputs(self.schema.encode(X))
        return outputs[:, self.codec.class_nodes] if self.codec.multilabel else outputs

    def predict_node_proba(self, X: Any) -> pd.DataFrame:
        """Give a column per node. No node is likelier than any of its parents."""
        proba = self.node_proba(self.outputs(self.schema.encode(X)))
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(proba, index=index, columns=list(self.hierarchy.nodes), copy=False)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the hierarchical F-measure of the predictions."""
        hierarchy = self.codec.hierarchy_for(y)
        options = {"hierarchy": hierarchy, "sep": self.codec.sep, "sample_weight": sample_weight}
        return hierarchical_f(y, self.predict(X), **options)

    def importances(self) -> pd.DataFrame:
        """Give each column's share of the rules' weight, and the number of rules that test it.

        A rule weighs its support, times its squared votes if it has any, and its columns share
        that equally. The most important column comes first.
        """
        shares, n_rules = np.zeros((2, len(self.schema.columns)))
        for antecedent, weight in zip(self.antecedents, self.rule_weights(), strict=True):
            columns = list(set(antecedent.columns))
            shares[columns] += weight / max(1, len(columns))
            n_rules[columns] += 1
        table = {"importance": shares / (shares.sum() or 1), "rules": n_rules.astype(int)}
        frame = pd.DataFrame(table, index=pd.Index(self.schema.names, name="column"))
        return frame.sort_values("importance", ascending=False, kind="stable")

    def save(self, path: StrPath) -> None:
        """Write the model as JSON, for ``load_model``."""
        write_document(path, self.to_json())

    def to_json(self) -> Json:
        """Give the model as plain data."""
        return {
            "kind": self.kind,
            "table": TableDocument.write(self.schema),
            "labels": LabelsDocument.write(self.codec),
            "threshold": self.threshold,
        }

    def predict_encoded(self, matrix: Floats) -> Array:
        """Give the labels of encoded rows."""
        return self.labels(self.outputs(matrix))

    def node_proba(self, outputs: Floats) -> Floats:
        """Turn ``outputs`` into rows x nodes."""
        if self.codec.multilabel:
            return outputs
        return self.hierarchy.cap_by_parents(np.minimum(self.codec.to_nodes(outputs), 1.0))

    def labels(self, outputs: Floats) -> Array:
        """Turn ``outputs`` into labels."""
        if self.codec.multilabel:
            return self.codec.decode_sets(self.members(outputs))
        return self.codec.decode(self.choose(outputs))

    def members(self, node_proba: Floats) -> Bools:
        """Mark the nodes at or above the threshold, and at least the likeliest."""
        members = node_proba >= self.threshold
        members[np.arange(len(members)), node_proba.argmax(axis=1)] = True
        return members

    def numbered(self, outcomes: Sequence[str], max_rules: int | None) -> list[str]:
        """Write the rules, or the first few and a count of the rest."""
        shown = self.antecedents[:max_rules]
        lines = [
            f"{i + 1}. IF {antecedent.text(self.schema)} THEN {outcomes[i]}"
            for i, antecedent in enumerate(shown)
        ]
        return lines + [f"... and {len(self) - len(shown)} more"] * (len(shown) < len(self))

    @cached_property
    def texts(self) -> list[str]:
        """Each antecedent as text."""
        return [antecedent.text(self.schema) for antecedent in self.antecedents]

    @cached_property
    def matcher(self) -> Matcher:
        """Finds the rules that cover encoded rows."""
        return Matcher(self.antecedents)

    @classmethod
    @abstractmethod
    def from_json(cls, data: Json, kinds: AntecedentKinds) -> Self:
        """Undo ``to_json``; raise ``ValueError`` if the data is not sound."""

    @abstractmethod
    def outputs(self, matrix: Floats) -> Floats:
        """Give probabilities for encoded rows: per class, or per node on multi-label data."""

    @abstractmethod
    def choose(self, outputs: Floats) -> Ints:
        """Choose each row's node, on single-label data."""

    @abstractmethod
    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """Give the rule or rules behind each prediction; at most ``top`` a row."""

    @abstractmethod
    def rule_weights(self) -> Floats:
        """Give how much each rule matters."""

    @abstractmethod
    def text(self, max_rules: int | None = None) -> str:
        """Write the rules, or the first few, one a line."""


class ModelDocument(Document):
    """What the file of every model holds."""

    kind: str
    table: TableDocument
    labels: LabelsDocument
    threshold: float = Field(ge=0, le=1)


def as_column(labels: Array) -> Array:
    """Give labels as one value per row: rows of path parts become tuples."""
    return labels if labels.ndim == 1 else np.fromiter(map(tuple, labels), dtype=object)


def best_threshold(node_proba: Floats, weights: Floats) -> float:
    """Give the threshold with the best expected hF on rows x nodes, where rows have weights."""
    floor = 0.01  # nothing less likely can raise an hF above 0.02
    rows, nodes = np.nonzero(node_proba >= floor)
    if not len(rows):
        return 0.5
    order = np.argsort(-node_proba[rows, nodes], kind="stable")
    proba, weight = node_proba[rows, nodes][order], weights[rows][order]
    expected = 2 * np.cumsum(proba * weight) / (weight.cumsum() + weights @ node_proba.sum(axis=1))
    return max(floor, round(float(expected.max()) / 2, 2))
