"""Watching a run: the log, the budget of evaluations, and callbacks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from deap.tools import Logbook

from deap_hc._types import Floats

FIELDS = ("rule", "gen", "nevals", "evals", "best", "diversity", "hypervolume")


@dataclass(frozen=True, slots=True)
class Progress:
    """What a callback is told. It returns ``True`` to stop the run, which keeps the rules so far.

    Attributes
    ----------
    event : {"generation", "rule"}
        Which of the two has just ended.
    n_rules : int
        The rules finished so far.
    generation : int
        Within the current rule; 0 is the seeded population.
    n_evaluations : int
        In the whole run.
    done : float
        The share of the run that is over.
    best : tuple of float
        The objective values of the current rule's best candidate.
    population : iterable or None
        After a generation, its individuals.
    """

    event: Literal["generation", "rule"]
    n_rules: int
    generation: int
    n_evaluations: int
    done: float
    best: tuple[float, ...]
    population: Any = None


Callback = Callable[[Progress], object]


class Monitor:
    """Is told of every generation and rule, and says when to stop.

    Parameters
    ----------
    callbacks : iterable of callable
        Each takes a :class:`Progress`.
    max_evaluations : int, optional
        No generation starts that would take the run past this many evaluations.
    """

    def __init__(
        self, callbacks: Iterable[Callback] = (), max_evaluations: int | None = None
    ) -> None:
        self.callbacks = list(callbacks)
        self.max_evaluations = max_evaluations
        self.n_rules = self.n_evaluations = 0
        self.done = 0.0
        self.stopped = False
        self.records: list[tuple[Any, ...]] = []
        self._front: Floats | None = None
        self._hypervolume = 0.0

    def allows(self, n_evaluations: int) -> bool:
        """Say whether the run may go on to this many more evaluations; once not, never again."""
        if self.max_evaluations is not None:
            self.stopped |= self.n_evaluations + n_evaluations > self.max_evaluations
        return not self.stopped

    def end_generation(
        self,
        generation: int,
        population: Any,
        n_evaluated: int,
        *,
        best: Sequence[float],
        front: Floats,
    ) -> None:
        """Log a generation.

        ``population.keys()`` gives a hash per individual. ``front`` is individuals x objectives,
        and is measured again only when it is another array.
        """
        self.n_evaluations += n_evaluated
        if front is not self._front:
            self._front, self._hypervolume = front, hypervolume(front)
        diversity = len(set(population.keys().tolist())) / len(population)
        counts = self.n_rules, generation, n_evaluated, self.n_evaluations
        self.records.append((*counts, tuple(best), diversity, self._hypervolume))
        self._call("generation", population)

    def end_rule(self, done: float) -> None:
        """Note that a rule is finished, and with it this share of the run."""
        self.n_rules += 1
        self.done = done
        self._call("rule", None)

    @property
    def logbook(self) -> Logbook:
        """A record per generation; see :func:`as_logbook`."""
        return as_logbook(self.records)

    def _call(self, event: Literal["generation", "rule"], population: Any) -> None:
        if self.callbacks:
            last = self.records[-1] if self.records else (0, 0, 0, 0, ())
            counts = self.n_rules, last[1], self.n_evaluations
            progress = Progress(event, *counts, self.done, last[4], population)
            for callback in self.callbacks:
                self.stopped |= bool(callback(progress))


def as_logbook(records: Iterable[tuple[Any, ...]]) -> Logbook:
    """Make a DEAP ``Logbook`` of a monitor's records.

    ``rule`` and ``gen`` count from 0. ``nevals`` is the generation's evaluations and ``evals`` the
    run's. ``best`` holds the objective values of the best candidate for this rule so far.
    ``diversity`` is the share of distinct individuals. ``hypervolume`` is that of the rule's front,
    from the origin.
    """
    logbook = Logbook()
    logbook.header = list(FIELDS)
    logbook.extend(dict(zip(FIELDS, record, strict=True)) for record in records)
    return logbook


def hypervolume(points: Floats) -> float:
    """Give the volume between the origin and the points, where all objectives are maximised."""
    if not len(points) or points.shape[1] == 1:
        return float(points.max(initial=0.0))
    import moocore

    return float(moocore.hypervolume(-points, ref=np.zeros(points.shape[1])))
