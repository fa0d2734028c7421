"""Splitting a data set for training and testing."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from deap_hc._types import Ints
from deap_hc.io import Dataset
from deap_hc.labels import Targets, encode_labels

DEFAULT_FOLDS = 10


def with_folds(data: Dataset, n_folds: int = DEFAULT_FOLDS) -> Dataset:
    """Give a data set stratified folds, in place of any that it has.

    They are those of ``StratifiedKFold(n_folds, shuffle=True, random_state=0)``. A row with
    several labels counts under its rarest node that has enough rows for every fold.
    """
    if not 2 <= n_folds <= len(data.y):
        raise ValueError(f"Cannot split the {len(data.y)} rows of {data.name} in {n_folds} folds.")
    strata = _strata(encode_labels(data.y, data.hierarchy), n_folds)
    splitter = StratifiedKFold if np.bincount(strata).max() >= n_folds else KFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        folds = list(splitter(n_folds, shuffle=True, random_state=0).split(strata, strata))
    return replace(data, folds=folds)


def with_test_file(data: Dataset) -> Dataset:
    """Split a data set that was read from several files: test on the last, train on the rest."""
    if not data.parts or len(data.parts) < 2:
        raise ValueError(f"{data.name} was not read from several files.")
    return replace(data, folds=[(np.concatenate(data.parts[:-1]), data.parts[-1])])


def _strata(targets: Targets, n_folds: int) -> Ints:
    if not targets.codec.multilabel:
        return targets.codes
    nodes = targets.nodes
    sizes = np.bincount(nodes.indices, minlength=nodes.shape[1])
    rarity = np.lexsort((sizes, sizes < n_folds)).argsort()
    return np.asarray(np.minimum.reduceat(rarity[nodes.indices], nodes.indptr[:-1]))
