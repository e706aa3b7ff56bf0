"""Shattering, and the VC dimension (Vapnik and Chervonenkis, 1971).

A family of classifiers shatters n points if it can give them all 2ⁿ labellings. Its VC dimension h is the largest n for
which some n points are shattered. A step takes the next labelling, and finds a witness or shows that none exists.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cisim.algorithms.margins import risk
from cisim.algorithms.margins import vc_story as story
from cisim.algorithms.margins.witnesses import HalfSpaces, Verdict, fit_box
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Algorithm, Curve, State
from cisim.core.explanation import Notice, Phase
from cisim.core.params import Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem

MOST_POINTS = 10
MOST_FEATURES = 12
MOST_SAMPLES = 100_000


class ShatteringParams(Params):
    family: Literal["intervals", "half-planes", "rectangles", "half-spaces"] = param(
        "half-planes",
        "Family",
        "The classifiers. Intervals see the first feature; half-planes and axis-parallel rectangles the first two; "
        "half-spaces all of them.",
    )
    points: int | None = param(
        None, "Points", "Use only this many rows, from the top of the table.", low=1, high=MOST_POINTS, blank="all"
    )
    samples: int = param(
        100, "Samples N", "For the bound: the size of the training set.", low=1, high=MOST_SAMPLES, slider=(10, 10_000)
    )
    eta: float = param(
        0.05, "Risk η", "For the bound: it holds with probability 1 − η.", low=1e-12, high=1, slider=(0.001, 1)
    )
    noise: float = param(
        0.1, "Label noise", "For the measured errors: the share of labels flipped.", low=0, high=0.5, slider=(0, 0.5)
    )
    h: int | None = param(
        None, "Dimension h", "For the bound: another VC dimension to try.", low=1, high=10**6, blank="the family's"
    )


@dataclass(kw_only=True)
class ShatteringState(State):
    realised: Bools  # (2ⁿ,): which of the labellings tried so far have a witness
    witness: Floats  # this and `evidence` are the last step's Verdict
    evidence: Floats


class Shattering(Algorithm[ShatteringParams, ShatteringState]):
    Parameters = ShatteringParams
    takes = "points"
    example = "xor"
    keeps_place = True
    round_name = "labelling"
    pseudocode = (
        "place n points",
        "for each of the 2ⁿ labellings:",
        "    if a classifier gives it:",
        "        that is its witness",
        "    else it is impossible",
        "shattered if none is impossible",
    )
    curves = (Curve("realised", "realised", "Tally"), Curve("impossible", "impossible", "Tally"))
    data: Dataset

    def __init__(
        self, params: ShatteringParams, data: Dataset | None, seed: int, held_out: Bools | None = None
    ) -> None:
        if data is None or len(data) == 0:
            raise Problem("There are no points. Place a few with the Point tool.")
        super().__init__(params, data, seed)
        features = {"intervals": 1, "half-spaces": len(data.features)}.get(params.family, 2)
        self.X: Floats = data.X[: params.points, :features]
        self.n, self.d = self.X.shape
        if self.d < features:
            raise Problem(f"The family {params.family} needs two features; the data has one.", {"family": "intervals"})
        if self.n > MOST_POINTS:
            raise Problem(
                f"{self.n:,} points have too many labellings: the limit is {MOST_POINTS} points, which have "
                f"{2**MOST_POINTS:,}. Erase some, or set points to use only the first few.",
                {"points": 5},
            )
        if self.d > MOST_FEATURES:
            raise Problem(
                f"Half-spaces are decided in at most {MOST_FEATURES} dimensions, and the data has {self.d:,} features.",
                {"family": "half-planes"},
            )
        self.boxes = params.family in ("intervals", "rectangles")
        self.dimension = 2 * self.d if self.boxes else self.d + 1
        """The family's VC dimension."""
        self.h = params.h or self.dimension
        """The one that the bound uses."""
        self.labellings: int = 2**self.n
        self._half_spaces = HalfSpaces(self.X)
        self._verdicts: dict[int, Verdict] = {}

    def labelling(self, k: int) -> Bools:
        """Which points are + in labelling k, from 0: those whose bit of k is set."""
        plus: Bools = (k >> np.arange(self.n)) & 1 == 1
        return plus

    def decide(self, k: int) -> Verdict:
        if k not in self._verdicts:
            opposite = self.labellings - 1 - k
            if self.boxes:
                verdict = fit_box(self.X, self.labelling(k))
            elif k < opposite:
                verdict = self._half_spaces.fit(self.labelling(k))
            else:  # The other side of the same hyperplane.
                other = self.decide(opposite)
                verdict = Verdict(True, 0 - other.witness, -other.evidence) if other.possible else other
            self._verdicts[k] = verdict
        return self._verdicts[k]

    def start(self) -> ShatteringState:
        return ShatteringState(
            realised=np.zeros(self.labellings, bool), witness=np.zeros(self.dimension), evidence=np.zeros(self.n)
        )

    def opening(self, state: ShatteringState) -> Sequence[float]:
        return 0, 0

    def step(self, state: ShatteringState) -> Sequence[float]:
        verdict = self.decide(state.position)
        state.realised[state.position] = verdict.possible
        state.witness, state.evidence = verdict.witness.copy(), verdict.evidence.copy()
        state.round = state.position = state.position + 1
        if state.position == self.labellings:
            state.stop = "shattered" if state.realised.all() else "not shattered"
        realised = int(state.realised.sum())
        return realised, state.position - realised

    def planned_rounds(self) -> int:
        return self.labellings

    def errors(self, samples: int) -> tuple[float, float]:
        """The measured training and test error of this family on a synthetic task."""
        return risk.measure(self.boxes, self.d, samples, self.params.noise, self.seed)

    def metrics(self, state: ShatteringState) -> dict[str, float]:
        training_error, test_error = self.errors(self.params.samples)
        confidence, realised = risk.confidence(self.h, self.params.samples, self.params.eta), int(state.realised.sum())
        return {
            "labellings": self.labellings,
            "realised": realised,
            "impossible": state.position - realised,
            "shattered": realised == self.labellings,
            "vc_dimension": self.dimension,
            "confidence": confidence,
            "training_error": training_error,
            "test_error": test_error,
            "bound": training_error + confidence,
        }

    def variables(self, state: ShatteringState) -> Mapping[str, Array]:
        found: dict[str, Array] = {"realised": state.realised[: state.position].astype(np.int64)}
        if state.position:
            plus = self.labelling(state.position - 1)
            found["labels"] = np.where(plus, 1, -1)
            if not state.realised[state.position - 1]:
                found["obstacle"] = state.evidence
            elif plus.any() or not self.boxes:
                found["witness"] = state.witness
        return found

    def explain(self, before: ShatteringState | None, state: ShatteringState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: ShatteringState) -> str:
        return story.LABEL

    def notices(self, state: ShatteringState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: ShatteringState) -> bool:
        return super().accepts(state) and state.position < self.labellings + bool(state.stop)
