"""Transposable elements: k-mer features, the Wicker taxonomy, and FASTA in and out."""

from typing import TYPE_CHECKING

from deap_hc._lazy import on_first_use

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

__getattr__ = on_first_use(
    __name__,
    aliases="find_label",
    classify="classify_fasta",
    fasta="read_fasta",
    library="read_library",
    model="SequenceModel bundled_model",
    training="train",
    transformer="KmerTransformer",
    wicker="WICKER",
)
