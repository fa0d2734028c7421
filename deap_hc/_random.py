"""Where operators get their randomness.

Under DEAP's own loops they follow ``random.seed``. Inside :func:`seeded` they follow that seed
alone, whatever other threads draw.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from deap_hc._jit import inline, int64
from deap_hc._types import Ints

_source: ContextVar[random.Random | None] = ContextVar("source", default=None)


def draw_seed() -> int:
    """Draw the seed for one call of an operator."""
    return (_source.get() or random).getrandbits(62)


def reseed(seed: int) -> None:
    """Inside :func:`seeded`, start our operators and stock ones afresh from a seed."""
    source = _source.get()
    assert source is not None
    source.seed(seed)
    random.seed(source.getrandbits(64))
    np.random.seed(source.getrandbits(32))  # noqa: NPY002


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed our operators and stock ones, and put the global generators back afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    token = _source.set(random.Random(seed))
    try:
        reseed(seed)
        yield
    finally:
        _source.reset(token)
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


@inline
def stream(seed: int) -> Ints:
    """Start a generator inside a kernel; passing in a numpy one costs more than most kernels."""
    state = np.empty(1, np.int64)
    state[0] = seed
    return state


@inline
def scramble(value: int) -> int:
    """Mix 64 bits, with the finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))


@inline
def uniform(rng: Ints) -> float:
    """Draw from [0, 1)."""
    rng[0] += 0x1E3779B97F4A7C15
    return (scramble(rng[0]) >> 10) * 2.0**-53


@inline
def below(rng: Ints, n: int) -> int:
    """Draw from 0, 1, ..., n - 1."""
    return int(uniform(rng) * n)
