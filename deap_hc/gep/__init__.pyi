from .adaptation import adapt_weights
from .archive import compete_for_tokens
from .decode import to_formula
from .evolution import Evolution
from .formula import Formula
from .genome import Genome, Genomes
from .inputs import Inputs
from .interpreter import ADD, CONSTANT, DIVIDE, FIRST_ATTRIBUTE, MULTIPLY, SUBTRACT
from .objectives import FormulaStats
from .ordering import BalancedList, make_list, order_rules
from .selection import selReferencePoint, selUtopiaTournament
from .task import Task
from .toolbox import make_toolbox, tuneWeights
from .variation import cxOnePoint, cxTwoPoint, initGenome, mutPoint, mutTranspose, mutTransposeRoot

__all__ = [
    "ADD",
    "CONSTANT",
    "DIVIDE",
    "FIRST_ATTRIBUTE",
    "MULTIPLY",
    "SUBTRACT",
    "BalancedList",
    "Evolution",
    "Formula",
    "FormulaStats",
    "Genome",
    "Genomes",
    "Inputs",
    "Task",
    "adapt_weights",
    "compete_for_tokens",
    "cxOnePoint",
    "cxTwoPoint",
    "initGenome",
    "make_list",
    "make_toolbox",
    "mutPoint",
    "mutTranspose",
    "mutTransposeRoot",
    "order_rules",
    "selReferencePoint",
    "selUtopiaTournament",
    "to_formula",
    "tuneWeights",
]
