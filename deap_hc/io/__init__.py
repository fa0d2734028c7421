"""ARFF, KEEL and tables in; a Dataset out."""

from deap_hc.io.dataset import Dataset
from deap_hc.io.edges import read_hierarchy
from deap_hc.io.features import read_features
from deap_hc.io.output import write_table
from deap_hc.io.reader import read_dataset
from deap_hc.io.text import read_text

__all__ = ["Dataset", "read_dataset", "read_features", "read_hierarchy", "read_text", "write_table"]
