"""AR-NSGEP as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from deap_hc._random import draw_seed, seeded
from deap_hc._types import Floats, Ints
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
from deap_hc.evaluation.pool import ProcessPool
from deap_hc.gep import (
    BalancedList,
    Evolution,
    Genome,
    Genomes,
    Inputs,
    Task,
    make_list,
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
    ``RuleClassifier`` for the settings that all estimators take. Here ``n_jobs`` evolves
    several classes at once, unless there are ``callbacks``.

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
        if not inputs.attributes or codes.min() == codes.max():
            return BalancedList.fit([], data)
        with threadpool_limits(1):  # as in a worker: the number of threads can change rounding
            archive = self._discover(inputs.columns, codes, monitor)
        if not archive:
            return BalancedList.fit([], data)
        task = Task(inputs.columns, codes == codes[0])  # any class: only the firing is needed
        order = self._toolbox(task).order(task.run(Genomes.pack(archive))[0], codes)
        return make_list([to_formula(archive[i], inputs) for i in order], data)

    def _discover(self, columns: Floats, codes: Ints, monitor: Monitor) -> list[Genome]:
        """Evolve the rules of each class, each from a seed of its own, and pool the archives."""
        jobs = [(code, draw_seed()) for code in np.unique(codes)]
        evolve, archive = self._evolution(len(jobs)), list[Genome]()

        def discover(job: tuple[int, int], watcher: Monitor) -> tuple[list[Genome], Monitor]:
            toolbox = self._toolbox(Task(columns, codes == job[0]))
            with seeded(job[1]):
                return evolve(toolbox, watcher), watcher

        # Only in this process can a callback, or a budget too small for all classes, stop a run.
        n_jobs = 1 if self.callbacks or evolve.n_generations < 0 else self.n_jobs or 1
        with ProcessPool(n_jobs, shared=[columns, codes]) as pool:
            for first in range(0, len(jobs), pool.n_workers):
                batch = jobs[first : first + pool.n_workers]
                watchers = [monitor] if pool.n_workers == 1 else [Monitor() for _ in batch]
                for rules, watcher in pool.map(discover, batch, watchers):
                    archive += rules
                    if watcher is not monitor:
                        _copy_log(watcher, monitor)
                    if monitor.stopped:
                        return archive
                    monitor.end_rule((monitor.n_rules + 1) / len(jobs))
        return archive


def _copy_log(worker: Monitor, monitor: Monitor) -> None:
    for _, generation, n_evaluated, _, *figures in worker.records:
        monitor.n_evaluations += n_evaluated
        counts = monitor.n_rules, generation, n_evaluated, monitor.n_evaluations
        monitor.records.append((*counts, *figures))
