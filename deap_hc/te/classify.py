"""From a FASTA file to a table of calls and a RepeatMasker library."""

import gzip
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import pandas as pd

from deap_hc._files import atomic_write
from deap_hc.io import write_table
from deap_hc.io.text import FilePath
from deap_hc.te.aliases import UNKNOWN, find_label, label_of, repeatmasker_label
from deap_hc.te.fasta import LINE, PROTEIN, TOO_LONG, Record, Remainder, batches, read_pieces
from deap_hc.te.model import MIN_CONFIDENCE, SequenceModel, bundled_model

_HEADER = re.compile(r"\s*(?P<name>[^\s#]*)(?:\s*#(?P<label>\S*))?(?P<rest>.*)")


def classify_fasta(
    path: FilePath,
    output: FilePath | None = None,
    *,
    model: SequenceModel | None = None,
    library: FilePath | None = None,
    only_unknown: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    progress: Callable[[int], object] | None = None,
) -> Counter[str]:
    """Classify a FASTA file of any size, and write a TSV row per record, in order.

    Parameters
    ----------
    path : path
        FASTA, plain or compressed.
    output : path, optional
        The TSV file; by default, standard output.
    model : SequenceModel, optional
        By default, the bundled one.
    library : path, optional
        Also write the sequences there, named ``name#Class/Superfamily`` for RepeatMasker.
    only_unknown : bool
        In the library, keep the labels that records already have.
    min_confidence : float
        A call stops at the deepest level that has this probability.
    progress : callable, optional
        Called with the number of records in each finished batch.

    Returns
    -------
    Counter
        The number of records for each prediction.
    """
    classifier = model or bundled_model()
    tally: Counter[str] = Counter()

    def tables(fasta: Any) -> Iterator[pd.DataFrame]:
        misfits = _Misfits(path)
        for batch in batches(read_pieces(path)):
            records = [piece for piece in batch if isinstance(piece, Record)]
            table = classifier.classify([record.sequence for record in records], min_confidence)
            table.insert(0, "id", [record.id for record in records])
            misfits.add(table)
            tally.update(table["prediction"])
            if fasta:
                fasta.write("".join(_library_lines(batch, table["code"], only_unknown)).encode())
            if progress:
                progress(len(records))
            yield table.round({"confidence": 3})
        misfits.report(tally.total())

    with _library_file(library) if library else nullcontext() as fasta:
        write_table(tables(fasta), output, sep="\t")
    return tally


class _Misfits:
    """Records that are no elements at all: a warning if there are some, an error if all are."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, table: pd.DataFrame) -> None:
        found = table[table["note"].isin([PROTEIN, TOO_LONG])]
        for name, note in zip(found["id"], found["note"], strict=True):
            self._counts[note] += 1
            self._first.setdefault(note, name)

    def report(self, n_records: int) -> None:
        for note, count in self._counts.items():
            message = (
                f"{self._path}: {self._first[note][:60]!r} {note} "
                f"({count:,} of {n_records:,} records)."
            )
            if self._counts.total() == n_records:
                raise ValueError(message)
            warnings.warn(f"{message} Such records are {UNKNOWN}.", stacklevel=4)


@contextmanager
def _library_file(path: FilePath) -> Iterator[Any]:
    is_packed = str(path).lower().endswith(".gz")
    with (
        atomic_write(path, binary=True) as file,
        gzip.GzipFile("", "wb", 6, file) if is_packed else nullcontext(file) as stream,
    ):
        yield stream


def _library_lines(
    batch: list[Record | Remainder], codes: Iterable[str], only_unknown: bool
) -> Iterator[str]:
    """Write a batch for a RepeatMasker library; ``codes`` has a call for each record."""
    nodes = iter(codes)
    for piece in batch:
        if isinstance(piece, Record):
            yield _header(piece, next(nodes), only_unknown)
        for start in range(0, len(piece.sequence), LINE):
            yield f"{piece.sequence[start : start + LINE]}\n"


def _header(record: Record, node: str, only_unknown: bool) -> str:
    name, written, rest = _HEADER.findall(record.header)[0]
    label = repeatmasker_label(node)
    if only_unknown and not re.match(r"(?i)unknown|unclassified|unspecified|$", written):
        label = written
    elif only_unknown and (known := find_label(label_of(record.header))):
        label = repeatmasker_label(known)
    return f">{name}#{label}{rest}\n"
