"""Pooled AU(PRC) on the multi-label sets, and time and memory on the Gene Ontology.

Run as ``python -m benchmarks.multilabel [ontology [TREES] | accuracy [SET...] | clus]``.
"""

import re
import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.ensemble import RandomForestRegressor

from benchmarks.common import data_dir, peak_megabytes, print_table, run, timed
from deap_hc import HCBoostClassifier, HCGAClassifier, HCLGAClassifier, HCWGAClassifier
from deap_hc.io import read_dataset
from deap_hc.labels import encode_labels
from deap_hc.metrics import pooled_auprc

SETS = ("eisen_FUN", "derisi_FUN", "gasch1_FUN", "spo_FUN", "eisen_GO", "ImCLEF07A", "Enron")
FILES = {
    "ImCLEF07A": ("ImCLEF07A_Train", "ImCLEF07A_Test"),
    "Enron": ("Enron_corr_trainvalid", "Enron_corr_test"),
}
METHODS = {
    "HC-Boost": lambda **common: HCBoostClassifier(max_rules=500, **common),
    "HC-GA": HCGAClassifier,
    "HC-GA with VG": lambda **common: HCGAClassifier(objective="VG", **common),
    "HC-WGA": HCWGAClassifier,
    "HC-LGA": HCLGAClassifier,
}
CLUS_SETTINGS = """\
[Data]
File = train.arff
TestSet = test.arff
[Hierarchical]
Type = DAG
WType = ExpAvgParentWeight
WParam = 0.75
HSeparator = /
EvalClasses = scored.txt
[Tree]
FTest = 0.01
[Model]
MinimalWeight = 5.0
"""


def paths(name: str) -> list[Path]:
    stems = FILES.get(name, [f"{name}.{part}" for part in ("train", "valid", "test")])
    return [data_dir() / "hmc" / f"{stem}.arff" for stem in stems]


def split(name: str):
    """Give the data set, the training rows (train and valid), and the test rows."""
    data = read_dataset(paths(name))
    test = data.parts[-1]
    return data, slice(0, test[0]), test


def heads(hierarchy) -> list[str]:
    """The three nodes that head the Gene Ontology, which are left out of its score."""
    return [] if hierarchy.is_tree else list(hierarchy.nodes[: (hierarchy.depths == 1).sum()])


def area(data, test, node_proba) -> float:
    left_out = heads(data.hierarchy)
    return pooled_auprc(data.y[test], node_proba, hierarchy=data.hierarchy, exclude=left_out)


def accuracy(*names: str) -> None:
    def row(name):
        data, train, test = split(name)
        yield name
        for make in METHODS.values():
            model = make(hierarchy=data.hierarchy, random_state=0)
            model.fit(data.X.iloc[train], data.y[train])
            score = area(data, test, model.predict_node_proba(data.X.iloc[test]))
            yield f"{score:.3f} ({len(model.rules_)})"

    print_table(["Set", *METHODS], (list(row(name)) for name in names or SETS))


def ontology(n_trees: str = "5") -> None:
    """HC-Boost beside a multi-output forest. Trees are independent, so a few give the rate."""
    data, train, _ = split("eisen_GO")
    X, y = data.X.iloc[train], data.y[train]
    boost = METHODS["HC-Boost"](hierarchy=data.hierarchy, random_state=0)
    HCBoostClassifier(max_rules=2, hierarchy=data.hierarchy).fit(X[:60], y[:60])  # loads kernels
    _, ours = timed(boost.fit, X, y)
    peak = peak_megabytes()
    nodes = encode_labels(y, data.hierarchy).nodes.toarray()
    _, theirs = timed(RandomForestRegressor(int(n_trees), random_state=0).fit, X, nodes)
    forest = f"Forest of {n_trees} trees, s", "Ratio to 100 trees"
    row = len(data.hierarchy), ours, peak, theirs, ours / (theirs * 100 / int(n_trees))
    print_table(["Classes", "HC-Boost, s", "Peak MB", *forest], [row])


def clus() -> None:
    """Clus-HMC, from the jar in pyclus, on eisen_GO at one F-test level. Needs Java."""
    jar = Path(find_spec("clus").submodule_search_locations[0], "clus.jar")
    train, valid, test = (path.read_text() for path in paths("eisen_GO"))
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = re.split("(?i)@data", valid)[1]
        (folder / "train.arff").write_text(train.rstrip() + "\n" + rows.lstrip())
        (folder / "test.arff").write_text(test)
        data, *_ = split("eisen_GO")
        scored = [node for node in data.hierarchy.nodes if node not in heads(data.hierarchy)]
        (folder / "scored.txt").write_text("\n".join(scored) + "\n")
        (folder / "run.s").write_text(CLUS_SETTINGS)
        command = ["java", "-XX:ActiveProcessorCount=1", "-jar", jar, "run.s"]
        _, seconds = timed(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        areas = re.findall(r"Pooled AUPRC:\s+([\d.]+)", (folder / "run.out").read_text())
    print_table(["Clus-HMC, s", "Pooled AU(PRC)"], [(seconds, float(areas[-1]))])


def main() -> None:
    ontology()  # first, since it reports the process's peak memory
    accuracy()
    clus()


if __name__ == "__main__":
    run(main, accuracy, ontology, clus)
