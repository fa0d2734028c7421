"""ARFF, KEEL and tables in; a Dataset out."""

from deap_hc.io.dataset import Dataset
from deap_hc.io.reader import read_dataset

__all__ = ["Dataset", "read_dataset"]
