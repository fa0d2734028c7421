import random
from functools import partial

import pytest
import twins

from deap_hc import Evaluator, make_toolbox, tools
from deap_hc.algorithms import GeneticAlgorithm

VARIED = ("individual", "select", "elite", "best", "pair", "mate", "mutate", "local_search")


@pytest.fixture
def evaluator():
    random.seed(0)
    X, y, hierarchy = twins.random_problem(0, "multilabel dag")
    return Evaluator(X, y, hierarchy=hierarchy, min_coverage=12)


def test_the_batched_map_equals_the_plain_one(evaluator):
    toolbox = make_toolbox(evaluator, ("hF", "VG"))
    rules = toolbox.population(n=20)
    batched, plain = toolbox.map(toolbox.evaluate, rules), list(map(toolbox.evaluate, rules))
    assert batched == [pytest.approx(scores) for scores in plain]
    assert [scores.violation for scores in batched] == [scores.violation for scores in plain]
    assert toolbox.map(toolbox.evaluate, []) == []
    assert toolbox.map(pow, [2, 3], [3, 2]) == [8, 9]


@pytest.mark.parametrize("repair", [True, False])
def test_variation_is_repaired_unless_that_is_switched_off(evaluator, repair):
    toolbox = make_toolbox(evaluator, repair=repair)
    mutants = [toolbox.mutate(rule)[0] for rule in toolbox.population(n=20)]
    children = [child for _ in range(10) for child in toolbox.mate(*toolbox.population(n=2))]
    for rules in (mutants, children):
        assert (evaluator.stats(rules).n_covered.min() >= 12) == repair


@pytest.mark.parametrize("name", [*VARIED, "population", "evaluate", "map"])
def test_the_loop_calls_a_wrapped_operator(evaluator, name):
    stock, calls = getattr(make_toolbox(evaluator, "VG", repair=False), name), []

    def wrapped(*args, **options):
        calls.append(name)
        return stock(*args, **options)

    toolbox = make_toolbox(evaluator, "VG", operators={name: wrapped})
    rule = GeneticAlgorithm(10, 3)(toolbox)
    assert calls
    assert rule.fitness.values == pytest.approx(toolbox.evaluate(rule))


def test_an_operator_that_asks_for_the_evaluator_gets_it(evaluator):
    other = Evaluator([[0.0]], ["a"])
    operators = {"mutate": tools.mutRestrict, "pair": partial(tools.pairSimilar, evaluator=other)}
    toolbox = make_toolbox(evaluator, operators=operators | {"map": map}, repair=False)
    assert (toolbox.mutate.keywords, toolbox.map.keywords) == ({"evaluator": evaluator}, {})
    assert toolbox.pair.keywords == {"evaluator": other}


def test_an_operator_that_returns_no_tuple_is_named(evaluator):
    toolbox = make_toolbox(evaluator, "VG", operators={"mutate": lambda rule: rule})
    with pytest.raises(TypeError, match="mutate must return a tuple of 1"):
        GeneticAlgorithm(10, 3)(toolbox)


def test_building_a_toolbox_draws_no_random_numbers(evaluator):
    before = random.getstate()
    make_toolbox(evaluator)
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selection": "pareto"}, "selection must be"),
        ({"weights": (1, 1)}, "only tolerances apply"),
        ({"tolerances": (1,)}, "2 objectives but 1 tolerances"),
        ({"tolerances": (1, -1)}, "at least 0"),
        ({"selection": "weighted", "weights": (0, 0)}, "some weight above 0"),
        ({"operators": {"mutation": len}}, "no operator 'mutation'"),
        ({"operators": {"mutate": 3}}, "must be a function"),
    ],
)
def test_wrong_settings_name_the_cause(evaluator, options, message):
    with pytest.raises(ValueError, match=message):
        make_toolbox(evaluator, ("hF", "PC"), **options)
