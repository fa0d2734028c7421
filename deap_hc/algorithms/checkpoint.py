"""Saving a run between rules, so that it can go on after an interruption."""

import time
from pathlib import Path

from deap_hc.algorithms.monitor import Monitor
from deap_hc.rules import Conjunction, Rule, Schema
from deap_hc.rules.documents import (
    Count,
    Document,
    Json,
    StrPath,
    parse,
    read_document,
    write_document,
)

FORMAT = "deap-hc checkpoint"
SECONDS_BETWEEN_WRITES = 1.0


class _CheckpointDocument(Document):
    run: str
    seed: Count
    n_evaluations: Count
    rules: list[Json]


class Checkpoint:
    """The rules that a run has finished. Without a path it only holds them.

    Use it as a context manager: it is written about once a second, and on the way out.

    Parameters
    ----------
    path : path, optional
        If the file exists, the run goes on from it.
    run : str
        A fingerprint of the data and settings. A file from another run is refused.
    """

    def __init__(self, path: StrPath | None = None, run: str = "") -> None:
        self.path, self.run = path, run
        self.rules: list[Rule] = []
        self._state: tuple[int, int] = (0, 0)
        self._seed = 0
        self._written = -SECONDS_BETWEEN_WRITES
        self._stored: list[Json] = []

    def start(self, seed: int, schema: Schema, monitor: Monitor) -> int:
        """Load what there is, and give the run's seed: the stored one, else ``seed``."""
        if self.path is not None and Path(self.path).exists():
            stored = parse(_CheckpointDocument, read_document(self.path, FORMAT))
            if stored.run != self.run:
                raise ValueError(
                    f"The checkpoint {self.path} belongs to other data or settings. "
                    "Delete it, or choose another path."
                )
            self.rules = [_read(rule, schema) for rule in stored.rules]
            seed = stored.seed
            monitor.n_rules, monitor.n_evaluations = len(self.rules), stored.n_evaluations
        self._seed = seed
        self._state = len(self.rules), monitor.n_evaluations
        self._write()
        return seed

    def add(self, rule: Rule, monitor: Monitor) -> None:
        """Keep a finished rule."""
        self.rules.append(rule)
        if not monitor.stopped:  # a rule cut short is not the one that an unbroken run finds
            self._state = len(self.rules), monitor.n_evaluations
            if time.monotonic() - self._written >= SECONDS_BETWEEN_WRITES:
                self._write()

    def __enter__(self) -> "Checkpoint":
        return self

    def __exit__(self, *error: object) -> None:
        if self._written >= 0:
            self._write()

    def _write(self) -> None:
        if self.path is None:
            return
        n_rules, n_evaluations = self._state
        self._stored += map(_plain, self.rules[len(self._stored) : n_rules])
        body = {
            "run": self.run,
            "seed": self._seed,
            "n_evaluations": n_evaluations,
            "rules": self._stored,
        }
        write_document(self.path, body, FORMAT)
        self._written = time.monotonic()


def _plain(rule: Rule) -> Json:
    return Conjunction(tuple(rule)).to_json()


def _read(data: Json, schema: Schema) -> Rule:
    return Rule(Conjunction.from_json(data, schema).conditions)
