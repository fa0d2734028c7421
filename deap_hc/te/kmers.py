"""Counts of the 2-, 3- and 4-mers of DNA sequences."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from deap_hc._types import Floats, Ints

SIZES = (2, 3, 4)
#: The 336 words that are counted, in column order.
KMERS = tuple("".join(word) for size in SIZES for word in product("ACGT", repeat=size))


def reverse_complement(sequence: str) -> str:
    """Give the other strand of a sequence, IUPAC codes included."""
    pairs = str.maketrans("ACGTRYKMBVDHacgtrykmbvdh", "TGCAYRMKVBHDtgcayrmkvbhd")
    return sequence.translate(pairs)[::-1]


#: ``counts[:, OTHER_STRAND]`` are the counts of the reverse complement.
OTHER_STRAND = np.array([KMERS.index(reverse_complement(word)) for word in KMERS])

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
    return np.asarray((np.einsum("nab->na", twos) + np.einsum("nab->nb", twos)) / 2)


def orient(counts: Ints) -> Ints:
    """Give the counts of the strand that has more A than T; the first unequal word breaks a tie.

    A sequence and its reverse complement give the same row.
    """
    other = counts[:, OTHER_STRAND]
    bases = base_counts(counts)
    leads = np.column_stack([bases[:, 0] - bases[:, 3], counts - other])
    first = np.take_along_axis(leads, (leads != 0).argmax(axis=1)[:, None], axis=1)
    return np.where(first < 0, other, counts)
