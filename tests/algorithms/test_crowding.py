import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding
from twins import seeds

from deap_hc import Rule
from deap_hc.algorithms.choosers import bestChosen, knee, weighted_product
from deap_hc.algorithms.crowding import rank_and_crowding, selCrowdedTournament, selRankAndCrowding
from deap_hc.rules import ScoreTable


@given(seeds, st.integers(1, 60), st.integers(1, 4), st.sampled_from([1, 9]), st.floats(0, 1))
def test_survival_equals_pymoos(seed, n, n_objectives, digits, feasible):
    rng = np.random.default_rng(seed)
    values, k = rng.random((n, n_objectives)).round(digits), int(rng.integers(1, n + 1))
    violation = rng.integers(1, 9, n) * (rng.random(n) > feasible).astype(float)
    everyone = Population.new(F=-values, G=violation[:, None])
    problem = Problem(n_obj=n_objectives, n_ieq_constr=1)
    theirs = RankAndCrowding().do(problem, everyone, n_survive=k, random_state=rng)

    def standing(individual):  # between equals, chance decides
        rank, crowding = individual.get("rank", "crowding")
        return individual.CV[0], rank or 0, -(crowding or 0)

    ours = everyone[rank_and_crowding(ScoreTable(values, violation), k)]
    assert list(map(standing, ours)) == sorted(map(standing, theirs))
    assert len(set(ours)) == k


def test_a_tournament_prefers_earlier_positions():
    random.seed(0)
    wins = np.bincount(selCrowdedTournament([0, 1, 2], 9000)) / 9000
    assert wins == pytest.approx([5 / 9, 3 / 9, 1 / 9], abs=0.02)


def test_survival_needs_a_fitness():
    assert selRankAndCrowding([], 0) == []
    with pytest.raises(ValueError, match="valid fitness"):
        selRankAndCrowding([Rule()], 1)


def test_choosers_on_a_hand_worked_front():
    front = np.array([[1.0, 0.01], [0.99, 0.04], [0.9, 0.4], [0.5, 0.5]])
    assert weighted_product(front, (1, 0)) == 0
    assert weighted_product(front, (1, 0.03)) == weighted_product(front * [7, 1e5], (1, 0.03)) == 1
    assert weighted_product(front, (1, 1)) == knee(front) == 2
    assert knee(front[:1]) == 0


def test_the_product_takes_negative_objectives():
    front = np.array([[1.0, -4], [0.995, -1], [0.5, 0]])
    assert weighted_product(front, (1, 0.03)) == 1


@pytest.mark.parametrize("answer", [-1, 2, 0.0, None])
def test_a_chooser_must_give_a_position(answer):
    rules = [Rule(), Rule()]
    for rule in rules:
        rule.fitness.values = (1.0,)
    assert bestChosen(rules, chooser=lambda values: 1) is rules[1]
    with pytest.raises(ValueError, match="position from 0 to 1"):
        bestChosen(rules, chooser=lambda values: answer)
