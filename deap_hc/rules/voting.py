"""Unordered rules whose votes add up."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from deap_hc._jit import kernel
from deap_hc._types import Bits, Bools, Floats, Ints
from deap_hc.labels import LabelCodec
from deap_hc.rules.antecedent import Antecedent, AntecedentKinds, read_antecedent, write_antecedent
from deap_hc.rules.bits import Marks, as_marks, pack_bits, set_bits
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
VOTES_PER_LINE = 5  # on multi-label data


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
        blocks = self.matcher.blocks(matrix)
        return np.concatenate([self._summed_votes(covered) for _, covered in blocks])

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
        if top is not None and top < 1:
            raise ValueError(f"top must be at least 1, or None for all rules, not {top}.")
        blocks = self.matcher.blocks(self.schema.encode(X))
        found = [self._strongest(covered, top or len(self) + 1) for _, covered in blocks]
        outputs, n_lines, rule, effect = map(np.concatenate, zip(*found, strict=True))
        row = np.arange(len(outputs)).repeat(n_lines)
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
        """Write the rules, or the first few.

        A multi-label rule's line has its largest votes. The others follow, indented, unless
        ``max_rules`` asks for an excerpt.
        """
        multilabel, whole = self.codec.multilabel, max_rules is None
        votes = sparse_rows(self.votes[: len(self.antecedents[:max_rules])])
        n_first, size = (VOTES_PER_LINE, abs) if multilabel else (None, float)
        outcomes = [
            _listing(self._terms(vote, size), n_first, whole, f"  (support {n})")
            for vote, n in zip(votes, self.support, strict=False)
        ]
        start = self._terms(sparse_rows(self.start[None])[0], float)
        if multilabel:
            answer = f"the nodes whose logistic, and all of whose ancestors', is {self.threshold}+"
        elif self.hierarchy.depths.max() == 1:
            answer = "the label with the highest sum"
        else:
            answer = f"the path with the highest total of (softmax share - {self.threshold})"
        return "\n".join(
            [
                f"START {_listing(start, n_first or (None if whole else SHORT_START), whole)}",
                *self.numbered(outcomes, max_rules),
                f"ADD the votes of all rules that hold, and PREDICT {answer}",
            ]
        )

    def rule_weights(self) -> Floats:
        return strength(self.votes, self.support)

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

    def _summed_votes(self, covered: Bools) -> Floats:
        scores = np.tile(self.start, (covered.shape[1], 1))
        _add_votes(pack_bits(covered), self._voted, self.votes.data, scores)
        return scores.round(9)  # votes are decimals, so sums that are equal on paper stay equal

    def _strongest(self, covered: Bools, top: int) -> tuple[Floats, Ints, Ints, Floats]:
        """Give a block's outputs, each row's number of lines, and each line's rule and effect."""
        outputs = probabilities(self._summed_votes(covered), self.codec)
        contrast = self._contrast(outputs)
        n_lines = np.minimum(1 + covered.sum(axis=0, dtype=np.int32), min(top, len(self) + 1))
        effects = np.full((len(outputs), n_lines.max()), -np.inf)
        effects[:, 0] = contrast @ self.start
        rules = np.zeros(effects.shape, dtype=np.int64)
        _rank(pack_bits(covered), self._voted, self.votes.data, contrast, rules, effects)
        filled = effects > -np.inf
        return outputs, n_lines, rules[filled], effects[filled]

    def _terms(self, votes: SparseRow, size: Callable[[float], float]) -> list[str]:
        """Write each vote after the name of its class, the largest first."""
        ranked = sorted(zip(*votes, strict=True), key=lambda vote: -size(vote[1]))
        return [f"{self._output_names[output]} {vote:+}" for output, vote in ranked]

    @cached_property
    def _output_names(self) -> list[str]:
        nodes = range(len(self.hierarchy)) if self.codec.multilabel else self.codec.class_nodes
        return list(map(self.codec.describe, nodes))

    def _contrast(self, outputs: Floats) -> Floats:
        """Give rows x outputs: how the log-odds of each row's prediction follow each score."""
        if self.codec.multilabel:
            ends = self.hierarchy.most_specific(self.members(outputs)).toarray()
            return np.asarray(ends / ends.sum(axis=1, keepdims=True))
        inside = self.codec.class_marks[:, self.choose(outputs)].T.toarray(order="C")
        sides = [(outputs + 1e-300) * side for side in (inside, 1 - inside)]
        ours, theirs = (side / side.sum(axis=1, keepdims=True).clip(min=1e-300) for side in sides)
        return np.asarray(ours - theirs)


def strength(votes: Floats | csr_array, support: Ints) -> Floats:
    """Give how much each rule matters: its support times the sum of its squared votes."""
    return np.asarray(support * (votes**2).sum(axis=1))


def probabilities(scores: Floats, codec: LabelCodec) -> Floats:
    """Turn summed votes, in rows x outputs, into probabilities."""
    from scipy.special import expit, softmax  # slow to import, and printing does without

    if codec.multilabel:
        return codec.hierarchy.cap_by_parents(expit(scores))
    return np.asarray(softmax(scores, axis=1))


def _listing(terms: list[str], n_first: int | None, whole: bool, note: str = "") -> str:
    """Write the first terms and the note on one line and, if ``whole``, the rest below it."""
    first = terms[:n_first]
    rest = terms[len(first) :]
    head = ", ".join(first + [f"and {len(rest):,} more"] * bool(rest)) or "0"
    below = (", ".join(rest[i : i + VOTES_PER_LINE]) for i in range(0, len(rest), VOTES_PER_LINE))
    return "\n      ".join([head + note, *(below if whole else ())])


@kernel
def _add_votes(covered: Bits, voted: Marks, votes: Floats, scores: Floats) -> None:
    """Add each rule's sparse votes to the ``scores`` of its rows; ``covered`` is rules x words."""
    for rule in range(len(covered)):
        for row in set_bits(covered[rule]):
            for vote in range(voted.starts[rule], voted.starts[rule + 1]):
                scores[row, voted.columns[vote]] += votes[vote]


@kernel
def _rank(
    covered: Bits, voted: Marks, votes: Floats, contrast: Floats, rules: Ints, effects: Floats
) -> None:
    """Insert each rule into ``rules`` and ``effects``, which are rows x places, best first."""
    n_filled = np.ones(len(effects), dtype=np.int64)
    for rule in range(len(covered)):
        for row in set_bits(covered[rule]):
            effect = 0.0
            for vote in range(voted.starts[rule], voted.starts[rule + 1]):
                effect += contrast[row, voted.columns[vote]] * votes[vote]
            if effect > effects[row, -1]:
                place = min(n_filled[row], effects.shape[1] - 1)
                n_filled[row] += 1
                while place and effects[row, place - 1] < effect:
                    effects[row, place] = effects[row, place - 1]
                    rules[row, place] = rules[row, place - 1]
                    place -= 1
                effects[row, place], rules[row, place] = effect, rule + 1


class _VotingRule(Document):
    when: Json
    votes: SparseRow
    support: Count


class _VotingDocument(ModelDocument):
    start: SparseRow
    rules: list[_VotingRule]
