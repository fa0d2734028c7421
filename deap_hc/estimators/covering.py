"""The base of the estimators that learn a decision list by sequential covering."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from deap_hc.algorithms import GeneticAlgorithm, Monitor, sequential_covering
from deap_hc.algorithms.covering import Evolve
from deap_hc.estimators.base import RuleClassifier
from deap_hc.estimators.settings import COMMON_SETTINGS, NUMBERS, Setting, count, one_of
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.objectives import resolve_objectives
from deap_hc.evaluation.pool import pooled
from deap_hc.rules import DecisionList, TrainingSet
from deap_hc.rules.documents import StrPath
from deap_hc.rules.neighbours import Neighbours
from deap_hc.toolbox import Operators, disposable, make_toolbox, selection_settings


@dataclass(repr=False, eq=False, kw_only=True)
class CoveringClassifier(RuleClassifier):
    """Evolves one rule at a time on the rows that earlier rules left (Pereira 2018).

    The defaults are the thesis's Table 7. See ``RuleClassifier`` for the settings that all
    estimators take.

    Parameters
    ----------
    population_size, n_generations : int, default=100
    crossover_rate : float, default=0.9
    mutation_rate : float, default=0.3
    tournament_size : int, default=3
    n_elite : int, default=2
    patience : int, "half" or None, default="half"
        End a rule's evolution after this many generations without a better rule.
    test_probability : float, optional
        The chance that seeding or a flag flip hits an attribute. By default 0.03, but about 2 to
        10 tests a rule.
    min_coverage, max_coverage, max_conditions : int, optional
        The limits on a rule; see ``Evaluator``.
    max_uncovered : int, optional
        Stop once no more rows than this remain. By default 10, or a tenth of the rows if fewer.
    conflict : {"first", "nearest"}, default="first"
        Which covering rule decides a row: the first, or the one that best agrees with the nearest
        training row. With "nearest" the model, and its file, hold the training rows.
    checkpoint : path, optional
        A file to save finished rules in. If it exists, the fit goes on from it.
    """

    _settings: ClassVar[dict[str, Setting]] = COMMON_SETTINGS | {
        "patience": Setting(
            lambda value: value == "half" or count(1).allows(value), "a count, 'half'"
        ).or_none(),
        "max_uncovered": count(0).or_none(),
        "conflict": one_of("first", "nearest"),
        "weights": NUMBERS.or_none(),
        "tolerances": NUMBERS.or_none(),
    }

    population_size: int = 100
    n_generations: int = 100
    crossover_rate: float = 0.9
    mutation_rate: float = 0.3
    tournament_size: int = 3
    n_elite: int = 2
    patience: int | Literal["half"] | None = "half"
    test_probability: float | None = None
    min_coverage: int | None = None
    max_coverage: int | None = None
    max_conditions: int | None = None
    max_uncovered: int | None = None
    conflict: Literal["first", "nearest"] = "first"
    checkpoint: StrPath | None = None

    def check_settings(self) -> None:
        super().check_settings()
        ranking = self._ranking(multilabel=False)
        selection_settings(resolve_objectives(ranking.pop("objectives")), **ranking)
        self._evolve()

    @abstractmethod
    def _ranking(self, *, multilabel: bool) -> dict[str, Any]:
        """Give the objectives and the selection, as ``make_toolbox`` takes them."""

    def _evolve(self) -> Evolve:
        """Give the function that evolves one rule."""
        rates = self.crossover_rate, self.mutation_rate
        sizes = self.population_size, self.n_generations
        return GeneticAlgorithm(*sizes, *rates, self.n_elite, self._patience())

    def _patience(self) -> int | None:
        return max(1, self.n_generations // 2) if self.patience == "half" else self.patience

    def _operators(self) -> Operators:
        return self.operators or {}

    def _learn(self, data: TrainingSet, monitor: Monitor, **fit_options: Any) -> DecisionList:
        with disposable(self._toolbox(data)) as toolbox:
            rules = self._cover(toolbox, self._evolve(), monitor)
        return self._resolved(rules, data)

    def _toolbox(self, data: TrainingSet) -> Any:
        evaluator = Evaluator(
            data,
            min_coverage=self.min_coverage,
            max_coverage=self.max_coverage,
            max_conditions=self.max_conditions,
        )
        return make_toolbox(
            evaluator,
            **self._ranking(multilabel=data.codec.multilabel),
            tournament_size=self.tournament_size,
            test_probability=self.test_probability,
            operators=self._operators(),
        )

    def _cover(self, toolbox: Any, evolve: Evolve, monitor: Monitor) -> DecisionList:
        with pooled(toolbox, self.n_jobs):
            return sequential_covering(
                toolbox,
                evolve,
                max_uncovered=self.max_uncovered,
                monitor=monitor,
                checkpoint=self._checkpoint(self.checkpoint, toolbox.evaluator.data),
            )

    def _resolved(self, rules: DecisionList, data: TrainingSet) -> DecisionList:
        return rules.with_neighbours(Neighbours.of(data)) if self.conflict == "nearest" else rules
