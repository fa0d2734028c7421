import pytest

import deap_hc
from deap_hc import gep, te


@pytest.mark.parametrize("package", [deap_hc, gep, te], ids=["deap_hc", "gep", "te"])
def test_every_listed_name_is_found(package):
    assert package.__all__
    assert all(hasattr(package, name) for name in package.__all__)
    assert not hasattr(package, "nothing")
