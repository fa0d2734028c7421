"""Evolve readable if-then rules for hierarchical classification, with DEAP."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deap_hc import algorithms as algorithms
    from deap_hc import gep as gep
    from deap_hc import metrics as metrics
    from deap_hc import tools as tools
    from deap_hc.estimators.arnsgep import ARNSGEPClassifier as ARNSGEPClassifier
    from deap_hc.estimators.boost import HCBoostClassifier as HCBoostClassifier
    from deap_hc.estimators.nsga2 import HCNSGA2Classifier as HCNSGA2Classifier
    from deap_hc.estimators.thesis import HCGAClassifier as HCGAClassifier
    from deap_hc.estimators.thesis import HCLGAClassifier as HCLGAClassifier
    from deap_hc.estimators.thesis import HCWGAClassifier as HCWGAClassifier
    from deap_hc.evaluation import Evaluator as Evaluator
    from deap_hc.evaluation import RuleStats as RuleStats
    from deap_hc.evaluation import register_objective as register_objective
    from deap_hc.evaluation.pool import ProcessPool as ProcessPool
    from deap_hc.hierarchy import Hierarchy as Hierarchy
    from deap_hc.loading import load_model as load_model
    from deap_hc.rules import Condition as Condition
    from deap_hc.rules import Rule as Rule
    from deap_hc.rules import RuleFitness as RuleFitness
    from deap_hc.toolbox import make_boosting_toolbox as make_boosting_toolbox
    from deap_hc.toolbox import make_toolbox as make_toolbox

# Imported on first use, so that the command line starts without numba, pandas or scikit-learn.
_MODULES = ("algorithms", "gep", "metrics", "tools")
_HOMES = {
    "ARNSGEPClassifier": "estimators.arnsgep",
    "Condition": "rules",
    "Evaluator": "evaluation",
    "HCBoostClassifier": "estimators.boost",
    "HCGAClassifier": "estimators.thesis",
    "HCLGAClassifier": "estimators.thesis",
    "HCNSGA2Classifier": "estimators.nsga2",
    "HCWGAClassifier": "estimators.thesis",
    "Hierarchy": "hierarchy",
    "ProcessPool": "evaluation.pool",
    "Rule": "rules",
    "RuleFitness": "rules",
    "RuleStats": "evaluation",
    "load_model": "loading",
    "make_boosting_toolbox": "toolbox",
    "make_toolbox": "toolbox",
    "register_objective": "evaluation",
}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("deap-hc")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
