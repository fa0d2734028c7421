import numpy as np
import pytest
import twins
from hypothesis import given

from deap_hc.rules import TrainingSet
from deap_hc.rules.neighbours import Neighbours


@given(twins.seeds)
def test_the_nearest_row_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    table = twins.random_table(rng, 40).drop(columns=["extreme", "empty"]).fillna({"colour": "red"})
    data = TrainingSet.of(table, np.arange(40))
    kept, queries = data.take(np.arange(30)), data.X[30:]
    nominal = np.array([column.kind == "nominal" for column in data.schema.columns])
    filled = np.where(np.isnan(data.X), np.nanmean(kept.X, axis=0), data.X)
    gaps = filled[30:, None] - filled[:30]
    expected = np.where(nominal, gaps != 0, gaps**2).sum(axis=2).argmin(axis=1)
    assert Neighbours.of(kept).nearest(queries).tolist() == expected.tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [np.arange(9) * 1e-300, np.arange(9) * 2e307, np.arange(9) + 1e12, [*range(8), 1e100]],
    ids=["tiny", "huge", "shifted", "outlier"],
)
def test_each_row_is_its_own_nearest_at_any_scale(values):
    data = TrainingSet.of(np.array(values, float)[:, None], np.arange(9))
    neighbours = Neighbours.of(data)
    assert neighbours.nearest(data.X).tolist() == list(range(9))
    assert neighbours.nearest(np.array([[-1.7e308]]))[0] in range(9)
