from collections import Counter

import numpy as np
import pytest
from deap import base, tools
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import gep
from deap_hc._random import seeded
from deap_hc.gep.evolution import _Steps


def individuals(points, weights=(1.0, 1.0)):
    """Plain DEAP individuals: strings with a fitness."""
    fitness = type("Fitness", (base.Fitness,), {"weights": weights})
    made = [type("Individual", (str,), {})(name) for name in points]
    for each in made:
        each.fitness = fitness(points[each])
    return made


# Front 0 is a, b and c, at .14, .6 and .7 from (1, 1). Front 1 is d, at .28. Front 2 is e.
POINTS = {"e": (0.5, 0.5), "c": (0.3, 1), "d": (0.8, 0.8), "b": (1, 0.4), "a": (0.9, 0.9)}


def test_survival_goes_by_front_and_then_by_distance():
    assert gep.selReferencePoint(individuals(POINTS), 4, utopia=1) == list("abcd")
    assert gep.selReferencePoint(individuals(POINTS), 2, utopia=(0, 1)) == list("ca")
    assert gep.selReferencePoint([], 3) == []


def test_survival_respects_minimised_objectives():
    costs = {name: (-a, b) for name, (a, b) in POINTS.items()}
    assert gep.selReferencePoint(individuals(costs, (-1.0, 1.0)), 5) == list("abcde")


def test_of_two_within_epsilon_one_at_random_is_put_last():
    crowd = individuals(POINTS | {"A": (0.905, 0.895), "d": (0.899, 0.899)})
    with seeded(0):
        orders = {"".join(gep.selReferencePoint(crowd, 6, 0.01, 1)) for _ in range(30)}
        assert "".join(gep.selReferencePoint(crowd, 6, 0.0, 1)) == "aAbcde"
    assert orders == {"abcdeA", "Abcdea"}  # d is as near to a, but in another front


def test_a_cleared_individual_clears_no_other():
    chain = individuals({"a": (0.50, 0.52), "b": (0.51, 0.51), "c": (0.52, 0.50), "z": (0, 0)})
    with seeded(0):
        orders = ["".join(gep.selReferencePoint(chain, 4, 0.02)) for _ in range(40)]
    assert {"".join(sorted(order.split("z")[0])) for order in orders} == {"b", "ac"}


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=20))
def test_without_clearing_the_fronts_are_those_of_deap(points):
    crowd = individuals({str(i): point for i, point in enumerate(points)}, (1.0, -1.0, 1.0))
    fronts = tools.sortNondominated(crowd, len(crowd))
    rank = {each: i for i, front in enumerate(fronts) for each in front}
    assert [rank[each] for each in gep.selReferencePoint(crowd, 99, 0.0)] == sorted(rank.values())


def test_one_objective_is_enough():
    crowd = individuals({"a": (1,), "b": (3,), "c": (2,)}, (1.0,))
    assert gep.selReferencePoint(crowd, 2) == list("bc")


@pytest.mark.parametrize(("weights", "order"), [((1, 1), "abcde"), ((0.25, 4), "acbde")])
def test_the_tournament_goes_by_front_and_then_by_weighted_distance(weights, order):
    with seeded(0):
        wins = Counter(gep.selUtopiaTournament(individuals(POINTS), 20_000, weights, 1))
    shares = [wins[name] / 20_000 for name in order]
    assert shares == pytest.approx([9 / 25, 7 / 25, 5 / 25, 3 / 25, 1 / 25], abs=0.015)


def test_selection_needs_a_fitness():
    with pytest.raises(ValueError, match="Evaluate every"):
        gep.selUtopiaTournament([gep.initGenome(1, 1)], 1)


def test_token_competition_by_hand():
    hits = np.array(
        [[0b0011, 0], [0b0111, 0], [0b1100, 0], [0b1000, 0], [0, 0b11], [0, 0]], np.uint64
    )
    merit = np.array([0.8, 0.9, 0.7, 0.6, 0.1, 1.0])
    assert gep.compete_for_tokens(hits, merit).tolist() == [1, 2, 4]
    assert gep.compete_for_tokens(hits, merit, min_tokens=2).tolist() == [1, 4]
    assert gep.compete_for_tokens(hits, -merit).tolist() == [4, 3, 2, 0]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        pytest.param((0.6, 0.6), (0.5, 0.5), id="both rise"),
        pytest.param((0.6, 0.4), (0.5, 2.0), id="only sensitivity rises"),
        pytest.param((0.4, 0.4), (2.0, 2.0), id="both fall"),
        pytest.param((0.4, 0.6), (2.0, 0.5), id="only specificity rises"),
        pytest.param((0.5, 0.5), (1.0, 1.0), id="no move"),
    ],
)
def test_the_directions_of_the_roc_step(after, expected):
    def step(weights, damping):
        return gep.adapt_weights(np.array(weights), np.array([0.5, 0.5]), np.array(after), damping)

    assert step([1, 1], 0.0) == pytest.approx(expected)
    assert step([1, 1], 0.5) == pytest.approx(np.sqrt(expected))
    assert step([1, 1], 1.0) == pytest.approx([1, 1])
    assert all(0.25 <= weight <= 4 for weight in step([0.25, 4], 0.0))


def test_the_roc_step_reaches_the_tournament_wherever_the_objectives_stand():
    task = gep.Task(np.array([[1, -1, -1, -1], [1, 1, 1, -1]]), [True, True, False, False])
    toolbox = gep.make_toolbox(
        task, objectives=("simplicity", "specificity", "sensitivity"), damping=0
    )
    steps = _Steps(toolbox)
    narrow, wide = (steps.score(gep.Genomes.pack([gep.Genome([a, 5, 5], 2)])) for a in (5, 6))
    steps.follow(narrow, wide)
    assert toolbox.select.keywords["objective_weights"].tolist() == [1, 2, 0.5]


def test_ordering_by_hand():
    codes = np.array([0] * 8 + [1] * 2 + [2] * 4)
    covers = np.zeros((4, 14), bool)
    covers[0, 8:] = True  # classes 1 and 2: useful only once class 2 is gone
    covers[1, 10:] = True  # all of class 2
    covers[2, :] = True  # everything
    covers[3, 10:12] = True  # half of class 2
    assert gep.order_rules(covers, codes) == [1, 0]
    assert gep.order_rules(covers[2:3], codes) == []
    assert gep.order_rules(covers[:0], codes) == []


def test_ordering_weighs_a_small_class_like_a_large_one():
    codes = np.array([0] * 2 + [1] * 40)
    covers = np.zeros((2, 42), bool)
    covers[0, :6] = True  # 2 rows against 4, which is all of one class against a tenth of the other
    covers[1, 1:] = True
    assert gep.order_rules(covers, codes)[0] == 0
