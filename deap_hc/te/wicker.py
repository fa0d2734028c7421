"""The classification of transposable elements of Wicker et al. 2007 (Nat Rev Genet 8:973).

A node's id is its code path, as in the PGSB and REPBASE data sets: ``1/1/2`` is Gypsy.
"""

from deap_hc.hierarchy import Hierarchy

#: Code path -> display name.
NAMES: dict[str, str] = {
    "1": "Retrotransposon",
    "1/1": "LTR",
    "1/1/1": "Copia",
    "1/1/2": "Gypsy",
    "1/1/3": "Bel-Pao",
    "1/1/4": "Retrovirus",
    "1/1/5": "ERV",
    "1/2": "DIRS",
    "1/2/1": "DIRS1",
    "1/2/2": "Ngaro",
    "1/2/3": "VIPER",
    "1/3": "PLE",
    "1/3/1": "Penelope",
    "1/4": "LINE",
    "1/4/1": "R2",
    "1/4/2": "RTE",
    "1/4/3": "Jockey",
    "1/4/4": "L1",
    "1/4/5": "I",
    "1/5": "SINE",
    "1/5/1": "tRNA",
    "1/5/2": "7SL",
    "1/5/3": "5S",
    "2": "DNA transposon",
    "2/1": "Subclass 1",
    "2/1/1": "TIR",
    "2/1/1/1": "Tc1-Mariner",
    "2/1/1/2": "hAT",
    "2/1/1/3": "Mutator",
    "2/1/1/4": "Merlin",
    "2/1/1/5": "Transib",
    "2/1/1/6": "P",
    "2/1/1/7": "PiggyBac",
    "2/1/1/8": "PIF-Harbinger",
    "2/1/1/9": "CACTA",
    "2/1/2": "Crypton",
    "2/2": "Subclass 2",
    "2/2/1": "Helitron",
    "2/2/2": "Maverick",
}

#: The whole taxonomy.
WICKER = Hierarchy.from_paths(NAMES, names=NAMES)
