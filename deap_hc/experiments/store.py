"""Finished runs, one JSON file each."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from deap_hc._files import atomic_write

REPORT, RUNS_TABLE, TABLES = "report.html", "runs.csv", "tables"


class Outcome(BaseModel):
    """What one run measured, or why it failed."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="strings")

    error: str | None = None
    traceback: str | None = None
    warnings: list[str] = []
    measures: dict[str, float] = {}
    confusion: list[tuple[str, str, int]] = []  # true label, predicted label, rows
    objectives: dict[str, list[float]] = {}  # a value per rule
    versions: dict[str, str] = {}


class Record(BaseModel):
    """A run and its outcome. The names of the data and method are only there for the reader."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["deap-hc run"] = "deap-hc run"
    version: Literal[1] = 1
    key: str
    data: str
    method: str
    fold: int
    seed: int
    fingerprint: str
    settings: Any
    outcome: Outcome = Outcome()


class Store:
    """The records in an output folder, each named by the hash of all that its run depends on."""

    def __init__(self, output: Path) -> None:
        self.folder = output / "runs"
        taken = [name for name in (REPORT, RUNS_TABLE, TABLES) if (output / name).exists()]
        if taken and not any(self.folder.glob("[0-9a-f]" * 24 + ".json")):
            raise ValueError(
                f"{output} holds no study, and its {taken[0]} would be replaced. "
                "Choose another folder."
            )
        self.folder.mkdir(parents=True, exist_ok=True)

    def save(self, record: Record) -> None:
        """Write a record whole, or not at all."""
        with atomic_write(self.folder / f"{record.key}.json") as file:
            file.write(record.model_dump_json() + "\n")

    def finished(self, key: str) -> Outcome | None:
        """Give a run's outcome, unless it is missing, damaged or a failure."""
        try:
            record = Record.model_validate_json((self.folder / f"{key}.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return record.outcome if record.key == key and record.outcome.measures else None
