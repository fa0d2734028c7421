"""Transposable elements: k-mer features, the Wicker taxonomy, and FASTA in and out."""

import lazy_loader

# The names in __init__.pyi are imported on first use,
# so that the taxonomy alone loads quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
