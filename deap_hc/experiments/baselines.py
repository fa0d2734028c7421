"""Any scikit-learn classifier, on the data that the rule learners take."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import get_tags

from deap_hc._types import Array, Floats
from deap_hc.experiments.methods import last_step
from deap_hc.hierarchy import Hierarchy
from deap_hc.labels import encode_labels


class Baseline:
    """A flat classifier, with nominal columns as indicators and gaps filled by the mean.

    Each label is a class of its own. On multi-label data, each node is an output.
    """

    def __init__(self, estimator: Any, hierarchy: Hierarchy) -> None:
        self.estimator = estimator
        self.hierarchy = hierarchy

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        """Fit the encoding and the classifier."""
        targets = encode_labels(y, self.hierarchy)
        self.codec = targets.codec
        if not self.codec.multilabel:
            self.model = _with_encoding(self.estimator, X).fit(X, y)
            return self
        # scikit-learn numbers the outputs in this type, so a narrower one would scramble them.
        members = targets.nodes.astype(np.int32).toarray()
        self.shares = members.mean(axis=0)
        self.varying = np.flatnonzero(self.shares % 1)
        native = get_tags(last_step(self.estimator)).classifier_tags.multi_label
        outputs = self.estimator if native else OneVsRestClassifier(self.estimator)
        self.model = _with_encoding(outputs, X).fit(X, members[:, self.varying])
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        """Give labels; on multi-label data, the nodes at or above 0.5, or else the likeliest."""
        if not self.codec.multilabel:
            return np.asarray(self.model.predict(X))
        proba = self.predict_node_proba(X).to_numpy()
        members = proba >= 0.5
        members[np.arange(len(X)), proba.argmax(axis=1)] = True
        return self.codec.decode_sets(members)

    def predict_node_proba(self, X: pd.DataFrame) -> pd.DataFrame:
        """Give each node's probability on multi-label data, capped by its parents'."""
        proba: Floats = np.tile(self.shares, (len(X), 1))
        outputs = getattr(self.model, "predict_proba", self.model.predict)(X)
        if isinstance(outputs, list):
            outputs = np.column_stack([output[:, -1] for output in outputs])
        proba[:, self.varying] = outputs.reshape(len(X), -1)[:, -len(self.varying) :]
        return pd.DataFrame(self.hierarchy.cap_by_parents(proba), columns=self.hierarchy.nodes)


def _with_encoding(estimator: Any, X: pd.DataFrame) -> Any:
    if any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values()):
        return estimator  # it picks columns by itself
    numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes])
    takes_gaps = get_tags(estimator).input_tags.allow_nan
    fill = SimpleImputer(keep_empty_features=True)
    encoding = ColumnTransformer(
        [
            ("numeric", "passthrough" if takes_gaps else fill, numeric),
            ("nominal", OneHotEncoder(handle_unknown="ignore", sparse_output=False), ~numeric),
        ]
    )
    return make_pipeline(encoding, estimator)
