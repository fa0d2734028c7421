"""AR-NSGEP: discriminant rules by gene expression programming (Guerrero-Enamorado et al. 2018)."""

import lazy_loader

# The names in __init__.pyi are imported on first use,
# so that a saved model loads without evolution's imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
