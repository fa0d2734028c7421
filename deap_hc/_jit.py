"""Compilation of the inner loops. With ``NUMBA_DISABLE_JIT=1`` they run as plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic, overload

F = TypeVar("F", bound=Callable[..., Any])

# numba compiles a function again for each literal that it is passed, but not for a typed value.
int64: Callable[[Any], int] = cast("Any", np.int64)


def kernel(function: F) -> F:
    """Compile ``function`` on first use, and keep the machine code on disk if any folder allows."""
    if numba.config.DISABLE_JIT:  # machine code wraps round and divides by zero without a word
        return np.errstate(all="ignore")(function)
    options = {"error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast("F", numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        return cast("F", numba.njit(**options)(function))


def inline(function: F) -> F:
    """Make a small helper callable from kernels; it is quicker to compile than a kernel."""
    options = {"error_model": "numpy", "forceinline": True}
    overload(function, jit_options=options, strict=False)(lambda *args: function)
    return function


def popcount(word: Any) -> int:
    """Count the set bits of a 64-bit word."""
    return int(word).bit_count()


def lowest_bit(word: Any) -> int:
    """Give the position of the lowest set bit of a word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


def _as_instruction(function: Callable[[Any], int], emit: Callable[[Any, Any], Any]) -> None:
    def typed(_context: Any, word: Any) -> Any:
        return numba.int64(word), lambda _context, builder, _sig, args: emit(builder, args[0])

    instruction = intrinsic(typed)
    overload(function)(lambda word: lambda word: instruction(word))


_as_instruction(popcount, lambda builder, word: builder.ctpop(word))
_as_instruction(lowest_bit, lambda builder, word: builder.cttz(word, numba.core.cgutils.true_bit))
