import random

import numpy as np
import pytest
from hypothesis import given
from scipy.special import expit, softmax
from twins import random_problem, seeds, shapes

from deap_hc import Evaluator, algorithms, make_boosting_toolbox
from deap_hc.algorithms.boosting.ensemble import Ensemble
from deap_hc.algorithms.boosting.loss import Loss, Vote
from deap_hc.labels import encode_labels
from deap_hc.rules.bits import pack_bits


def loss_and_twin(seed, shape):
    """A loss after a few random votes, with its truth, probabilities and weights as matrices."""
    rng = np.random.default_rng(seed)
    _, y, hierarchy = random_problem(seed, shape)
    targets = encode_labels(y, hierarchy)
    multilabel, width = targets.codec.multilabel, targets.codec.n_outputs
    weights = rng.uniform(0.5, 2, len(y)) * (np.arange(len(y)) % 5 > 0)
    truth = targets.nodes.toarray() if multilabel else np.eye(width)[targets.codes]
    loss = Loss(targets, weights, head_start=1.5)
    scores = loss.prior + (0 if multilabel else 1.5) * truth * (weights > 0)[:, None]
    for _ in range(4):
        mask, outputs = rng.random(len(y)) < 0.5, rng.choice(width, 2, replace=False)
        vote = Vote(outputs, rng.normal(size=2))
        loss.add(pack_bits(mask), vote)
        scores[np.ix_(mask, outputs)] += vote.values
    return loss, truth, expit(scores) if multilabel else softmax(scores, axis=1), weights


@given(seeds, shapes)
def test_sums_equal_the_dense_gradient_and_curvature(seed, shape):
    loss, truth, proba, weights = loss_and_twin(seed, shape)
    mask = np.random.default_rng(seed).random(len(truth)) < 0.6
    expected = [(weights * mask) @ (truth - proba), (weights * mask) @ (proba * (1 - proba))]
    np.testing.assert_allclose(loss.sums(pack_bits(mask)), expected, atol=1e-4)


@given(seeds, shapes)
def test_a_full_sample_holds_the_derivatives_along_the_direction(seed, shape):
    loss, truth, proba, weights = loss_and_twin(seed, shape)
    along = np.zeros(truth.shape[1])
    along[:2] = 1.0, -0.4
    rows, residuals = loss.sample(Vote(np.arange(2), along[:2]), 1000, seed)
    own = (proba**2) @ along**2 if "multilabel" in shape else (proba @ along) ** 2
    expected = weights[:, None] * np.c_[(truth - proba) @ along, proba @ along**2 - own]
    assert rows.tolist() == np.flatnonzero(weights).tolist()
    np.testing.assert_allclose(residuals, expected[rows], atol=1e-5)


def test_a_small_sample_has_about_its_size_and_no_bias():
    loss, *_ = loss_and_twin(0, "tree")
    direction = Vote(np.array([1]), np.ones(1))
    samples = [loss.sample(direction, 20, 7919 * seed)[1] for seed in range(300)]
    whole = loss.sample(direction, 1000, 0)[1].sum(axis=0)
    assert np.mean([len(sample) for sample in samples]) == pytest.approx(20, abs=1.5)
    np.testing.assert_allclose(np.mean([s.sum(axis=0) for s in samples], axis=0), whole, atol=0.4)


def test_calibration_halves_votes_that_are_twice_too_strong():
    y = np.tile([0] * 8 + [1] * 2 + [0] * 2 + [1] * 8, 2)
    loss = Loss(encode_labels(y), np.repeat([1.0, 0.0], 20))
    for side in (0, 1):
        rows = pack_bits(np.arange(40) // 10 % 2 == side)
        loss.add(rows, Vote(np.array([side]), np.array([2 * np.log(4)])))
    scale, value = loss.calibrate(np.ones(40))
    assert scale == pytest.approx(0.5, abs=0.02)
    assert value == pytest.approx(-(0.8 * np.log(0.8) + 0.2 * np.log(0.2)), abs=1e-3)


@pytest.mark.compiled
def test_boosting_runs_on_a_toolbox_and_gives_the_rows_back():
    X, y, hierarchy = random_problem(0)
    evaluator = Evaluator(X, y, hierarchy=hierarchy, min_coverage=1)
    models = []
    for _ in range(2):
        random.seed(3)
        models.append(algorithms.boosting(make_boosting_toolbox(evaluator), max_rules=5))
    assert str(models[0]) == str(models[1])
    assert 0 < len(models[0]) <= 5
    assert (evaluator.n_remaining, evaluator.residuals) == (len(y), None)


@pytest.mark.parametrize(
    ("labels", "branches"),
    [
        ("a b c", ["a", "b", "c"]),
        ("r/a r/a/x r/a/y r/b/z", ["r/a", "r/a/x", "r/a/y", "r/b/z", "r/a r/a/x r/a/y"]),
        ("a/x a/y b", ["a/x", "a/y", "b", "a/x a/y"]),
    ],
)
def test_a_round_searches_for_a_label_or_a_branch_but_never_for_all(labels, branches):
    y = labels.split() * 5
    evaluator = Evaluator(np.arange(len(y))[:, None], y)
    ensemble, classes = (
        Ensemble(evaluator.coverage, np.ones(len(y)), 0),
        evaluator.data.codec.classes,
    )
    drawn = {" ".join(classes[ensemble.direction(seed).outputs]) for seed in range(200)}
    assert drawn == set(branches)
