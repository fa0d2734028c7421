"""Min-max local search (Pereira 2018, Algorithm 5)."""

from typing import NamedTuple

import numpy as np

from deap_hc._jit import inline, int64, kernel
from deap_hc._random import below, draw_seed, scramble, stream
from deap_hc._types import Bits, Ints
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.bitsets import Index, Memo, copy_words, narrow, recall, remember
from deap_hc.rules import Population, Rule
from deap_hc.rules.grid import Attributes
from deap_hc.rules.population import copy_genes, rule_key
from deap_hc.tools.forms import view_of
from deap_hc.tools.genes import resize, sort_genes, swap_genes, switch_on, trim, with_room

MAX_TRIES = 100


class _Limits(NamedTuple):
    min_coverage: int
    max_coverage: int
    max_conditions: int


def search_rules(rules: Population, *, evaluator: Evaluator) -> Population:
    """The population form of :func:`searchMinMax`."""
    coverage = evaluator.coverage
    limits = _Limits(evaluator.min_coverage, evaluator.max_coverage, evaluator.max_conditions)
    tables = evaluator.grid.attributes, coverage.index, coverage.memo(2 * len(rules))
    arrays = rules.genes, rules.starts, rules.seeds
    return rules.with_genes(*_search(*tables, *arrays, limits, draw_seed()))


@view_of(search_rules)
def searchMinMax(rule: Rule, *, evaluator: Evaluator) -> tuple[Rule]:
    """Bring a rule's coverage within the evaluator's limits, in up to 100 tries. Works in place.

    Below the minimum, random tests are dropped, or the only one is generalised. Above the maximum,
    a random test is switched on. A rule within the limits stays as it is.
    """
    search_rules(evaluator.pack([rule]), evaluator=evaluator).write_to([rule])
    return (rule,)


@kernel
def _search(
    attributes: Attributes,
    index: Index,
    memo: Memo,
    genes: Ints,
    starts: Ints,
    seeds: Ints,
    limits: _Limits,
    seed: int,
) -> tuple[Ints, Ints]:
    rng = stream(seed)
    work = np.empty((2, len(index.live)), np.uint64)
    found = np.empty((len(genes) + 2 * MAX_TRIES, 3), np.int64)
    new_starts = np.empty(len(starts), np.int64)
    end = new_starts[0] = int64(0)
    for rule in range(len(seeds)):
        # Reseeding for each rule keeps the result the same, whatever the memo happens to hold.
        first, rng[0] = end, scramble(seed + rule)
        found = with_room(found, end, starts[rule + 1] - starts[rule] + MAX_TRIES)
        end = copy_genes(genes, starts[rule], starts[rule + 1], found, end)
        end = trim(found, first, end, limits.max_conditions, rng)
        entry = recall(memo, rule_key(found, first, end))
        size = memo.sizes[memo.table[entry, 1]] if memo.table[entry, 0] else -1
        if size < limits.min_coverage or size > limits.max_coverage:
            end = first + _fit(
                attributes, index, memo, found[first:], end - first, seeds[rule], limits, work, rng
            )
        new_starts[rule + 1] = end
    return found[:end], new_starts


@inline
def _fit(
    attributes: Attributes,
    index: Index,
    memo: Memo,
    genes: Ints,
    n_genes: int,
    seed_row: int,
    limits: _Limits,
    work: Bits,
    rng: Ints,
) -> int:
    """Fit ``genes[:n_genes]`` to the limits, remember its coverage, and give its new length.

    Tests are applied in random order while enough rows are left. That keeps the same tests as
    dropping random ones until there are enough, at the cost of one pass.
    """
    applied, size = 0, copy_words(index.live, work[0])
    tries = 0
    while tries < MAX_TRIES:
        if applied < n_genes:
            swap_genes(genes, applied, applied + below(rng, n_genes - applied))
            narrowed = narrow(index, genes, applied, work[applied & 1], work[~applied & 1])
            if narrowed >= limits.min_coverage:
                applied, size = applied + 1, narrowed
            elif applied:
                n_genes, tries = applied, tries + 1
            else:
                n_genes, tries = 1, tries + 1
                resize(attributes, genes, applied, int64(1), rng)
        elif size > limits.max_coverage and n_genes < min(
            limits.max_conditions, attributes.n_testable
        ):
            attribute, is_on = below(rng, attributes.n_testable), False
            for gene in range(n_genes):
                is_on |= genes[gene, 0] == attribute
            if not is_on:
                n_genes += switch_on(attributes, attribute, seed_row, rng, genes, n_genes)
            tries += 1
        else:
            break
    n_genes = max(applied, min(n_genes, 1))
    if applied == n_genes:
        remember(memo, rule_key(genes, 0, n_genes), work[applied & 1])
    sort_genes(genes, 0, n_genes)
    return n_genes
