"""From a genome over standardised attributes to a short formula in the user's units."""

from typing import Any

import numpy as np

from deap_hc._types import Floats
from deap_hc.gep.algebra import Terms, add, as_product, as_sum, divide, multiply
from deap_hc.gep.formula import (
    MAX_DEPTH,
    OPERATORS,
    Expression,
    Formula,
    Operation,
    compute,
    leaves,
)
from deap_hc.gep.genome import Genome
from deap_hc.gep.inputs import Inputs, round_within
from deap_hc.gep.interpreter import (
    ADD,
    CONSTANT,
    DIVIDE,
    FIRST_ATTRIBUTE,
    MULTIPLY,
    count_functions,
)

_SAMPLE = 2000  # rows on which terms are ordered and rounding is checked


def to_formula(genome: Genome, inputs: Inputs) -> Formula:
    """Write a genome in the user's units: simplified, with short numbers, the largest term first.

    Numbers keep three digits, or as many more as it takes for at most one training row in a
    thousand to change sides. Products are multiplied out if that makes the formula shorter. A
    genome whose numbers overflow in the user's units gives a formula that never fires.
    """
    X = inputs.X[:: -(-len(inputs.X) // _SAMPLE)]
    with np.errstate(all="ignore"):
        factored, expanded = (_terms(genome, inputs, expand) for expand in (False, True))
        worth_trying = expanded != factored and len(expanded) <= MAX_DEPTH // 2
        forms = [factored, expanded] if worth_trying else [factored]
        formulas = [_shorten(_arrange(terms, X), X) for terms in forms]
    return min(filter(_is_finite, formulas), key=_length, default=Formula(0.0))


def _terms(genome: Genome, inputs: Inputs, expand: bool) -> Terms:
    total = add({}, {(): float(genome.weights[-1])})
    for gene, constants, weight in zip(
        genome.symbols, genome.constants, genome.weights[:-1], strict=True
    ):
        k = int(count_functions(gene))
        nodes: dict[int, Terms] = {}
        for position in range(2 * k, -1, -1) if weight else ():
            symbol = gene[position]
            if symbol >= CONSTANT:
                nodes[position] = _terminal(symbol, float(constants[position]), inputs)
            else:
                k -= 1
                nodes[position] = _apply(symbol, nodes[2 * k + 1], nodes[2 * k + 2], expand)
        total = add(total, nodes.get(0, {}), float(weight))
    return total


def _terminal(symbol: int, constant: float, inputs: Inputs) -> Terms:
    if symbol == CONSTANT:
        return add({}, {(): constant})
    j = symbol - FIRST_ATTRIBUTE
    centred: Terms = {(inputs.attributes[j],): 1.0, (): -float(inputs.centres[j])}
    return add({}, centred, 1 / float(inputs.scales[j]))


def _apply(symbol: int, a: Terms, b: Terms, expand: bool) -> Terms:
    if symbol == MULTIPLY:
        return multiply(a, b, expand=expand)
    return divide(a, b) if symbol == DIVIDE else add(a, b, 1.0 if symbol == ADD else -1.0)


def _arrange(terms: Terms, X: Floats) -> Formula:
    """Turn ``terms > 0`` into a formula that starts with the term that varies most, unscaled."""
    spread = {p: _moments(compute(as_product(c, p), X))[1] for p, c in terms.items() if p}
    order = sorted(spread, key=spread.__getitem__, reverse=True)
    constant = terms.get((), 0.0)
    if not order:
        return Formula(float(np.sign(constant)))
    lead = terms[order[0]]
    expression = as_sum({product: terms[product] / lead for product in order})
    return Formula(expression, ">" if lead > 0 else "<", -constant / lead)


def _shorten(formula: Formula, X: Floats) -> Formula:
    covered = formula.covers(X)
    for digits in range(3, 16):
        whole = Operation("-", formula.expression, formula.threshold)
        (_, expression, threshold), _, _ = _round(whole, X, digits)
        short = Formula(expression, formula.relation, threshold)
        if np.count_nonzero(short.covers(X) != covered) <= len(X) // 1000:
            return short
    return formula


def _round(expression: Expression, X: Floats, digits: int) -> tuple[Any, Any, Any]:
    """Give an expression with rounded numbers, its exact values, and its values now.

    An added number makes up for the drift of what it is added to, and is rounded on that scale:
    a column such as a year needs it to more digits than its coefficient.
    """
    if not isinstance(expression, Operation):
        short = float(f"{expression:.{digits}g}") if isinstance(expression, float) else expression
        return short, compute(expression, X), compute(short, X)
    operator, number = expression.operator, expression.right
    left, a, new_a = _round(expression.left, X, digits)
    right, b, new_b = _round(number, X, digits)
    if operator in "+-" and isinstance(number, float):
        drift = _moments(new_a - a)[0]
        step = _moments(a)[1] * 10.0 ** (1 - digits)
        right = new_b = round_within(number + (drift if operator == "-" else -drift), step)
    rounded = right if operator == "*" and left == 1 else Operation(operator, left, right)
    return rounded, OPERATORS[operator](a, b), OPERATORS[operator](new_a, new_b)


def _moments(values: Any) -> tuple[float, float]:
    """Give the mean of the finite values, and their mean distance from it."""
    finite = np.atleast_1d(values)[np.isfinite(np.atleast_1d(values))]
    if not len(finite):
        return 0.0, 0.0
    mean = finite.sum() / len(finite)
    return float(mean), float(np.abs(finite - mean).sum() / len(finite))


def _is_finite(formula: Formula) -> bool:
    parts = [*leaves(formula.expression), formula.threshold]
    return all(np.isfinite(part) for part in parts if isinstance(part, float))


def _length(formula: Formula) -> int:
    """About how many characters it takes to print."""
    parts = [*leaves(formula.expression), formula.threshold]
    return sum(len(repr(part)) + 1 if isinstance(part, float) else 6 for part in parts)
