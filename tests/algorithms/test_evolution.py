import random

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from deap_hc import Evaluator, Rule, make_toolbox
from deap_hc.algorithms import GeneticAlgorithm, Monitor
from deap_hc.algorithms.front import updated_front
from deap_hc.rules import ScoreTable

points = st.tuples(st.tuples(*[st.integers(0, 3)] * 3), st.sampled_from([0, 0, 1, 2]))


def evolve(seed, objectives, callback=lambda now: None, *, tolerances=None, **settings):
    X, y, hierarchy = twins.random_problem(seed)
    toolbox = make_toolbox(Evaluator(X, y, hierarchy=hierarchy), objectives, tolerances=tolerances)
    random.seed(seed)
    rule = GeneticAlgorithm(12, **settings)(toolbox, monitor := Monitor([callback]))
    return rule, toolbox, monitor.logbook


@given(st.lists(st.lists(points, min_size=1, max_size=8), min_size=1, max_size=4))
def test_the_front_equals_its_twin(batches):
    evaluator, seen = Evaluator([[0.0]], ["a"]), []
    front = evaluator.pack([])
    for batch in batches:
        rules = evaluator.pack(Rule(seed=len(seen) + i) for i in range(len(batch)))
        rules.scores = ScoreTable.of(*zip(*batch, strict=True))
        front, seen = updated_front(front, rules), seen + batch
        kept = [(tuple(scores), scores.violation) for scores in front.fitness]
        assert sorted(values for values, _ in kept) == sorted(twins.front(*zip(*seen, strict=True)))
        assert front.seeds.tolist() == list(map(seen.index, kept))


@settings(max_examples=10)
@given(twins.seeds)
def test_the_best_rule_never_drifts_below_the_tolerance_of_the_best_value_seen(seed):
    seen = []

    def watch(now):
        seen.extend(r.fitness.values for r in now.population if not r.fitness.violation)
        assert now.best[0] >= max(seen)[0] - 0.1
        assert now.best[1] == max(pc for hf, pc in seen if hf >= max(seen)[0] - 0.1)

    rule, toolbox, log = evolve(seed, ("hF", "PC"), watch, tolerances=(0.1, 0), n_generations=12)
    assert rule.fitness.values == toolbox.evaluate(rule) == log[-1]["best"]
    assert len(log) == 13


@settings(max_examples=10)
@given(twins.seeds)
def test_the_elite_survives_and_every_fitness_is_current(seed):
    generations = []
    _, toolbox, log = evolve(
        seed, "VG", lambda now: generations.append(list(now.population)), n_generations=6
    )
    best = [max(rule.fitness.wvalues for rule in rules) for rules in generations]
    assert best == sorted(best) == log.select("best")
    assert {len(rules) for rules in generations} == {12}
    for rule in generations[-1]:
        assert rule.fitness.values == pytest.approx(toolbox.evaluate(Rule(rule.conditions)))


@pytest.mark.parametrize(("patience", "last"), [(3, 3), (None, 9)])
def test_patience(patience, last):
    _, _, log = evolve(0, lambda stats: np.zeros(len(stats)), n_generations=9, patience=patience)
    assert log.select("gen") == list(range(last + 1))


def test_evolution_stops_once_nothing_can_be_better():
    best = evolve(0, "hP", patience=None)[2].select("best")
    assert best.index((1.0,)) == len(best) - 1


def test_without_variation_nothing_new_appears():
    generations = []
    evaluator = Evaluator(*twins.random_problem(0)[:2], min_coverage=1, max_coverage=70)
    monitor = Monitor([lambda now: generations.append(set(map(str, now.population)))])
    GeneticAlgorithm(12, 3, 0, 0)(make_toolbox(evaluator, "VG"), monitor)
    assert generations[0] >= generations[1] >= generations[2] >= generations[3]
