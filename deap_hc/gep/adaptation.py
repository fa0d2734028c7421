"""The "A" of AR-NSGEP: the weights of the distance follow the best rule in ROC space."""

import numpy as np

from deap_hc._types import Floats

WEIGHT_RANGE = (0.25, 4.0)


def adapt_weights(weights: Floats, before: Floats, after: Floats, damping: float = 0.75) -> Floats:
    """Lower the weight of whichever of sensitivity and specificity rose; raise it if it fell.

    Parameters
    ----------
    weights, before, after : ndarray
        Each a pair (sensitivity, specificity): their weights, and the best rule's values in the
        last generation and in this one.
    damping : float
        At 0 a weight halves or doubles; at 1 it stays.
    """
    step = 2.0 ** ((1 - damping) * np.sign(before - after))
    adapted: Floats = np.clip(weights * step, *WEIGHT_RANGE)
    return adapted
