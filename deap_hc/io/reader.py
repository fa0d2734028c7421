"""From a file to a Dataset."""

import os
from pathlib import Path

import pandas as pd

from deap_hc.hierarchy import Hierarchy
from deap_hc.io.dataset import Dataset


def read_dataset(path: str | os.PathLike[str], *, target: str | None = None) -> Dataset:
    """Read a Clus tree ARFF file."""
    attributes = []
    with open(path, encoding="utf-8") as file:
        while not (line := file.readline() or "@data").lower().startswith("@data"):
            if line.lower().startswith("@attribute"):
                attributes.append(line.split(maxsplit=3)[1:])
        X = pd.read_csv(file, header=None, na_values="?", dtype={len(attributes) - 1: str})
    X.columns = [attribute[0] for attribute in attributes]
    y = X.pop(target or attributes[-1][0]).to_numpy(object)
    hierarchy = Hierarchy.from_paths(attributes[-1][2].strip().split(","))
    return Dataset(X.astype(float), y, hierarchy, name=Path(path).stem)
