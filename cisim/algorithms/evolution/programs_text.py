"""Trees in writing: as they stand, and multiplied out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cisim.algorithms.evolution.programs_trees import ADD, DIVIDE, LEAF, MULTIPLY, SUBTRACT, Trees, end_of
from cisim.aliases import Floats
from cisim.core.explanation import num

FUNCTION_NAMES = ("", "+", "−", "∗", "÷", "sin", "cos", "exp", "ln", "√")  # In a tree, × would be taken for x.
MOST_TERMS = 30
_POWERS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Polynomial = dict[tuple[int, ...], float]
"""From each term's powers of the features, which may be negative, to its coefficient."""


def written(tree: Trees, names: Sequence[str], node: int = 0) -> str:
    """The subtree at `node`, with only the brackets that it needs. `names` has one for each symbol."""
    stack: list[tuple[str, int]] = []  # The text, and how tightly it binds.
    for symbol in tree[node : end_of(tree, node)][::-1].tolist():
        if symbol >= LEAF:
            stack.append((names[symbol], 0 if names[symbol].startswith("−") else 3))
        elif symbol > DIVIDE:
            stack.append((f"{names[symbol]}({stack.pop()[0]})", 3))
        else:
            binds = 1 if symbol <= SUBTRACT else 2
            (left, left_binds), (right, right_binds) = stack.pop(), stack.pop()
            left = f"({left})" if left_binds < binds else left
            right = f"({right})" if right_binds < binds + (symbol != ADD) else right
            stack.append((left + {MULTIPLY: "·", DIVIDE: "/"}.get(symbol, f" {names[symbol]} ") + right, binds))
    return stack[0][0]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def expand(tree: Trees, constants: Floats, features: Sequence[int], a: float, b: float) -> Polynomial | None:
    """a + b·tree as a sum of powers of `features`, or None if it is no short one."""
    one = (0,) * len(features)
    stack: list[Polynomial] = []
    for symbol in tree[tree > 0][::-1].tolist():
        found: Polynomial | None = None
        if symbol >= LEAF + len(constants):
            found = {tuple(int(j == symbol - LEAF - len(constants)) for j in features): 1.0}
        elif symbol >= LEAF:
            found = _sum({one: float(constants[symbol - LEAF])}, {})
        elif symbol <= DIVIDE:
            found = _combine(symbol, stack.pop(), stack.pop(), one)
        if found is None or len(found) > MOST_TERMS:
            return None
        stack.append(found)
    return _sum({one: a}, stack[0], b)


def _combine(symbol: int, left: Polynomial, right: Polynomial, one: tuple[int, ...]) -> Polynomial | None:
    if symbol <= SUBTRACT:
        return _sum(left, right, 1.0 if symbol == ADD else -1.0)
    if symbol == DIVIDE:
        if not right or left == right:
            return {one: 1.0}
        if len(right) > 1:
            return None if left else {}
        right = {tuple(-power for power in powers): 1 / c for powers, c in right.items()}
    product: Polynomial = defaultdict(float)
    for p, c in left.items():
        for q, d in right.items():
            product[tuple(i + j for i, j in zip(p, q, strict=True))] += c * d
    return _sum(product, {})


def _sum(left: Polynomial, right: Polynomial, factor: float = 1.0) -> Polynomial:
    total = {powers: left.get(powers, 0.0) + factor * right.get(powers, 0.0) for powers in left | right}
    return {powers: c for powers, c in total.items() if c != 0}


def value_of(polynomial: Polynomial, X: Floats) -> Floats:
    with np.errstate(all="ignore"):
        terms = (c * (X ** np.array(powers, dtype=float)).prod(axis=1) for powers, c in polynomial.items())
        return sum(terms, np.zeros(len(X)))


def polynomial_text(polynomial: Polynomial, names: Sequence[str]) -> str:
    text = ""
    for powers, c in sorted(polynomial.items(), key=lambda term: (sum(term[0]), term[0]), reverse=True):
        factors = [name + str(p).translate(_POWERS) * (p != 1) for name, p in zip(names, powers, strict=True) if p]
        if num(abs(c)) != "1" or not factors:
            factors.insert(0, num(abs(c)))
        text += ((" − " if c < 0 else " + ") if text else "−" * (c < 0)) + "·".join(factors)
    return text or "0"
