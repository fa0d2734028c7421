"""FASTA files as a stream of records."""

import codecs
import io
import locale
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import dnaio
from xopen import xopen

from deap_hc.io.text import FilePath, naming

#: A longer record is left unclassified: the longest element in PGSB or REPBASE has 54 kb.
MAX_ELEMENT = 100_000
#: A longer record stops the reading, before it fills the memory.
MAX_RECORD = 2_000_000
MIN_BASES = 40

PROTEIN = "looks like protein, not DNA"
TOO_LONG = f"is over {MAX_ELEMENT // 1000} kb: a chromosome or contig, not one element"
TOO_SHORT = f"has fewer than {MIN_BASES} bases"

_LAYOUT = b" \t0123456789-.*"
_TO_DNA = bytes.maketrans(b"Uu", b"Tt")


class Record(NamedTuple):
    """One FASTA entry: its header without the ``>``, and its sequence as written."""

    header: str
    sequence: str

    @property
    def id(self) -> str:
        """The header's first word."""
        return (self.header.split(maxsplit=1) or [""])[0]


def read_fasta(path: FilePath) -> Iterator[Record]:
    """Give the records of a FASTA file, plain or compressed, one at a time."""
    with naming(path):
        try:
            with xopen(os.path.expanduser(path), "rb", threads=0) as file:
                yield from _records(file)
        except dnaio.FastaFormatError as error:
            raise ValueError(
                f"This is not FASTA: line {(error.line or 0) + 1} should be a header that starts "
                "with '>'."
            ) from None
        except Exception as error:  # each decompressor has an error class of its own
            if isinstance(error, ValueError) or getattr(error, "errno", None):
                raise
            raise ValueError(f"The compressed file is damaged: {error}.") from None


def batches(records: Iterable[Record], size: int = 1000) -> Iterator[list[Record]]:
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
    if len(dna) > MAX_ELEMENT:
        return "", TOO_LONG
    return ("", TOO_SHORT) if len(dna) - len(others) < MIN_BASES else (dna.decode(), "")


def _records(file: Any) -> Iterator[Record]:
    text: Any = _Text(file)
    reader: Any = dnaio.FastaReader(text, sequence_class=lambda *fields: Record(*fields[:2]))
    for record in reader:
        if stray := re.search(r"[^A-Za-z0-9 \t.*?-]", record.sequence):
            raise ValueError(
                f"The sequence of {record.id[:60]!r} holds {stray[0]!r}, so this is not FASTA. "
                "A header must start its own line."
            )
        yield record
    if not reader.number_of_records:
        raise ValueError("This is not FASTA: it holds no sequence.")


class _Text(io.RawIOBase):
    """Hands dnaio text in the one encoding that it reads, and stops at an overlong record."""

    def __init__(self, file: Any) -> None:
        source = io.BufferedReader(file)
        wide = source.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self._text = io.TextIOWrapper(source, "utf-16" if wide else "utf-8-sig", "replace")
        self._record_size = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        text = self._text.read(size)
        header = text.rfind(">")
        self._record_size = self._record_size + len(text) if header < 0 else len(text) - header
        if self._record_size > MAX_RECORD:
            raise ValueError(
                f"A sequence has over {MAX_RECORD:,} bases: it looks like a whole chromosome. "
                "Give one transposable element per record, such as a RepeatModeler library."
            )
        return text.encode(locale.getpreferredencoding(False), "replace")
