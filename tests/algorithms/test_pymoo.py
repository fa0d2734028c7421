import copy
import random

import numpy as np
import pytest
from pymoo.algorithms.moo.gde3 import GDE3
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.rvea import RVEA
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.moo.spea2 import SPEA2
from pymoo.optimize import minimize
from twins import covers, objectives, random_problem

from deap_hc import Evaluator, HCNSGA2Classifier, make_toolbox
from deap_hc.algorithms.pymoo import RuleProblem, for_rules

X, Y, HIERARCHY = random_problem(0, n_rows=120)
DIRECTIONS = np.linspace([0, 1], [1, 0], 10)


def solve(seed, **operators):
    evaluator = Evaluator(X, Y, hierarchy=HIERARCHY, min_coverage=10)
    problem = RuleProblem(make_toolbox(evaluator, ("hF", "PC"), operators=operators))
    return minimize(problem, for_rules(NSGA2(pop_size=16)), ("n_gen", 6), seed=seed), evaluator


def test_minimize_gives_distinct_rules_with_their_true_values():
    result, evaluator = solve(1)
    for (rule,), costs, (violation,) in zip(*result.pop.get("X", "F", "G"), strict=True):
        covered = covers(rule, evaluator.data.X)
        values = objectives(covered, Y, HIERARCHY)
        assert -costs == pytest.approx([values["hF"], values["PC"]])
        assert violation == max(0, 10 - covered.sum())
    assert len({frozenset(rule) for (rule,) in result.pop.get("X")}) == 16


def test_pymoos_seed_alone_repeats_a_run():
    state = random.getstate()
    first, second, other = (solve(seed)[0].F.tolist() for seed in (1, 1, 2))
    assert first == second != other
    assert random.getstate() == state


def test_an_operator_that_works_in_place_cannot_reach_a_parent():
    def shorten(rule):
        del rule[1:]
        return (rule,)

    result, evaluator = solve(1, mutate=shorten)
    rules = result.pop.get("X")[:, 0]
    assert -result.pop.get("F")[:, 1] == pytest.approx(evaluator.stats(rules).n_covered / 120)
    assert result.F.tolist() != solve(1)[0].F.tolist()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "algorithm",
    [NSGA2, SMSEMOA, SPEA2(pop_size=8), NSGA3(DIRECTIONS), RVEA(DIRECTIONS), MOEAD(DIRECTIONS, 4)],
)
def test_another_algorithm_drops_into_the_estimator(algorithm):
    settings = {"population_size": 10, "n_generations": 3, "min_coverage": 10, "random_state": 0}
    settings["patience"] = None
    clf = HCNSGA2Classifier(algorithm=algorithm, **settings).fit(X, Y)
    assert clf.score(X, Y) > 0.3
    assert len(clf.fronts_) >= len(clf.rules_) - 1 > 1
    assert max(clf.logbook_.select("gen")) == 3
    assert max(clf.logbook_.select("nevals")) == getattr(algorithm, "pop_size", 10)
    assert str(copy.deepcopy(clf).fit(X, Y).rules_) == str(clf.rules_)


def test_selectors_cannot_be_swapped_beside_an_algorithm():
    with pytest.raises(ValueError, match="selects for itself"):
        HCNSGA2Classifier(algorithm=NSGA2, operators={"select": max}).check_settings()


def test_it_ends_when_there_is_no_new_rule_to_try():
    clf = HCNSGA2Classifier(algorithm=NSGA2, population_size=8, random_state=0)
    assert clf.fit([[0], [1]] * 10, ["a", "b"] * 10).predict([[1], [0]]).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [("sms", "pymoo genetic"), (GDE3(), "pymoo genetic"), (NSGA3, "Give an instance")],
)
def test_an_unsuitable_algorithm_is_refused(algorithm, message):
    with pytest.raises(ValueError, match=message):
        HCNSGA2Classifier(algorithm=algorithm).check_settings()
