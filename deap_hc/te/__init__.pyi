from .aliases import find_label
from .classify import classify_fasta
from .fasta import read_fasta
from .library import read_library
from .model import SequenceModel, bundled_model
from .training import train
from .transformer import KmerTransformer
from .wicker import WICKER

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
