"""Evolve readable if-then rules for hierarchical classification, with DEAP."""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi are imported on first use,
# so that the command line starts without numba, pandas or scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
