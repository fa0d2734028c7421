import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# A shell starts background jobs with Ctrl-C ignored, and their children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Resolved now, because tests change the working directory.
DATA = Path(os.environ["DEAP_HC_DATA"]).resolve() if os.environ.get("DEAP_HC_DATA") else None
if DATA:
    os.environ["DEAP_HC_DATA"] = str(DATA)


@pytest.fixture(scope="session")
def data_dir():
    if DATA is None:
        pytest.skip("needs the real data: set DEAP_HC_DATA")
    return DATA


def pytest_runtest_setup(item):
    if item.get_closest_marker("compiled") and os.environ.get("NUMBA_DISABLE_JIT") == "1":
        pytest.skip("too slow with the kernels uncompiled")
