"""Flag flips, generalisation and restriction (Pereira 2018, Algorithm 4)."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from deap_hc._jit import int64, kernel
from deap_hc._random import draw_seed, stream, uniform
from deap_hc._types import Ints
from deap_hc.evaluation import Evaluator
from deap_hc.rules import Population, Rule
from deap_hc.rules.grid import Attributes
from deap_hc.rules.population import copy_genes
from deap_hc.tools.forms import view_of
from deap_hc.tools.genes import flag_rate, next_flag, resize, switch_on, trim, with_room


class _Odds(NamedTuple):
    mutate: float  # per rule
    flip: float  # per mutated rule; the others have their tests resized
    flag: float  # per attribute, in a flip
    generalise: float  # per test that is resized; the others are restricted


def mutate_rules(
    rules: Population,
    probability: float,
    *,
    evaluator: Evaluator,
    test_probability: float | None = None,
    flip: float = 0.5,
    generalise: float = 0.5,
) -> Population:
    """The population form of the mutations."""
    rate = flag_rate(evaluator, test_probability)
    odds = _Odds(float(probability), float(flip), rate, float(generalise))
    arrays = rules.genes, rules.starts, rules.seeds
    limit, attributes = evaluator.max_conditions, evaluator.grid.attributes
    return rules.with_genes(*_mutate(attributes, *arrays, odds, limit, draw_seed()))


@view_of(mutate_rules)
def mutRule(
    rule: Rule, *, evaluator: Evaluator, test_probability: float | None = None
) -> tuple[Rule]:
    """Half the time flip flags; otherwise generalise or restrict each test. Works in place."""
    return _in_place(rule, evaluator, test_probability=test_probability)


@view_of(partial(mutate_rules, flip=1.0))
def mutFlipFlags(
    rule: Rule, *, evaluator: Evaluator, test_probability: float | None = None
) -> tuple[Rule]:
    """Switch each attribute's test on or off with ``test_probability``. Works in place.

    A test that is switched on takes its value from the rule's seed row.
    """
    return _in_place(rule, evaluator, test_probability=test_probability, flip=1.0)


@view_of(partial(mutate_rules, flip=0.0, generalise=1.0))
def mutGeneralise(rule: Rule, *, evaluator: Evaluator) -> tuple[Rule]:
    """Move each bound outward by up to a fifth of the rows, or admit a category. In place."""
    return _in_place(rule, evaluator, flip=0.0, generalise=1.0)


@view_of(partial(mutate_rules, flip=0.0, generalise=0.0))
def mutRestrict(rule: Rule, *, evaluator: Evaluator) -> tuple[Rule]:
    """Move each bound inward by up to a fifth of the rows, or shut out a category. In place."""
    return _in_place(rule, evaluator, flip=0.0, generalise=0.0)


def _in_place(rule: Rule, evaluator: Evaluator, **settings: Any) -> tuple[Rule]:
    mutate_rules(evaluator.pack([rule]), 1.0, evaluator=evaluator, **settings).write_to([rule])
    return (rule,)


@kernel
def _mutate(
    attributes: Attributes,
    genes: Ints,
    starts: Ints,
    seeds: Ints,
    odds: _Odds,
    limit: int,
    seed: int,
) -> tuple[Ints, Ints]:
    rng, width = stream(seed), attributes.n_testable
    mutants = np.empty((2 * len(genes) + width, 3), np.int64)
    new_starts = np.empty(len(starts), np.int64)
    end = new_starts[0] = int64(0)
    for rule in range(len(seeds)):
        gene, last = starts[rule], starts[rule + 1]
        mutants = with_room(mutants, end, width + last - gene)
        chosen, flips = uniform(rng) < odds.mutate, uniform(rng) < odds.flip
        attribute = next_flag(rng, -1, odds.flag) if chosen and flips else width
        while attribute < width:
            while gene < last and genes[gene, 0] < attribute:
                end = copy_genes(genes, gene, gene + 1, mutants, end)
                gene += 1
            if gene < last and genes[gene, 0] == attribute:
                gene += 1
            else:
                end += switch_on(attributes, attribute, seeds[rule], rng, mutants, end)
            attribute = next_flag(rng, attribute, odds.flag)
        end = copy_genes(genes, gene, last, mutants, end)
        if chosen and not flips:
            for at in range(new_starts[rule], end):
                resize(attributes, mutants, at, 1 if uniform(rng) < odds.generalise else -1, rng)
        end = new_starts[rule + 1] = trim(mutants, new_starts[rule], end, limit, rng)
    return mutants[:end], new_starts
