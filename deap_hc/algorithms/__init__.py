"""The loops: one rule's evolution, and the outer loops that make a model of many."""

from deap_hc.algorithms.boosting import boosting
from deap_hc.algorithms.checkpoint import Checkpoint
from deap_hc.algorithms.covering import decision_list, sequential_covering
from deap_hc.algorithms.evolution import GeneticAlgorithm
from deap_hc.algorithms.monitor import Monitor, Progress
from deap_hc.algorithms.steps import Steps

__all__ = [
    "Checkpoint",
    "GeneticAlgorithm",
    "Monitor",
    "Progress",
    "Steps",
    "boosting",
    "decision_list",
    "sequential_covering",
]
