"""Whether a family of classifiers can give points a labelling, decided exactly and with the evidence either way."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cisim.aliases import Bools, Floats


@dataclass(frozen=True)
class Verdict:
    possible: bool
    witness: Floats
    """A half-space's weights, bias first; or a box's lowest corner and then its highest. Zeros if there is none."""
    evidence: Floats
    """A number per point. For a half-space: w·x + b, or if there is none, the point's share in a blend of + points that
    equals a blend of − points. For a box: 1 for each − point that is caught inside it."""


def fit_box(X: Floats, plus: Bools) -> Verdict:
    """Every box that holds the + points holds the smallest one, so that is the only one to try."""
    if not plus.any():
        return Verdict(True, np.zeros(2 * X.shape[1]), np.zeros(len(X)))
    low, high = X[plus].min(axis=0), X[plus].max(axis=0)
    caught = ~plus & ((low <= X) & (high >= X)).all(axis=1)
    return Verdict(not caught.any(), np.append(low, high), caught.astype(float))


class HalfSpaces:
    """Separates points by a linear program in whole numbers, so three points on a line are never "almost" on it.

    A coordinate stands for the decimal that it prints as: (0.1, 0.2), (0.2, 0.4) and (0.3, 0.6) are collinear.
    """

    def __init__(self, X: Floats) -> None:
        exact = [[Fraction(repr(value)) for value in column] for column in X.T.tolist()]
        self.units = [1, *(math.lcm(*(value.denominator for value in column)) for column in exact)]
        whole = [[int(value * unit) for value in column] for column, unit in zip(exact, self.units[1:], strict=True)]
        self.columns = [[1] * len(X), *whole]

    def fit(self, plus: Bools) -> Verdict:
        """Maximise Σλ over λ ≥ 0, with Σλy = 0 and each feature's |Σλy·x| at most that feature's range.

        If Σλ has no limit, a direction in which it grows is a blend of + points equal to a blend of − points.
        Otherwise the constraints' prices are weights with y·(w·x + b) ≥ 1: this is the dual of a widest margin.
        """
        signs = [1 if label else -1 for label in plus]
        rows = [
            [*(side * y * x for y, x in zip(signs, column, strict=True)), max(column) - min(column)]
            for column in self.columns
            for side in (1, -1)
        ]
        bounded, found = simplex(rows)
        if not bounded:
            shares = [float(Fraction(2 * weight, sum(found))) for weight in found]
            return Verdict(False, np.zeros(len(self.columns)), np.array(shares))
        w = [up - down for up, down in zip(found[::2], found[1::2], strict=True)]
        in_units = [weight * unit for weight, unit in zip(w, self.units, strict=True)]
        scale = max(map(abs, in_units[1:])) or abs(in_units[0])
        values = [sum(map(int.__mul__, w, point)) / scale for point in zip(*self.columns, strict=True)]
        return Verdict(True, np.array([weight / scale for weight in in_units]), np.array(values))


def simplex(rows: list[list[int]]) -> tuple[bool, list[int]]:
    """Maximise Σλ over λ ≥ 0 subject to a·λ ≤ b for each row (a..., b), where b ≥ 0.

    Returns (True, the rows' prices) or (False, a direction of endless growth), each up to a positive factor. Bland's
    rule prevents cycling, and dividing by the previous pivot keeps every entry whole (Edmonds).
    """
    n = len(rows[0]) - 1
    table = [*rows, [-1] * n + [0]]
    outside, basis, previous = list(range(n)), list(range(n, n + len(rows))), 1
    while rising := [c for c in range(n) if table[-1][c] < 0]:
        c = min(rising, key=outside.__getitem__)
        blocking = [r for r in range(len(rows)) if table[r][c] > 0]
        if not blocking:
            direction = {name: -table[r][c] for r, name in enumerate(basis)} | {outside[c]: previous}
            return False, [direction.get(name, 0) for name in range(n)]
        r = blocking[0]
        for other in blocking[1:]:
            if (table[other][n] * table[r][c], basis[other]) < (table[r][n] * table[other][c], basis[r]):
                r = other
        lead, pivot = table[r], table[r][c]
        for k, row in enumerate(table):
            if k != r:
                factor = row[c]
                table[k] = [(pivot * own - factor * led) // previous for own, led in zip(row, lead, strict=True)]
                table[k][c] = -factor
        table[r] = [*lead[:c], previous, *lead[c + 1 :]]
        outside[c], basis[r], previous = basis[r], outside[c], pivot
    prices = dict(zip(outside, table[-1][:n], strict=True))
    return True, [prices.get(n + r, 0) for r in range(len(rows))]
