"""Fit any estimator so that it reads either strand and knows what is no element."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from deap_hc._types import Floats, Ints
from deap_hc.estimators import make_estimator
from deap_hc.hierarchy import Hierarchy
from deap_hc.te.aliases import UNKNOWN, find_labels
from deap_hc.te.features import END_COLUMNS, either_strand_table
from deap_hc.te.inputs import as_counts
from deap_hc.te.kmers import base_counts, count_kmers, lengths, orient
from deap_hc.te.model import SequenceModel
from deap_hc.te.wicker import NAMES


def train(
    X: Any,
    y: Any,
    estimator: Any = None,
    *,
    background: float = 0.25,
    ragged: float = 0.2,
    random_state: int | None = 0,
) -> SequenceModel:
    """Learn rules that classify DNA sequences.

    Parameters
    ----------
    X : sequence of str, or DataFrame
        Sequences, or their k-mer counts.
    y : sequence of str
        Wicker code paths, or any spelling that ``find_label`` knows.
    estimator : estimator, optional
        One of this package's; by default HC-Boost. It is cloned.
    background : float
        How many simulated non-elements to add as the class ``Unknown``, per row of ``X``.
    ragged : float
        The share of rows whose ends are replaced by random ones, so that the rules do not depend
        on a library's ends being exact.
    random_state : int or None
        Seeds the simulation, and the estimator unless it has a seed of its own.
    """
    counts, labels = as_counts(X), find_labels(y)
    if len(counts) != len(labels) or not labels:
        raise ValueError(f"There are {len(counts)} sequences and {len(labels)} labels.")
    if not (background >= 0 and 0 <= ragged <= 1):
        raise ValueError("background cannot be negative, and ragged must be from 0 to 1.")
    rng = np.random.default_rng(random_state)
    decoys = simulate_background(counts, round(background * len(counts)), rng)
    table = either_strand_table(orient(np.vstack([counts, decoys])))
    fray_ends(table, np.flatnonzero(rng.random(len(counts)) < ragged), rng)

    estimator = make_estimator("hc-boost") if estimator is None else clone(estimator)
    estimator.set_params(hierarchy=Hierarchy.from_paths([*sorted({*labels}), UNKNOWN], names=NAMES))
    if estimator.random_state is None:
        estimator.set_params(random_state=random_state)
    targets = np.array(labels + [UNKNOWN] * len(decoys), dtype=object)
    return SequenceModel(estimator.fit(table, targets).rules_)


def simulate_background(counts: Ints, n_rows: int, rng: np.random.Generator) -> Ints:
    """Count the k-mers of random DNA and of simple repeats.

    Half have the length and GC content of a row of ``counts``, most often a short one, since those
    are the hard ones to tell apart. The rest have any length and GC content.
    """
    length = lengths(counts)
    weights = 1 / np.maximum(length, 300)
    like = rng.choice(len(counts), n_rows, p=weights / weights.sum())
    matched = rng.random(n_rows) < 0.5
    sizes = np.where(matched, length[like], 40 * 500 ** rng.random(n_rows)).astype(int)
    shares = base_counts(counts[like])[:, 1:3].sum(axis=1) / length[like]
    shares = np.where(matched, shares, rng.random(n_rows))
    repeated = ~matched & (rng.random(n_rows) < 0.2)
    draws = zip(sizes, shares, repeated, strict=True)
    return count_kmers(
        [(_simple_repeat if is_repeat else random_dna)(n, gc, rng) for n, gc, is_repeat in draws]
    )


def fray_ends(table: pd.DataFrame, rows: Ints, rng: np.random.Generator) -> None:
    """Give some rows of an ``either_strand_table`` random ends of their GC content, in place."""
    gc: Floats = table["GC%"].to_numpy()[rows] / 100
    ends = either_strand_table(count_kmers([random_dna(8, share, rng) for share in gc]))
    table.iloc[rows, -len(END_COLUMNS) :] = ends[list(END_COLUMNS)].to_numpy()


def random_dna(length: int, gc: float, rng: np.random.Generator) -> str:
    """Draw independent bases, of which a share ``gc`` are G or C."""
    choices = 2 * (rng.random(length) < gc) + rng.integers(2, size=length)
    return str(np.frombuffer(b"ATGC", dtype=np.uint8)[choices].tobytes(), "ascii")


def _simple_repeat(length: int, gc: float, rng: np.random.Generator) -> str:
    unit = random_dna(int(rng.integers(1, 13)), gc, rng)
    pure, noise = (
        np.frombuffer(text.encode(), dtype=np.uint8)[:length]
        for text in (unit * (length // len(unit) + 1), random_dna(length, gc, rng))
    )
    return str(np.where(rng.random(length) < rng.uniform(0, 0.15), noise, pure).tobytes(), "ascii")
