import numpy as np
import pytest
import twins
from hypothesis import given

from deap_hc.rules import TrainingSet, neighbours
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


@pytest.mark.parametrize("tree_columns", [0, 10])
@pytest.mark.parametrize("seed", range(8))
def test_skipping_far_rows_changes_nothing_and_ties_go_to_the_first(
    seed, tree_columns, monkeypatch
):
    monkeypatch.setattr(neighbours, "TREE_COLUMNS", tree_columns)
    monkeypatch.setattr(neighbours, "BATCH", 16)
    rng = np.random.default_rng(seed)
    X = rng.poisson(rng.exponential(5, (500, 1)) * rng.random(1 + seed)).astype(float)
    kept, queries = TrainingSet.of(X[:300], np.arange(300)), X[300:]
    expected = ((queries[:, None] - kept.X) ** 2).sum(axis=2).argmin(axis=1)
    assert Neighbours.of(kept).nearest(queries).tolist() == expected.tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch", [2, neighbours.BATCH])
@pytest.mark.parametrize(
    "values",
    [np.arange(9) * 1e-300, np.arange(9) * 2e307, np.arange(9) + 1e12, [*range(8), 1e100]],
    ids=["tiny", "huge", "shifted", "outlier"],
)
def test_each_row_is_its_own_nearest_at_any_scale(values, batch, monkeypatch):
    monkeypatch.setattr(neighbours, "BATCH", batch)
    data = TrainingSet.of(np.array(values, float)[:, None], np.arange(9))
    kept = Neighbours.of(data)
    assert kept.nearest(data.X).tolist() == list(range(9))
    assert kept.nearest(np.array([[-1.7e308], *data.X])).tolist()[1:] == list(range(9))
