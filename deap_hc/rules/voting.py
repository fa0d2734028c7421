"""Unordered rules whose votes add up."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from deap_hc._jit import kernel, lowest_bit
from deap_hc._types import Bits, Floats, Ints
from deap_hc.labels import LabelCodec
from deap_hc.rules.antecedent import Antecedent, AntecedentKinds, read_antecedent, write_antecedent
from deap_hc.rules.bits import Marks, as_marks, pack_bits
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
from deap_hc.rules.model import Model, ModelDocument, as_column
from deap_hc.rules.schema import Schema

MAX_VOTE = 1e6
SHORT_START = 12


class VotingRules(Model):
    """Every rule that covers a row adds its votes to the starting scores.

    On single-label data the softmax of the scores gives each label's probability, and the answer
    is the node with the best expected hF: the one whose path has the highest sum of (probability
    - ``threshold``). On multi-label data each node's probability is the logistic of its score,
    capped by its parents', and the answer is the nodes at or above ``threshold``.

    Attributes
    ----------
    start : ndarray
        A score per class, or per node on multi-label data.
    votes : csr_array
        Rules x the same. They are exactly the numbers that are printed.
    support : ndarray
        The training rows that each rule covers.
    """

    kind = "voting rules"

    def __init__(
        self,
        schema: Schema,
        codec: LabelCodec,
        antecedents: Sequence[Antecedent],
        start: Floats,
        votes: Floats | csr_array,
        support: Ints,
        threshold: float = 0.5,
    ) -> None:
        super().__init__(schema, codec, antecedents, threshold)
        self.start = start
        self.votes = csr_array(votes)
        self.support = support

    def scores(self, matrix: Floats) -> Floats:
        """Add up the votes for encoded rows."""
        scores = np.tile(self.start, (len(matrix), 1))
        for rows, covered in self.matcher.blocks(matrix):
            _add_votes(pack_bits(covered), self._voted, self.votes.data, scores[rows])
        return scores.round(9)  # votes are decimals, so sums that are equal on paper stay equal

    def outputs(self, matrix: Floats) -> Floats:
        return probabilities(self.scores(matrix), self.codec)

    def choose(self, outputs: Floats) -> Ints:
        margins = self.codec.to_nodes(outputs) - self.threshold
        chosen: Ints = (margins @ self.hierarchy.ancestors.T).argmax(axis=1)
        return chosen

    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """Give a line for each rule that covers a row, the strongest for its prediction first.

        Rule 0 is the starting scores. ``effect`` is how far the rule's votes move the log-odds of
        the prediction, to first order; on multi-label data, its mean vote for the labels.
        """
        matrix = self.schema.encode(X)
        outputs = self.outputs(matrix)
        votes = np.vstack([self.start, self.votes.toarray()]).T
        found = []
        for rows, covered in self.matcher.blocks(matrix):
            fired = np.vstack([np.ones(covered.shape[1], dtype=bool), covered]).T
            effects = np.where(fired, self._contrast(outputs[rows]) @ votes, -np.inf)
            width = min(fired.sum(axis=1).max(), len(self) + 1 if top is None else top)
            rules = np.argpartition(-effects, width - 1, axis=1)[:, :width]
            rules.sort(axis=1)
            effects = np.take_along_axis(effects, rules, axis=1)
            order = np.argsort(-effects, axis=1, kind="stable")
            row, rank = np.nonzero(np.take_along_axis(effects, order, axis=1) > -np.inf)
            place = row, order[row, rank]
            found.append((row + rows.start, rules[place], effects[place]))
        row, rule, effect = map(np.concatenate, zip(*found, strict=True))
        return pd.DataFrame(
            {
                "row": row,
                "prediction": pd.Series(as_column(self.labels(outputs))).array.take(row),
                "rule": rule,
                "conditions": pd.Categorical(["start", *self.texts])[rule],
                "effect": effect,
            },
            index=X.index[row] if isinstance(X, pd.DataFrame) else None,
        )

    def text(self, max_rules: int | None = None) -> str:
        votes = sparse_rows(self.votes[: len(self.antecedents[:max_rules])])
        outcomes = [
            f"{self._listing(vote)}  (support {n})"
            for vote, n in zip(votes, self.support, strict=False)
        ]
        (start,) = sparse_rows(self.start[None])
        if self.codec.multilabel:
            answer = f"the nodes whose logistic, and all of whose ancestors', is {self.threshold}+"
        elif self.hierarchy.depths.max() == 1:
            answer = "the label with the highest sum"
        else:
            answer = f"the path with the highest total of (softmax share - {self.threshold})"
        return "\n".join(
            [
                f"START {self._listing(start, None if max_rules is None else SHORT_START)}",
                *self.numbered(outcomes, max_rules),
                f"ADD the votes of all rules that hold, and PREDICT {answer}",
            ]
        )

    def rule_weights(self) -> Floats:
        return np.asarray(self.support * (self.votes**2).sum(axis=1))

    def to_json(self) -> Json:
        rules = zip(self.antecedents, sparse_rows(self.votes), self.support.tolist(), strict=True)
        return super().to_json() | {
            "start": sparse_rows(self.start[None])[0],
            "rules": [
                {"when": write_antecedent(antecedent), "votes": votes, "support": support}
                for antecedent, votes, support in rules
            ],
        }

    @classmethod
    def from_json(cls, data: Json, kinds: AntecedentKinds) -> Self:
        stored = parse(_VotingDocument, data)
        schema, codec = stored.table.read(), stored.labels.read()
        votes = dense_rows([stored.start, *(rule.votes for rule in stored.rules)], codec.n_outputs)
        require(np.abs(votes).max() <= MAX_VOTE, "a vote is too large")
        antecedents = [read_antecedent(rule.when, schema, kinds) for rule in stored.rules]
        support = np.array([rule.support for rule in stored.rules], dtype=np.int64)
        return cls(schema, codec, antecedents, votes[0], votes[1:], support, stored.threshold)

    @cached_property
    def _voted(self) -> Marks:
        return as_marks(self.votes)

    def _listing(self, votes: SparseRow, most: int | None = None) -> str:
        codec = self.codec
        ranked = sorted(zip(*votes, strict=True), key=lambda vote: -vote[1])
        shown = [
            f"{codec.describe(output if codec.multilabel else codec.class_nodes[output])} {vote:+}"
            for output, vote in ranked[:most]
        ]
        return ", ".join(shown + ["..."] * (len(shown) < len(ranked))) or "0"

    def _contrast(self, outputs: Floats) -> Floats:
        """Give rows x outputs: how the log-odds of each row's prediction follow each score."""
        if self.codec.multilabel:
            ends = self.hierarchy.most_specific(self.members(outputs)).toarray()
            return np.asarray(ends / ends.sum(axis=1, keepdims=True))
        inside = self.codec.class_marks.T.tocsr()[self.choose(outputs)].toarray()
        sides = [(outputs + 1e-300) * side for side in (inside, 1 - inside)]
        ours, theirs = (side / side.sum(axis=1, keepdims=True).clip(min=1e-300) for side in sides)
        return np.asarray(ours - theirs)


def probabilities(scores: Floats, codec: LabelCodec) -> Floats:
    """Turn summed votes, in rows x outputs, into probabilities."""
    if codec.multilabel:
        return codec.hierarchy.cap_by_parents(expit(scores))
    return np.asarray(softmax(scores, axis=1))


@kernel
def _add_votes(covered: Bits, voted: Marks, votes: Floats, scores: Floats) -> None:
    """Add each rule's sparse votes to the ``scores`` of its rows; ``covered`` is rules x words."""
    for rule in range(len(covered)):
        for word in range(covered.shape[1]):
            bits = covered[rule, word]
            while bits:
                row = 64 * word + lowest_bit(bits)
                for vote in range(voted.starts[rule], voted.starts[rule + 1]):
                    scores[row, voted.columns[vote]] += votes[vote]
                bits &= bits - np.uint64(1)


class _VotingRule(Document):
    when: Json
    votes: SparseRow
    support: Count


class _VotingDocument(ModelDocument):
    start: SparseRow
    rules: list[_VotingRule]
