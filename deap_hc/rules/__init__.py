"""Rules under evolution, and the fitted models that they become."""

from deap_hc.rules.antecedent import Antecedent
from deap_hc.rules.condition import Condition
from deap_hc.rules.conjunction import Conjunction
from deap_hc.rules.decision_list import DecisionList
from deap_hc.rules.fitness import RuleFitness, Scores
from deap_hc.rules.model import Model
from deap_hc.rules.population import Population, ScoreTable
from deap_hc.rules.rule import Rule
from deap_hc.rules.schema import Column, Schema
from deap_hc.rules.training import TrainingSet
from deap_hc.rules.voting import VotingRules

__all__ = [
    "Antecedent",
    "Column",
    "Condition",
    "Conjunction",
    "DecisionList",
    "Model",
    "Population",
    "Rule",
    "RuleFitness",
    "Schema",
    "ScoreTable",
    "Scores",
    "TrainingSet",
    "VotingRules",
]
