"""Rules that take DNA sequences, read either strand alike, and may abstain."""

from collections.abc import Callable
from functools import cached_property
from importlib.resources import as_file, files
from typing import Any, Self

import numpy as np
import pandas as pd

from deap_hc._types import Floats, Ints
from deap_hc.rules import Column, Conjunction, Model, Schema, VotingRules
from deap_hc.rules.antecedent import AntecedentKinds
from deap_hc.rules.documents import Document, Json, parse, read_document, require
from deap_hc.te.aliases import UNKNOWN, full_name
from deap_hc.te.fasta import screen
from deap_hc.te.features import either_strand_table
from deap_hc.te.inputs import as_counts, as_sequences
from deap_hc.te.kmers import KMERS, count_kmers, orient
from deap_hc.te.scoring import score_calls
from deap_hc.te.wicker import WICKER

MIN_CONFIDENCE = 0.7
N_MAIN_RULES = 3
LIKE_BACKGROUND = "resembles random DNA or a simple repeat"


class _CountSchema(Schema):
    """The 336 counts, which sequences give as well as a table does."""

    def encode(self, X: Any, owner: str = "the model") -> Floats:
        return as_counts(X).astype(float)


class SequenceModel(Model):
    """Rules on k-mer features, as ``train`` gives them. ``X`` is sequences or a table of counts.

    ``predict`` gives the deepest Wicker node with a probability of at least 0.7, or ``Unknown``.

    Attributes
    ----------
    rules : Model
        The fitted rules, on the columns of ``KmerTransformer(derived=True, either_strand=True)``.
    """

    kind = "transposon rules"

    def __init__(self, rules: Model) -> None:
        schema = _CountSchema(tuple(map(Column, KMERS)), named=True)
        super().__init__(schema, rules.codec, rules.antecedents)
        self.rules = rules

    def classify(self, sequences: Any, min_confidence: float = MIN_CONFIDENCE) -> pd.DataFrame:
        """Give a call for each sequence, with its reasons.

        Parameters
        ----------
        sequences : sequence of str
        min_confidence : float
            A call stops at the deepest level that has this probability.

        Returns
        -------
        DataFrame
            ``prediction`` is a path of names, or ``Unknown``; ``code`` is its Wicker node.
            ``confidence`` is its probability; for ``Unknown``, that of the likelier class.
            ``note`` gives the best guess where that is another node, or why there is none.
            ``rules`` are the main rules behind the best guess.
        """
        if not 0 <= min_confidence <= 1:
            raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
        screened = [screen(sequence) for sequence in as_sequences(sequences)]
        usable = [row for row, (_, problem) in enumerate(screened) if not problem]
        columns = {
            "prediction": UNKNOWN,
            "confidence": 0.0,
            "code": UNKNOWN,
            "note": "",
            "rules": "",
        }
        table = {name: np.array([value] * len(screened), object) for name, value in columns.items()}
        table["note"][:] = [problem for _, problem in screened]
        if usable:
            counts = count_kmers([screened[row][0] for row in usable])
            for name, values in self._calls(self._features(counts), min_confidence).items():
                table[name][usable] = values
        index = sequences.index if isinstance(sequences, pd.Series | pd.DataFrame) else None
        return pd.DataFrame(table, index=index).astype({"confidence": float})

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the hierarchical F-measure, in which ``Unknown`` costs recall and not precision."""
        return score_calls(y, self.predict(X), sample_weight)[2]

    def outputs(self, matrix: Floats) -> Floats:
        return self.rules.outputs(self._features(matrix).to_numpy())

    def choose(self, outputs: Floats, min_confidence: float = MIN_CONFIDENCE) -> Ints:
        """Step down to the likeliest child for as long as it is confident."""
        proba = self.node_proba(outputs)
        unknown = self.hierarchy.index(UNKNOWN)
        chosen = np.full(len(proba), -1)
        for parent, children in self._children.items():
            best = children[proba[:, children].argmax(axis=1)]
            confident = proba[np.arange(len(proba)), best] >= min_confidence
            chosen = np.where((chosen == parent) & confident, best, chosen)
        return np.where(chosen < 0, unknown, chosen)

    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """Give the rules behind each row's best guess, which may lie below the confident call."""
        return self.rules.explain(self._features(self.schema.encode(X)), top)

    def text(self, max_rules: int | None = None) -> str:
        return self.rules.text(max_rules)

    def importances(self) -> pd.DataFrame:
        return self.rules.importances()

    def rule_weights(self) -> Floats:
        return self.rules.rule_weights()

    @cached_property
    def texts(self) -> list[str]:
        return self.rules.texts

    def to_json(self) -> Json:
        return {"kind": self.kind, "rules": self.rules.to_json()}

    @classmethod
    def from_json(
        cls,
        data: Json,
        kinds: AntecedentKinds,
        build: Callable[[Json, AntecedentKinds], Model] = VotingRules.from_json,
    ) -> Self:
        """Undo ``to_json``. ``build`` does that for the rules inside."""
        rules = build(parse(_SequenceDocument, data).rules, kinds)
        columns = tuple(map(Column, cls._features(count_kmers([""])).columns))
        require(rules.schema.columns == columns, "the rules do not read the k-mer features")
        nodes = set(rules.hierarchy.nodes)
        on_wicker = {UNKNOWN} < nodes <= {UNKNOWN, *WICKER.nodes} and rules.hierarchy.is_tree
        require(on_wicker and rules.codec.form == "single", "the classes are not Wicker groups")
        return cls(rules)

    @staticmethod
    def _features(counts: Floats | Ints) -> pd.DataFrame:
        return either_strand_table(orient(counts.astype(np.int64)))

    @cached_property
    def _children(self) -> dict[int, Ints]:
        """Each node's children, parents first; -1 is the root."""
        children: dict[int, list[int]] = {}
        for node, above in enumerate(self.hierarchy.parents):
            if self.hierarchy.nodes[node] != UNKNOWN:
                children.setdefault(above[0] if above else -1, []).append(node)
        return {parent: np.array(children[parent]) for parent in sorted(children)}

    def _calls(self, features: pd.DataFrame, min_confidence: float) -> dict[str, Any]:
        outputs = self.rules.outputs(features.to_numpy())
        proba, chosen = self.node_proba(outputs), self.choose(outputs, min_confidence)
        unknown, nodes = self.hierarchy.index(UNKNOWN), self.hierarchy.nodes
        best_class = proba[:, self._children[-1]].max(axis=1)
        confidence = np.where(chosen == unknown, best_class, proba[np.arange(len(proba)), chosen])
        guess = self.rules.choose(outputs)
        notes = np.array([f"best guess: {self.hierarchy.name(node)}" for node in nodes], object)
        notes[unknown] = LIKE_BACKGROUND
        return {
            "prediction": np.array([full_name(node) for node in nodes], object)[chosen],
            "confidence": confidence,
            "code": np.array(nodes, object)[chosen],
            "note": np.where((guess != chosen) | (guess == unknown), notes[guess], ""),
            "rules": self._main_rules(features),
        }

    def _main_rules(self, features: pd.DataFrame) -> list[str]:
        found = self.rules.explain(features, N_MAIN_RULES)
        texts: list[list[str]] = [[] for _ in range(len(features))]
        for row, rule in found[["row", "rule"]].to_numpy().tolist():
            if rule:  # 0 is the default rule, or the starting scores
                texts[row].append(f"[{rule}] {self.texts[rule - 1]}")
        return ["; ".join(several) for several in texts]


class _SequenceDocument(Document):
    kind: str
    rules: Json


def bundled_model() -> SequenceModel:
    """Load the model that comes with the package, trained on PGSB and REPBASE."""
    with as_file(files("deap_hc.te") / "bundled_model.json") as path:
        return SequenceModel.from_json(read_document(path), {Conjunction.kind: Conjunction})
