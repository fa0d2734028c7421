"""From rules to counts, and from counts to objective values."""

from deap_hc.evaluation.evaluator import Evaluator
from deap_hc.evaluation.objectives import Objective, register_objective
from deap_hc.evaluation.scoring import Scoring, batch_map
from deap_hc.evaluation.stats import RuleStats

__all__ = ["Evaluator", "Objective", "RuleStats", "Scoring", "batch_map", "register_objective"]
