"""Bipolar patterns and what both memories do with them. A unit is +1, −1, or 0 while its value is unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from cisim.aliases import Floats, Ints
from cisim.core.explanation import count
from cisim.core.learner import checked_rows
from cisim.core.params import param
from cisim.errors import Problem
from cisim.maths.chance import arrange, stream

MOST_UNITS, MOST_PATTERNS = 400, 100

Rows = tuple[tuple[Annotated[int, Field(ge=-1, le=1)], ...], ...]
Signal = tuple[Annotated[float, Field(ge=-1, le=1)], ...]


def threshold(net: Floats, old: Floats) -> Floats:
    """The sign of each net. At a net of 0 a unit keeps its value."""
    return np.where(net == 0, old, np.sign(net))


def hamming(patterns: Floats, state: Floats) -> Ints:
    """How many units of `state` lack the sign that they have in each pattern."""
    distances: Ints = (patterns != np.sign(state)).sum(axis=-1)
    return distances


@dataclass(frozen=True)
class Match:
    """The stored pattern, or complement of one, that is nearest to a state."""

    index: int
    complement: bool
    distance: int

    def name(self, noun: str) -> str:
        return f"{'the complement of ' * self.complement}{noun} {self.index + 1}"


def nearest(patterns: Floats, kept: Sequence[int], state: Floats) -> Match | None:
    """Among the rows `kept`. On a tie a pattern comes before a complement."""
    if not kept:
        return None
    distances = np.array([hamming(sign * patterns[list(kept)], state) for sign in (1, -1)])
    complement, place = divmod(int(distances.argmin()), len(kept))
    return Match(kept[place], bool(complement), int(distances.min()))


def match_metrics(match: Match | None) -> dict[str, float]:
    """`recalled` is k on pattern k, −k on its complement, and 0 anywhere else."""
    if match is None:
        return {"recalled": 0}
    number = (match.index + 1) * (-1 if match.complement else 1)
    return {"recalled": 0 if match.distance else number, "distance": match.distance}


def shuffled(n: int, seed: int, branch: int) -> Ints:
    order = np.zeros(n, np.int64)
    arrange(order, True, stream(seed, branch))
    return order


def noisy(pattern: Floats, share: float, seed: int) -> Floats:
    """With that share of its units flipped. More noise flips the same units and then some."""
    flipped = pattern.copy()
    flipped[shuffled(len(pattern), seed, 0)[: round(share * len(pattern))]] *= -1
    return flipped


def columns_for(units: int, asked: int | None, name: str) -> int:
    """The width of the grid that a layer is drawn on: as asked, or else the squarest that it fills."""
    if asked is None:
        return next(width for width in range(math.isqrt(units - 1) + 1, units + 1) if units % width == 0)
    if units % asked:
        raise Problem(f"{name} must divide the {count(units, 'unit')} into whole rows.", {name: None})
    return asked


def checked_patterns(rows: Sequence[Sequence[int]], name: str) -> Floats:
    if (
        not 1 <= len(rows) <= MOST_PATTERNS
        or len({len(row) for row in rows}) != 1
        or not 0 < len(rows[0]) <= MOST_UNITS
    ):
        needs = f"1 to {MOST_PATTERNS} rows of one length, from 1 to {MOST_UNITS}"
        raise Problem(f"{name} needs {needs}, such as 1, -1, 1; -1, -1, 1.", {name: None})
    patterns = np.array(rows, float)
    if not patterns.all():
        raise Problem(
            f"{name} must be bipolar: write -1 in place of 0.", {name: np.where(patterns > 0, 1, -1).tolist()}
        )
    return patterns


def checked_start(values: Sequence[float], units: int, name: str, bipolar: bool = True) -> Floats:
    if len(values) != units:
        raise Problem(f"{name} needs {count(units, 'value')}, one per unit, not {len(values)}.", {name: None})
    if bipolar and not set(values) <= {-1, 0, 1}:
        raise Problem(f"Each value of {name} must be 1, -1, or 0 for unknown.", {name: None})
    return np.array(values, float)


def checked_cues(X: ArrayLike, units: int) -> Floats:
    cues = checked_rows(X, units)
    if not np.isin(cues, (-1, 0, 1)).all():
        raise Problem("Each value of a cue must be 1, -1, or 0 for unknown.")
    return cues


def cue_index(cue: int, stored: int, noun: str) -> int:
    if cue > stored:
        raise Problem(f"There is no {noun} {cue} to use as the cue: the last is {stored}.", {"cue": 1})
    return cue - 1


def cue_param(noun: str) -> Any:
    help = f"The number of the stored {noun} that recall starts from. A click on its heading chooses it too."
    return param(1, "Cue", help, low=1, high=MOST_PATTERNS)


def noise_param(default: float) -> Any:
    help = "The share of the cue's units that are flipped. New seed flips others."
    return param(default, "Noise", help, low=0, high=1, slider=(0, 1))


def columns_param(label: str) -> Any:
    return param(None, label, "The width of the grid that the units are drawn on.", low=1, high=MOST_UNITS, more=True)
