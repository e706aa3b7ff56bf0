"""The function to optimise: a preset or a typed formula, with its domain, goal and constraints."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import count, listed, num
from cisim.errors import Problem, unknown
from cisim.maths.formula import Constraints, Formula

MOST_VARIABLES = 50


@dataclass(frozen=True)
class Preset:
    formula: str
    domain: tuple[float, ...] = (-5, 5)
    goal: str = "max"
    constraints: str = "none"


PRESETS = {
    "waves": Preset("x sin(10πx) + 1", (-1, 2)),
    "parabola": Preset("x²", (0, 31)),
    "constrained": Preset("x² − y³ + 2x sin y", (-3, 3), constraints="1 ≤ x³ − cos y + y² ≤ 5"),
    "peaks": Preset("3(1 − x)² exp(−x² − (y + 1)²) − 10(x/5 − x³ − y⁵) exp(−x² − y²) − exp(−(x + 1)² − y²)/3", (-3, 3)),
    "ripples": Preset("21.5 + x sin(4πx) + y sin(20πy)", (-3, 12.1, 4.1, 5.8)),
    "sphere": Preset("x² + y²", (-5.12, 5.12), "min"),
    "himmelblau": Preset("(x² + y − 11)² + (x + y² − 7)²", (-5, 5), "min"),
    "rastrigin": Preset("20 + x² − 10 cos(2πx) + y² − 10 cos(2πy)", (-5.12, 5.12), "min"),
    "rosenbrock": Preset("100(y − x²)² + (1 − x)²", (-2.048, 2.048), "min"),
}


class Objective:
    def __init__(self, function: str, domain: Sequence[float] | None, goal: str, constraints: str | None) -> None:
        """A preset supplies whatever is None or "auto"."""
        name = function.strip().lower()
        preset = PRESETS.get(name, Preset(function))
        try:
            self.f = Formula(preset.formula)
        except Problem:
            if re.fullmatch(r"[a-z-]{4,30}", name) and difflib.get_close_matches(name, PRESETS):
                raise unknown("preset function", name, PRESETS) from None
            raise
        if not self.f.variables:  # A constant is a flat function of x.
            self.f = Formula(preset.formula, ["x"])
        self.names = self.f.variables
        if len(self.names) > MOST_VARIABLES:
            raise Problem(f"The function has {len(self.names)} variables, and the limit is {MOST_VARIABLES}.")
        self.low, self.high = self._limits(domain or preset.domain)
        self.maximise = (preset.goal if goal == "auto" else goal) == "max"
        typed = (preset.constraints if constraints is None else constraints).strip()
        self.constraints = None if typed.lower() in ("", "none") else Constraints(typed, self.names)

    def _limits(self, domain: Sequence[float]) -> tuple[Floats, Floats]:
        d = len(self.names)
        if len(domain) not in (2, 2 * d):
            each = f", or {2 * d}, a pair for each of {listed(self.names)}" if d > 1 else ""
            message = f"The domain has {count(len(domain), 'number')}. It needs 2, from and to{each}."
            raise Problem(message, {"domain": None})
        low, high = np.resize(np.array(domain, dtype=float), (d, 2)).T.copy()
        for name, a, b in zip(self.names, low, high, strict=True):
            if not (-1e100 <= a < b <= 1e100 and b - a >= 1e-100):
                message = f"The domain of {name} cannot be {num(a)} to {num(b)}: it must rise, and stay within ±1e100."
                raise Problem(message, {"domain": None})
        return low, high

    def violation(self, X: Floats) -> Floats:
        return np.zeros(len(X)) if self.constraints is None else self.constraints.violation(X)

    def __str__(self) -> str:
        return f"{'Maximise' if self.maximise else 'Minimise'} f = {self.f.text}"
