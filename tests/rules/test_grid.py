import numpy as np
import pytest
import twins

from deap_hc.rules import TrainingSet
from deap_hc.rules.grid import HISTOGRAM_BINS, MISSING, Grid


@pytest.mark.parametrize("max_cuts", [10, 10**6])
@pytest.mark.parametrize("n_rows", [1, 30, 300])
def test_bins_keep_the_order_of_the_values_and_count_their_rows(n_rows, max_cuts):
    data = TrainingSet.of(*twins.random_problem(0, n_rows=n_rows))
    grid = Grid(data.schema, data.X, max_cuts)
    codes, offsets, rows_below, nominal, n_testable = grid.attributes
    for attribute, bins in enumerate(codes):
        below = rows_below[offsets[attribute] : offsets[attribute + 1]]
        assert below.tolist() == [((bins >= 0) & (bins < cut)).sum() for cut in range(len(below))]
        if attribute < n_testable:
            edges = grid.histogram.edges[attribute, : grid.histogram.n_bins[attribute]]
            merged = np.where(bins == MISSING, HISTOGRAM_BINS, np.digitize(bins, edges) - 1)
            assert grid.histogram.codes[:, attribute].tolist() == merged.tolist()
        if not nominal[attribute]:
            for i in range(len(below) - 1):
                one_bin = grid.decode(np.array([[attribute, i, i + 1]]))
                assert (twins.covers(one_bin, data.X) == (bins == i)).all()
