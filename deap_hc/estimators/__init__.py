"""The scikit-learn faces of the methods."""

import pkgutil
from typing import Any

from deap_hc.estimators.base import RuleClassifier

METHODS = {
    "hc-boost": "boost:HCBoostClassifier",
    "hc-ga": "thesis:HCGAClassifier",
    "hc-wga": "thesis:HCWGAClassifier",
    "hc-lga": "thesis:HCLGAClassifier",
    "hc-nsga2": "nsga2:HCNSGA2Classifier",
    "ar-nsgep": "arnsgep:ARNSGEPClassifier",
}

__all__ = ["METHODS", "RuleClassifier", "make_estimator"]


def make_estimator(method: str, **settings: Any) -> RuleClassifier:
    """Make an estimator from its method's name, and check its settings."""
    if method.lower() not in METHODS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    estimator: RuleClassifier = pkgutil.resolve_name(f"{__name__}.{METHODS[method.lower()]}")()
    known = estimator.get_params(deep=False)
    if unknown := settings.keys() - known.keys():
        raise ValueError(f"{method} has no setting {min(unknown)!r}. It has {', '.join(known)}.")
    estimator.set_params(**settings).check_settings()
    return estimator
