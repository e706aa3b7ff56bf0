"""From mathematics as it is written, `x² − 2x sin y`, to Python's expression syntax, `v0 ** 2 - 2 * v0 * sin(v1)`.

Only tokens made here reach the result, so nothing that was typed is passed on as it stands.
"""

import math
import re
from collections.abc import Collection, Sequence

from cisim.errors import Problem, unknown

DEEPEST = 40
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
COMPARISONS = ("<=", ">=", "==")

_SIGNS = {"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/", "√": " sqrt ", "π": " π ", "≤": "<=", "≥": ">="}
_PLAIN = str.maketrans(_SIGNS | dict(zip("₀₁₂₃₄₅₆₇₈₉[]{}", "0123456789()()", strict=True)))
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SYNONYMS = {"**": "^", "<": "<=", ">": ">=", "=": "=="}
_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d_]\w*|\*\*|[<>=]=|\S")
_BETWEEN = ("+", "-", "*", "/", ",", *COMPARISONS)


class Speller:
    """Variable i of `variables` is spelt `vi`. If none are given, they are collected in order of appearance."""

    def __init__(self, text: str, functions: Collection[str], variables: Sequence[str] | None) -> None:
        self.functions = functions
        self.open = variables is None
        self.variables = list(variables or ())
        text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text).translate(_PLAIN)
        self.tokens = [part for token in _TOKEN.findall(text) for part in self._split(_SYNONYMS.get(token, token))]
        self.at = 0

    def python(self) -> str:
        return self._sequence("", 0)

    def _split(self, token: str) -> list[str]:
        """A word may be several names run together: `xy`, `xsinx`."""
        names = [*self.variables, *self.functions, *CONSTANTS]
        if not token[0].isalpha() or token in names:
            return [token]
        if self.open and re.fullmatch(r"\w_?[0-9]*", token):
            return [token.replace("_", "")]
        if token.lower() in names:
            return [token.lower()]
        pieces = [*map(re.escape, sorted(names, key=len, reverse=True)), *(["[xyz][0-9]*"] if self.open else [])]
        parts = re.findall("|".join(pieces), token)
        if "".join(parts) != token:
            raise unknown("name", token[:30], [*(self.variables or "xyz"), "pi", "e", *self.functions])
        return parts

    @property
    def _next(self) -> str:
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def _take(self) -> str:
        token = self._next
        self.at += 1
        return token

    def _sequence(self, closer: str, depth: int) -> str:
        """Operands and the signs between them, up to `closer`. Two operands side by side are multiplied."""
        parts = [self._operand(depth)]
        while self._next != closer:
            if not self._next:
                raise Problem(f"A closing {closer} is missing.")
            if self._next == ")":
                raise Problem("A closing | is missing." if closer else "A ) has no ( to match.")
            if _is_number(self._next) and _is_number(self.tokens[self.at - 1]):
                raise Problem(f"A sign is missing between {self.tokens[self.at - 1]} and {self._next}.")
            parts += [self._take() if self._next in _BETWEEN else "*", self._operand(depth)]
        self.at += 1
        return " ".join(parts)

    def _operand(self, depth: int) -> str:
        if depth > DEEPEST:
            raise Problem(f"It is nested more than {DEEPEST} deep.")
        if self._next in ("+", "-"):
            return self._take() + self._operand(depth + 1)
        return self._atom(depth + 1) + self._power(depth + 1)

    def _power(self, depth: int) -> str:
        if self._next != "^":
            return ""
        self.at += 1
        return f" ** {self._operand(depth)}"

    def _atom(self, depth: int) -> str:
        token = self._take()
        if token == "(":
            return f"({self._sequence(')', depth)})"
        if token == "|":
            return f"abs({self._sequence('|', depth)})"
        if _is_number(token):
            if not math.isfinite(float(token)):
                raise Problem(f"The number {token[:30]} is too large.")
            return repr(float(token))
        if not token:
            raise Problem("It ends where a number or a name should follow.")
        if not token[0].isalpha():
            raise Problem(f"It has {token!r} where a number or a name should be.")
        if token not in self.variables:
            if token in CONSTANTS:
                return repr(CONSTANTS[token])
            if token in self.functions:
                return self._call(token, depth)
            if token in ("f", "g", "h") and self._next == "(":
                raise unknown("function", token, self.functions)
            self.variables.append(token)
        return f"v{self.variables.index(token)}"

    def _call(self, function: str, depth: int) -> str:
        """Without brackets the argument runs to the next sign or function: `sin 2x cos y` is sin(2x)·cos(y)."""
        power = self._power(depth)
        if "-" in power:
            raise Problem(f"{function}⁻¹ could mean two things. Write 1/{function}(x), or the inverse by its name.")
        if self._next == "(":
            self.at += 1
            return f"({function}({self._sequence(')', depth)}){power})"
        factors = [self._operand(depth)]
        # A root sign covers one operand only: √2x is √2·x.
        while function != "sqrt" and self._next[:1].isalpha() and self._next not in self.functions:
            factors.append(self._operand(depth))
        return f"({function}({' * '.join(factors)}){power})"


def _is_number(token: str) -> bool:
    return re.match(r"\.?[0-9]", token) is not None
