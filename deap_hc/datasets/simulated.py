"""Simulated transposable elements, for examples that must run without a download."""

import numpy as np
import pandas as pd

from deap_hc._types import Array, Floats
from deap_hc.hierarchy import Hierarchy
from deap_hc.io import Dataset
from deap_hc.te.kmers import KMERS, count_kmers
from deap_hc.te.wicker import NAMES

# Label -> (share of the rows, typical length). As in PGSB, two labels end at an inner node.
_GROUPS = {
    "1/1/1": (0.17, 1400),
    "1/1/2": (0.25, 1700),
    "1/4": (0.12, 1200),
    "1/5": (0.09, 350),
    "2/1/1/1": (0.13, 700),
    "2/1/1/2": (0.13, 900),
    "2/1/1/3": (0.11, 1000),
}
_WORDS = np.frombuffer(b"ACGT", dtype=np.uint8)[np.indices((4,) * 4).reshape(4, -1).T]
_GC = np.isin(_WORDS, list(b"GC")).sum(axis=1)


def make_sequences(n_samples: int = 1000, *, random_state: int | None = 0) -> tuple[Array, Array]:
    """Simulate DNA sequences, with labels on the Wicker taxonomy. They are not real elements.

    Each node of the taxonomy favours a few four-letter words, and hands them down to its
    children. A sequence is drawn from its label's words, with its own length, GC content and
    noise. The favoured words are the same for every seed, so another seed gives a test set.

    Returns
    -------
    sequences, labels : ndarray of str
        A label is a code path, such as ``1/1/2`` for Gypsy.
    """
    if n_samples < 1:
        raise ValueError(f"n_samples must be at least 1, not {n_samples}.")
    rng = np.random.default_rng(random_state)
    shares = np.cumsum([share for share, _ in _GROUPS.values()])
    groups = rng.permutation(np.searchsorted(shares, (np.arange(n_samples) + 0.5) / n_samples))
    labels = np.array(list(_GROUPS), dtype=object)[groups]
    tastes = {label: _taste(label) for label in _GROUPS}
    sequences = [_draw(rng, tastes[label], _GROUPS[label][1]) for label in labels]
    return np.array(sequences, dtype=object), labels


def make_transposons(n_samples: int = 1000, *, random_state: int | None = 0) -> Dataset:
    """Simulate a data set shaped like PGSB: the 336 k-mer counts of :func:`make_sequences`.

    Examples
    --------
    >>> data = make_transposons(200)
    >>> data.X.shape, data.hierarchy.name("1/1/2")
    ((200, 336), 'Gypsy')
    """
    sequences, labels = make_sequences(n_samples, random_state=random_state)
    return Dataset(
        X=pd.DataFrame(count_kmers(list(sequences)), columns=list(KMERS)),
        y=labels,
        hierarchy=Hierarchy.from_paths(_GROUPS, names=NAMES),
        name="simulated transposons",
    )


def _taste(label: str) -> Floats:
    """Give the log weight of each word, as the sum of what each ancestor adds."""
    parts = [int(part) for part in label.split("/")]
    taste = np.zeros(len(_WORDS))
    for depth in range(1, len(parts) + 1):
        words = np.random.default_rng(parts[:depth]).choice(len(_WORDS), 3, replace=False)
        taste[words] += 2.2
    return taste


def _draw(rng: np.random.Generator, taste: Floats, length: int) -> str:
    strength, gc_bias = rng.uniform(0.5, 1.2), rng.normal(-0.1, 0.1)
    weights = np.exp(strength * taste + gc_bias * _GC + rng.normal(0, 0.3, len(_WORDS)))
    n_words = round(length / 4 * rng.lognormal(0, 0.25))
    words = rng.choice(len(_WORDS), n_words, p=weights / weights.sum())
    return str(_WORDS[words].tobytes(), "ascii")
