"""Transposable elements: k-mer features, the Wicker taxonomy, and FASTA in and out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deap_hc.te.aliases import find_label
    from deap_hc.te.classify import classify_fasta
    from deap_hc.te.fasta import read_fasta
    from deap_hc.te.library import read_library
    from deap_hc.te.model import SequenceModel, bundled_model
    from deap_hc.te.training import train
    from deap_hc.te.transformer import KmerTransformer
    from deap_hc.te.wicker import WICKER

__all__ = [
    "WICKER",
    "KmerTransformer",
    "SequenceModel",
    "bundled_model",
    "classify_fasta",
    "find_label",
    "read_fasta",
    "read_library",
    "train",
]

_MODULES = {
    "WICKER": "wicker",
    "KmerTransformer": "transformer",
    "SequenceModel": "model",
    "bundled_model": "model",
    "classify_fasta": "classify",
    "find_label": "aliases",
    "read_fasta": "fasta",
    "read_library": "library",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the taxonomy alone loads quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
