"""The rules that nothing seen so far dominates."""

import numpy as np

from deap_hc._jit import kernel
from deap_hc._types import Floats, Ints
from deap_hc.rules import Population


def updated_front(front: Population, rules: Population) -> Population:
    """Add scored rules to a front. If none gets in, give the very same front.

    A smaller violation dominates; of rules with equal scores the earliest stays.
    """
    new = rules.fitness
    old = front.fitness if len(front) else type(new)(new.values[:0], new.violation[:0])
    kept = _merge(old.values, old.violation, new.values, new.violation)
    return (front + rules).take(kept) if len(kept) and kept[-1] >= len(front) else front


@kernel
def _merge(old: Floats, old_violation: Floats, new: Floats, new_violation: Floats) -> Ints:
    """Give the ascending positions, in ``old`` followed by ``new``, of the merged front."""
    kept, n_kept = np.empty(len(old) + len(new), np.int64), len(old)
    for i in range(len(old)):
        kept[i] = i
    for rule in range(len(new)):
        staying, beaten = 0, False
        for i in range(n_kept):
            is_old = kept[i] < len(old)
            other = kept[i] if is_old else kept[i] - len(old)
            lead = (old_violation[other] if is_old else new_violation[other]) - new_violation[rule]
            better, worse = lead > 0, lead < 0
            for k in range(new.shape[1] if lead == 0 else 0):
                value = old[other, k] if is_old else new[other, k]
                better, worse = better | (new[rule, k] > value), worse | (new[rule, k] < value)
            if not better:  # then it has not displaced any earlier member either
                beaten = True
                break
            kept[staying] = kept[i]
            staying += worse
        if not beaten:
            kept[staying] = len(old) + rule
            n_kept = staying + 1
    return kept[:n_kept]
