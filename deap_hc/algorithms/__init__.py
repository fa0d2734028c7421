"""The loops: one rule's evolution, and the outer loops that make a model of many."""

from deap_hc.algorithms.boosting import boosting
from deap_hc.algorithms.checkpoint import Checkpoint
from deap_hc.algorithms.covering import decision_list, sequential_covering
from deap_hc.algorithms.crowding import selCrowdedTournament, selRankAndCrowding
from deap_hc.algorithms.evolution import GeneticAlgorithm
from deap_hc.algorithms.model_front import ModelFront, evolve_model_front
from deap_hc.algorithms.monitor import Monitor, Progress
from deap_hc.algorithms.nsga2 import NSGA2, NSGA2_OPERATORS, RuleFront
from deap_hc.algorithms.steps import Steps

__all__ = [
    "NSGA2",
    "NSGA2_OPERATORS",
    "Checkpoint",
    "GeneticAlgorithm",
    "ModelFront",
    "Monitor",
    "Progress",
    "RuleFront",
    "Steps",
    "boosting",
    "decision_list",
    "evolve_model_front",
    "selCrowdedTournament",
    "selRankAndCrowding",
    "sequential_covering",
]
