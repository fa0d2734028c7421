"""A memetic operator: put a condition on its best attribute and cut, found by histograms.

"Best" is the gain, (sum of gradients)^2 / (sum of curvatures + 10), of the covered rows. In
boosting these are the loss's. In sequential covering a row's gradient is how far its labels lean,
from the mean, toward the rule's consequent, so that a better cut makes the rule purer.
"""

from typing import Any, NamedTuple

import numpy as np

from deap_hc._jit import inline, int64, kernel
from deap_hc._random import below, draw_seed, stream
from deap_hc._types import Array, Bits, Floats, Ints
from deap_hc.evaluation import Evaluator
from deap_hc.evaluation.bitsets import Index, copy_words, narrow, residual_sums
from deap_hc.evaluation.objectives import GAIN_PENALTY
from deap_hc.rules import Population, Rule
from deap_hc.rules.bits import set_bits
from deap_hc.rules.grid import HISTOGRAM_BINS, Histogram
from deap_hc.rules.population import copy_genes
from deap_hc.tools.forms import view_of
from deap_hc.tools.genes import sort_genes, swap_genes


class _Plan(NamedTuple):
    n_moves: int
    grow: bool  # whether conditions are first added while they help
    n_attributes: int  # how many each histogram looks at
    max_conditions: int
    min_curvature: float
    both_signs: bool


def recut_rules(
    rules: Population,
    probability: float = 1.0,
    *,
    evaluator: Evaluator,
    n_moves: int = 1,
    grow: bool = False,
    max_attributes: int = 128,
) -> Population:
    """The population form of :func:`mutBestCut`."""
    coverage, grid = evaluator.coverage, evaluator.grid
    boosting = evaluator.residuals is not None
    if probability < 1:
        draws = np.random.default_rng(draw_seed()).random(len(rules))
        chosen, others = np.flatnonzero(draws < probability), np.flatnonzero(draws >= probability)
        settings: dict[str, Any] = {
            "n_moves": n_moves,
            "grow": grow,
            "max_attributes": max_attributes,
        }
        recut = recut_rules(rules.take(chosen), evaluator=evaluator, **settings)
        return (recut + rules.take(others)).take(np.argsort(np.append(chosen, others)))
    residuals = coverage.residuals_by_bit[None] if boosting else _leanings(rules, evaluator)
    plan = _Plan(
        n_moves,
        grow,
        min(max_attributes, grid.attributes.n_testable),
        evaluator.max_conditions,
        0.0 if boosting else float(evaluator.min_coverage),
        boosting,
    )
    tables = coverage.index, grid.histogram, coverage.layout.rows, residuals
    return rules.with_genes(*_recut(*tables, rules.genes, rules.starts, plan, draw_seed()))


@view_of(recut_rules)
def mutBestCut(
    rule: Rule,
    *,
    evaluator: Evaluator,
    n_moves: int = 1,
    grow: bool = False,
    max_attributes: int = 128,
) -> tuple[Rule]:
    """Move a random condition to its best attribute and cut, or add one. Works in place.

    The gain never falls.

    Parameters
    ----------
    n_moves : int
        How many times to do so.
    grow : bool
        First add the best condition for as long as that raises the gain.
    max_attributes : int
        Each move looks at a random sample of this many attributes.
    """
    settings: dict[str, Any] = {"n_moves": n_moves, "grow": grow, "max_attributes": max_attributes}
    recut_rules(evaluator.pack([rule]), evaluator=evaluator, **settings).write_to([rule])
    return (rule,)


def _leanings(rules: Population, evaluator: Evaluator) -> Floats:
    """Give rules x bits x 2: a gradient as in the module's text, and a curvature of 1."""
    stats, layout = evaluator.stats(rules), evaluator.coverage.layout
    mean = stats.remaining_node_counts / stats.n_remaining
    toward = (stats.consequents - mean) * stats.hierarchy.weights
    residuals = np.ones((len(rules), len(layout.rows), 2), dtype=np.float32)
    residuals[..., 0] = (layout.nodes @ toward.T - toward @ mean).T
    return residuals


@kernel
def _recut(
    index: Index,
    histogram: Histogram,
    rows: Ints,
    residuals: Floats,
    genes: Ints,
    starts: Ints,
    plan: _Plan,
    seed: int,
) -> tuple[Ints, Ints]:
    """``residuals`` is (rules, or 1) x bits x 2, and ``rows`` gives each bit's row."""
    rng, width = stream(seed), histogram.codes.shape[1]
    room = min(plan.max_conditions, width if plan.grow else plan.n_moves) + 1
    found = np.empty((len(genes) + room * len(starts), 3), np.int64)
    new_starts = np.empty(len(starts), np.int64)
    work = np.empty((2, len(index.live)), np.uint64)
    sums = np.empty((plan.n_attributes, HISTOGRAM_BINS + 1, 2))
    attributes, cut = np.empty(width, np.int64), np.empty((1, 3), np.int64)
    for i in range(width):
        attributes[i] = i
    end = new_starts[0] = int64(0)
    for rule in range(len(starts) - 1):
        first, own = end, residuals[rule % len(residuals)]
        end = copy_genes(genes, starts[rule], starts[rule + 1], found, end)
        moves_left, growing = plan.n_moves, plan.grow
        while width and (growing or moves_left):
            has_room = end - first < plan.max_conditions
            growing &= has_room
            if not growing and not moves_left:
                break
            moves_left -= not growing
            moving = end if growing else first + below(rng, end - first + has_room)
            kept = end - (moving < end)
            if moving < end:
                swap_genes(found, moving, kept)
            copy_words(index.live, work[first & 1])
            for gene in range(first, end):
                narrow(index, found, gene, work[gene & 1], work[~gene & 1])
            to_beat = _gain(*residual_sums(work[end & 1], own), plan)
            for i in range(plan.n_attributes):
                j = i + below(rng, width - i)
                attributes[i], attributes[j] = attributes[j], attributes[i]
            _fill(work[kept & 1], rows, own, histogram.codes, attributes, sums)
            if _best_cut(index, histogram, attributes, sums, plan, cut) > to_beat * 1.01:
                end = _intersect(found, first, kept, cut, index.nominal[cut[0, 0]])
            else:
                growing = False
        sort_genes(found, first, end)
        new_starts[rule + 1] = end
    return found[:end], new_starts


@inline
def _gain(gradient: float, curvature: float, plan: _Plan) -> float:
    allowed = (curvature >= plan.min_curvature) & (plan.both_signs | (gradient > 0))
    return gradient * gradient / (curvature + GAIN_PENALTY) if allowed else 0.0


@kernel
def _fill(
    mask: Bits, rows: Ints, residuals: Floats, codes: Array, attributes: Ints, sums: Floats
) -> None:
    """Sum the residuals of the rows in ``mask`` into ``sums``: sampled attributes x bins x 2."""
    cells = sums.reshape(-1).view(np.complex128)
    for cell in range(len(cells)):
        cells[cell] = 0
    for bit in set_bits(mask):
        row, pair = codes[rows[bit]], complex(residuals[bit, 0], residuals[bit, 1])
        for i in range(len(sums)):
            code = int64(row[np.uint64(attributes[i])])
            cells[np.uint64(i * (HISTOGRAM_BINS + 1) + code)] += pair


@kernel
def _best_cut(
    index: Index, histogram: Histogram, attributes: Ints, sums: Floats, plan: _Plan, cut: Ints
) -> float:
    """Write the best gene of the sampled attributes to ``cut[0]``, and give its gain."""
    best = 0.0
    for i in range(len(sums)):
        attribute, bins = attributes[i], sums[i]
        n_bins, edges = histogram.n_bins[attribute], histogram.edges[attribute]
        if index.nominal[attribute]:
            for pivot in range(2 * n_bins):  # the categories that lean at least as far as one
                sign, lean = 1 - 2 * (pivot & 1), bins[pivot >> 1, 0] / bins[pivot >> 1, 1]
                gradient, curvature, mask = 0.0, 0.0, 0
                for b in range(n_bins):
                    if sign * bins[b, 0] / bins[b, 1] >= sign * lean:
                        gradient, curvature = gradient + bins[b, 0], curvature + bins[b, 1]
                        mask |= 1 << b
                if _gain(gradient, curvature, plan) > best:
                    best = _gain(gradient, curvature, plan)
                    cut[0, 0], cut[0, 1], cut[0, 2] = attribute, mask, 0
            continue
        gradient, curvature = 0.0, 0.0
        for b in range(n_bins):
            gradient, curvature = gradient + bins[b, 0], curvature + bins[b, 1]
            bins[b, 0], bins[b, 1] = gradient, curvature
        for b in range(n_bins):
            at_most = _gain(bins[b, 0], bins[b, 1], plan)
            above = _gain(gradient - bins[b, 0], curvature - bins[b, 1], plan)
            if max(at_most, above) > best:
                best, cut[0, 0] = max(at_most, above), attribute
                cut[0, 1] = 0 if at_most >= above else edges[b + 1]
                cut[0, 2] = edges[b + 1] if at_most >= above else edges[n_bins]
    return best


@inline
def _intersect(genes: Ints, first: int, end: int, cut: Ints, nominal: bool) -> int:
    """Add ``cut[0]`` to ``genes[first:end]``, within a gene on its attribute if there is one."""
    for gene in range(first, end):
        if genes[gene, 0] == cut[0, 0]:
            start = genes[gene, 1]
            genes[gene, 1] = start & cut[0, 1] if nominal else max(start, cut[0, 1])
            genes[gene, 2] = min(genes[gene, 2], cut[0, 2])
            return end
    return copy_genes(cut, 0, 1, genes, end)
