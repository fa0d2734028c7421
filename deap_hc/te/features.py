"""Columns derived from k-mer counts alone, so that PGSB and REPBASE have them too."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from deap_hc._types import Array, Floats, Ints
from deap_hc.te.kmers import KMERS, OTHER_STRAND, SIZES, base_counts, lengths

Block = tuple[list[str], Floats]

_END_WORDS = ("A", "C", "G", "T", *KMERS[:80])
_END_OTHER_STRAND = np.concatenate([[3, 2, 1, 0], 4 + OTHER_STRAND[:80]])
# One word of each pair of reverse complements; a palindrome counts once and has no difference.
_SUMS = np.flatnonzero(np.arange(len(KMERS)) <= OTHER_STRAND)
_DIFFERENCES = np.flatnonzero(np.arange(len(KMERS)) < OTHER_STRAND)

#: The columns of ``either_strand_table`` that depend on the exact ends of a sequence.
END_COLUMNS = (*(f"strands starting {word}" for word in _END_WORDS), "inverted end bases")


def one_strand_table(counts: Ints) -> pd.DataFrame:
    """Describe the strand that was counted."""
    first, last = first_words(counts), first_words(counts[:, OTHER_STRAND])
    return _table(
        *_summary(counts),
        *_rates(KMERS, per_kb(counts), over_expected(counts)),
        ([f"starts {word}" for word in _END_WORDS], first),
        ([f"ends {word}" for word in _END_WORDS], last[:, _END_OTHER_STRAND]),
        _both_ends(first, last),
    )


def either_strand_table(oriented: Ints) -> pd.DataFrame:
    """Describe both strands, by the sum and difference of each word and its reverse complement.

    Only the differences depend on the strand, which ``kmers.orient`` settles.
    """
    other = oriented[:, OTHER_STRAND]
    rates, ratios = per_kb(oriented), over_expected(oriented)
    opposite = OTHER_STRAND[_DIFFERENCES]
    return _table(
        *_summary(oriented),
        *_rates(
            ["+".join(sorted({KMERS[word], KMERS[OTHER_STRAND[word]]})) for word in _SUMS],
            rates[:, _SUMS] + rates[:, OTHER_STRAND[_SUMS]] * np.isin(_SUMS, _DIFFERENCES),
            over_expected(oriented + other)[:, _SUMS],
        ),
        *_rates(
            [f"{KMERS[word]}-{KMERS[OTHER_STRAND[word]]}" for word in _DIFFERENCES],
            rates[:, _DIFFERENCES] - rates[:, opposite],
            ratios[:, _DIFFERENCES] - ratios[:, opposite],
        ),
        _both_ends(first_words(oriented), first_words(other)),
    )


def per_kb(counts: Ints) -> Floats:
    """Give each count per thousand bases."""
    return np.asarray(1000 * counts / lengths(counts)[:, None])


def over_expected(counts: Ints) -> Floats:
    """Give (count + 1) / (expected count + 1), which is 1 where there is no evidence."""
    return np.asarray((counts + 1) / (expected_counts(counts) + 1))


def expected_counts(counts: Ints) -> Floats:
    """Give each word's count as its shorter parts predict it: ACG from AC x CG / C."""
    n_rows = len(counts)
    by_size = [lengths(counts)[:, None] - 1, base_counts(counts), *_by_size(counts)]
    parts = []
    for size in SIZES:
        middles = 4 ** (size - 2)
        prefix = by_size[size - 1].reshape(n_rows, 4, middles, 1)
        suffix = by_size[size - 1].reshape(n_rows, 1, middles, 4)
        middle = by_size[size - 2].reshape(n_rows, 1, middles, 1)
        parts.append((prefix / np.maximum(middle, 0.5) * suffix).reshape(n_rows, 4**size))
    return np.hstack(parts)


def first_words(counts: Ints) -> Floats:
    """Mark the first one, two and three bases of each sequence, in rows x 84 words.

    Every occurrence of a 3-mer is the tail of a 4-mer, except the one that starts the sequence.
    Where N's cut a sequence into stretches, each stretch has an equal share.
    """
    _, threes, fours = _by_size(counts)
    extra = np.maximum(threes - fours.reshape(-1, 4, 64).sum(axis=1), 0)
    words = (np.einsum("nab->na", extra.reshape(-1, 4**size, 64 // 4**size)) for size in (1, 2, 3))
    return np.asarray(np.hstack(list(words)) / np.maximum(extra.sum(axis=1, keepdims=True), 1))


def _both_ends(first: Floats, other_first: Floats) -> Block:
    inverted = np.minimum(first, other_first).sum(axis=1)
    return list(END_COLUMNS), np.column_stack([first + other_first, inverted])


def _summary(counts: Ints) -> Iterable[Block]:
    length = lengths(counts)
    a, c, g, t = 100 * base_counts(counts).T / np.maximum(length - 1, 1)
    yield ["length", "GC%", "A-T%", "G-C%"], np.column_stack([length, g + c, a - t, g - c])
    expected = expected_counts(counts)
    surprise = (counts - expected) ** 2 / np.maximum(expected, 0.5)
    imbalance = np.abs(counts - counts[:, OTHER_STRAND])
    for size, chi2, skew in zip(SIZES, _by_size(surprise), _by_size(imbalance), strict=True):
        total = chi2.sum(axis=1)
        names = [f"{size}-mer {name}" for name in ("chi2", "chi2 per kb", "strand bias")]
        bias = skew.sum(axis=1) / np.sqrt(length)
        yield names, np.column_stack([total, 1000 * total / length, bias])
    fours = _by_size(counts)[2]
    absent, odd = (fours == 0).sum(axis=1), (fours & 1).sum(axis=1)
    yield ["4-mers absent", "4-mers with odd count"], np.column_stack([absent, odd])


def _rates(words: Iterable[str], rates: Floats, ratios: Floats) -> Iterable[Block]:
    yield [f"{word} per kb" for word in words], rates
    yield [f"{word} obs/exp" for word in words], ratios


def _by_size(by_word: Array) -> list[Array]:
    return np.split(by_word, [16, 80], axis=1)


def _table(*blocks: Block) -> pd.DataFrame:
    values = np.hstack([values for _, values in blocks], dtype=float)
    return pd.DataFrame(values, columns=[name for names, _ in blocks for name in names], copy=False)
