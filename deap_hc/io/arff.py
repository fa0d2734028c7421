"""ARFF as Weka and Clus write it, and KEEL's variant."""

import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import NamedTuple

from deap_hc.io.table import Record, Table, check_width, make_unique

MAX_SPARSE_CELLS = 10**9

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,]*+)\s*+(,|$)""")
_CODE = re.compile(rf"(?:\\.|(?<!\w)(?:{_QUOTED})|[^%]|(?<=[^\s,'\"}}])%)*+")
_ATTRIBUTE = re.compile(rf"""({_QUOTED}|[^\s{{'"][^\s{{]*+)\s*+(\{{|[a-z]++)\s*+(.*)""", re.I)
_SPARSE_CELL = re.compile(rf"""\s*+(\d{{1,9}})\s++({_QUOTED}|(?!['"])[^,]++)\s*+(?:,|$)""")
_START = re.compile(r"^[ \t]*+@(?:relation|attribute)\s", re.I | re.M)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: list[str]
    line: int


def is_arff(text: str) -> bool:
    """Whether text starts as an ARFF or KEEL file does, perhaps after long comments."""
    return bool(_START.search(text, 0, 2**17))


def parse_arff(data: bytes) -> Table:
    """Read the header, and leave the rows to the table."""
    stream = BytesIO(data)
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    line = 1
    for line, raw in enumerate(stream, 1):
        keyword, rest = [*_uncommented(raw).split(maxsplit=1), "", ""][:2]
        keyword = keyword.lower()
        try:
            if keyword == "@data" and attributes and not rest:
                return _table(attributes, roles, stream.read(), line + 1)
            if keyword == "@attribute":
                attributes.append(_attribute(rest, line))
                check_width(len(attributes))
            elif keyword.removesuffix("s") in ("@input", "@output"):
                roles[keyword.removesuffix("s")] = _known(_split(rest), attributes)
            elif keyword not in ("", "@relation"):
                raise ValueError(f"{keyword[:40]!r} is out of place in the header.")
        except ValueError as error:
            raise ValueError(f"Line {line}: {error}") from None
    raise ValueError(f"Line {line}: the file ends before @data.")


def _attribute(text: str, line: int) -> _Attribute:
    if not (match := _ATTRIBUTE.fullmatch(text)) or not _unquote(match[1]):
        raise ValueError("an attribute needs a name and a type.")
    name, kind, rest = _unquote(match[1]), match[2].lower(), match[3]
    if kind == "{" and not rest.endswith("}"):
        raise ValueError(f"the values of {name!r} have no closing brace.")
    if kind in ("{", "hierarchical"):
        values = _split(rest[:-1] if kind == "{" else rest)
        return _Attribute(name, kind, list(dict.fromkeys(filter(None, values))), line)
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric", [], line)
    if kind in ("string", "key", "date"):
        return _Attribute(name, kind, [], line)
    raise ValueError(f"the type {kind[:40]!r} of {name!r} is not supported.")


def _known(names: list[str], attributes: list[_Attribute]) -> list[str]:
    if unknown := set(names) - {attribute.name for attribute in attributes}:
        raise ValueError(f"there is no attribute {min(unknown)!r}.")
    return names


def _table(
    attributes: list[_Attribute],
    roles: dict[str, list[str]],
    body: bytes,
    first_line: int,
) -> Table:
    names = make_unique([attribute.name for attribute in attributes])
    # A sparse row leaves out zeros, and a nominal attribute's first value counts as zero.
    zeros = [
        "0" if kind == "numeric" else values[0] if kind == "{" and values else "?"
        for _, kind, values, _ in attributes
    ]
    if not any(_uncommented(raw) for raw in BytesIO(body)):
        raise ValueError("no rows follow @data.")
    if b"{" in body and body.count(b"\n") * len(names) > MAX_SPARSE_CELLS:
        raise ValueError(f"the rows hold more than {MAX_SPARSE_CELLS:,} cells, which is the limit.")
    is_plain = not any(character in body for character in b"'\"%{")
    records = partial(_records, body, first_line, zeros, attributes[-1].kind == "hierarchical")
    inputs = set(roles.get("@input", names))
    table = Table(names, records, body if is_plain else None, first_line - 1, decimal=".")
    for name, (_, kind, values, line) in zip(names, attributes, strict=True):
        if kind == "numeric":
            table.numeric.add(name)
        else:
            table.nominal[name] = tuple(values) if kind == "{" else None
        if kind == "hierarchical":
            table.hierarchical[name] = line, values
        if kind == "key":
            table.id_column = name
            table.unused.add(name)
        if name not in inputs:
            table.unused.add(name)
    table.targets = roles.get("@output") or list(table.hierarchical)
    return table


def _records(body: bytes, first_line: int, zeros: list[str], is_clus: bool) -> Iterator[Record]:
    for line, raw in enumerate(BytesIO(body), first_line):
        if text := _uncommented(raw):
            try:
                yield line, _expand(text, zeros, is_clus) if text[0] == "{" else _split(text)
            except ValueError as error:
                raise ValueError(f"Line {line}: {error}") from None


def _expand(text: str, zeros: list[str], is_clus: bool) -> list[str]:
    if not text.endswith("}"):
        raise ValueError("the sparse row has no closing brace.")
    inner, start, given = text[1:-1].strip(), 0, {}
    while start < len(inner):
        if not (match := _SPARSE_CELL.match(inner, start)) or int(match[1]) in given:
            raise ValueError("a sparse row holds pairs of index and value, each index once.")
        given[int(match[1])], start = _unquote(match[2]), match.end()
    # Weka counts from 0 and Clus from 1. The label, which is last and never left out, tells which.
    base = int(is_clus and len(zeros) in given)
    cells = zeros.copy()
    for index, value in given.items():
        if not 0 <= index - base < len(cells):
            raise ValueError(f"there is no attribute number {index}.")
        cells[index - base] = value
    return cells


def _uncommented(raw: bytes) -> str:
    text = raw.decode()
    if "%" in text and (code := _CODE.match(text)):
        text = code[0]
    return text.strip()


def _split(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return list(map(str.strip, text.split(",")))
    cells, start = [], 0
    while match := _CELL.match(text, start):
        cells.append(_unquote(match[1]))
        if not match[2]:
            return cells
        start = match.end()
    raise ValueError("a quote is not closed, or text follows it.")


def _unquote(text: str) -> str:
    if not text.startswith(("'", '"')):
        return text.strip()
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1]).strip()
