"""AR-NSGEP: discriminant rules by gene expression programming (Guerrero-Enamorado et al. 2018)."""

from typing import TYPE_CHECKING

from deap_hc._lazy import on_first_use

if TYPE_CHECKING:
    from deap_hc.gep.adaptation import adapt_weights
    from deap_hc.gep.archive import compete_for_tokens
    from deap_hc.gep.decode import to_formula
    from deap_hc.gep.evolution import Evolution
    from deap_hc.gep.formula import Formula
    from deap_hc.gep.genome import Genome, Genomes
    from deap_hc.gep.inputs import Inputs
    from deap_hc.gep.interpreter import ADD, CONSTANT, DIVIDE, FIRST_ATTRIBUTE, MULTIPLY, SUBTRACT
    from deap_hc.gep.objectives import FormulaStats
    from deap_hc.gep.ordering import BalancedList, make_list, order_rules
    from deap_hc.gep.selection import selReferencePoint, selUtopiaTournament
    from deap_hc.gep.task import Task
    from deap_hc.gep.toolbox import make_toolbox, tuneWeights
    from deap_hc.gep.variation import (
        cxOnePoint,
        cxTwoPoint,
        initGenome,
        mutPoint,
        mutTranspose,
        mutTransposeRoot,
    )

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

# A saved model needs only ``formula`` and ``ordering``, and none of evolution's imports.
__getattr__ = on_first_use(
    __name__,
    adaptation="adapt_weights",
    archive="compete_for_tokens",
    decode="to_formula",
    evolution="Evolution",
    formula="Formula",
    genome="Genome Genomes",
    inputs="Inputs",
    interpreter="ADD SUBTRACT MULTIPLY DIVIDE CONSTANT FIRST_ATTRIBUTE",
    objectives="FormulaStats",
    ordering="BalancedList make_list order_rules",
    selection="selReferencePoint selUtopiaTournament",
    task="Task",
    toolbox="make_toolbox tuneWeights",
    variation="initGenome cxOnePoint cxTwoPoint mutPoint mutTranspose mutTransposeRoot",
)
