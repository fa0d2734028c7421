"""Other learners, each on one thread, taking and giving path labels."""

from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from deap_hc.labels import encode_labels


def forest(_size=None):
    return RandomForestClassifier(100, random_state=0)


class Boomer:
    """BOOMER with a label per node. Its answer is the path with the highest sum of scores."""

    def __init__(self, n_rules):
        from mlrl.boosting import BoomerClassifier

        off = {
            f"parallel_{step}": "false"
            for step in ("rule_refinement", "statistic_update", "prediction")
        }
        self.learner = BoomerClassifier(max_rules=n_rules, random_state=1, **off)

    def fit(self, X, y):
        targets = encode_labels(y)
        self.codec = targets.codec
        self.learner.fit(X, targets.nodes.toarray().astype(np.uint8))
        return self

    def predict(self, X):
        scores = self.learner.predict(X, predict_scores=True)
        return self.codec.decode((scores @ self.codec.hierarchy.ancestors.T).argmax(axis=1))


class HiClass:
    """A HiClass strategy over forests of 100 trees, on nodes named by their whole path."""

    def __init__(self, strategy, _size=None):
        import hiclass

        self.learner = getattr(hiclass, f"LocalClassifierPer{strategy}")(forest())

    def fit(self, X, y):
        paths = [label.split("/") for label in y]
        levels = range(1, max(map(len, paths)) + 1)
        self.learner.fit(X, [["/".join(p[:k]) * (k <= len(p)) for k in levels] for p in paths])
        return self

    def predict(self, X):
        return [max(row, key=len) for row in self.learner.predict(X).tolist()]


PEERS = {
    "forest": forest,
    "neighbour": lambda _size: KNeighborsClassifier(1),
    "tree": lambda n_leaves: DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0),
    "boomer": Boomer,
    "hiclass-node": partial(HiClass, "Node"),
    "hiclass-parent": partial(HiClass, "ParentNode"),
    "hiclass-level": partial(HiClass, "Level"),
}


def size(peer) -> dict[str, int]:
    """Count a peer's conditions as ours are: a tree is a rule per leaf, and an interval is one."""
    if isinstance(peer, DecisionTreeClassifier):
        tree = peer.tree_

        def count(node, tested):
            if tree.children_left[node] < 0:
                return len(tested)
            sides = tree.children_left[node], tree.children_right[node]
            return sum(count(side, tested | {tree.feature[node]}) for side in sides)

        return {"conditions": count(0, frozenset())}
    if isinstance(peer, Boomer):
        bodies = [rule.body for rule in peer.learner.model_]
        return {"conditions": sum(len({c.feature_index for c in body}) for body in bodies)}
    return {}
