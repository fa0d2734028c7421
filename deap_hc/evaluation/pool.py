"""A process pool for ``toolbox.map``, and for the estimators' ``n_jobs``."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from numbers import Integral
from time import perf_counter
from typing import Any, Self
from weakref import WeakKeyDictionary

import multiprocess
import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from deap_hc._types import Ints
from deap_hc.evaluation.objectives import Objective
from deap_hc.evaluation.scoring import Scoring, as_scoring, batch_map, for_individuals
from deap_hc.evaluation.shipping import Shipper, pack, unpack
from deap_hc.evaluation.workers import Store
from deap_hc.rules import Population, ScoreTable

MAX_WORKERS = 256
#: What a generation must cost to gain from workers: as arrays of genes, and as pickled individuals.
MIN_SECONDS_PACKED, MIN_SECONDS_PICKLED = 0.002, 0.04
#: The costly work to see before paying for the start of workers.
SECONDS_TO_FORK, SECONDS_TO_SPAWN = 0.05, 2.0
SECONDS_TO_BALANCE = 0.01


class ProcessPool:
    """Worker processes with a ``map``. Use it in a ``with`` block; workers start when needed.

    An evaluator and its objectives reach a worker once, and after that only the rules and the rows
    that remain. An error, a killed worker or Ctrl-C ends all workers at once.

    Parameters
    ----------
    n_workers : int
        -1 is one per core, -2 one fewer. With 1, everything runs in this process.
    start_method : {"fork", "spawn", "forkserver"}, optional
        By default the platform's.
    shared : iterable, optional
        Other large objects to send only once. They must not change while the pool is open.

    Examples
    --------
    >>> with ProcessPool(2) as pool:
    ...     pool.map(lambda x: x * x, range(4))
    [0, 1, 4, 9]
    """

    def __init__(
        self, n_workers: int, start_method: str | None = None, *, shared: Iterable[Any] = ()
    ) -> None:
        self.n_workers = _count_workers(n_workers)
        context = multiprocess.get_context(start_method)
        self._shipper = Shipper(context, self.n_workers, shared)
        self._to_start = (
            SECONDS_TO_FORK if context.get_start_method() == "fork" else SECONDS_TO_SPAWN
        )
        self._costs = [0.0, 0.0, 0.0]
        self._separable = WeakKeyDictionary[Scoring, bool]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return ProcessPool, (1,)  # a toolbox that is sent to a worker maps serially there

    def close(self) -> None:
        """End the workers. A later ``map`` starts new ones."""
        self._shipper.stop()

    def map(
        self,
        function: Callable[..., Any],
        *iterables: Iterable[Any],
        min_seconds: float | None = None,
    ) -> Any:
        """Work like ``batch_map``, in the workers.

        Parameters
        ----------
        function : callable
            Anything that dill can pickle, such as a lambda or a function from a notebook.
        *iterables
        min_seconds : float, optional
            Stay in this process while calls take less than this. By default 0.002 for the
            ``evaluate`` of ``make_toolbox``, and 0 for any other function.
        """
        scoring = as_scoring(function)
        if min_seconds is None:
            min_seconds = MIN_SECONDS_PACKED if scoring else 0.0
        if not self._gains(min_seconds) or (scoring and not self._separable.get(scoring, True)):
            start = perf_counter()
            results = batch_map(function, *iterables)
            self._note(perf_counter() - start, min_seconds)
            return results
        if scoring is None:
            return self._apply(function, list(zip(*iterables, strict=False)), min_seconds)
        (rules,) = iterables
        if isinstance(rules, Population):
            return self._score(scoring, scoring.evaluator.pack(rules), min_seconds)
        if not (rules := list(rules)):
            return []
        table = self._score(scoring, scoring.evaluator.pack(rules), min_seconds)
        return for_individuals(table, rules)

    def _gains(self, min_seconds: float) -> bool:
        """Several calls in a row must be costly: one may have compiled or rebuilt the index."""
        if self.n_workers == 1:
            return False
        return not min_seconds or (self._to_start <= 0 and min(self._costs) >= min_seconds)

    def _note(self, seconds: float, min_seconds: float) -> None:
        self._costs = [*self._costs[1:], seconds]
        if min(self._costs) >= min_seconds:
            self._to_start -= seconds

    def _apply(self, function: Any, items: list[Any], min_seconds: float) -> list[Any]:
        if not items:
            return []
        shipper = self._shipper
        packed, parts = shipper.pack(function), _split(len(items), 4 * self.n_workers)
        jobs: Any = [(_apply_part, (packed, shipper.pack(items[a:b]))) for a, b in parts]
        residents = shipper.residents
        results, seconds = zip(*shipper.run(jobs), strict=True)
        self._note(sum(seconds), min_seconds)
        return [result for part in results for result in unpack(part, residents)]

    def _score(self, scoring: Scoring, rules: Population, min_seconds: float) -> ScoreTable:
        if len(rules) < 2:
            return scoring.table(rules)
        key, starts, jobs = self._shipper.key(scoring), rules.starts, list[Any]()
        for a, b in _batches(len(rules), self.n_workers, min(self._costs)):
            genes = rules.genes[starts[a] : starts[b]]
            jobs.append(
                (_score_part, (key, genes, starts[a : b + 1] - starts[a], rules.seeds[a:b]))
            )
        values, violation, seconds = zip(*self._shipper.run(jobs), strict=True)
        self._note(sum(seconds), min_seconds)
        table = ScoreTable(np.concatenate(values), np.concatenate(violation))
        return table if scoring in self._separable else self._checked(scoring, rules, table)

    def _checked(self, scoring: Scoring, rules: Population, in_parts: ScoreTable) -> ScoreTable:
        """Score the first batch here too, so that the number of workers cannot change a result."""
        whole = scoring.table(rules)
        self._separable[scoring] = np.array_equal(whole.values, in_parts.values)
        if not self._separable[scoring]:
            warnings.warn(
                "An objective's value for a rule depends on chance or on the other rules in its "
                "batch, so the rules are scored in one process.",
                stacklevel=2,
            )
        return whole


@contextmanager
def pooled(toolbox: Any, n_jobs: int | None, *, shared: Iterable[Any] = ()) -> Iterator[None]:
    """Within the block, let ``toolbox.map`` use ``n_jobs`` processes once generations are costly.

    A ``map`` of the user's stays. A user's objective gets one BLAS thread for any ``n_jobs``, as
    it does in a worker, because the number of threads changes how sums are rounded.
    """
    serial, scoring = toolbox.map, as_scoring(toolbox.evaluate)
    with ExitStack() as stack:
        if scoring is None or not all(map(_is_ours, scoring.objectives)):
            stack.enter_context(threadpool_limits(1))
        if n_jobs is not None and getattr(serial, "func", serial) in (batch_map, map):
            pool = stack.enter_context(ProcessPool(n_jobs, shared=shared))
            least = MIN_SECONDS_PACKED if scoring else MIN_SECONDS_PICKLED
            stack.callback(setattr, toolbox, "map", serial)
            toolbox.map = partial(pool.map, min_seconds=least)
        yield


def _is_ours(objective: Objective) -> bool:
    return getattr(objective.function, "__module__", None) == Objective.__module__


def _count_workers(wanted: Any) -> int:
    if not isinstance(wanted, Integral) or wanted == 0 or int(wanted) > MAX_WORKERS:
        raise ValueError(
            f"The number of workers must be from 1 to {MAX_WORKERS}, or -1 for one per core, not "
            f"{wanted!r}."
        )
    if multiprocess.current_process().daemon:  # a worker cannot have workers
        return 1
    count = int(wanted)
    return count if count > 0 else min(max(1, cpu_count() + 1 + count), MAX_WORKERS)


def _split(n: int, n_parts: int, block: int = 1) -> list[tuple[int, int]]:
    """Cut ``range(n)`` evenly, at multiples of ``block``, in parts that are not empty."""
    cuts = [min(n, block * round(n * part / n_parts / block)) for part in range(n_parts)]
    return [(a, b) for a, b in pairwise([*cuts, n]) if a < b]


def _batches(n_rules: int, n_workers: int, seconds: float) -> list[tuple[int, int]]:
    """Give each worker one batch; of a long generation, keep a quarter for whoever ends first."""
    # BLAS rounds a row by its place in a block of rows, so batches keep those places.
    block = 12 if n_rules >= 48 * n_workers else 4 if n_rules >= 8 * n_workers else 1
    if seconds < SECONDS_TO_BALANCE:
        return _split(n_rules, n_workers, block)
    first = block * (3 * n_rules // 4 // block)
    last = _split(n_rules - first, 2 * n_workers, block)
    return _split(first, n_workers, block) + [(first + a, first + b) for a, b in last]


def _apply_part(store: Store, function: bytes, items: bytes) -> tuple[bytes, float]:
    call, arguments = unpack(function, store), unpack(items, store)
    start = perf_counter()
    results = [call(*each) for each in arguments]
    seconds = perf_counter() - start
    keys = {id(value): key for key, value in store.items()}
    return pack(results, lambda part: keys.get(id(part))), seconds


def _score_part(store: Store, key: int, genes: Ints, starts: Ints, seeds: Ints) -> tuple[Any, ...]:
    scoring: Scoring = store[key]
    start = perf_counter()
    table = scoring.table(Population(scoring.evaluator.grid, genes, starts, seeds))
    return table.values, table.violation, perf_counter() - start
