"""A hierarchy from a table of edges."""

from deap_hc.hierarchy import Hierarchy
from deap_hc.io.delimited import DELIMITERS, detect_delimiter, read_records
from deap_hc.io.table import Record, fold
from deap_hc.io.text import FilePath, naming, read_text

_PARENT = {"parent", "parent_id", "from", "source"}
_CHILD = {"child", "child_id", "to", "target", "node", "id", "code", "class"}
_NAME = {"name", "child_name", "display_name", "label", "description"}


def read_hierarchy(path: FilePath, *, encoding: str | None = None) -> Hierarchy:
    """Read a tree or DAG from rows of parent, child and, optionally, the child's display name.

    A header with ``parent``, ``child`` and ``name`` may put them in any order. A child is at the
    top level if its parent is empty or ``root``.
    """
    with naming(path):
        data = read_text(path, encoding).encode()
        is_delimited = any(delimiter in data for delimiter in DELIMITERS.encode())
        records = list(read_records(data, detect_delimiter(data) if is_delimited else " "))
        order, start = _layout(records)
        parents: dict[str, list[str]] = {}
        names = {}
        for line, cells in records[start:]:
            parent, child, name = (cells[i].strip() if 0 <= i < len(cells) else "" for i in order)
            if not child:
                raise ValueError(f"Line {line} is no edge: it needs a parent, then a child.")
            if fold(child) != "root" or parent:
                parents.setdefault(child, []).extend(
                    [] if fold(parent) in ("", "root") else [parent]
                )
            if name:
                names[child] = name
        if not parents:
            raise ValueError("It holds no edges.")
        return Hierarchy(parents, names=names)


def _layout(records: list[Record]) -> tuple[list[int], int]:
    """Give the positions of parent, child and name (-1 if there is none), and the first edge."""
    for at, (_, cells) in enumerate(records[:10]):
        words = [fold(cell).replace(" ", "_") for cell in cells]
        order = [
            next((i for i, word in enumerate(words) if word in role), -1)
            for role in (_PARENT, _CHILD, _NAME)
        ]
        if order[1] < 0:
            order[1] = order[2]
        if min(order[:2]) >= 0:
            return order, at + 1
    return [0, 1, 2], 0
