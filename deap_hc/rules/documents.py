"""Versioned JSON files, and the parts that all model files share. Reading them runs no code."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError
from pydantic_core import from_json, to_json
from scipy.sparse import csr_array

from deap_hc._files import atomic_write
from deap_hc._types import Floats
from deap_hc.hierarchy import MAX_DEPTH, Hierarchy
from deap_hc.labels import LabelCodec
from deap_hc.labels.parsing import Form
from deap_hc.rules.schema import Column, Kind, Schema, as_category

Json = dict[str, Any]
StrPath = str | os.PathLike[str]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Scalar = bool | int | FiniteFloat | str
SparseRow = tuple[list[Count], list[FiniteFloat]]

MODEL_FORMAT = "deap-hc model"
FORMAT_VERSIONS = {MODEL_FORMAT: 1, "deap-hc checkpoint": 1}
MAX_TABLE_CELLS = 500_000_000


class Document(BaseModel):
    """A part of a file, with nothing missing and nothing extra."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


D = TypeVar("D", bound=Document)


def parse(document: type[D], data: Any) -> D:
    """Validate a part of a file, or say in one line what is wrong with it."""
    try:
        return document.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def require(condition: object, problem: str) -> None:
    """Refuse a file whose parts do not fit together."""
    if not condition:
        raise ValueError(problem)


def write_document(path: StrPath, body: Json, format_name: str = MODEL_FORMAT) -> None:
    """Write a file atomically, with its format's name and version."""
    header = {"format": format_name, "version": FORMAT_VERSIONS[format_name]}
    with atomic_write(path, binary=True) as file:
        file.write(to_json(header | body, inf_nan_mode="null") + b"\n")


def read_document(path: StrPath, format_name: str = MODEL_FORMAT) -> Json:
    """Read a file's body, after checking its format's name and version."""
    try:
        data = from_json(Path(path).read_text(encoding="utf-8-sig"), allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"{path} is truncated or is not UTF-8 JSON: {error}") from None
    if not isinstance(data, dict) or data.pop("format", None) != format_name:
        raise ValueError(f"{path} is not a {format_name} file.")
    version, known = data.pop("version", None), FORMAT_VERSIONS[format_name]
    if version != known:
        raise ValueError(
            f"{path} has format version {version!r}, and this deap-hc reads version {known}. "
            "If the file is newer, upgrade deap-hc."
        )
    return data


def sparse_rows(table: Floats | csr_array) -> list[SparseRow]:
    """Write each row as the positions and the values of its entries that are not zero."""
    sparse = csr_array(table)
    spans = map(slice, sparse.indptr[:-1], sparse.indptr[1:])
    return [(sparse.indices[span].tolist(), sparse.data[span].tolist()) for span in spans]


def read_rows(rows: list[SparseRow], width: int) -> csr_array:
    """Undo :func:`sparse_rows`."""
    for positions, values in rows:
        require(len(set(positions)) == len(values) == len(positions), "classes and values differ")
        require(max(positions, default=0) < width, "a rule names a class that does not exist")
    entries = np.array([value for _, values in rows for value in values], dtype=float)
    columns = np.array([column for positions, _ in rows for column in positions], dtype=np.int64)
    starts = np.cumsum([0, *(len(positions) for positions, _ in rows)])
    return csr_array((entries, columns, starts), shape=(len(rows), width))


def dense_rows(rows: list[SparseRow], width: int) -> Floats:
    """Like :func:`read_rows`, as a plain array."""
    require(len(rows) * width <= MAX_TABLE_CELLS, "there are too many rules times classes")
    return np.asarray(read_rows(rows, width).toarray())


class ColumnDocument(Document):
    name: str
    kind: Kind = "numeric"
    categories: list[Scalar] = []


class TableDocument(Document):
    """The columns of a model."""

    columns: list[ColumnDocument] = Field(min_length=1)
    named: bool

    @staticmethod
    def write(schema: Schema) -> Json:
        columns = [{"name": c.name} if c.kind == "numeric" else vars(c) for c in schema.columns]
        return {"columns": columns, "named": schema.named}

    def read(self) -> Schema:
        columns = tuple(Column(c.name, c.kind, tuple(c.categories)) for c in self.columns)
        require(len({c.name for c in columns}) == len(columns), "a column name repeats")
        return Schema(columns, self.named)


class LabelsDocument(Document):
    """The classes of a model, and their hierarchy."""

    parents: dict[str, list[str]]
    names: dict[str, str]
    node_sep: str
    classes: list[Scalar] = Field(min_length=1)
    class_nodes: list[str]
    form: Form
    sep: Annotated[str, Field(min_length=1)] | None
    width: int = Field(ge=0, le=10 * MAX_DEPTH)

    @staticmethod
    def write(codec: LabelCodec) -> Json:
        hierarchy = codec.hierarchy
        return {
            "parents": hierarchy.to_mapping(),
            "names": hierarchy.names,
            "node_sep": hierarchy.sep,
            "classes": list(map(as_category, codec.classes.tolist())),
            "class_nodes": [hierarchy.nodes[node] for node in codec.class_nodes],
            "form": codec.form,
            "sep": codec.sep,
            "width": codec.width,
        }

    def read(self) -> LabelCodec:
        require(len(self.classes) == len(self.class_nodes), "classes and their nodes differ")
        hierarchy = Hierarchy(self.parents, names=self.names, sep=self.node_sep)
        require(len(set(self.class_nodes)) == len(self.classes), "two classes share a node")
        texts = [isinstance(label, str) for label in self.classes]
        require(self.form != "joined" or all(texts), "labels joined by @ are not all strings")
        classes = np.array(
            self.classes, dtype=object if any(texts) or self.form == "sets" else None
        )
        nodes = np.array([hierarchy.index(node) for node in self.class_nodes])
        return LabelCodec(hierarchy, classes, nodes, self.form, self.sep, self.width)
