"""FASTA files as a stream of records."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple, TypeVar

from deap_hc.io.text import UNICODE, FilePath, encoding_of, naming, open_bytes

#: A longer record is left unclassified: the longest element in PGSB or REPBASE has 54 kb.
MAX_ELEMENT = 100_000
#: Letters in a line of the FASTA that we write.
LINE = 60
#: A longer record is read in pieces of this size, so that a chromosome does not fill the memory.
PIECE = 20_000 * LINE
MIN_BASES = 40

PROTEIN = "looks like protein, not DNA"
TOO_LONG = f"is over {MAX_ELEMENT // 1000} kb: a chromosome or contig, not one element"
TOO_SHORT = f"has fewer than {MIN_BASES} bases"

_LAYOUT = b" \t0123456789-.*"
_TO_DNA = bytes.maketrans(b"Uu", b"Tt")


class Record(NamedTuple):
    """One FASTA entry: its header without the ``>``, and its sequence without spaces."""

    header: str
    sequence: str

    @property
    def id(self) -> str:
        """The header's first word."""
        return (self.header.split(maxsplit=1) or [""])[0]


class Remainder(NamedTuple):
    """A further piece of the last record's sequence."""

    sequence: str


Piece = TypeVar("Piece", bound=Record | Remainder)


def read_fasta(path: FilePath) -> Iterator[Record]:
    """Give the records of a FASTA file, plain or compressed, one at a time."""
    header, parts = "", list[str]()
    for piece in read_pieces(path):
        if isinstance(piece, Record):
            if parts:
                yield Record(header, "".join(parts))
            header, parts = piece.header, []
        parts.append(piece.sequence)
    yield Record(header, "".join(parts))


def read_pieces(path: FilePath) -> Iterator[Record | Remainder]:
    """Read FASTA in bounded memory: a record stops at ``PIECE`` letters, and remainders follow."""
    with naming(path), open_bytes(path) as file:
        source = io.BufferedReader(file)
        yield from _pieces(io.TextIOWrapper(source, encoding_of(source.peek(), UNICODE), "replace"))


def batches(records: Iterable[Piece], size: int = 1000) -> Iterator[list[Piece]]:
    """Group records, with at most ``size`` records and about ``size`` x 2 kb in a group."""
    batch, n_bases = [], 0
    for record in records:
        batch.append(record)
        n_bases += len(record.sequence)
        if len(batch) == size or n_bases >= 2000 * size:
            yield batch
            batch, n_bases = [], 0
    if batch:
        yield batch


def screen(sequence: str) -> tuple[str, str]:
    """Give a sequence as DNA and ``""``, or else ``""`` and the reason it is not one element.

    Spaces, digits and alignment gaps are dropped, and U is read as T.
    """
    dna = sequence.encode("ascii", "replace").translate(_TO_DNA, _LAYOUT)
    others = dna.translate(None, b"ACGTacgt")
    # These letters are no IUPAC code of DNA, and a third of a typical protein.
    if len(others) - len(others.translate(None, b"EFILPQefilpq")) > 0.1 * len(dna):
        return "", PROTEIN
    if len(dna) > MAX_ELEMENT or len(sequence) >= PIECE:
        return "", TOO_LONG
    return ("", TOO_SHORT) if len(dna) - len(others) < MIN_BASES else (dna.decode(), "")


def _pieces(text: IO[str]) -> Iterator[Record | Remainder]:
    record, is_cut = None, False
    lines, size = list[str](), 0
    for number, line in enumerate(map(str.strip, iter(partial(text.readline, PIECE), "")), 1):
        if line.startswith(">"):
            if record:
                yield _piece(record, "".join(lines), is_cut)
            record, is_cut, lines, size = Record(line[1:], ""), False, [], 0
        elif not line or line.startswith(("#", ";")):
            continue
        elif not record:
            raise ValueError(
                f"This is not FASTA: line {number} should be a header that starts with '>'."
            )
        else:
            lines.append(line := "".join(line.split()))
            if (size := size + len(line)) > PIECE:
                letters = "".join(lines)
                yield _piece(record, letters[:PIECE], is_cut)
                is_cut, lines, size = True, [letters[PIECE:]], size - PIECE
    if not record:
        raise ValueError("This is not FASTA: it holds no sequence.")
    yield _piece(record, "".join(lines), is_cut)


def _piece(record: Record, letters: str, is_remainder: bool) -> Record | Remainder:
    if stray := re.search(r"[^A-Za-z0-9.*?-]", letters):
        raise ValueError(
            f"The sequence of {record.id[:60]!r} holds {stray[0]!r}, so this is not FASTA. "
            "A header must start its own line."
        )
    return Remainder(letters) if is_remainder else Record(record.header, letters)
