from . import algorithms as algorithms
from . import gep as gep
from . import metrics as metrics
from . import tools as tools
from .estimators.arnsgep import ARNSGEPClassifier as ARNSGEPClassifier
from .estimators.boost import HCBoostClassifier as HCBoostClassifier
from .estimators.nsga2 import HCNSGA2Classifier as HCNSGA2Classifier
from .estimators.thesis import HCGAClassifier as HCGAClassifier
from .estimators.thesis import HCLGAClassifier as HCLGAClassifier
from .estimators.thesis import HCWGAClassifier as HCWGAClassifier
from .evaluation import Evaluator as Evaluator
from .evaluation import RuleStats as RuleStats
from .evaluation import register_objective as register_objective
from .evaluation.pool import ProcessPool as ProcessPool
from .hierarchy import Hierarchy as Hierarchy
from .loading import load_model as load_model
from .rules import Condition as Condition
from .rules import Rule as Rule
from .rules import RuleFitness as RuleFitness
from .toolbox import make_boosting_toolbox as make_boosting_toolbox
from .toolbox import make_toolbox as make_toolbox

__version__: str
