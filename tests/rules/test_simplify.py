from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from math import inf

import numpy as np
import pytest
import twins
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from deap_hc.rules import Condition, Conjunction, TrainingSet
from deap_hc.rules.simplify import shortest_between, simplify

numbers = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(twins.EXTREMES),
    st.integers(-1200, 1200).map(lambda n: n / 100),
)


def n_digits(value):
    return len(Decimal(repr(value)).normalize().as_tuple().digits)


def shorter_neighbours(value):
    """The nearest numbers on each side that have one digit fewer."""
    sides = (ROUND_FLOOR, ROUND_CEILING) if n_digits(value) > 1 else ()
    return [float(Context(n_digits(value) - 1, side).create_decimal(repr(value))) for side in sides]


@settings(max_examples=400)
@given(numbers, numbers)
def test_no_shorter_number_separates(inside, outside):
    assume(inside != outside)

    def separates(value):
        return inside <= value < outside or outside < value <= inside

    shortest = shortest_between(inside, outside)
    assert separates(shortest)
    assert not any(map(separates, shorter_neighbours(shortest)))


@pytest.mark.parametrize("seed", range(20))
def test_coverage_stays_and_nothing_can_be_dropped_or_shortened(seed):
    n_rows = 200 if seed % 4 == 0 else 40  # several words of bits, or part of one
    data = TrainingSet.of(*twins.random_problem(seed, n_rows=n_rows))
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(rng.random(n_rows) < 0.8)
    X = data.X[rows]
    for _ in range(20):
        conditions = twins.random_conditions(rng, data) + twins.random_conditions(rng, data, 2)
        expected = twins.covers(conditions, X)
        simple, covered = simplify(conditions, data.X, rows)
        assert covered.tolist() == np.flatnonzero(expected).tolist()
        assert (twins.covers(simple.conditions, X) == expected).all()
        if not expected.any():
            continue
        assert Conjunction.from_json(simple.to_json(), data.schema) == simple
        for i, condition in enumerate(simple.conditions):
            others = simple.conditions[:i] + simple.conditions[i + 1 :]
            assert (twins.covers(others, X) != expected).any()
            for side, open_end in (("lower", -inf), ("upper", inf)):
                if (bound := getattr(condition, side)) != open_end:
                    for simpler in [open_end, *shorter_neighbours(bound)]:
                        changed = [*others, condition._replace(**{side: simpler})]
                        assert (twins.covers(changed, X) != expected).any(), (simple, simpler)


@pytest.mark.parametrize(
    ("values", "condition", "expected"),
    [
        ([0.4137, 0.4702], Condition(0, upper=0.4137), [Condition(0, upper=0.44)]),
        ([-3, 2, 7], Condition(0, 2, 7), [Condition(0, lower=0)]),
        ([3, 4], Condition(0, upper=3.7), [Condition(0, upper=3)]),
        ([1, 2, np.nan], Condition(0, upper=2), [Condition(0)]),
        ([1, 2], Condition(0, upper=2), []),
    ],
)
def test_hand_worked(values, condition, expected):
    assert list(simplify([condition], np.array(values, float)[:, None])[0].conditions) == expected
