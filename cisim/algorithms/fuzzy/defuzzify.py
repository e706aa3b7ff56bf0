"""From a fuzzy set, given as grades μ at rising points y, to one number."""

from typing import Literal, get_args

import numpy as np

from cisim.aliases import Floats
from cisim.maths.compiled import kernel

Defuzzifier = Literal[
    "centroid",
    "bisector",
    "mean-of-maxima",
    "smallest-of-maxima",
    "largest-of-maxima",
    "weighted-average",
    "weighted-sum",
]
DEFUZZIFIERS = get_args(Defuzzifier)
CENTROID, BISECTOR, MEAN_OF_MAXIMA, SMALLEST_OF_MAXIMA, LARGEST_OF_MAXIMA = range(5)

NEARLY = 1 - 1e-10  # Rounding must not break up a flat top, nor decide between two equal halves.


@kernel(fastmath={"reassoc"})  # Adding in any order lets the processor add several grades at once.
def sums(y: Floats, mu: Floats) -> tuple[float, float]:
    """Σ y·μ and Σ μ."""
    moment, area = 0.0, 0.0
    for i in range(len(y)):
        moment += y[i] * mu[i]
        area += mu[i]
    return moment, area


@kernel
def bisector(y: Floats, mu: Floats, area: float) -> float:
    """The first point at which half of the area has been passed."""
    passed = 0.0
    for i in range(len(y)):
        passed += mu[i]
        if 2 * passed >= NEARLY * area:
            return y[i]
    return y[-1]


@kernel
def maxima(y: Floats, mu: Floats) -> tuple[float, float, float]:
    """The smallest, the mean and the largest of the points with the highest grade."""
    top = 0.0
    for i in range(len(y)):
        top = max(top, mu[i])
    smallest, total, largest, found = np.inf, 0.0, -np.inf, 0
    for i in range(len(y)):
        if mu[i] >= NEARLY * top:
            smallest, total, largest, found = min(smallest, y[i]), total + y[i], y[i], found + 1
    return smallest, total / found, largest


@kernel
def defuzzify(points: Floats, grades: Floats, method: int) -> Floats:
    """One number per row of `grades`, or NaN for an empty set. `points` has a row for each, or one for all."""
    crisp = np.empty(len(grades))
    for row in range(len(grades)):
        y, mu = points[min(row, len(points) - 1)], grades[row]
        moment, area = sums(y, mu)
        if area == 0:
            crisp[row] = np.nan
        elif method == CENTROID:
            crisp[row] = moment / area
        elif method == BISECTOR:
            crisp[row] = bisector(y, mu, area)
        else:
            smallest, mean, largest = maxima(y, mu)
            crisp[row] = mean if method == MEAN_OF_MAXIMA else smallest if method == SMALLEST_OF_MAXIMA else largest
    return crisp
