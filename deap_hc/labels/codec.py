"""From labels to nodes, and back to labels in the form that the user gave."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from deap_hc._types import Array, Bools, Floats, Ints
from deap_hc.hierarchy import Hierarchy, join_path
from deap_hc.labels.parsing import Form, ParsedLabels, find_node, has_node, parse_labels


@dataclass(frozen=True, eq=False)
class LabelCodec:
    """What a model must know to give labels back.

    Attributes
    ----------
    hierarchy : Hierarchy
    classes : ndarray
        The distinct labels. On multi-label data: the nodes that some row ends at.
    class_nodes : ndarray
        Each class's position in ``hierarchy.nodes``.
    form : str
        How ``y`` was written.
    sep : str or None
        What separated the parts of a path in ``y``.
    width : int
        The number of columns, if ``y`` was rows of path parts.
    """

    hierarchy: Hierarchy
    classes: Array
    class_nodes: Ints
    form: Form
    sep: str | None
    width: int = 0

    @property
    def multilabel(self) -> bool:
        """Whether a row may have several labels."""
        return self.form in ("sets", "joined")

    @property
    def n_outputs(self) -> int:
        """How many values a model gives a row: one per class, or per node on multi-label data."""
        return len(self.hierarchy if self.multilabel else self.classes)

    def hierarchy_for(self, y: Any) -> Hierarchy:
        """Give the hierarchy, with any new paths in ``y`` added, for scoring on unseen classes."""
        known, new = self.hierarchy, {}
        for path in parse_labels(y, self.sep).all_paths():
            while path and not has_node(path, known):
                node, path = join_path(path, known.sep), path[:-1]
                if path and has_node(path, known):
                    new[node] = [known.nodes[find_node(path, known)]]
                else:
                    new[node] = [join_path(path, known.sep)] if path else []
        return Hierarchy(known.to_mapping() | new, sep=known.sep) if new else known

    @cached_property
    def class_marks(self) -> csr_array:
        """A sparse classes x nodes matrix of each class's node and its ancestors."""
        return self.hierarchy.ancestors[self.class_nodes]

    def to_nodes(self, by_class: Floats) -> Floats:
        """Sum single-label counts or probabilities, in rows x classes, up the hierarchy."""
        return np.ascontiguousarray(by_class @ self.class_marks)

    def decode(self, nodes: Ints) -> Array:
        """Give the label of one node per row."""
        if self.form == "single":
            known = self._class_at[nodes]
            if (known >= 0).all():
                return self.classes[known]
            labels = self._labels[nodes]
            if self.classes.dtype.kind in "iuf" and not any(isinstance(v, str) for v in labels):
                return np.array(labels.tolist())
            return labels.astype(str) if self.classes.dtype.kind == "U" else labels
        used, rows = np.unique(nodes, return_inverse=True)
        paths = [self.hierarchy.path(self.hierarchy.nodes[node]) for node in used]
        table = np.full((len(used), max([self.width, *map(len, paths)])), "", dtype=object)
        for row, path in zip(table, paths, strict=True):
            row[: len(path)] = list(map(_number, path)) if self.form == "integer parts" else path
        return table[rows]

    def decode_sets(self, members: Bools) -> Array:
        """Give the most specific labels of each row of a rows x nodes matrix."""
        ends = self.hierarchy.most_specific(members).sorted_indices()
        flat = self._labels[ends.indices].tolist()
        rows = (flat[first:last] for first, last in pairwise(ends.indptr.tolist()))
        labels = map(set, rows) if self.form == "sets" else map("@".join, rows)
        return np.fromiter(labels, dtype=object, count=len(members))

    def describe(self, node: int) -> str:
        """Name a node for a reader."""
        return self.hierarchy.names.get(self.hierarchy.nodes[node]) or str(self._labels[node])

    @cached_property
    def _class_at(self) -> Ints:
        class_at = np.full(len(self.hierarchy), -1)
        class_at[self.class_nodes] = np.arange(len(self.classes))
        return class_at

    @cached_property
    def _labels(self) -> Array:
        """Every node, written as the classes are: as a number, as a path or as its id."""
        hierarchy, sep = self.hierarchy, self.sep
        labels = np.array(hierarchy.nodes, dtype=object)
        pairs = zip(self.classes.tolist(), labels[self.class_nodes], strict=True)
        if not any(isinstance(label, str) for label in self.classes):
            labels[:] = list(map(_number, labels))
        elif sep and any(sep in str(label) and label != node for label, node in pairs):
            labels[:] = [join_path(hierarchy.path(node), sep) for node in hierarchy.nodes]
        labels[self.class_nodes] = self.classes.tolist()
        return labels


@dataclass(frozen=True, eq=False)
class Targets:
    """The labels of some rows.

    Attributes
    ----------
    codec : LabelCodec
    codes : ndarray
        Each row's position in ``codec.classes``; on multi-label data, a number for its label set.
    nodes : csr_array
        A sparse rows x nodes matrix of each row's nodes, ancestors included.
    """

    codec: LabelCodec
    codes: Ints
    nodes: csr_array

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> "Targets":
        """Give the labels of some of the rows."""
        return Targets(self.codec, self.codes[rows], self.nodes[rows])


def encode_labels(y: Any, hierarchy: Hierarchy | None = None, *, sep: str | None = "/") -> Targets:
    """Place labels in a hierarchy; without one, in the tree that their paths spell out."""
    parsed = parse_labels(y, sep)
    if hierarchy is None:
        hierarchy = Hierarchy.from_paths(parsed.all_paths(), sep=sep or "/")
    elif not isinstance(hierarchy, Hierarchy):
        raise ValueError(f"hierarchy must be a Hierarchy, not a {type(hierarchy).__name__}.")
    marks = parsed.marks(hierarchy)
    if parsed.multilabel:
        class_nodes = np.unique(hierarchy.most_specific(marks).indices).astype(np.int64)
        written = {
            find_node(path, hierarchy): _plain(label, join_path(path, sep or hierarchy.sep))
            for path, label in parsed.spellings.items()
        }
        classes = np.array([written[node] for node in class_nodes], dtype=object)
        codes = parsed.codes
    else:
        classes, class_nodes, codes = _single_classes(parsed, hierarchy)
    codec = LabelCodec(hierarchy, classes, class_nodes, parsed.form, sep, parsed.width)
    return Targets(codec, codes, marks[parsed.codes])


def _single_classes(parsed: ParsedLabels, hierarchy: Hierarchy) -> tuple[Array, Ints, Ints]:
    """Give classes, their nodes and the rows' codes. A node's commonest spelling is its class."""
    nodes = np.array([find_node(path, hierarchy) for (path,) in parsed.paths], dtype=np.int64)
    commonest_first = np.argsort(-np.bincount(parsed.codes), kind="stable")
    kept = np.sort(commonest_first[np.unique(nodes[commonest_first], return_index=True)[1]])
    class_at = np.zeros(len(hierarchy), dtype=np.int64)
    class_at[nodes[kept]] = np.arange(len(kept))
    classes = parsed.values[kept]
    if parsed.form != "single":
        classes = np.array(hierarchy.nodes, dtype=object)[nodes[kept]]
    return classes, nodes[kept], class_at[nodes][parsed.codes]


def _plain(label: Any, as_path: str) -> Any:
    if isinstance(label, tuple):
        return as_path
    return label.item() if isinstance(label, np.generic) else label


def _number(node: str) -> int | str:
    return int(node) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", node) else node
