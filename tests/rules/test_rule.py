import copy
import pickle

import numpy as np
import pytest

from deap_hc import Condition, Evaluator, Rule, RuleFitness
from deap_hc.rules import Scores

LOW, HIGH = Condition(0, upper=3.0), Condition(1, lower=2.0)


@pytest.fixture
def evaluator():
    return Evaluator(np.arange(8.0).repeat(2).reshape(8, 2), list("aaaabbbb"))


def test_every_edit_of_the_conditions_is_seen(evaluator):
    (rule,) = evaluator.pack([Rule([LOW])])
    edits = [
        (lambda: None, 4),
        (lambda: rule.append(HIGH), 2),
        (lambda: rule.__setitem__(0, LOW._replace(upper=4.0)), 3),
        (lambda: rule.__delitem__(0), 6),
        (lambda: rule.pop(), 8),
        (lambda: rule.conditions.extend([LOW, LOW._replace(lower=1.0, upper=6.0)]), 3),
        (lambda: setattr(rule, "conditions", [HIGH]), 6),
    ]
    for edit, n_covered in edits:
        edit()
        assert evaluator.covers(rule).sum() == n_covered


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda rule: pickle.loads(pickle.dumps(rule))])
def test_a_clone_is_equal_and_independent(evaluator, clone):
    (rule,) = evaluator.pack([Rule([HIGH, LOW], seed=2)])
    rule.fitness.values = Scores([0.5], violation=2)
    twin = clone(rule)
    assert (twin == rule, twin.seed, twin.fitness.violation) == (True, 2, 2)
    twin.pop()
    del twin.fitness.values
    assert twin != rule
    assert (str(rule), rule.fitness.values) == ("x0 <= 3 AND x1 >= 2", (0.5,))


def test_a_rule_that_breaks_the_limits_loses():
    poor, near, far = (RuleFitness(Scores([v, v], bad)) for v, bad in [(0, 0), (0.5, 1), (1, 2)])
    assert poor > near > far
    assert poor.dominates(near)
    assert not far.dominates(near)
    with pytest.raises(ValueError, match="NaN"):
        RuleFitness([np.nan])
