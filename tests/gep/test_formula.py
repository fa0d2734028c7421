import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import gep
from deap_hc._random import seeded
from deap_hc.gep import ADD, CONSTANT, DIVIDE, MULTIPLY, SUBTRACT, Formula, Genome, Inputs
from deap_hc.gep.formula import MAX_DEPTH, Attribute, Operation
from deap_hc.rules.schema import Column, Schema

A, B, C = 5, 6, 7
SCHEMA = Schema(
    (Column("a"), Column("pH (soil)"), Column("soil", "nominal", ("clay", "wet sand"))), True
)
a, ph, sand = Attribute(0), Attribute(1), Attribute(2, 1)


def test_a_formula_prints_with_just_the_brackets_that_it_needs():
    ratio = Operation("div", Operation("-", a, 1.5), Operation("*", 2.0, ph))
    product = Operation("*", Operation("+", a, ph), sand)
    formula = Formula(Operation("-", product, Operation("-", ratio, a)), "<", -1e-7)
    assert formula.text(SCHEMA) == (
        "(a + `pH (soil)`)*[soil = 'wet sand'] - (div(a - 1.5, 2*`pH (soil)`) - a) < -1e-07"
    )
    assert (formula.n_conditions, formula.columns) == (6, (0, 1, 2))
    assert Formula.from_json(json.loads(json.dumps(formula.to_json())), SCHEMA) == formula


@pytest.mark.filterwarnings("error")
def test_what_a_formula_covers():
    X = np.array([[4, 2, 1], [4, 0, 0], [np.nan, 0, -1], [1e308, 1e-308, np.nan]])
    ratio = Operation("div", a, ph)
    assert Formula(ratio, ">", 1.0).covers(X).tolist() == [True, False, False, True]
    assert Formula(ratio, "<", 1.0).covers(X).tolist() == [False, True, False, False]
    assert Formula(sand, "<", 0.5).covers(X).tolist() == [False, True, True, False]
    assert Formula(ratio, "<", 2.0).opposite().covers(X).tolist() == [True, False, False, True]
    assert Formula(1.0).covers(X).tolist() == [True] * 4


def nested(depth):
    expression = 1.0
    for _ in range(depth):
        expression = ["+", expression, 1.0]
    return expression


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"expression": {"column": 3, "category": None}}, "column that is not there"),
        ({"expression": {"column": -1, "category": None}}, "column that is not there"),
        ({"expression": {"column": 0, "category": 0}}, "does not fit the column 'a'"),
        ({"expression": {"column": 2, "category": 2}}, "does not fit the column 'soil'"),
        ({"expression": {"column": 2, "category": None}}, "does not fit the column 'soil'"),
        ({"expression": ["**", 1, 2]}, "not a number, a column or an operation"),
        ({"expression": ["+", 1]}, "not a number, a column or an operation"),
        ({"expression": "a + 1"}, "not a number, a column or an operation"),
        ({"expression": 10**400}, "too large"),
        ({"expression": nested(MAX_DEPTH + 1)}, "nested more than"),
        ({"relation": "=="}, "relation"),
        ({"threshold": None}, "threshold"),
    ],
)
def test_an_unsound_formula_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        Formula.from_json(
            {"expression": nested(MAX_DEPTH), "relation": ">", "threshold": 0} | change, SCHEMA
        )


GRID = np.array([[x, y, z] for x in (8, 12) for y in (-1, 1) for z in (-3, 3)], float)


@pytest.mark.parametrize(
    ("symbols", "weights", "text"),
    [
        ([A, A, A], [1, -0.5], "x0 > 11"),  # z0 is (x0 - 10) / 2
        ([A, A, A], [-4, 1], "x0 < 10.5"),
        ([[ADD, A, A], [SUBTRACT, B, B]], [1, 1, 1], "x0 > 9"),
        ([[A, A, A], [C, A, A], [B, A, A]], [1, 6, 0, 0], "x2 + 0.25*x0 > 2.5"),
        ([MULTIPLY, A, B], [1, 0], "x1*(x0 - 10) > 0"),
        ([[MULTIPLY, A, B], [B, A, A]], [2, 10, -1], "x0*x1 > 1"),
        ([DIVIDE, B, A], [1, -0.5], "div(x1, x0 - 10) > 0.25"),
        ([DIVIDE, B, CONSTANT], [1, 0.25], "x1 > -0.5"),
        ([DIVIDE, A, SUBTRACT, B, B], [1, 1], "1 > 0"),
    ],
)
def test_genomes_simplify_into_the_users_units(symbols, weights, text):
    inputs = Inputs.of(GRID)
    genome = Genome(symbols, 3, np.full(np.shape(symbols), 2.0), weights)
    assert gep.to_formula(genome, inputs).text(inputs.schema) == text


@given(st.integers(0, 9999), st.integers(1, 7), st.integers(1, 5))
def test_a_formula_fires_where_its_genome_does_and_where_its_text_says(seed, head_length, n_genes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 3)) * [0.003, 50, 1] + [1.518, 2000, 0]
    inputs = Inputs.of(X)
    with seeded(seed):
        genome = gep.initGenome(3, head_length, n_genes)
    genome.weights[:] = rng.normal(size=n_genes + 1)
    formula = gep.to_formula(genome, inputs)
    covered = formula.covers(X)
    fires = gep.Task(inputs.columns, X[:, 2] > 0).run(gep.Genomes.pack([genome]))[0][0]
    assert np.array_equal(covered, fires)
    text = formula.text(inputs.schema)
    rows = (
        {"div": lambda a, b: a / b if b else 0, "x0": x, "x1": y, "x2": z} for x, y, z in X.tolist()
    )
    assert [eval(text, row) for row in rows] == covered.tolist()


@pytest.mark.filterwarnings("error")
def test_inputs_leave_out_what_cannot_help_and_survive_any_scale():
    n = 80
    table = pd.DataFrame(
        {
            "same": 1.0,
            "empty": np.nan,
            "huge": np.linspace(-1, 1.7, n) * 1e308,
            "tiny": np.linspace(1, 2, n) * 1e-300,
            "flag": np.arange(n) < 10,
            "name": [f"n{i % 40}" for i in range(n)],
        }
    )
    inputs = Inputs.of(table)
    assert inputs.attributes[:3] == (Attribute(2), Attribute(3), Attribute(4, 1))
    assert len(inputs.attributes) == 3 + 32
    assert inputs.columns.std(axis=1) == pytest.approx(1, abs=1e-5)
    assert inputs.columns[:2].mean(axis=1) == pytest.approx(0, abs=0.05)
