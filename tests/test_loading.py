"""Model files. Those under models/ were saved in format version 1: never write them again."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from deap_hc import HCLGAClassifier, Hierarchy, load_model

STORED = Path(__file__).parent / "models"
NAMES = ("single_label", "multilabel_dag", "nearest", "voting", "voting_multilabel", "formulas")
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))
ROWS = pd.DataFrame(EXPECTED["rows"])
LABELS = {
    "paths": (["moss", "tree/red oak", "tree/élm", "tree/AC\\/DC"], {}),
    "other separator": (["a > b/c", "a > d", "a > e", "f"], {"sep": " > "}),
    "flat": (["a/b", "a@b", "1.10", "NA"], {"sep": None}),
    "integers": ([3, -1, 2**40, 0], {}),
    "floats": ([1.0, 2.0, 3.0, 3.0], {}),
    "booleans": ([True, False, True, False], {}),
    "mixed": ([1, "a", "b", 2], {}),
    "numbered nodes": ([2, 3, 4, 5], {"hierarchy": Hierarchy({2: 1, 3: 1, 4: 1, 5: "top"})}),
    "parts": ([["a", "AC/DC"], ["a", "x"], ["a", "y"], ["b"]], {}),
    "integer parts": ([[1, 2], [1, 3], [1, 4], [2, 1]], {}),
    "sets": ([{"a/x", "b"}, {"a/y"}, {"a/z"}, {"b", "c"}], {}),
    "sets of integers": ([{1, 2}, {2}, {3}, {1, 3}], {}),
    "joined": (["a/x@b", "a/y", "a/z", "b@c"], {}),
    "named dag": (
        ["b@c", "d", "b", "c"],
        {"hierarchy": Hierarchy({"b": "a", "c": "a", "d": ["b", "c"]}, names={"a": "All"})},
    ),
}


def assert_same(loaded, model, X):
    assert repr(loaded.classes_.tolist()) == repr(model.classes_.tolist())
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert loaded.predict_node_proba(X).equals(model.predict_node_proba(X))
    assert loaded.explain(X).equals(model.explain(X))
    assert (str(loaded), loaded.schema) == (str(model.rules_), model.rules_.schema)
    assert loaded.hierarchy == model.hierarchy_


@pytest.mark.parametrize("conflict", ["first", "nearest"])
@pytest.mark.parametrize("form", LABELS)
def test_every_form_of_label_survives(tmp_path, form, conflict):
    labels, options = LABELS[form]
    X, y = np.array([[0, 1], [0, 1], [0, 1], [1, 2]] * 6), labels * 6
    model = HCLGAClassifier(conflict=conflict, **options, **twins.QUICK).fit(X, y)
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert_same(loaded, model, X)
    assert loaded.score(X, y) == model.score(X, y)


@pytest.mark.parametrize("conflict", ["first", "nearest"])
@pytest.mark.parametrize("shape", twins.SHAPES)
def test_every_kind_of_column_survives(tmp_path, shape, conflict):
    def widened(X):
        numbered = pd.Categorical(X["ties"].replace(2, np.inf), [-2, -1, 0, 1, np.inf])
        return X.assign(numbered=numbered, span=pd.cut(X["normal"], [-9, 0, 1, 9]))

    X, y, hierarchy = twins.random_problem(0, shape)
    model = HCLGAClassifier(conflict=conflict, hierarchy=hierarchy, **twins.QUICK)
    model.fit(widened(X), y).save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert_same(loaded, model, widened(twins.random_problem(1)[0].replace("red", "mauve")))
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_stored_models_keep_opening(name):
    model = load_model(STORED / f"{name}.json")
    assert model.predict(ROWS).tolist() == EXPECTED[name]["predictions"]
    assert model.predict_proba(ROWS) == pytest.approx(np.array(EXPECTED[name]["proba"]), abs=1e-6)


def places(value, path=()):
    """Every position in a JSON value, though only the first two of a list."""
    keys = (
        value if isinstance(value, dict) else range(len(value[:2])) if type(value) is list else ()
    )
    return [found for key in keys for found in [(*path, key), *places(value[key], (*path, key))]]


WORDS = ["", "a", "/", "@", "\\", "tree", "joined", "sets", "parts", "integer parts", "single"]
WORDS += ["nominal", "ordered", "numeric"]
NUMBERS = [-1, 0, 1, 2, 0.5, 99, 2**53 - 1, 2**64, 10**400, 1e308, -1e308, 5e-324]
OTHERS = [None, True, [], {}, [[]], [[], []], ["tree"], [0], [None]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=150)
@given(data=st.data())
def test_any_edit_gives_an_error_or_a_working_model(tmp_path, name, data):
    document = json.loads((STORED / f"{name}.json").read_text("utf-8"))
    *above, key = data.draw(st.sampled_from(places(document)))
    holder = reduce(getitem, above, document)
    fitting = {str: WORDS, int: NUMBERS, float: NUMBERS}.get(type(holder[key]), [])
    holder[key] = data.draw(st.sampled_from(["delete", *fitting]) | st.sampled_from(OTHERS))
    if holder[key] == "delete":
        del holder[key]
    (tmp_path / "edited.json").write_text(json.dumps(document))
    assert_refused_or_working(tmp_path / "edited.json")


def assert_refused_or_working(path):
    try:
        model = load_model(path)
    except ValueError as error:
        message = str(error)
    else:
        rows = pd.DataFrame(
            {c.name: [None, *(c.categories or (0.0,))[:1]] for c in model.schema.columns}
        )
        rows = rows if model.schema.named else rows.set_axis(range(rows.shape[1]), axis=1)
        assert len(model.predict(rows)) == len(model.explain(rows, top=1)) == 2
        assert model.predict_node_proba(rows).stack().between(0, 1).all()
        assert str(model)
        return
    assert message.startswith(str(path))
    assert "\n" not in message


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: b"", "truncated"),
        (lambda text: b"\x80\x04pickle", "not UTF-8 JSON"),
        (lambda text: b"[" * 100_000, "not UTF-8 JSON"),
        (lambda text: b"[]", "not a deap-hc model"),
        (lambda text: text.replace(b'"version":1', b'"version":99'), "version 99.*upgrade"),
        (lambda text: text.replace(b"decision list", b"os.system"), "unknown kind 'os.system'"),
        (lambda text: text.replace(b'"conditions"', b'"eval"'), "unknown kind 'eval'"),
        (lambda text: text.replace(b'"tree":[]', b'"tree":["tree/oak"]'), "cycle"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    (tmp_path / "model.json").write_bytes(damage((STORED / "single_label.json").read_bytes()))
    with pytest.raises(ValueError, match=message):
        load_model(tmp_path / "model.json")


def test_a_file_that_an_editor_has_saved_again_opens(tmp_path):
    document = json.loads((STORED / "nearest.json").read_text("utf-8"))
    text = json.dumps(document, indent=2)
    (tmp_path / "model.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert (
        load_model(tmp_path / "model.json").predict(ROWS).tolist()
        == EXPECTED["nearest"]["predictions"]
    )
