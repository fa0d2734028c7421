import copy
import random

import numpy as np
import pytest
from hypothesis import given
from twins import QUICK, random_problem, seeds, shapes

from deap_hc import Condition, Evaluator, HCGAClassifier, Rule, tools
from deap_hc.evaluation.objectives import GAIN_PENALTY, gain


def boosting_evaluator(seed, shape="tree", **limits):
    X, y, hierarchy = random_problem(seed, shape, n_rows=60)
    evaluator = Evaluator(X, y, hierarchy=hierarchy, min_coverage=1, **limits)
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(rng.random(60) < 0.8)
    evaluator.focus(rows, np.c_[rng.normal(size=len(rows)), rng.uniform(0.1, 1, len(rows))])
    return evaluator


def best_single_gain(evaluator):
    """Try every one-sided cut and every set of categories."""
    gradient, curvature = evaluator.residuals.T
    masks = [np.ones(len(gradient), dtype=bool)]
    for column, x in zip(
        evaluator.data.schema.columns, evaluator.data.X[evaluator.rows].T, strict=True
    ):
        values = np.unique(x[~np.isnan(x)])
        if column.kind == "nominal":
            subsets = (
                values[[bool(m >> i & 1) for i in range(len(values))]]
                for m in range(2 ** len(values))
            )
            masks += [np.isin(x, subset) for subset in subsets]
        else:
            masks += [side for value in values for side in (x <= value, x >= value)]
    return max(gradient[m].sum() ** 2 / (curvature[m].sum() + GAIN_PENALTY) for m in masks)


@given(seeds)
def test_the_first_cut_is_the_best_that_brute_force_finds(seed):
    evaluator = boosting_evaluator(seed)
    (rule,) = tools.mutBestCut(Rule(), evaluator=evaluator)
    # A cut must raise the gain by 1%, or the rule stays as it is.
    assert gain(evaluator.stats([rule]))[0] == pytest.approx(best_single_gain(evaluator), rel=0.011)


@given(seeds, shapes)
def test_the_gain_never_falls_and_the_limit_holds(seed, shape):
    random.seed(seed)
    evaluator = boosting_evaluator(seed, shape, max_conditions=3)
    rule = tools.initRule(evaluator=evaluator)
    for grow in (False, True, False):
        before = gain(evaluator.stats([copy.deepcopy(rule)]))[0]
        assert tools.mutBestCut(rule, evaluator=evaluator, n_moves=2, grow=grow) == (rule,)
        assert gain(evaluator.stats([rule]))[0] >= before * (1 - 1e-6)
        assert len(rule) == len({condition.column for condition in rule}) <= 3


def test_in_covering_it_moves_a_loose_bound_to_the_class_border():
    X = np.c_[np.arange(60.0), np.random.default_rng(0).random(60)]
    evaluator = Evaluator(X, ["a"] * 20 + ["b"] * 40, min_coverage=5)
    rule = Rule([Condition(0, upper=27.0)])
    random.seed(0)
    tools.mutBestCut(rule, evaluator=evaluator, n_moves=10)
    assert rule.conditions == [Condition(0, upper=19.0)]


@pytest.mark.parametrize("entry", ["mutate", "improve"])
def test_it_helps_hc_ga(entry):
    rng = np.random.default_rng(0)
    X = rng.random((300, 12))
    y = (X[:, 3] > 0.4) & (X[:, 7] < 0.6)
    quick = QUICK | {"mutation_rate": 1.0}
    plain = HCGAClassifier("VG", **quick).fit(X, y)
    cut = HCGAClassifier("VG", operators={entry: tools.mutBestCut}, **quick).fit(X, y)
    assert cut.score(X, y) > max(0.95, plain.score(X, y))
