"""AR-NSGEP as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from deap_hc._random import draw_seed, seeded
from deap_hc.algorithms import Monitor
from deap_hc.estimators.base import RuleClassifier
from deap_hc.estimators.settings import (
    COMMON_SETTINGS,
    PROBABILITY,
    Setting,
    count,
    number,
    one_of,
)
from deap_hc.gep import (
    BalancedList,
    Evolution,
    Genome,
    Genomes,
    Inputs,
    Task,
    make_toolbox,
    to_formula,
)
from deap_hc.rules import TrainingSet

_TOOLBOX_SETTINGS = (
    "tuning", "adaptive", "objectives", "n_genes", "head_length", "mutation_rate", "epsilon",
    "damping", "operators",
)  # fmt: skip


@dataclass(repr=False, eq=False, kw_only=True)
class ARNSGEPClassifier(RuleClassifier):
    """A short decision list of formulas, for imbalanced classes (Guerrero-Enamorado et al. 2018).

    Rules are evolved for each class against the rest, and all classes weigh the same. A
    hierarchical label is one flat class here, and multi-label data is refused. See
    ``RuleClassifier`` for the settings that all estimators take.

    Parameters
    ----------
    tuning : bool, default=True
        Our addition: fit a weight to each gene. ``False`` gives the paper's method alone.
    adaptive : bool, default=True
        Adapt the tournament's weights in ROC space. ``False`` gives R-NSGEP.
    objectives : sequence of str or callable, optional
        Functions of ``gep.FormulaStats``. By default sensitivity, specificity, margin (precision
        without tuning) and simplicity.
    population_size : int, default=100
    n_generations : int, default=40
        Per class. ``max_evaluations`` is shared evenly among the classes.
    n_genes, head_length : int, optional
        By default 12 genes with heads of 2; without tuning, one gene with a head of 10.
    mutation_rate : float, optional
        Per symbol. By default four symbols a child; two without tuning.
    crossover_rate : float, default=0.3
        For each of the two recombinations.
    transposition_rate : float, default=0.1
        For each of the two transpositions.
    epsilon : float, default=0.01
        Of rules in one front that are closer than this, one survives.
    damping : float, default=0.75
        At 0, adaptation halves or doubles a weight; at 1 it does nothing.

    Examples
    --------
    >>> X = [[1.0], [2.0], [3.0], [7.0], [8.0], [9.0]]
    >>> ARNSGEPClassifier(random_state=0).fit(X, list("aaabbb")).predict([[0.0], [10.0]]).tolist()
    ['a', 'b']
    """

    _settings: ClassVar[dict[str, Setting]] = COMMON_SETTINGS | {
        "tuning": one_of(True, False),
        "adaptive": one_of(True, False),
        "n_genes": count(1).or_none(),
        "head_length": count(1).or_none(),
        "mutation_rate": PROBABILITY.or_none(),
        "transposition_rate": PROBABILITY,
        "epsilon": number(0),
        "damping": PROBABILITY,
    }

    tuning: bool = True
    adaptive: bool = True
    objectives: Any = None
    population_size: int = 100
    n_generations: int = 40
    n_genes: int | None = None
    head_length: int | None = None
    mutation_rate: float | None = None
    crossover_rate: float = 0.3
    transposition_rate: float = 0.1
    epsilon: float = 0.01
    damping: float = 0.75

    def check_settings(self) -> None:
        super().check_settings()
        self._toolbox(Task(np.zeros((1, 2)), np.array([True, False])))

    def _toolbox(self, task: Task) -> Any:
        return make_toolbox(task, **{name: getattr(self, name) for name in _TOOLBOX_SETTINGS})

    def _evolution(self, n_classes: int) -> Evolution:
        n_generations = self.n_generations
        if self.max_evaluations is not None:
            affordable = self.max_evaluations // (n_classes * self.population_size) - 1
            n_generations = min(n_generations, affordable)
        return Evolution(
            self.population_size, n_generations, self.crossover_rate, self.transposition_rate
        )

    def _learn(self, data: TrainingSet, monitor: Monitor, **fit_options: Any) -> BalancedList:
        if data.codec.multilabel:
            raise ValueError(
                "AR-NSGEP needs one label per row. For multi-label data, use hc-boost."
            )
        inputs, codes = Inputs.of(data.X, data.schema), data.targets.codes
        classes = np.unique(codes)
        if len(classes) < 2 or not inputs.attributes:
            return BalancedList.fit([], data)
        evolve, archive = self._evolution(len(classes)), list[Genome]()
        for done, (code, seed) in enumerate([(code, draw_seed()) for code in classes], start=1):
            toolbox = self._toolbox(Task(inputs.columns, codes == code))
            with seeded(seed):
                archive += evolve(toolbox, monitor)
            if monitor.stopped:
                break
            monitor.end_rule(done / len(classes))
        order = toolbox.order(toolbox.task.run(Genomes.pack(archive))[0], codes) if archive else []
        return BalancedList.fit([to_formula(archive[i], inputs) for i in order], data)
