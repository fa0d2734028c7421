"""What a fitted model needs from the "if" part of a rule."""

from collections.abc import Mapping
from typing import ClassVar, Protocol, Self

from deap_hc._types import Bools, Floats
from deap_hc.rules.documents import Json, require
from deap_hc.rules.schema import Schema


class Antecedent(Protocol):
    """Something that covers rows, prints itself and can be stored under its ``kind``."""

    kind: ClassVar[str]

    @property
    def n_conditions(self) -> int:
        """Its size."""

    @property
    def columns(self) -> tuple[int, ...]:
        """The positions of the columns that it reads."""

    def covers(self, X: Floats) -> Bools:
        """Mark the rows of an encoded table that it covers."""

    def text(self, schema: Schema) -> str:
        """Write it in the user's names."""

    def to_json(self) -> Json:
        """Give it as plain data, without the kind."""

    @classmethod
    def from_json(cls, data: Json, schema: Schema) -> Self:
        """Undo ``to_json``; raise ``ValueError`` if the data is not sound."""


AntecedentKinds = Mapping[str, type[Antecedent]]


def write_antecedent(antecedent: Antecedent) -> Json:
    """Give an antecedent as plain data, tagged with its kind."""
    return {"kind": antecedent.kind, **antecedent.to_json()}


def read_antecedent(data: Json, schema: Schema, kinds: AntecedentKinds) -> Antecedent:
    """Undo :func:`write_antecedent`."""
    kind = str(data.get("kind"))
    require(kind in kinds, f"a rule is of the unknown kind {kind!r}")
    return kinds[kind].from_json({key: data[key] for key in data if key != "kind"}, schema)
