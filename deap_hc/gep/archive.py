"""Token competition, which keeps the rules of a class that are not redundant."""

import numpy as np

from deap_hc._jit import kernel, popcount
from deap_hc._types import Bits, Bools, Floats, Ints


def compete_for_tokens(hits: Bits, merit: Floats, min_tokens: int = 1) -> Ints:
    """Let rules claim, in order of merit, the rows of their class that nobody has claimed.

    Parameters
    ----------
    hits : ndarray of shape (rules, words)
        The rows of the class that each rule covers, as bits.
    merit : ndarray
        Higher goes first; of equals, the earlier.
    min_tokens : int
        A rule that could claim fewer rows claims none.

    Returns
    -------
    ndarray
        The positions of the rules that claimed rows, best first.
    """
    order = np.argsort(-merit, kind="stable")
    claimed = np.zeros(len(order), bool)
    _claim(hits, order, max(min_tokens, 1), np.zeros(hits.shape[1], np.uint64), claimed)
    return order[claimed]


@kernel
def _claim(hits: Bits, order: Ints, min_tokens: int, taken: Bits, claimed: Bools) -> None:
    for turn in range(len(order)):
        rule, n_tokens = order[turn], 0
        for word in range(len(taken)):
            n_tokens += popcount(hits[rule, word] & ~taken[word])
        if n_tokens >= min_tokens:
            claimed[turn] = True
            for word in range(len(taken)):
                taken[word] |= hits[rule, word]
