"""Opening a saved model of any kind. Only the classes listed here are ever built."""

from typing import Any

from deap_hc.gep import BalancedList, Formula
from deap_hc.rules import Antecedent, Conjunction, DecisionList, VotingRules
from deap_hc.rules.documents import StrPath, read_document, require
from deap_hc.te.model import SequenceModel

ANTECEDENTS: list[type[Antecedent]] = [Conjunction, Formula]
MODELS: list[Any] = [DecisionList, VotingRules, BalancedList, SequenceModel]


def load_model(path: StrPath) -> Any:
    """Read and validate a file that ``save`` wrote. It runs no code from the file.

    Returns
    -------
    Model
        It predicts, explains, scores and prints as the estimator did.
    """
    data = read_document(path)
    models = {model.kind: model for model in MODELS}
    kind = str(data.get("kind"))
    try:
        require(kind in models, f"it is of the unknown kind {kind!r}")
        return models[kind].from_json(data, {each.kind: each for each in ANTECEDENTS})
    except ValueError as error:
        raise ValueError(f"{path} is not a sound model: {error}") from None
