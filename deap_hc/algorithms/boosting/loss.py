"""The log-loss of the votes so far: a softmax over labels, or a logistic per node."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, softmax

from deap_hc._jit import kernel
from deap_hc._random import stream, uniform
from deap_hc._types import Bits, Floats, Ints
from deap_hc.labels import Targets
from deap_hc.rules.bits import Marks, as_marks, pack_bits, set_bits

MAX_CELLS = 400_000_000
HELD_OUT_CELLS = 1_000_000
MIN_ROWS_TO_MATCH = 1000
SCALES = (0.3, 2.0)


class Vote(NamedTuple):
    """Values for some of the outputs, which are the classes or, if multi-label, the nodes."""

    outputs: Ints
    values: Floats


class _Rows(NamedTuple):
    odds: Floats  # rows x outputs: the exponential of each score
    proba: Floats
    truth: Marks
    weights: Floats
    logistic: bool


class Loss:
    """Keeps a score per row and output. Rows of weight 0 are held out: scored, but not fitted.

    On single-label data each fitted row's own label gets a head start, so that the rows that stay
    wrong, which are mostly noise, draw fewer rules.
    """

    def __init__(self, targets: Targets, weights: Floats, head_start: float = 0.0) -> None:
        codec, n_rows = targets.codec, len(targets)
        if n_rows * codec.n_outputs > MAX_CELLS:
            raise ValueError(
                f"Boosting keeps a score for each of {n_rows:,} rows x {codec.n_outputs:,} "
                f"classes; the limit is {MAX_CELLS:,}."
            )
        single = Marks(np.arange(n_rows + 1), targets.codes.astype(np.int64))
        truth = as_marks(targets.nodes) if codec.multilabel else single
        self._marked_rows = np.repeat(np.arange(n_rows), np.diff(truth.starts))
        counts = np.bincount(truth.columns, weights[self._marked_rows], codec.n_outputs) + 0.1
        self.prior: Floats = np.log(counts / (weights.sum() + 0.2 - counts * codec.multilabel))
        odds = np.tile(np.exp(self.prior), (n_rows, 1))
        if not codec.multilabel:
            odds[weights > 0, truth.columns[weights > 0]] *= np.exp(head_start)
        total = 1 + odds if codec.multilabel else odds.sum(axis=1, keepdims=True)
        proba = (odds / total).astype(np.float32)
        self._rows = _Rows(odds, proba, truth, weights, codec.multilabel)

    def draw_output(self, seed: int) -> int:
        """Draw an output, as often as its rows lack probability."""
        return _draw_output(self._rows, seed)

    def rows_with(self, output: int) -> Bits:
        """Give the mask of the rows for which an output is true."""
        marked = np.zeros(len(self._rows.weights), dtype=bool)
        marked[self._marked_rows[self._rows.truth.columns == output]] = True
        return pack_bits(marked)

    def sample(self, direction: Vote, size: int, seed: int) -> tuple[Ints, Floats]:
        """Draw about ``size`` rows, and give their gradient and curvature along a direction.

        A row's chance follows its gradient, and its residuals are scaled up to match, so that
        sums over the sample estimate sums over all rows.
        """
        return _sample(self._rows, direction.outputs, direction.values, size, seed)

    def sums(self, mask: Bits) -> Floats:
        """Give 2 x outputs: the gradient and the curvature of the rows in a mask."""
        return _sums(self._rows, mask)

    def add(self, mask: Bits, vote: Vote) -> None:
        """Add a vote to the rows in a mask."""
        _multiply(self._rows, mask, vote.outputs, np.exp(vote.values))

    def calibrate(self, weights: Floats) -> tuple[float, float]:
        """Give the scale of all votes that suits the held-out rows best, and their lowest loss."""
        rows = self._rows
        held = np.flatnonzero(rows.weights == 0)
        held = held[:: 1 + len(held) * len(self.prior) // HELD_OUT_CELLS]
        votes = (np.log(rows.odds[held].clip(1e-300)) - self.prior).astype(np.float32)
        marks = np.isin(self._marked_rows, held)
        row, output = held.searchsorted(self._marked_rows[marks]), rows.truth.columns[marks]
        weights, prior = weights[held], self.prior.astype(np.float32)

        def loss(scale: float) -> float:
            scores = prior + np.float32(scale) * votes
            if rows.logistic:
                totals = np.log1p(np.exp(np.minimum(scores, 80))).sum(axis=1)
            else:
                totals = logsumexp(scores, axis=1)
            return float((weights @ totals - weights[row] @ scores[row, output]) / weights.sum())

        best = minimize_scalar(loss, bounds=SCALES, options={"xatol": 0.02})
        if rows.logistic or len(held) < MIN_ROWS_TO_MATCH:
            return float(best.x), float(best.fun)

        def overconfidence(scale: float) -> float:
            proba = softmax(prior + np.float32(scale) * votes, axis=1)
            return abs(float(weights @ (proba.max(axis=1) - (proba.argmax(axis=1) == output))))

        # The final model is surer of itself than its rehearsal, so take the humbler of two scales:
        # that of the lowest loss, and that at which the top label is as sure as it is right.
        matched = minimize_scalar(overconfidence, bounds=SCALES, options={"xatol": 0.03})
        return float(min(best.x, matched.x)), float(best.fun)


@kernel
def _draw_output(rows: _Rows, seed: int) -> int:
    """Draws true outputs of random rows, and keeps one of them in proportion to its error."""
    rng, total, chosen = stream(seed), 0.0, 0
    for _ in range(256):
        row = int(uniform(rng) * len(rows.weights))
        for mark in range(rows.truth.starts[row], rows.truth.starts[row + 1]):
            error = rows.weights[row] * (1 - rows.proba[row, rows.truth.columns[mark]])
            total += error
            if uniform(rng) * total < error:
                chosen = rows.truth.columns[mark]
    return chosen


@kernel
def _sample(
    rows: _Rows, outputs: Ints, values: Floats, size: int, seed: int
) -> tuple[Ints, Floats]:
    n_rows, along = len(rows.weights), np.zeros(rows.proba.shape[1])
    for i in range(len(outputs)):
        along[outputs[i]] = values[i]
    residuals, total = np.empty((n_rows, 2)), 0.0
    for row in range(n_rows):
        true, mean, square, own = 0.0, 0.0, 0.0, 0.0
        for mark in range(rows.truth.starts[row], rows.truth.starts[row + 1]):
            true += along[rows.truth.columns[mark]]
        for i in range(len(outputs)):
            expected = rows.proba[row, outputs[i]] * values[i]
            mean, square, own = mean + expected, square + expected * values[i], own + expected**2
        residuals[row, 0] = rows.weights[row] * (true - mean)
        residuals[row, 1] = rows.weights[row] * (square - (own if rows.logistic else mean**2))
        total += abs(residuals[row, 0])
    rate = size / max(total, 1e-30) if n_rows > size else 1e300
    for _ in range(2):  # rows that are sure to be drawn leave room for others
        sure, rest = 0, 1e-30
        for row in range(n_rows):
            is_sure = abs(residuals[row, 0]) * rate >= 1
            sure, rest = sure + is_sure, rest + abs(residuals[row, 0]) * (not is_sure)
        rate = max(rate, (size - sure) / rest)
    rng, drawn, n_drawn = stream(seed), np.empty(n_rows, np.int64), 0
    for row in range(n_rows):
        chance = min(1.0, abs(residuals[row, 0]) * rate)
        if uniform(rng) < chance:
            drawn[n_drawn] = row
            residuals[n_drawn, 0] = residuals[row, 0] / chance
            residuals[n_drawn, 1] = max(residuals[row, 1], 0.0) / chance
            n_drawn += 1
    return drawn[:n_drawn], residuals[:n_drawn]


@kernel
def _sums(rows: _Rows, mask: Bits) -> Floats:
    sums = np.zeros((2, rows.proba.shape[1]))
    gradient, curvature = sums[0], sums[1]
    for row in set_bits(mask):
        weight, proba = rows.weights[row], rows.proba[row]
        for output in range(len(proba) if weight else 0):
            gradient[output] -= weight * proba[output]
            curvature[output] += weight * proba[output] * (1 - proba[output])
        for mark in range(rows.truth.starts[row], rows.truth.starts[row + 1]):
            gradient[rows.truth.columns[mark]] += weight
    return sums


@kernel
def _multiply(rows: _Rows, mask: Bits, outputs: Ints, factors: Floats) -> None:
    for row in set_bits(mask):
        odds, proba = rows.odds[row], rows.proba[row]
        for i in range(len(outputs)):
            odds[outputs[i]] *= factors[i]
        if rows.logistic:
            for output in outputs:
                proba[output] = odds[output] / (1 + odds[output]) + 1e-20
        else:
            total = 0.0
            for output in range(len(odds)):
                total += odds[output]
            share = 1 / total
            for output in range(len(odds)):
                proba[output] = odds[output] * share + 1e-20  # never a slow, denormal float
