"""Typed formulas and constraints, computed with numpy.

    Formula("x² − y³ + 2x sin y")(X)                             one value per row of X
    Constraints("1 ≤ x³ − cos y + y² ≤ 5", ["x", "y"]).violation(X)

Experiment files travel between people, so the text is never run. It is parsed, and only the nodes and functions
listed here become calls to numpy. Every number is a float, so that `9^9^9` is infinite at once.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from cisim.aliases import Floats
from cisim.errors import Problem
from cisim.maths.spelling import Speller

LONGEST = 1000
"""Characters."""
MOST_LEVELS = 200
"""Of the parsed tree, where a sum of n terms has n levels."""
EQUAL_WITHIN = 1e-3
"""How closely an equality has to hold. No search would meet one exactly."""

FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt", "cbrt")},
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "abs", "sign", "floor", "ceil", "mod")},
    **{name: getattr(np, name) for name in ("arcsin", "arccos", "arctan", "asin", "acos", "atan")},
    **{"ln": np.log, "tg": np.tan, "round": np.rint, "min": np.minimum, "max": np.maximum},
}
_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}

Term = Callable[[Floats], Any]
"""Given one row per variable, a value per column, or a single value if it uses no variable."""


class Formula:
    """A function of `variables`. Left out, they are the letters it uses, in order: x, y, z or x1, x2, …, x10."""

    def __init__(self, text: str, variables: Sequence[str] | None = None) -> None:
        with _reading(text):
            self.text = re.sub(r"^\s*\w\s*(\([\w\s,]*\)\s*)?=(?!=)", "", text).strip()  # Drops "f(x) =".
            tree, found = _parse(self.text, variables)
            self.variables = tuple(sorted(found, key=_natural) if variables is None else variables)
            self._term = _build(tree, [self.variables.index(name) for name in found])

    def __call__(self, X: Floats) -> Floats:
        """The value at each row of X, (points, variables). It is NaN or infinite where the formula is undefined."""
        values = np.empty(len(X))
        with np.errstate(all="ignore"):
            values[:] = self._term(X.T)
        return values


class Constraints:
    """Comparisons, chained or separated by `;`, `,` or `and`. A strict one counts as ≤ or ≥."""

    def __init__(self, text: str, variables: Sequence[str]) -> None:
        self.text = text.strip()
        self._chains: list[tuple[list[Term], list[ast.cmpop]]] = []
        with _reading(text):
            tree, _ = _parse(re.sub(r"[;\n]|\band\b", ",", self.text).strip(", "), variables)
            for chain in tree.elts if isinstance(tree, ast.Tuple) else [tree]:
                if not isinstance(chain, ast.Compare):
                    raise Problem("Each constraint needs ≤, ≥ or =, as in 1 <= x + y <= 5. Decimals take a point.")
                sides = [_build(side, range(len(variables))) for side in (chain.left, *chain.comparators)]
                self._chains.append((sides, chain.ops))

    def violation(self, X: Floats) -> Floats:
        """By how much each row of X misses, summed over the comparisons: 0 if it is feasible, NaN if undefined."""
        with np.errstate(all="ignore"):
            return sum((np.maximum(excess, 0) for excess in self._excesses(X)), np.zeros(len(X)))

    def excess(self, X: Floats) -> Floats:
        """The largest miss, which is negative inside the feasible region and so crosses 0 at its edge."""
        with np.errstate(all="ignore"):
            return reduce(np.maximum, self._excesses(X), np.full(len(X), -np.inf))

    def _excesses(self, X: Floats) -> Iterator[Floats]:
        for sides, signs in self._chains:
            for sign, (left, right) in zip(signs, pairwise(side(X.T) for side in sides), strict=True):
                excess = right - left if isinstance(sign, ast.GtE) else left - right
                yield abs(excess) - EQUAL_WITHIN if isinstance(sign, ast.Eq) else excess


@contextmanager
def _reading(text: str) -> Iterator[None]:
    """Say which text a problem is about."""
    try:
        if len(text) > LONGEST:
            raise Problem(f"It is longer than {LONGEST:,} characters.")
        yield
    except Problem as problem:
        shown = text if len(text) <= 40 else text[:39] + "…"
        raise Problem(f"Cannot read {shown!r}. {problem}") from None


def _parse(text: str, variables: Sequence[str] | None) -> tuple[ast.expr, list[str]]:
    if not text:
        raise Problem("It is empty.")
    speller = Speller(text, FUNCTIONS, variables)
    try:
        return ast.parse(speller.python(), mode="eval").body, speller.variables
    except (SyntaxError, RecursionError, MemoryError):
        raise Problem("It is too deeply nested.") from None


def _build(node: ast.expr, rows: Sequence[int], level: int = 0) -> Term:
    """The allow-list. `rows[i]` is where the variable spelt `vi` will be found."""
    if level > MOST_LEVELS:
        raise Problem(f"It chains more than {MOST_LEVELS} operations.")
    match node:
        case ast.Constant(value=float(number)):
            constant = np.float64(number)
            return lambda values: constant
        case ast.Name(id=name):
            row = rows[int(name[1:])]
            return lambda values: values[row]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            function, operands = _OPERATORS[type(op)], [operand]
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            function, operands = _OPERATORS[type(op)], [left, right]
        case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]) if name in FUNCTIONS:
            function = FUNCTIONS[name]
            if len(operands) != function.nin and not (name in ("min", "max") and len(operands) > 2):
                wanted = "one argument" if function.nin == 1 else "two arguments"
                raise Problem(f"{name} takes {wanted}, not {len(operands)}. Decimals take a point.")
        case ast.Compare():
            raise Problem("It has a comparison where a value should be.")
        case _:
            raise Problem("A comma belongs only between a function's arguments. Decimals take a point: 0.5.")
    terms = [_build(operand, rows, level + 1) for operand in operands]
    first, last = terms[0], terms[-1]
    if len(terms) == 1:
        return lambda values: function(first(values))
    if len(terms) == 2:
        return lambda values: function(first(values), last(values))
    return lambda values: reduce(function, (term(values) for term in terms))


def _natural(name: str) -> tuple[str, int]:
    return name[0], int(name[1:] or -1)
