"""The design matrix: a 1 and the polynomial terms of each row, and its coefficients in the data's own units.

Terms come by degree, pure powers first: 1, x₁, x₂, x₁², x₂², x₁x₂. With scaling they are made of the scaled features
and then scaled themselves, which keeps high powers apart. Multiplying out gives the polynomial in raw features.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import sub
from cisim.data.scaling import Scaler
from cisim.errors import Problem

MOST_TERMS = 2_000
MOST_CELLS = 30_000_000
LARGEST = 1e100
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

Term = tuple[int, ...]
"""The features that are multiplied: (0, 0, 1) is x₁²x₂."""


class Design:
    def __init__(self, Z: Floats, scaler: Scaler, scaling: str, degree: int, rows: int) -> None:
        """`Z` is the training rows as `scaler` left them; `rows` counts the test rows too."""
        d = Z.shape[1]
        size = comb(d + degree, degree)
        if size > MOST_TERMS + 1 or size * rows > MOST_CELLS:
            raise Problem(
                f"Degree {degree} gives {size - 1:,} terms for each of {rows:,} rows, and the limits are "
                f"{MOST_TERMS:,} terms and {MOST_CELLS:,} cells. Use fewer features or a lower degree.",
                {"degree": 1} if degree > 1 else None,
            )
        self.terms: list[Term] = [()]
        for power in range(1, degree + 1):
            self.terms += sorted(combinations_with_replacement(range(d), power), key=lambda term: len(set(term)))
        self._index = {term: i for i, term in enumerate(self.terms)}
        self._features, self.degree, self.scaled = scaler, degree, scaling != "none"

        powers = self._powers(Z)
        if np.abs(powers).max() >= LARGEST:
            raise Problem(f"At degree {degree} the terms pass 1e100. Scale the features.", {"scaling": "standard"})
        self._terms = Scaler.fit(powers[1:].T, scaling if degree > 1 else "none")
        # A scaled term that never varies is only rounding error, which the fit must not blow up into a feature.
        varies = np.ptp(powers, axis=1) > 1e-9
        self.idle = [i for i, term in enumerate(self.terms) if self.scaled and term and not varies[i]]
        self.idle += [i for i, term in enumerate(self.terms) if self.scaled and not all(varies[j + 1] for j in term)]
        self.X = self._scale(powers)
        """(terms, m): the design matrix, transposed so that each term's values lie together."""
        self._to_raw = self._substitution(1 / scaler.span, -scaler.offset / scaler.span)

    def _powers(self, Z: Floats) -> Floats:
        powers = np.empty((len(self.terms), len(Z)))
        powers[0], powers[1 : Z.shape[1] + 1] = 1, np.clip(Z.T, -LARGEST, LARGEST)
        for i in range(Z.shape[1] + 1, len(self.terms)):
            term = self.terms[i]
            np.clip(powers[self._index[term[:-1]]] * powers[term[-1] + 1], -LARGEST, LARGEST, out=powers[i])
        return powers

    def _scale(self, powers: Floats) -> Floats:
        if self.scaled and self.degree > 1:
            powers[1:] = (powers[1:] - self._terms.offset[:, None]) / self._terms.span[:, None]
        powers[self.idle] = 0
        return powers

    def __call__(self, Z: Floats) -> Floats:
        """(terms, rows) for other scaled rows."""
        return self._scale(self._powers(Z))

    def _substitution(self, a: Floats, b: Floats) -> Floats | None:
        """Row i is term i of a·x + b, multiplied out in terms of x. None where the plain scaler does the job."""
        if self.degree == 1 or not self.scaled:
            return None
        lower = [term for term in self.terms if len(term) < self.degree]
        raised = [np.array([self._index[tuple(sorted((*term, j)))] for term in lower]) for j in range(len(a))]
        rows = np.eye(len(self.terms))
        with np.errstate(all="ignore"):
            for i, term in enumerate(self.terms[1:], 1):
                parent, j = rows[self._index[term[:-1]]], term[-1]
                rows[i] = b[j] * parent
                rows[i, raised[j]] += a[j] * parent[: len(lower)]
        if not (np.abs(rows) < 1e150).all():
            raise Problem(f"In these units θ would overflow at degree {self.degree}. Lower it.", {"degree": 1})
        return rows

    def to_raw(self, w: Floats) -> Floats:
        """θ in the data's units, from the coefficients of the design matrix (along the last axis)."""
        if not self.scaled:
            return w.copy()
        if self._to_raw is None:
            return self._features.unscale_weights(w)
        return self._terms.unscale_weights(w) @ self._to_raw

    def from_raw(self, theta: Floats) -> Floats:
        if not self.scaled:
            return theta.copy()
        back = self._substitution(self._features.span, self._features.offset)
        w = self._features.scale_weights(theta) if back is None else self._terms.scale_weights(theta @ back)
        w[..., self.idle] = 0
        return w

    def names(self, features: Sequence[str] = ()) -> list[str]:
        """The terms as text, in x or x₁, x₂, … unless `features` are given."""
        d = len(self._features.span)
        letters = features or (["x"] if d == 1 else [f"x{sub(j + 1)}" for j in range(d)])
        return [
            ("·" if features else "").join(
                letters[j] + (str(n).translate(_POWERS) if n > 1 else "") for j, n in Counter(term).items()
            )
            or "1"
            for term in self.terms
        ]
