import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import Rule, tools
from deap_hc.rules import Scores, ScoreTable
from deap_hc.tools.selection import lexicographic

TOLERANCES = (0.25, 0.125, 0.0)
eighths = st.integers(-4, 4).map(lambda n: n / 8)
points = st.tuples(st.tuples(eighths, eighths, eighths), st.sampled_from([0, 0, 0, 1, 2]))
pools = st.lists(points, min_size=1, max_size=12)


def scored(pool):
    """Rules with these (values, violation), whose seeds are their positions."""
    rules = [Rule(seed=i) for i in range(len(pool))]
    for rule, (values, violation) in zip(rules, pool, strict=True):
        rule.fitness.values = Scores(values, violation)
    return rules


@given(pools)
def test_the_lexicographic_elite_equals_its_twin(pool):
    values, violation = zip(*pool, strict=True)
    left = list(range(len(pool)))
    for winner in lexicographic(ScoreTable.of(values, violation), 99, tolerances=TOLERANCES):
        assert winner in twins.lexicographic_winners(values, violation, TOLERANCES, left)
        left.remove(winner)
    assert not left
    best = tools.bestLexicographic(scored(pool), TOLERANCES).seed
    assert violation[best] == min(violation)
    assert violation[best] or best in twins.lexicographic_winners(values, violation, TOLERANCES)


@given(pools)
def test_the_weighted_elite_is_sorted_by_violation_and_sum(pool):
    weights = (0.5, 0.25, 2)
    merit = [(-bad, 0 if bad else np.dot(values, weights)) for values, bad in pool]
    elite = tools.selEliteWeighted(scored(pool), len(pool), weights)
    assert [merit[rule.seed] for rule in elite] == sorted(merit, reverse=True)
    assert merit[tools.bestWeighted(scored(pool), weights).seed] == max(merit)


def test_tolerance_is_measured_from_the_best_and_not_between_pairs():
    chain = scored([((1.0, 0.1), 0), ((0.96, 0.2), 0), ((0.92, 0.3), 0)])
    assert tools.bestLexicographic(chain, (0.05, 0.005)) is chain[1]
    assert tools.bestLexicographic(chain[::-1], (0.05, 0.005)) is chain[1]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_tournaments_are_won_as_often_as_they_should_be(size, is_weighted):
    values = [(1.0, 0.0), (0.9, 0.5), (0.9, 0.5), (0.5, 1.0), (1.0, 1.0)]
    violation = [0, 0, 0, 0, 1]
    ranked = ([(a + b,) for a, b in values], violation, [0]) if is_weighted else None
    expected = np.zeros(5)
    for entrants in product(range(5), repeat=size):
        winners = twins.lexicographic_winners(*ranked or (values, violation, [0.2, 0.2]), entrants)
        np.add.at(expected, winners, 1 / len(winners) / 5**size)
    random.seed(0)
    select = tools.selWeighted if is_weighted else tools.selLexicographic
    rules = scored(list(zip(values, violation, strict=True)))
    wins = Counter(map(id, select(rules, 3000, (0.2, 0.2), size)))
    assert [wins[id(rule)] / 3000 for rule in rules] == pytest.approx(expected, abs=0.03)


def test_unsound_selections_name_the_cause():
    rules = scored([((1.0, 0.1), 0)])
    assert tools.selWeighted([], 0, (1, 1)) == []
    with pytest.raises(ValueError, match="valid fitness"):
        tools.selWeighted([Rule()], 1, (1, 1))
    with pytest.raises(ValueError, match="Each of the 2 objectives"):
        tools.selLexicographic(rules, 1, (0.1,))
    with pytest.raises(ValueError, match="at least 0"):
        tools.selLexicographic(rules, 1, (0.1, np.nan))
