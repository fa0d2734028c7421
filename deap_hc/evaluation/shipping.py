"""Getting functions and data to workers, the heavy parts only once."""

import io
from collections.abc import Iterable
from typing import Any

import dill

from deap_hc.evaluation.evaluator import Evaluator
from deap_hc.evaluation.scoring import Scoring
from deap_hc.evaluation.workers import Job, Store, Workers

MAX_RESIDENTS = 16
_CHANGING = ("rows", "residuals", "min_coverage", "max_coverage", "max_conditions")


class Shipper:
    """Runs jobs in workers, which it starts when first needed and keeps up to date.

    Evaluators, scorings and the ``shared`` objects are *residents*: wherever one occurs in what is
    packed, it travels as its key in the workers' stores.
    """

    def __init__(self, context: Any, n_workers: int, shared: Iterable[Any]) -> None:
        self._context, self._n_workers = context, n_workers
        self._shared = {id(each): each for each in shared}
        self.residents: Store = {}
        self._sent: dict[int, list[Any]] = {}  # per resident, the state that the workers have
        self._workers: Workers | None = None

    def key(self, value: Any) -> int | None:
        """Make a value a resident if it can be one, and give its key."""
        if not isinstance(value, Evaluator | Scoring) and id(value) not in self._shared:
            return None
        if isinstance(value, Scoring):
            self.key(value.evaluator)
        self.residents[id(value)] = value
        return id(value)

    def pack(self, value: Any) -> bytes:
        """Pickle a value, without the residents in it."""
        return pack(value, self.key)

    def run(self, jobs: list[Job]) -> list[Any]:
        """Bring the workers up to date, and give the jobs' results."""
        if self._workers is None or not self._workers.running:
            self._workers = Workers(self._context, self._n_workers, self.residents)
            inherited = self.residents if self._context.get_start_method() == "fork" else {}
            self._sent = {key: _state(value) for key, value in inherited.items()}
        for key in list(self.residents):
            self._update(self._workers, key)
        results = self._workers.run(jobs)
        if len(self.residents) > MAX_RESIDENTS + len(self._shared):
            self.stop()  # a pool that outlives many toolboxes must not keep all their data
        return results

    def stop(self) -> None:
        """End the workers, and let go of the residents."""
        if self._workers is not None:
            self._workers.stop()
        self._workers, self.residents, self._sent = None, {}, {}

    def _update(self, workers: Workers, key: int) -> None:
        value = self.residents[key]
        state = _state(value)
        if key not in self._sent:

            def sent_key(part: Any) -> int | None:
                if part is value or not isinstance(part, Evaluator):
                    return None
                self.key(part)
                self._update(workers, id(part))
                return id(part)

            workers.run_in_each((_keep, (key, pack(value, sent_key))))
        elif any(new is not old for new, old in zip(state, self._sent[key], strict=True)):
            workers.run_in_each((_refocus, (key, state)))
        self._sent[key] = state


def pack(value: Any, key: Any = None) -> bytes:
    """Pickle a value; ``key`` gives a part's key in the store, or ``None`` to pickle it too."""
    buffer = io.BytesIO()
    # Without recurse, a function typed in a notebook arrives without its globals.
    pickler = dill.Pickler(buffer, recurse=True)
    if key is not None:
        pickler.persistent_id = key
    pickler.dump(value)
    return buffer.getvalue()


def unpack(packed: bytes, store: Store) -> Any:
    """Undo :func:`pack`."""
    return _Unpickler(io.BytesIO(packed), store).load()


class _Unpickler(dill.Unpickler):
    def __init__(self, file: io.BytesIO, store: Store) -> None:
        super().__init__(file)
        self._store = store

    def persistent_load(self, key: int) -> Any:
        return self._store[key]


def _state(value: Any) -> list[Any]:
    return [getattr(value, name) for name in _CHANGING] if isinstance(value, Evaluator) else []


def _keep(store: Store, key: int, packed: bytes) -> None:
    store[key] = unpack(packed, store)


def _refocus(store: Store, key: int, state: list[Any]) -> None:
    evaluator: Evaluator = store[key]
    vars(evaluator).update(zip(_CHANGING, state, strict=True))
    evaluator.focus(evaluator.rows, evaluator.residuals)
