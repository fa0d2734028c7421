"""Operators on rules, with DEAP's names and signatures.

Bind their settings by keyword: ``toolbox.register("mutate", tools.mutRule, evaluator=evaluator)``.
"""

from deap_hc.tools.best_cut import mutBestCut
from deap_hc.tools.crossover import cxUniformGenes, pairAsSelected, pairSimilar
from deap_hc.tools.forms import view_of
from deap_hc.tools.local_search import searchMinMax
from deap_hc.tools.mutation import mutFlipFlags, mutGeneralise, mutRestrict, mutRule
from deap_hc.tools.seeding import initRule
from deap_hc.tools.selection import (
    bestLexicographic,
    bestWeighted,
    selEliteLexicographic,
    selEliteWeighted,
    selLexicographic,
    selWeighted,
)
from deap_hc.tools.variation import repair, varSimilar

__all__ = [
    "bestLexicographic",
    "bestWeighted",
    "cxUniformGenes",
    "initRule",
    "mutBestCut",
    "mutFlipFlags",
    "mutGeneralise",
    "mutRestrict",
    "mutRule",
    "pairAsSelected",
    "pairSimilar",
    "repair",
    "searchMinMax",
    "selEliteLexicographic",
    "selEliteWeighted",
    "selLexicographic",
    "selWeighted",
    "varSimilar",
    "view_of",
]
