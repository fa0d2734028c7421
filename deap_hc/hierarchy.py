"""The class hierarchy: a tree or a directed acyclic graph of nodes, without its root."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from deap_hc._types import Bools, Floats, Ints
from deap_hc._words import counted

MAX_NODES = 50_000
MAX_DEPTH = 100
MAX_ANCESTOR_LINKS = 10_000_000
TOP_WEIGHT = 0.75


def join_path(parts: Iterable[str], sep: str = "/") -> str:
    r"""Write a path as one string: ``["audio", "AC/DC"]`` gives ``audio/AC\/DC``.

    Spaces around a part do not count. If ``sep`` has a backslash, nothing is escaped.
    """
    if "\\" in sep:
        return sep.join(part.strip() for part in parts)
    escaped = (part.strip().replace("\\", "\\\\").replace(sep, "\\" + sep) for part in parts)
    return sep.join(part if "@" in sep else part.replace("@", "\\@") for part in escaped)


def split_path(path: str, sep: str = "/") -> tuple[str, ...]:
    """Undo :func:`join_path`. Empty parts are dropped."""
    if "\\" in sep or "\\" not in path:
        parts = path.split(sep)
    else:
        mark = re.escape(sep)
        found = re.findall(rf"(?s){mark}|((?:\\{mark}|\\.|(?!{mark}).)+)", path)
        parts = [re.sub(rf"\\(\\|{mark}|@)", r"\1", part) for part in found]
    return tuple(filter(None, map(str.strip, parts)))


class Hierarchy:
    """A tree or DAG of classes.

    Parameters
    ----------
    parents : mapping
        Each node's parent, several parents, or ``None`` at the top level. A node that is only
        named as a parent is at the top level.
    names : mapping, optional
        Display names, used when rules are printed.
    sep : str
        What separates the parts of a path.

    Attributes
    ----------
    nodes : tuple of str
        The ids, level by level. Every array of one value per node has this order.
    parents : tuple of tuple of int
        The positions of each node's parents.
    depths : ndarray
        Each node's level: 1 at the top, and along the longest path in a DAG.

    Examples
    --------
    >>> Hierarchy.from_paths(["tree/oak", "moss"]).nodes
    ('tree', 'moss', 'tree/oak')
    """

    def __init__(
        self,
        parents: Mapping[str, str | Iterable[str] | None],
        *,
        names: Mapping[str, str] | None = None,
        sep: str = "/",
    ) -> None:
        if not sep:
            raise ValueError("The separator of a hierarchy's paths cannot be empty.")
        graph = {str(node): _as_ids(above) for node, above in parents.items()}
        graph |= {up: () for above in graph.values() for up in above if up not in graph}
        depth = _depths(graph)
        self.sep = sep
        self.nodes = tuple(sorted(graph, key=depth.__getitem__))
        self._positions = {node: i for i, node in enumerate(self.nodes)}
        self.parents = tuple(tuple(map(self.index, graph[node])) for node in self.nodes)
        self.depths: Ints = np.array([depth[node] for node in self.nodes], dtype=np.int64)
        self.names = self._known(names or {})

    @classmethod
    def from_paths(
        cls,
        paths: Iterable[str | Sequence[str]],
        *,
        sep: str = "/",
        names: Mapping[str, str] | None = None,
    ) -> Self:
        """Build a tree in which a node's id is its whole path. Ancestors need not be listed."""
        parents: dict[str, str | None] = {}
        for path in paths:
            if isinstance(path, str) or not isinstance(path, Iterable):
                parts = split_path(str(path), sep)
            else:  # rows of parts are padded with "", None or NaN
                parts = tuple(str(p) for p in path if not pd.isna(p) and str(p).strip())
            _check_size(len(parents), len(parts))
            parent = None
            for part in parts:
                node = join_path([part], sep)
                node = node if parent is None else parent + sep + node
                parents[node] = parent
                parent = node
        return cls(parents, names=names, sep=sep)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[str]],
        *,
        root: str | None = None,
        names: Mapping[str, str] | None = None,
    ) -> Self:
        """Build a tree or DAG from ``(parent, child)`` pairs, leaving ``root`` out."""
        parents: dict[str, list[str]] = {}
        for parent, child in edges:
            if child == root:
                raise ValueError(f"The root {root!r} cannot be a child of {parent!r}.")
            parents.setdefault(child, []).extend([] if parent == root else [parent])
        return cls(parents, names=names)

    def __len__(self) -> int:
        return len(self.nodes)

    def __contains__(self, node: object) -> bool:
        return node in self._positions

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hierarchy):
            return NotImplemented
        return (self.to_mapping(), self.names) == (other.to_mapping(), other.names)

    def __hash__(self) -> int:
        return hash(frozenset(self.nodes))

    def __repr__(self) -> str:
        shape = "tree" if self.is_tree else "DAG"
        levels = counted(int(self.depths.max(initial=0)), "level")
        return f"<Hierarchy: {shape}, {counted(len(self), 'node')}, {levels}>"

    def index(self, node: str) -> int:
        """Give a node's position in ``nodes``."""
        if node not in self._positions:
            raise ValueError(f"The label {node!r} is not in the hierarchy.")
        return self._positions[node]

    def name(self, node: str) -> str:
        """Give a node's display name, or its id if it has none."""
        return self.names.get(node, node)

    def with_names(self, names: Mapping[str, str]) -> Self:
        """Give a copy with more display names. Names of other nodes are ignored."""
        named = copy.copy(self)
        named.names = self.names | self._known(names)
        return named

    def path(self, node: str) -> tuple[str, ...]:
        """Give the parts of a node's path, along first parents in a DAG."""
        above = self.parents[self.index(node)]
        if not above:
            return split_path(node, self.sep) if "\\" in node else (node,)
        parent = self.nodes[above[0]]
        if node.startswith(parent + self.sep):
            return split_path(node, self.sep)
        return (*self.path(parent), node)

    def to_mapping(self) -> dict[str, list[str]]:
        """Give each node's parents, as the constructor takes them."""
        pairs = zip(self.nodes, self.parents, strict=True)
        return {node: [self.nodes[up] for up in above] for node, above in pairs}

    @cached_property
    def is_tree(self) -> bool:
        """Whether no node has two parents."""
        return all(len(above) <= 1 for above in self.parents)

    @cached_property
    def weights(self) -> Floats:
        """0.75 at the top level, else 0.75 times the parents' mean (Vens et al. 2008)."""
        weights: list[float] = []
        for above in self.parents:
            mean = sum(weights[up] for up in above) / len(above) if above else 1.0
            weights.append(TOP_WEIGHT * mean)
        return np.array(weights)

    @cached_property
    def ancestors(self) -> csr_array:
        """A sparse 0/1 matrix whose row ``i`` marks node ``i`` and all nodes above it."""
        rows: list[list[int]] = []
        starts = [0]
        for node, above in enumerate(self.parents):
            rows.append(sorted({node}.union(*(rows[up] for up in above))))
            starts.append(starts[-1] + len(rows[-1]))
            if starts[-1] > MAX_ANCESTOR_LINKS:
                raise ValueError(
                    f"The hierarchy has more than {MAX_ANCESTOR_LINKS:,} pairs of node and "
                    "ancestor, which is the limit."
                )
        columns = np.array([up for row in rows for up in row], dtype=np.int64)
        return csr_array((np.ones(len(columns)), columns, starts), shape=(len(self), len(self)))

    @cached_property
    def sizes(self) -> Floats:
        """How many nodes a label at each node stands for: itself and its ancestors."""
        return np.asarray(np.diff(self.ancestors.indptr), dtype=float)

    def deepest_majority(self, shares: Floats) -> Ints:
        """Choose one node per row: the deepest at or above 0.5, else the likeliest at the top."""
        chosen: Ints = ((shares >= 0.5) * self.sizes + shares).argmax(axis=1)
        return chosen

    def cap_by_parents(self, proba: Floats) -> Floats:
        """Lower each node's probability, in rows x nodes, to that of its least likely parent."""
        by_node = proba.T.copy()
        for node, above in enumerate(self.parents):
            for up in above:
                np.minimum(by_node[node], by_node[up], out=by_node[node])
        return by_node.T

    def most_specific(self, members: csr_array | Bools) -> csr_array:
        """Keep, in each row of a rows x nodes matrix, the nodes with no marked descendant."""
        marked = csr_array(members, dtype=float)
        return csr_array(marked * (marked @ self.ancestors) == 1, dtype=float)

    def _known(self, names: Mapping[str, str]) -> dict[str, str]:
        return {str(node): str(name) for node, name in names.items() if str(node) in self}


def _as_ids(above: str | Iterable[str] | None) -> tuple[str, ...]:
    ids = above if isinstance(above, Iterable) and not isinstance(above, str) else [above]
    return tuple(sorted({str(up) for up in ids if not pd.isna(up)}))


def _depths(graph: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    _check_size(len(graph), 0)
    depth: dict[str, int] = {}
    try:
        for node in TopologicalSorter(graph).static_order():
            depth[node] = 1 + max((depth[up] for up in graph[node]), default=0)
    except CycleError as error:
        raise ValueError(f"The hierarchy has a cycle: {' -> '.join(error.args[1])}.") from None
    _check_size(len(graph), max(depth.values(), default=0))
    return depth


def _check_size(n_nodes: int, depth: int) -> None:
    if n_nodes > MAX_NODES:
        raise ValueError(
            f"There are more than {MAX_NODES:,} classes, which is the limit. "
            "Is the target an id or a measurement?"
        )
    if depth > MAX_DEPTH:
        raise ValueError(f"The hierarchy is {depth} levels deep; the limit is {MAX_DEPTH}.")
