"""New rules, each built around a remaining row (Pereira 2018, section 6.1.3)."""

import numpy as np

from deap_hc._jit import int64, kernel
from deap_hc._random import below, draw_seed, stream
from deap_hc._types import Ints
from deap_hc.evaluation import Evaluator
from deap_hc.rules import Population, Rule
from deap_hc.rules.grid import Attributes
from deap_hc.tools.forms import view_of
from deap_hc.tools.genes import flag_rate, next_flag, switch_on, trim, with_room


def seed_rules(
    n: int, *, evaluator: Evaluator, test_probability: float | None = None
) -> Population:
    """The population form of :func:`initRule`."""
    if not evaluator.n_remaining:
        raise ValueError("No rows remain to seed a rule from; call evaluator.reset().")
    grid, rate = evaluator.grid, flag_rate(evaluator, test_probability)
    arrays = _seed(grid.attributes, evaluator.rows, n, rate, evaluator.max_conditions, draw_seed())
    return Population(grid, *arrays)


@view_of(seed_rules)
def initRule(*, evaluator: Evaluator, test_probability: float | None = None) -> Rule:
    """Make a rule that covers a random remaining row, its seed.

    Each attribute is tested with ``test_probability``, and at least one is. The bound is the
    seed's value, or a random interval around it.
    """
    (rule,) = seed_rules(1, evaluator=evaluator, test_probability=test_probability)
    return rule


@kernel
def _seed(
    attributes: Attributes, rows: Ints, n: int, rate: float, limit: int, seed: int
) -> tuple[Ints, Ints, Ints]:
    rng, width = stream(seed), attributes.n_testable
    genes = np.empty((16 * n, 3), np.int64)
    starts, seeds = np.empty(n + 1, np.int64), np.empty(n, np.int64)
    end = starts[0] = int64(0)
    for rule in range(n):
        genes = with_room(genes, end, width)
        row = seeds[rule] = rows[below(rng, len(rows))]
        attribute = next_flag(rng, -1, rate)
        while attribute < width:
            end += switch_on(attributes, attribute, row, rng, genes, end)
            attribute = next_flag(rng, attribute, rate)
        first = below(rng, width)
        for attribute in range(first, first + width):
            if end > starts[rule]:
                break
            end += switch_on(attributes, attribute % width, row, rng, genes, end)
        end = starts[rule + 1] = trim(genes, starts[rule], end, limit, rng)
    return genes[:end], starts, seeds
