"""What a step says about itself, and how its numbers are written."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Phase:
    """A part of a step that is explained on its own. All of it is plain text, never markup."""

    name: str
    """A short command, which the Next button shows: "Move centroids"."""
    line: int | None
    """The line of the pseudocode to light, from 0."""
    sentence: str
    formulas: tuple[str, ...] = ()
    """Up to three lines of "formula = numbers = result"."""
    applied: bool = True
    """False while the step's change is still to come, so that plots show the state before it."""
    focus: Any = None
    """Anything that the view needs in order to highlight what the sentence speaks of."""

    def __str__(self) -> str:
        return "\n".join([f"{self.name}: {self.sentence}", *(f"    {line}" for line in self.formulas)])


@dataclass(frozen=True)
class Notice:
    """Why a run stopped or what is wrong with it: the cause and the remedy."""

    text: str
    warning: bool = True
    fix: Mapping[str, object] = field(default_factory=dict)
    """Parameter values that would help; the window offers them as a button."""


def num(value: float | np.number[Any], digits: int = 4) -> str:
    """A number with `digits` significant digits and a true minus sign."""
    value = float(value)
    if value != value:
        return "undefined"
    text = f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("inf", "∞").replace("-", "−")


def term(value: float | np.number[Any], digits: int = 4) -> str:
    """A number as an operand: in brackets if it is negative."""
    return f"({num(value, digits)})" if value < 0 else num(value, digits)


def listed(items: Iterable[str], separator: str = ", ", most: int = 6) -> str:
    """Items joined, with the middle of a long list left out."""
    parts = list(items)
    return separator.join(parts if len(parts) <= most else [*parts[: most - 2], "…", parts[-1]])


def vec(values: Iterable[float], digits: int = 4, most: int = 6) -> str:
    return f"({listed((num(value, digits) for value in values), most=most)})"


def dot(a: Iterable[float], b: Iterable[float], most: int = 5) -> str:
    """A scalar product written out: 0.8·1 + (−0.6)·2."""
    return listed((f"{term(p)}·{term(q)}" for p, q in zip(a, b, strict=True)), " + ", most)


def sub(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)


def count(n: int, noun: str, plural: str = "") -> str:
    regular = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{n:,} {noun if n == 1 else plural or regular}"
