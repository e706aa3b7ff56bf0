"""Fuzzy ART (Carpenter, Grossberg and Rosen, 1991): clustering with boxes, whose number the vigilance ρ decides.

This is the module of `art.py` on its own, without labels. A step shows it one sample: the best category that passes
the vigilance test grows to hold the sample, and if none passes the sample starts a new one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import fuzzy_art_story as story
from cisim.algorithms.prototypes.art_params import beta_param, choice_param, vigilance_param
from cisim.algorithms.prototypes.art_story import CODE
from cisim.aliases import Array, Bools, Floats, Ints, Progress, silent
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase
from cisim.core.learner import Learner
from cisim.core.params import Order, Params, order_param, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths import chance

MOST_CATEGORIES = 20_000
MOST_WEIGHTS = 4_000_000
STRIDE = 4000  # samples per call of the kernel, each of which needs room for a new category
SWEPT = 1000  # The sweep over ρ sees no more samples, since near ρ = 1 its work grows with their square.


class FuzzyArtParams(Params):
    vigilance: float = vigilance_param(0.72)
    beta: float = beta_param()
    choice: float = choice_param()
    epochs: int = param(
        20,
        "Epochs",
        "1 is a single pass. With more, it goes on until an epoch changes no box.",
        low=1,
        high=10_000,
        mid_run=True,
        slider=(1, 50),
    )
    order: Order = order_param("shuffled")
    scaling: Literal["minmax", "global", "none"] = param(
        "minmax",
        "Scaling",
        "Bring inputs into [0, 1]: each feature by its own range (minmax), all by one range (global), or not at all "
        "(none), for data that is there already.",
    )


@dataclass(kw_only=True)
class FuzzyArtState(State):
    w: Floats  # (categories, 2n)
    births: Ints  # the step that committed each category
    labels: NDArray[np.int32]  # each row's category when it was last seen, or −1

    cursor: int = 0  # samples seen in this epoch
    changes: int = 0  # boxes that they committed or stretched
    stable: bool = False  # a whole epoch changed nothing
    begun: int = 0  # the epochs completed before the data was last edited

    # The last step.
    sample: int = 0
    choices: Floats = field(default_factory=lambda: np.empty(0))
    matches: Floats = field(default_factory=lambda: np.empty(0))
    category: int = -1
    outcome: int = art.INSIDE


class Sweep(NamedTuple):
    samples: int
    vigilances: Floats
    categories: Ints


class FuzzyArt(Learner[FuzzyArtParams, FuzzyArtState]):
    Parameters = FuzzyArtParams
    takes = "points"
    example = "five-blobs:size=125,noise=0.4"
    pseudocode = (
        "A ← (a, 1 − a)",
        "J ← the best Tⱼ = |A∧wⱼ| / (α + |wⱼ|) left",
        "if |A∧w| / |A| < ρ: reset J, choose again",
        "else learn: w ← β(A∧w) + (1 − β)w",
        "if none is left: commit a new w ← A",
        "repeat until an epoch changes no box",
    )
    curves = (Curve("categories", "categories", "Categories"), Curve("changes", "committed or stretched", "Changes"))

    def __init__(self, params: FuzzyArtParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        if params.scaling == "none":
            art.check_range(self.X.min(), self.X.max())
        self.capacity = min(MOST_CATEGORIES, MOST_WEIGHTS // (2 * self.X.shape[1]))
        if self.capacity < 2:
            raise Problem(f"Fuzzy ART takes at most {MOST_WEIGHTS // 4:,} features. Leave some out.")
        self.A = art.complement_code(self.X)
        self._settings = (params.vigilance, params.choice, params.beta)
        self._order: tuple[int, Ints] | None = None
        self._sweep: Sweep | None = None

    def start(self) -> FuzzyArtState:
        labels = np.full(len(self.X), -1, np.int32)
        return FuzzyArtState(w=np.empty((0, self.A.shape[1])), births=np.empty(0, np.int64), labels=labels)

    def advance(self, state: FuzzyArtState, steps: int) -> Floats:
        rows = []
        while steps > 0 and not state.stop:
            if state.cursor == 0:
                state.changes = 0
            n = min(steps, self.steps_left_in_round(state), STRIDE, self.capacity - len(state.w))
            self._teach(state, self.order(state)[state.cursor : state.cursor + n])
            state.position, state.cursor, steps = state.position + n, state.cursor + n, steps - n
            if state.cursor == len(self.X):
                state.round, state.cursor, state.stable = state.round + 1, 0, state.changes == 0
                rows.append([state.position, state.round, len(state.w), state.changes])
            state.stop = self._stop(state)
        return np.array(rows, dtype=float).reshape(-1, 4)

    def _teach(self, state: FuzzyArtState, samples: Ints) -> None:
        module, results = art.Module.holding(state.w, len(samples)), np.empty((2, len(samples)), np.int64)
        count = art.cluster(module, len(state.w), self.A, samples, self._settings, results)
        categories, outcomes = results
        state.w, state.labels[samples] = module.weights(count), categories
        state.births = np.append(state.births, state.position + 1 + np.flatnonzero(outcomes == art.COMMITTED))
        state.changes += int(np.count_nonzero(outcomes))
        state.sample, state.category, state.outcome = int(samples[-1]), int(categories[-1]), int(outcomes[-1])
        rivals = count - (state.outcome == art.COMMITTED)
        state.choices, state.matches = module.choices[:rivals].copy(), module.matches[:rivals].copy()

    def order(self, state: FuzzyArtState) -> Ints:
        """The order of this epoch's samples."""
        kept = self._order
        if kept is None or kept[0] != state.round:
            order = np.empty(len(self.X), np.int64)
            chance.arrange(order, self.params.order == "shuffled", chance.stream(self.seed, state.round))
            kept = self._order = state.round, order
        return kept[1]

    def _stop(self, state: FuzzyArtState) -> str:
        if state.stable:
            return "stable"
        if state.round - state.begun >= self.params.epochs:
            return "epochs"
        return "full" if len(state.w) >= self.capacity else ""

    def opening(self, state: FuzzyArtState) -> list[float]:
        return [0, np.nan]

    def steps_left_in_round(self, state: FuzzyArtState) -> int:
        return len(self.X) - state.cursor

    def carry(self, old: Self, state: FuzzyArtState) -> FuzzyArtState | None:
        if self.data is not old.data:
            # The scale follows the data, and the weights are rewritten so that every box stays where it was.
            lower, upper = (self.scaler.scale(corner) for corner in old.boxes(state))
            if (lower < -1e-9).any() or (upper > 1 + 1e-9).any():
                return None
            labels = self.start().labels
            _, now, was = np.intersect1d(self.data.ids, old.data.ids, return_indices=True)
            labels[now] = np.where((self.data.X[now] == old.data.X[was]).all(axis=1), state.labels[was], -1)
            state.w, state.labels, state.sample, state.begun = art.spanning(lower, upper), labels, 0, state.round
        if self.data is not old.data or self._settings != old._settings:
            state.cursor, state.stable = 0, False  # Only a whole epoch under the new terms can show stability.
        state.stop = self._stop(state)
        return state

    def sweep(self, progress: Progress = silent) -> Sweep:
        """How many categories the first samples of the first epoch give, at many values of ρ and at the present one."""
        if self._sweep is None:
            samples = self.order(self.start())[: min(SWEPT, int(np.sqrt(2e7 / self.X.shape[1])))]
            levels = np.union1d(np.arange(51) / 50, [self.params.vigilance])
            module, results = art.Module.holding(self.A[:0], len(samples)), np.empty((2, len(samples)), np.int64)
            counts = []
            for level in levels.tolist():
                progress(level)
                counts.append(art.cluster(module, 0, self.A, samples, (level, *self._settings[1:]), results))
            self._sweep = Sweep(len(samples), levels, np.array(counts))
        return self._sweep

    def boxes(self, state: FuzzyArtState) -> tuple[Floats, Floats]:
        """The lower and upper corners, in the data's own units."""
        lower, upper = art.corners(state.w)
        return self.scaler.unscale(lower), self.scaler.unscale(upper)

    def members(self, state: FuzzyArtState) -> Ints:
        """How many rows each category took when they were last seen."""
        return np.bincount(state.labels + 1, minlength=len(state.w) + 1)[1:]

    def predict(self, state: FuzzyArtState, X: ArrayLike) -> Array:
        """The category that each row chooses, from 0, with no vigilance test; −1 while there are none."""
        return art.winners(state.w, art.complement_code(self.inputs(X)), self.params.choice)

    def metrics(self, state: FuzzyArtState) -> dict[str, float]:
        largest = float(art.sizes(state.w).max(initial=0))
        return {"categories": len(state.w), "epochs": state.round, "changes": state.changes, "largest_size": largest}

    def variables(self, state: FuzzyArtState) -> Mapping[str, Array]:
        lower, upper = self.boxes(state)
        found = {"weights": state.w, "lower": lower, "upper": upper, "sizes": art.sizes(state.w)}
        return found | {"members": self.members(state), "labels": state.labels}

    def explain(self, before: FuzzyArtState | None, state: FuzzyArtState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: FuzzyArtState) -> str:
        return CODE

    def notices(self, state: FuzzyArtState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: FuzzyArtState) -> bool:
        s = state
        if not (s.births.ndim == s.choices.ndim == 1 and s.w.shape == (len(s.births), self.A.shape[1])):
            return False
        rivals = len(s.w) - (s.outcome == art.COMMITTED)
        return bool(
            s.labels.shape == (len(self.X),)
            and s.choices.shape == s.matches.shape == (rivals,)
            and ((s.w >= 0) & (s.w <= 1)).all()
            and within(s.labels, -1, len(s.w))
            and within(s.category, 0 if s.position else -1, len(s.w))
            and within(s.outcome, 0, art.COMMITTED + 1)
            and within(np.array([s.cursor, s.sample]), 0, len(self.X))
            and within(s.begun, 0, s.round + 1)
            and (s.stop or len(s.w) < self.capacity)
        )
