import pytest

from deap_hc import gep, te


@pytest.mark.parametrize("package", [gep, te], ids=["gep", "te"])
def test_every_listed_name_is_found(package):
    assert all(hasattr(package, name) for name in package.__all__)
    assert not hasattr(package, "nothing")
