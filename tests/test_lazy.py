import re

import pytest

import deap_hc
from deap_hc import gep, te


@pytest.mark.parametrize("package", [deap_hc, gep, te], ids=["deap_hc", "gep", "te"])
def test_every_listed_name_is_found(package):
    assert package.__all__
    assert all(getattr(package, name) is not None for name in {*package.__all__, *dir(package)})
    with pytest.raises(AttributeError, match=r"attribute '?nothing"):
        package.nothing  # noqa: B018


def test_the_version_has_three_parts():
    assert re.fullmatch(r"\d+\.\d+\.\d+", deap_hc.__version__)
