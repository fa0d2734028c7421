"""A user's classifier, which tests can watch, hold up and break from outside its process."""

import os
import time
import uuid
import warnings
from pathlib import Path

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import ExtraTreeClassifier


class Probe(ClassifierMixin, BaseEstimator):
    def __init__(self, folder=".", act=None, random_state=None):
        self.folder = folder
        self.act = act
        self.random_state = random_state

    def fit(self, X, y):
        folder = Path(self.folder)
        (folder / f"fit-{os.getpid()}-{uuid.uuid4().hex}").touch()
        print("noise on standard output")
        if (folder / "hold").exists() and len(list(folder.glob("fit-*"))) > 3:
            (folder / f"held-{os.getpid()}").touch()
            deadline = time.monotonic() + 120
            while (folder / "hold").exists() and time.monotonic() < deadline:
                time.sleep(0.02)
        if self.act == "die" and self.random_state == 1:
            os._exit(9)
        if self.act == "raise" and self.random_state == 1 and not (folder / "mended").exists():
            raise ArithmeticError("<i>seed 1</i> is bad\nand here is why")
        if self.act == "warn":
            warnings.warn("did not converge", stacklevel=1)
        self.inner_ = ExtraTreeClassifier(random_state=self.random_state).fit(X, y)
        self.classes_ = self.inner_.classes_
        return self

    def predict(self, X):
        return self.inner_.predict(X)
