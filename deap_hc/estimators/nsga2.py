"""HC-NSGA2: sequential covering with a Pareto front for every rule, and the model front."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Literal

from deap_hc.algorithms import Monitor
from deap_hc.algorithms.choosers import Chooser, bestChosen, knee, weighted_product
from deap_hc.algorithms.crowding import selCrowdedTournament, selRankAndCrowding
from deap_hc.algorithms.model_front import N_GENERATIONS, evolve_model_front, hold_out
from deap_hc.algorithms.nsga2 import NSGA2, ParetoEvolution
from deap_hc.estimators.covering import CoveringClassifier
from deap_hc.estimators.settings import Setting, count, number
from deap_hc.evaluation.objectives import ObjectiveLike, resolve_objectives
from deap_hc.rules import DecisionList, TrainingSet
from deap_hc.toolbox import Operators, disposable

CHOOSERS = ("product", "lexicographic", "weighted", "knee")
MINOR_WEIGHT = 0.03


@dataclass(repr=False, eq=False)
class HCNSGA2Classifier(CoveringClassifier):
    """A decision list whose rules are each chosen from a front that NSGA-II evolved.

    The other settings are those of ``CoveringClassifier``, without ``n_elite``. Here
    ``tournament_size`` is 2 and ``max_conditions`` 4 by default.

    Parameters
    ----------
    objectives : sequence of str or callable, default=("hF", "PC")
    chooser : {"product", "lexicographic", "weighted", "knee"} or callable, default="product"
        What takes one rule from a front. A function gets candidates x objectives, and gives a
        position.
    weights : sequence of float, optional
        The exponents of "product", by default 1 and then 0.03 each; or the weights of "weighted".
    tolerances : sequence of float, optional
        For "lexicographic".
    algorithm : pymoo genetic algorithm or its class, optional
        Evolves the fronts in NSGA-II's place, with our operators and its own selection.
    max_rules : int, optional
        Evolve the model front up to this size, and take its best list.
    validation_fraction : float, default=0.15
        With ``max_rules``, the share of the rows that makes no rule, and chooses the lists.

    Attributes
    ----------
    fronts_ : list of RuleFront
        One per rule that covering evolved; after a checkpoint, since then.
    model_front_ : ModelFront
        Only with ``max_rules``.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3]] * 5, ["moss", "moss", "tree/oak", "tree/elm"] * 5
    >>> HCNSGA2Classifier(random_state=0).fit(X, y).predict([[0], [3]]).tolist()
    ['moss', 'tree/elm']
    """

    _settings: ClassVar[dict[str, Setting]] = CoveringClassifier._settings | {
        "chooser": Setting(
            lambda value: callable(value) or value in CHOOSERS,
            f"{', '.join(map(repr, CHOOSERS))} or a function",
        ),
        "max_rules": count(1).or_none(),
        "validation_fraction": number(0.01, 0.9),
    }

    objectives: Sequence[ObjectiveLike] = ("hF", "PC")
    _: KW_ONLY
    chooser: Literal["product", "lexicographic", "weighted", "knee"] | Chooser = "product"
    weights: Sequence[float] | None = None
    tolerances: Sequence[float] | None = None
    algorithm: Any = None
    max_rules: int | None = None
    validation_fraction: float = 0.15
    tournament_size: int = 2
    max_conditions: int | None = 4
    n_elite: ClassVar[int] = 0  # type: ignore[misc]  # not a setting: all parents compete

    def check_settings(self) -> None:
        super().check_settings()
        unused = {"weights", "tolerances"} - self._ranking(multilabel=False).keys()
        if given := [name for name in unused if getattr(self, name) is not None]:
            raise ValueError(f"The chooser {self.chooser!r} takes no {min(given)}.")
        if self.algorithm is not None and {"select", "elite", "improve"} & set(
            self.operators or ()
        ):
            raise ValueError(
                "A pymoo algorithm selects for itself; drop select, elite and improve."
            )
        if self.max_rules is not None and self.checkpoint is not None:
            raise ValueError(
                "max_rules needs every rule's front, which a checkpoint does not hold."
            )

    def _ranking(self, *, multilabel: bool) -> dict[str, Any]:
        ranking: dict[str, Any] = {"objectives": self.objectives, "selection": "lexicographic"}
        if self.chooser in ("product", "weighted"):
            return ranking | {"selection": "weighted", "weights": self.weights}
        return ranking | (
            {"tolerances": self.tolerances} if self.chooser == "lexicographic" else {}
        )

    def _operators(self) -> Operators:
        select = partial(selCrowdedTournament, tournsize=self.tournament_size)
        operators: dict[str, Any] = {"select": select, "elite": selRankAndCrowding}
        if self.chooser == "product":
            operators["best"] = partial(bestChosen, chooser=self._product())
        elif self.chooser == "knee" or callable(self.chooser):
            chooser = self.chooser if callable(self.chooser) else knee
            operators["best"] = partial(bestChosen, chooser=chooser)
        return operators | dict(super()._operators())

    def _product(self) -> Chooser:
        weights = [1.0] + [MINOR_WEIGHT] * (len(resolve_objectives(self.objectives)) - 1)
        for i, weight in enumerate(() if self.weights is None else self.weights):
            weights[i] = weights[i] if weight is None else weight
        return partial(weighted_product, weights=weights)

    def _evolve(self) -> ParetoEvolution:
        sizes = self.population_size, self.n_generations
        settings = *sizes, self.crossover_rate, self.mutation_rate, self._patience()
        if self.algorithm is None:
            return NSGA2(*settings)
        from deap_hc.algorithms.pymoo import PymooEvolution

        return PymooEvolution(*settings, self.algorithm)

    def _learn(self, data: TrainingSet, monitor: Monitor, **fit_options: Any) -> DecisionList:
        self.__dict__.pop("model_front_", None)
        evolve = self._evolve()
        self.fronts_ = evolve.fronts
        if self.max_rules is None:
            with disposable(self._toolbox(data)) as toolbox:
                return self._resolved(self._cover(toolbox, evolve, monitor), data)

        training, held_out = hold_out(data, self.validation_fraction)
        with disposable(self._toolbox(data.take(training))) as toolbox:
            self._cover(toolbox, evolve, monitor)
            self.model_front_ = evolve_model_front(
                evolve.pool(toolbox.evaluator),
                toolbox.evaluator,
                data,
                held_out,
                start=[front[front.chosen] for front in self.fronts_],
                max_rules=self.max_rules,
                n_generations=0 if monitor.stopped else N_GENERATIONS,
            )
        return self._resolved(self.model_front_.best(), data)
