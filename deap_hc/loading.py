"""Opening a saved model of any kind. Only the classes listed here are ever built."""

from typing import Any

from deap_hc.gep import BalancedList, Formula
from deap_hc.rules import Antecedent, Conjunction, DecisionList, VotingRules
from deap_hc.rules.antecedent import AntecedentKinds
from deap_hc.rules.documents import Json, StrPath, read_document, require
from deap_hc.te.model import SequenceModel

ANTECEDENTS: list[type[Antecedent]] = [Conjunction, Formula]
MODELS: list[Any] = [DecisionList, VotingRules, BalancedList]


def load_model(path: StrPath) -> Any:
    """Read and validate a file that ``save`` wrote. It runs no code from the file.

    Returns
    -------
    Model
        It predicts, explains, scores and prints as the estimator did.
    """
    data = read_document(path)
    kinds = {each.kind: each for each in ANTECEDENTS}
    try:
        if data.get("kind") == SequenceModel.kind:  # it wraps a model of any other kind
            return SequenceModel.from_json(data, kinds, _build)
        return _build(data, kinds)
    except ValueError as error:
        raise ValueError(f"{path} is not a sound model: {error}") from None


def _build(data: Json, kinds: AntecedentKinds) -> Any:
    models, kind = {model.kind: model for model in MODELS}, str(data.get("kind"))
    require(kind in models, f"it is of the unknown kind {kind!r}")
    return models[kind].from_json(data, kinds)
