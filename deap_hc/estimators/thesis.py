"""HC-GA, HC-WGA and HC-LGA (Pereira 2018), which differ in their selector alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deap_hc.estimators.covering import CoveringClassifier
from deap_hc.evaluation.objectives import ObjectiveLike


@dataclass(repr=False, eq=False)
class HCGAClassifier(CoveringClassifier):
    """A decision list whose rules each maximise one objective.

    Parameters
    ----------
    objective : str or callable, default="hF"
        The other settings are those of ``CoveringClassifier``.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3]] * 5, ["moss", "moss", "tree/oak", "tree/elm"] * 5
    >>> HCGAClassifier(random_state=0).fit(X, y).predict([[0], [3]]).tolist()
    ['moss', 'tree/elm']
    """

    objective: ObjectiveLike = "hF"

    def _ranking(self, *, multilabel: bool) -> dict[str, Any]:
        return {"objectives": (self.objective,), "selection": "weighted"}


@dataclass(repr=False, eq=False)
class HCWGAClassifier(CoveringClassifier):
    """A decision list whose rules each maximise a weighted sum of raw objective values.

    Parameters
    ----------
    objectives : sequence of str or callable, default=("hF", "VG")
    weights : sequence of float, default=(0.2, 0.8)
        The other settings are those of ``CoveringClassifier``.
    """

    objectives: Sequence[ObjectiveLike] = ("hF", "VG")
    weights: Sequence[float] | None = (0.2, 0.8)

    def _ranking(self, *, multilabel: bool) -> dict[str, Any]:
        return {"objectives": self.objectives, "selection": "weighted", "weights": self.weights}


@dataclass(repr=False, eq=False)
class HCLGAClassifier(CoveringClassifier):
    """A decision list whose rules are ranked by objectives in order, each with a tolerance.

    Parameters
    ----------
    objectives : sequence of str or callable, default=("hF", "PC")
    tolerances : sequence of float, optional
        By default 0.05 for hP, hR, hF and AUPRC, 0.005 for PC and VG, and 0 for others. The other
        settings are those of ``CoveringClassifier``.
    """

    objectives: Sequence[ObjectiveLike] = ("hF", "PC")
    tolerances: Sequence[float] | None = None

    def _ranking(self, *, multilabel: bool) -> dict[str, Any]:
        order = {"objectives": self.objectives, "tolerances": self.tolerances}
        return order | {"selection": "lexicographic"}
