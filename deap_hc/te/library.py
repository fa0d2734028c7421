"""Labelled FASTA files as a data set."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from deap_hc.hierarchy import Hierarchy
from deap_hc.io import Dataset
from deap_hc.io.text import FilePath
from deap_hc.te.aliases import find_label, label_of
from deap_hc.te.fasta import Record, batches, read_pieces, screen
from deap_hc.te.kmers import KMERS, count_kmers
from deap_hc.te.wicker import NAMES

_MAX_LISTED = 200


def read_library(paths: FilePath | Iterable[FilePath]) -> Dataset:
    """Read labelled FASTA files as k-mer counts, with labels on the Wicker taxonomy.

    Records whose label matches nothing, or that are not one DNA element, are left out. A warning
    lists them.
    """
    files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    node_of = cache(find_label)
    counts, ids, labels = [], [], []
    left_out: Counter[str] = Counter()
    pieces = (piece for path in files for piece in read_pieces(path))
    for batch in batches(piece for piece in pieces if isinstance(piece, Record)):
        sequences = []
        for record in batch:
            label, (dna, problem) = label_of(record.header), screen(record.sequence)
            if problem or node_of(label) is None:
                left_out[problem or (f"label {label!r}" if label else "no label")] += 1
                continue
            sequences.append(dna)
            ids.append(record.id)
            labels.append(node_of(label))
        counts.append(count_kmers(sequences))
    reasons = "; ".join(f"{reason} ({n:,})" for reason, n in left_out.most_common(_MAX_LISTED))
    reasons += "; and more" * (len(left_out) > _MAX_LISTED)
    if not labels:
        raise ValueError(
            f"No record is DNA with a known label, as in '>name#LTR/Gypsy'. Found: {reasons}."
        )
    if left_out:
        n_out = left_out.total()
        warnings.warn(
            f"Left out {n_out:,} of {n_out + len(ids):,} records: {reasons}.", stacklevel=2
        )
    return Dataset(
        X=pd.DataFrame(np.vstack(counts), columns=list(KMERS), copy=False),
        y=np.array(labels, dtype=object),
        hierarchy=Hierarchy.from_paths(sorted(map(str, set(labels))), names=NAMES),
        name=Path(files[0]).name,
        ids=pd.Series(ids, name="id"),
    )
