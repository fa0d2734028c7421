"""Sums of products: the form in which constants fold and like terms merge."""

from functools import reduce

from deap_hc.gep.formula import Expression, Operation

Product = tuple[Expression, ...]
#: The coefficient of each product of factors; that of the empty product is the constant.
Terms = dict[Product, float]


def add(a: Terms, b: Terms, times: float = 1.0) -> Terms:
    """Give ``a + times * b``."""
    total = a | {product: a.get(product, 0.0) + times * c for product, c in b.items()}
    return {product: c for product, c in total.items() if c}


def multiply(a: Terms, b: Terms, *, expand: bool) -> Terms:
    """Give ``a * b``. With ``expand``, short sums are multiplied out."""
    if not (_is_constant(a) or _is_constant(b) or (expand and len(a) * len(b) <= 6)):
        a, b = _factored(a), _factored(b)
    total: Terms = {}
    for product, c in a.items():
        shifted = {tuple(sorted(product + other, key=repr)): d for other, d in b.items()}
        total = add(total, shifted, c)
    return total


def divide(a: Terms, b: Terms) -> Terms:
    """Give ``div(a, b)``. Coefficients can move out of it because ``div(a, 0)`` is 0."""
    if not a or not b:
        return {}
    if _is_constant(b):
        return add({}, a, 1 / b[()])
    ((top, c),), ((bottom, d),) = _factored(a).items(), _factored(b).items()
    return {(Operation("div", as_product(1.0, top), as_product(1.0, bottom)),): c / d}


def as_product(coefficient: float, product: Product) -> Expression:
    """Write one term."""
    factors = product if product and coefficient == 1 else (coefficient, *product)
    return reduce(lambda left, right: Operation("*", left, right), factors)


def as_sum(terms: Terms) -> Expression:
    """Write terms in their order, but the constant last."""
    (first, c), *others = sorted(terms.items(), key=lambda term: not term[0])
    total = as_product(c, first)
    for product, c in others:
        total = Operation("+" if c > 0 else "-", total, as_product(abs(c), product))
    return total


def _is_constant(terms: Terms) -> bool:
    return not any(terms)


def _factored(terms: Terms) -> Terms:
    """Turn a sum into one term: a coefficient times a sum that starts with a coefficient of 1."""
    if len(terms) == 1:
        return terms
    lead = next(c for product, c in terms.items() if product)
    return {(as_sum({product: c / lead for product, c in terms.items()}),): lead}
