"""Coverage as bit arithmetic: the index, and a memo of the rules already applied to it."""

from typing import NamedTuple

import numpy as np

from deap_hc._jit import inline, kernel, lowest_bit, popcount
from deap_hc._types import Bits, Bools, Floats, Ints
from deap_hc.rules.bits import Marks, pack_bits, set_bits
from deap_hc.rules.grid import Attributes
from deap_hc.rules.population import rule_key


class Index(NamedTuple):
    """A bit per row, for every cut of every attribute."""

    below: Bits  # cuts x words: the rows in the bins before the cut, so never a missing one
    live: Bits  # the rows that count
    offsets: Ints
    nominal: Bools
    complete: Bools  # whether the attribute has no missing value


class Memo(NamedTuple):
    """The coverage of recent rules, found by the hash of their genes, so never out of date."""

    table: Ints  # open addressing; each entry is (key, slot), and key 0 is free
    masks: Bits  # slots x words
    sizes: Ints  # per slot, the rows covered; the last entry counts the slots in use


def build_index(attributes: Attributes, rows: Ints) -> Index:
    """Index some rows; bit ``i`` stands for ``rows[i]``."""
    offsets = attributes.offsets
    below = np.zeros((offsets[-1], -(-len(rows) // 64)), dtype=np.uint64)
    _fill(attributes.codes, offsets, rows, below)
    complete = attributes.rows_below[offsets[1:] - 1] == attributes.codes.shape[1]
    return Index(below, pack_bits(np.ones(len(rows), bool)), offsets, attributes.nominal, complete)


def new_memo(n_slots: int, n_words: int) -> Memo:
    """Make an empty memo."""
    table = np.zeros((1 << (2 * n_slots).bit_length(), 2), dtype=np.int64)
    return Memo(table, np.empty((n_slots, n_words), np.uint64), np.zeros(n_slots + 1, np.int64))


@kernel
def _fill(codes: Ints, offsets: Ints, rows: Ints, below: Bits) -> None:
    for attribute in range(len(codes)):
        for i in range(len(rows)):
            code = codes[attribute, rows[i]]
            if code >= 0:
                below[offsets[attribute] + code + 1, i >> 6] |= np.uint64(1) << np.uint64(i & 63)
        for cut in range(offsets[attribute] + 1, offsets[attribute + 1]):
            before, after = below[cut - 1], below[cut]
            for word in range(len(after)):
                after[word] |= before[word]


@inline
def narrow(index: Index, genes: Ints, gene: int, source: Bits, target: Bits) -> int:
    """Set ``target`` to the rows of ``source`` that pass a gene, and count them."""
    attribute, start, stop = genes[gene, 0], genes[gene, 1], genes[gene, 2]
    first = index.offsets[attribute]
    count = 0
    if index.nominal[attribute]:
        for word in range(len(target)):
            passing = np.uint64(0)
            edges = np.uint64(start) ^ (np.uint64(start) << np.uint64(1))
            while edges:  # each run of categories is the difference of two cuts
                passing ^= index.below[first + lowest_bit(edges), word]
                edges &= edges - np.uint64(1)
            target[word] = source[word] & passing
            count += popcount(target[word])
        return count
    # An open side reads a bitset that is already in the cache: the first is always empty.
    open_above = first + stop + 1 == index.offsets[attribute + 1] and index.complete[attribute]
    inside = index.live if open_above else index.below[first + stop]
    outside = index.below[first + start if start else 0]
    for word in range(len(target)):
        passing = source[word] & inside[word] & ~outside[word]
        target[word] = passing
        count += popcount(passing)
    return count


@inline
def copy_words(source: Bits, target: Bits) -> int:
    """Copy a mask, and count its rows."""
    count = 0
    for word in range(len(target)):
        target[word] = source[word]
        count += popcount(source[word])
    return count


@inline
def recall(memo: Memo, key: int) -> int:
    """Give a key's entry in the table, which is a free one if the key is new."""
    entry = (key >> 1) & (len(memo.table) - 1)
    while memo.table[entry, 0] != key and memo.table[entry, 0] != 0:
        entry = (entry + 1) & (len(memo.table) - 1)
    return entry


@inline
def remember(memo: Memo, key: int, mask: Bits) -> None:
    """Store a rule's coverage, unless it is there. The caller has made sure of a free slot."""
    entry = recall(memo, key)
    if memo.table[entry, 0] == 0:
        slot = memo.sizes[-1]
        memo.sizes[-1] += 1
        memo.table[entry, 0], memo.table[entry, 1] = key, slot
        memo.sizes[slot] = copy_words(mask, memo.masks[slot])


@kernel
def locate(index: Index, memo: Memo, genes: Ints, starts: Ints) -> Ints:
    """Give the slot that holds each rule's coverage, computing it for the rules that are new."""
    slots = np.empty(len(starts) - 1, np.int64)
    work = np.empty((2, len(index.live)), np.uint64)
    for rule in range(len(slots)):
        key = rule_key(genes, starts[rule], starts[rule + 1])
        entry = recall(memo, key)
        if memo.table[entry, 0] == 0:
            mask = index.live
            for gene in range(starts[rule], starts[rule + 1]):
                narrow(index, genes, gene, mask, work[gene & 1])
                mask = work[gene & 1]
            remember(memo, key, mask)
        slots[rule] = memo.table[entry, 1]
    return slots


@kernel
def count_runs(masks: Bits, slots: Ints, ends: Ints, marks: Marks, counts: Ints) -> None:
    """Count by label, where the rows are sorted by it and label ``i`` ends at bit ``ends[i]``.

    Each label's count is added to the columns of ``counts`` (slots x columns) that it marks. A
    slot is counted only if its first entry is negative.
    """
    for slot in slots:
        if counts[slot, 0] >= 0:
            continue
        mask, total, done, before = masks[slot], 0, 0, 0
        for column in range(counts.shape[1]):
            counts[slot, column] = 0
        for label in range(len(ends)):
            whole = mask[done : ends[label] >> 6]
            for word in range(len(whole)):
                total += popcount(whole[word])
            done, rest = ends[label] >> 6, np.uint64(ends[label] & 63)
            up_to = total + (popcount(mask[done] << (np.uint64(64) - rest)) if rest else 0)
            for mark in range(marks.starts[label], marks.starts[label + 1]):
                counts[slot, marks.columns[mark]] += up_to - before
            before = up_to


@kernel
def count_rows(masks: Bits, slots: Ints, rows: Ints, marks: Marks, counts: Ints) -> None:
    """Like :func:`count_runs`, where each of ``rows`` has marks of its own."""
    for slot in slots:
        if counts[slot, 0] >= 0:
            continue
        for column in range(counts.shape[1]):
            counts[slot, column] = 0
        for bit in set_bits(masks[slot]):
            for mark in range(marks.starts[rows[bit]], marks.starts[rows[bit] + 1]):
                counts[slot, marks.columns[mark]] += 1


@kernel
def sum_rows(masks: Bits, slots: Ints, residuals: Floats, sums: Floats) -> None:
    """Sum ``residuals`` (bits x 2) into ``sums`` (slots x 2), for the slots that hold NaN."""
    for slot in slots:
        if np.isnan(sums[slot, 0]):
            sums[slot, 0], sums[slot, 1] = residual_sums(masks[slot], residuals)


@inline
def residual_sums(mask: Bits, residuals: Floats) -> tuple[float, float]:
    """Give the gradient and the curvature of the rows in a mask."""
    gradient, curvature = 0.0, 0.0
    for bit in set_bits(mask):
        gradient, curvature = gradient + residuals[bit, 0], curvature + residuals[bit, 1]
    return gradient, curvature
