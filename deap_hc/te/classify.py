"""From a FASTA file to a table of calls and a RepeatMasker library."""

import gzip
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import pandas as pd

from deap_hc._files import atomic_write
from deap_hc.io import write_table
from deap_hc.io.text import FilePath
from deap_hc.te.aliases import UNKNOWN, find_label, label_of, repeatmasker_label
from deap_hc.te.fasta import PROTEIN, TOO_LONG, Record, batches, read_fasta
from deap_hc.te.model import MIN_CONFIDENCE, SequenceModel, bundled_model

_LINE = 60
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

    def tables() -> Iterator[pd.DataFrame]:
        misfits = _Misfits(path)
        for batch in batches(read_fasta(path)):
            table = classifier.classify([record.sequence for record in batch], min_confidence)
            table.insert(0, "id", [record.id for record in batch])
            misfits.add(table)
            tally.update(table["prediction"])
            if library:
                pairs = zip(batch, table["code"], strict=True)
                fasta.write("".join(_entry(*pair, only_unknown) for pair in pairs).encode())
            if progress:
                progress(len(batch))
            yield table.round({"confidence": 3})
        misfits.report(tally.total())

    fasta: Any
    with ExitStack() as stack:
        if library:
            fasta = stack.enter_context(atomic_write(library, binary=True))
            if str(library).lower().endswith(".gz"):
                fasta = stack.enter_context(gzip.GzipFile("", "wb", 6, fasta))
        write_table(tables(), output, sep="\t")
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


def _entry(record: Record, node: str, only_unknown: bool) -> str:
    """Write one record of a RepeatMasker library."""
    name, written, rest = _HEADER.findall(record.header)[0]
    label = repeatmasker_label(node)
    if only_unknown and not re.match(r"(?i)unknown|unclassified|unspecified|$", written):
        label = written
    elif only_unknown and (known := find_label(label_of(record.header))):
        label = repeatmasker_label(known)
    bases = "".join(record.sequence.split())
    lines = (f"{bases[start : start + _LINE]}\n" for start in range(0, len(bases), _LINE))
    return f">{name}#{label}{rest}\n{''.join(lines)}"
