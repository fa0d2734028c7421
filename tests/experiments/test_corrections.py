from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from deap_hc.experiments.corrections import bergmann_hommel, finner, holm, li

P = st.sampled_from([0.0, 0.01, 0.04, 1.0]) | st.floats(0, 1)


def test_finner_by_hand():
    # Sorted, the powers are 4/1, 4/2, 4/3 and 4/4. The second is raised to the first.
    expected = [0.5, 1 - 0.99**4, 1 - 0.9 ** (4 / 3), 1 - 0.99**4]
    assert finner([0.5, 0.01, 0.1, 0.015]) == pytest.approx(expected)
    assert finner([1e-30, 1.0]) == pytest.approx([2e-30, 1.0], abs=0)


def test_li_by_hand():
    assert li([0.01, 0.2, 0.6]) == pytest.approx([0.01 / 0.41, 0.2 / 0.6, 0.6])
    assert li([0.0, 1e-30, 1.0]).tolist() == [0, 1, 1]


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_bergmann_hommel_by_hand():
    # Of three methods, all are equal or only two: the bounds are 3 * 0.01, and each p itself.
    assert bergmann_hommel([0.02, 0.01, 0.04]) == pytest.approx([0.03, 0.03, 0.04])


def test_bergmann_hommel_agrees_with_scmamp():
    """Calvo and Santafé's vignette "Statistical Assessment of the Differences" prints these.

    They are its pv.matrix and pv.adj, for the five classifiers of García and Herrera (2008).
    """
    raw, adjusted = np.transpose(
        [
            (1.174850e-03, 7.049103e-03),
            (3.341698e-01, 6.683396e-01),
            (2.843421e-10, 2.843421e-09),
            (1.845167e-02, 5.535501e-02),
            (2.265711e-02, 6.797132e-02),
            (2.197407e-03, 8.789629e-03),
            (3.742777e-01, 6.683396e-01),
            (9.226472e-08, 5.535883e-07),
            (1.643229e-01, 1.643229e-01),
            (7.793722e-05, 3.117489e-04),
        ]
    )
    assert bergmann_hommel(raw) == pytest.approx(adjusted, rel=1e-6, abs=0)


@given(st.lists(P, min_size=6, max_size=6))
def test_bergmann_hommel_equals_a_search_of_all_subsets(p):
    pairs = list(combinations(range(4), 2))
    bounds = np.zeros(6)
    for size in range(1, 7):
        for subset in map(list, combinations(range(6), size)):
            graph = np.zeros((4, 4))
            graph[tuple(np.array(pairs)[subset].T)] = 1
            group = connected_components(graph, directed=False)[1]
            if sum(group[a] == group[b] for a, b in pairs) == size:
                bounds[subset] = np.maximum(bounds[subset], size * min(p[i] for i in subset))
    expected = [min(1, bounds[np.array(p) <= own].max()) for own in p]
    assert bergmann_hommel(p) == pytest.approx(expected)
    assert (bergmann_hommel(p) <= holm(p) + 1e-12).all()


@pytest.mark.parametrize("adjust", [finner, li, holm])
@given(p=st.lists(P, min_size=1, max_size=8))
def test_adjustments_only_raise_and_ignore_order(adjust, p):
    adjusted = adjust(p)
    assert ((adjusted >= np.array(p) - 1e-12) & (adjusted <= 1)).all()
    assert adjust(p[::-1])[::-1].tolist() == adjusted.tolist()


def test_limits():
    assert bergmann_hommel(np.full(45, 0.001)) == pytest.approx(0.045)
    with pytest.raises(ValueError, match="at most 10 methods, not 11"):
        bergmann_hommel(np.full(55, 0.5))
    with pytest.raises(ValueError, match="each pair"):
        bergmann_hommel([0.1, 0.2])
    with pytest.raises(ValueError, match="from 0 to 1"):
        finner([0.1, np.nan])
