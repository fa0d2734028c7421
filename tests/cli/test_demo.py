import re

import pytest

from deap_hc.cli import main
from deap_hc.estimators import METHODS


@pytest.mark.compiled
def test_the_demo_shows_every_method_on_simulated_data(capsys):
    main(["demo"])
    out, err = capsys.readouterr()
    assert "Simulated" in out
    assert "compiles" in err
    shown = dict(re.findall(r"(?m)^(\S+): hF (\S+), \d+ rules?, \d+ conditions?", out))
    assert list(shown) == list(METHODS)
    assert all(float(score) > 0.6 for score in shown.values())  # always Gypsy scores 0.42
    assert out.count(" 1. IF ") == len(METHODS)
