"""Sets of rows and sparse matrices, in the forms that kernels take."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from deap_hc._jit import kernel, lowest_bit, popcount
from deap_hc._types import Bits, Bools, Ints


class Marks(NamedTuple):
    """A sparse 0/1 matrix: row ``i`` marks ``columns[starts[i]:starts[i + 1]]``."""

    starts: Ints
    columns: Ints


def as_marks(matrix: csr_array) -> Marks:
    """Give the positions of a sparse matrix's entries."""
    rows = csr_array(matrix)
    return Marks(rows.indptr.astype(np.int64), rows.indices.astype(np.int64))


def pack_bits(marked: Bools) -> Bits:
    """Turn masks of rows, along the last axis, into 64-bit words."""
    packed = np.packbits(marked, axis=-1, bitorder="little")
    padded = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), dtype=np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack_bits(words: Bits, n_rows: int) -> Bools:
    """Undo :func:`pack_bits`."""
    return np.unpackbits(words.view(np.uint8), -1, n_rows, "little").view(bool)


@kernel
def set_bits(mask: Bits) -> Ints:
    """Give the positions of a mask's rows, in order."""
    count = 0
    for word in range(len(mask)):
        count += popcount(mask[word])
    found, end = np.empty(count, np.int64), 0
    for word in range(len(mask)):
        bits = mask[word]
        while bits:
            found[end] = 64 * word + lowest_bit(bits)
            bits, end = bits & (bits - np.uint64(1)), end + 1
    return found
