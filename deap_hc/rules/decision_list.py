"""Ordered rules, of which one decides each row."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from deap_hc._types import Array, Floats, Ints
from deap_hc.labels import LabelCodec
from deap_hc.rules.antecedent import Antecedent, AntecedentKinds, read_antecedent, write_antecedent
from deap_hc.rules.documents import (
    Count,
    Document,
    Json,
    SparseRow,
    dense_rows,
    parse,
    require,
    sparse_rows,
)
from deap_hc.rules.model import Matcher, Model, ModelDocument, as_column, best_threshold
from deap_hc.rules.neighbours import Neighbours, NeighboursDocument
from deap_hc.rules.schema import Schema
from deap_hc.rules.training import TrainingSet

MULTILABEL_SMOOTHING = 20.0


class DecisionList(Model):
    """The first rule that covers a row decides it, and a default rule decides the rest.

    With ``neighbours``, the covering rule that best agrees with the nearest training row decides.

    Attributes
    ----------
    counts : ndarray
        Per rule, and last for the default: its training rows by class, or by node on multi-label
        data. The default counts the whole training set.
    support : ndarray
        Likewise, the number of those rows.
    smoothing : float
        How many rows' worth of the default's consequent is mixed into each rule's.
    """

    kind = "decision list"

    def __init__(
        self,
        schema: Schema,
        codec: LabelCodec,
        antecedents: Sequence[Antecedent],
        counts: Floats,
        support: Ints,
        *,
        smoothing: float = 0.0,
        threshold: float = 0.5,
        neighbours: Neighbours | None = None,
    ) -> None:
        super().__init__(schema, codec, antecedents, threshold)
        self.counts = counts
        self.support = support
        self.smoothing = smoothing
        self.neighbours = neighbours

    @classmethod
    def fit(cls, antecedents: Sequence[Antecedent], data: TrainingSet) -> Self:
        """Give each rule the consequent of the rows that reach it; drop those that none reach."""
        codec, n_rows = data.codec, len(data)
        deciding = first_match(Matcher(antecedents), data.X)
        rows = np.arange(n_rows)
        reached = np.unique(deciding[deciding < len(antecedents)])
        by_rule = csr_array((np.ones(n_rows), (deciding, rows)), (len(antecedents) + 1, n_rows))
        labels = data.targets.nodes
        if not codec.multilabel:
            shape = (n_rows, len(codec.classes))
            labels = csr_array((np.ones(n_rows), (rows, data.targets.codes)), shape)
        counts = np.vstack([(by_rule[reached] @ labels).toarray(), labels.sum(axis=0)])
        support = np.append(np.bincount(deciding)[reached], n_rows)
        kept = [antecedents[rule] for rule in reached]
        smoothing = _smoothing(counts, support) if codec.multilabel else 0.0
        model = cls(data.schema, codec, kept, counts, support, smoothing=smoothing)
        if codec.multilabel:
            decided = np.append(support[:-1], n_rows - support[:-1].sum())
            model.threshold = best_threshold(model.consequents, decided.astype(float))
        return model

    def first_match(self) -> Self:
        """Give the same list without training rows, so that the first covering rule decides."""
        return self.with_neighbours(None)

    def with_neighbours(self, neighbours: Neighbours | None) -> Self:
        """Give the same list with other training rows to settle conflicts."""
        parts = self.schema, self.codec, self.antecedents, self.counts, self.support
        return type(self)(
            *parts, smoothing=self.smoothing, threshold=self.threshold, neighbours=neighbours
        )

    @cached_property
    def consequents(self) -> Floats:
        """The shares that each rule predicts, laid out like ``counts``."""
        totals = self.support if self.codec.multilabel else self.counts.sum(axis=1)
        prior = self.smoothing * self.counts[-1] / totals[-1]
        shares: Floats = (self.counts + prior) / (totals + self.smoothing)[:, None]
        return self.hierarchy.cap_by_parents(shares) if self.codec.multilabel else shares

    @cached_property
    def confidence(self) -> Floats:
        """Each rule's share of training rows that have its label, or the mean over its labels."""
        ends = self.hierarchy.most_specific(self.predicted)
        shares = self.counts / self.support[:, None] if self.codec.multilabel else self.consequents
        shares = self.node_proba(shares)
        return np.asarray((ends * shares).sum(axis=1) / ends.sum(axis=1))

    def deciding_rule(self, matrix: Floats) -> Ints:
        """Give the position of the rule that decides each encoded row; the default is last."""
        if self.neighbours is None or not self.antecedents:
            return first_match(self.matcher, matrix)
        marks, predicted = self.neighbours.marks, self.predicted[:-1]
        sizes = marks.sum(axis=1)[:, None] + predicted.sum(axis=1)
        agreement = 2 * (marks @ predicted.T).toarray() / sizes
        nearest = self.neighbours.nearest(matrix)
        deciding = np.empty(len(matrix), dtype=np.int64)
        for rows, covered in self.matcher.blocks(matrix):
            best = np.where(covered.T, agreement[nearest[rows]], -1.0).argmax(axis=1)
            deciding[rows] = np.where(covered.any(axis=0), best, len(self))
        return deciding

    def outputs(self, matrix: Floats) -> Floats:
        return self.consequents[self.deciding_rule(matrix)]

    def choose(self, outputs: Floats) -> Ints:
        # Rounding keeps a share of exactly one half from being lost in the sum over classes.
        return self.hierarchy.deepest_majority(self.codec.to_nodes(outputs).round(12))

    def predict_encoded(self, matrix: Floats) -> Array:
        return self.labels(self.consequents)[self.deciding_rule(matrix)]

    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """Give a line per row: its prediction and the rule that made it; 0 is the default rule."""
        deciding = self.deciding_rule(self.schema.encode(X))
        labels = self.labels(self.consequents)
        texts = np.array([*self.texts, "otherwise"], dtype=object)
        return pd.DataFrame(
            {
                "row": np.arange(len(deciding)),
                "prediction": as_column(labels)[deciding],
                "rule": (deciding + 1) % (len(self) + 1),
                "conditions": texts[deciding],
                "support": self.support[deciding],
                "confidence": self.confidence[deciding],
            },
            index=X.index if isinstance(X, pd.DataFrame) else None,
        )

    def text(self, max_rules: int | None = None) -> str:
        ends = self.hierarchy.most_specific(self.predicted).sorted_indices()
        outcomes = [
            f"{', '.join(map(self.codec.describe, nodes))}  (support {n}, confidence {share:.2f})"
            for nodes, n, share in zip(
                np.split(ends.indices, ends.indptr[1:-1]),
                self.support,
                self.confidence,
                strict=True,
            )
        ]
        lines = [*self.numbered(outcomes, max_rules), f"ELSE {outcomes[-1]}"]
        if self.neighbours:
            lines.append("Of the rules that cover a row, the nearest training row picks one.")
        return "\n".join(lines)

    def rule_weights(self) -> Floats:
        return self.support[:-1].astype(float)

    def to_json(self) -> Json:
        counts, support = sparse_rows(self.counts), self.support.tolist()
        return super().to_json() | {
            "smoothing": self.smoothing,
            "rules": [
                {"when": write_antecedent(antecedent), "counts": counts[i], "support": support[i]}
                for i, antecedent in enumerate(self.antecedents)
            ],
            "default": {"counts": counts[-1], "support": support[-1]},
            "neighbours": self.neighbours and self.neighbours.to_json(),
        }

    @classmethod
    def from_json(cls, data: Json, kinds: AntecedentKinds) -> Self:
        stored = parse(_ListDocument, data)
        schema, codec = stored.table.read(), stored.labels.read()
        outcomes, kept = [*stored.rules, stored.default], stored.neighbours
        counts = dense_rows([outcome.counts for outcome in outcomes], codec.n_outputs)
        support = np.array([outcome.support for outcome in outcomes])
        require(counts.min() >= 0 and counts.any(axis=1).all(), "a rule's counts are not positive")
        within = counts.max(axis=1) <= (support if codec.multilabel else 2**53)
        require(within.all(), "a rule counts more rows than it has")
        return cls(
            schema,
            codec,
            [read_antecedent(rule.when, schema, kinds) for rule in stored.rules],
            counts,
            support,
            smoothing=stored.smoothing,
            threshold=stored.threshold,
            neighbours=kept.read(schema, len(codec.hierarchy)) if kept else None,
        )

    @property
    def predicted(self) -> csr_array:
        """A sparse rules x nodes matrix of what each rule predicts."""
        if self.codec.multilabel:
            return csr_array(self.members(self.consequents), dtype=float)
        return self.hierarchy.ancestors[self.choose(self.consequents)]


def _smoothing(counts: Floats, support: Ints) -> float:
    """Smooth in full if the rules leave half the labels' variance, and not at all if none."""
    spread = (counts * (1 - counts / support[:, None])).sum(axis=1)
    left = spread[:-1].sum() / max(1, support[:-1].sum()) / (spread[-1] / support[-1] or 1)
    return round(MULTILABEL_SMOOTHING * min(1.0, 2 * float(left)), 1)


def first_match(matcher: Matcher, X: Floats) -> Ints:
    """Give the first antecedent that covers each row, or their number if none does."""
    first = np.empty(len(X), dtype=np.int64)
    for rows, covered in matcher.blocks(X):
        n_rules = len(covered)
        countdown = np.arange(n_rules, 0, -1, dtype=np.min_scalar_type(n_rules))[:, None]
        first[rows] = n_rules - (covered * countdown).max(axis=0, initial=0)
    return first


class _Outcome(Document):
    counts: SparseRow
    support: Annotated[Count, Field(ge=1)]


class _ListRule(_Outcome):
    when: Json


class _ListDocument(ModelDocument):
    smoothing: float = Field(ge=0, le=1e9)
    rules: list[_ListRule]
    default: _Outcome
    neighbours: NeighboursDocument | None
