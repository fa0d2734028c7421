"""Counts of 2-, 3- and 4-mers, and the columns that derive from them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from deap_hc._types import Floats, Ints

SIZES = (2, 3, 4)
#: The 336 words that are counted, in column order.
KMERS = tuple("".join(word) for size in SIZES for word in product("ACGT", repeat=size))
#: The columns of :func:`derive_columns`.
DERIVED = (
    "length",
    "GC%",
    *(f"{word} per kb" for word in KMERS),
    *(f"{word} obs/exp" for word in KMERS),
)

_COLUMN = {word: column for column, word in enumerate(KMERS)}
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
#: ``counts[:, OTHER_STRAND]`` are the counts of the reverse complement.
OTHER_STRAND = np.array([_COLUMN[word.translate(_COMPLEMENT)[::-1]] for word in KMERS])

# A, C, G, T in either case are the digits 0 to 3; any other letter is 4.
_DIGITS = bytes("ACGTacgt".find(chr(byte)) % 4 if byte in b"ACGTacgt" else 4 for byte in range(256))
_BLOCK = 256


def count_kmers(sequences: Sequence[str]) -> Ints:
    """Count the overlapping 2-, 3- and 4-mers of each sequence, on the strand that is given.

    Letter case is ignored. A window with anything but A, C, G or T is skipped.

    Returns
    -------
    ndarray of shape (n_sequences, 336)
        One column per word of ``KMERS``.
    """
    counts = np.empty((len(sequences), len(KMERS)), dtype=np.int64)
    for start in range(0, len(sequences), _BLOCK):
        counts[start : start + _BLOCK] = _count_block(sequences[start : start + _BLOCK])
    return counts


def _count_block(sequences: Sequence[str]) -> Ints:
    # With padding, every base starts one window of four digits. One tally of those windows then
    # holds the shorter words too, as sums over the last digits.
    padded = "NNN".join([*sequences, ""]).encode("ascii", "replace")
    digits = np.frombuffer(padded.translate(_DIGITS), dtype=np.uint8)
    pairs = digits[:-1] * 5 + digits[1:]
    windows = pairs[:-2].astype(np.uint16) * 25 + pairs[2:]
    fours = np.empty((len(sequences), 5**4), dtype=np.int64)
    start = 0
    for row, sequence in enumerate(sequences):
        fours[row] = np.bincount(windows[start : start + len(sequence)], minlength=5**4)
        start += len(sequence) + 3
    table = fours.reshape(-1, 5, 5, 5, 5)[:, :4, :4]
    threes = np.einsum("nabcd->nabc", table)
    twos = np.einsum("nabc->nab", threes)
    parts = twos, threes[..., :4], table[..., :4, :4]
    return np.hstack([part.reshape(len(sequences), -1) for part in parts])


def lengths(counts: Ints) -> Ints:
    """Give the number of bases behind each row of counts: its 2-mers plus one."""
    return np.asarray(counts[:, :16].sum(axis=1) + 1)


def base_counts(counts: Ints) -> Floats:
    """Give the counts of A, C, G and T that the 2-mers imply; an end base counts half."""
    twos = counts[:, :16].reshape(-1, 4, 4)
    return np.asarray((twos.sum(axis=1) + twos.sum(axis=2)) / 2)


def expected_counts(counts: Ints) -> Floats:
    """Give each word's count as its shorter parts predict it: ACG from AC x CG / C."""
    n_rows = len(counts)
    by_size = [lengths(counts)[:, None] - 1, base_counts(counts), *np.split(counts, [16, 80], 1)]
    parts = []
    for size in SIZES:
        middles = 4 ** (size - 2)
        prefix = by_size[size - 1].reshape(n_rows, 4, middles, 1)
        suffix = by_size[size - 1].reshape(n_rows, 1, middles, 4)
        middle = by_size[size - 2].reshape(n_rows, 1, middles, 1)
        parts.append((prefix * suffix / np.maximum(middle, 0.5)).reshape(n_rows, 4**size))
    return np.hstack(parts)


def derive_columns(counts: Ints) -> Floats:
    """Compute the ``DERIVED`` columns from counts in the order of ``KMERS``.

    ``obs/exp`` is (count + 1) / (expected count + 1), which is 1 where there is no evidence.
    """
    length = lengths(counts)[:, None]
    gc = 100 * base_counts(counts)[:, 1:3].sum(axis=1, keepdims=True) / np.maximum(length - 1, 1)
    ratio = (counts + 1) / (expected_counts(counts) + 1)
    return np.hstack([length, gc, 1000 * counts / length, ratio])
