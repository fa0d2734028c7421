"""Studies: cross-validation of many methods, with the statistics and a report."""

from deap_hc.experiments.folds import with_folds, with_test_file
from deap_hc.experiments.results import Results
from deap_hc.experiments.study import Study
from deap_hc.experiments.study_file import load_study

__all__ = ["Results", "Study", "load_study", "with_folds", "with_test_file"]
