"""The bidirectional associative memory (Kosko, 1988), and the linear associator that it grew from.

Pairs of bipolar patterns, x of n units and y of m, are stored one to a step in an m × n matrix:

    W = Σ y xᵀ

Recall passes between the layers, y ← sgn(W x) and x ← sgn(Wᵀy), and no pass raises the energy E = −yᵀW x.
The linear associator answers y = W x in one pass, with no threshold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cisim.algorithms.memories import bam_story as story
from cisim.algorithms.memories import patterns
from cisim.algorithms.memories.bam_params import BamParams
from cisim.algorithms.memories.examples import PAIRS, TALL
from cisim.algorithms.memories.patterns import Match, threshold
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Algorithm, Curve, State
from cisim.core.explanation import Notice, Phase
from cisim.core.learner import checked_rows
from cisim.data.dataset import Dataset
from cisim.errors import Problem

NOTHING = 1e-9
"""What is left of a number this small is rounding."""


@dataclass(kw_only=True)
class BamState(State):
    W: Floats  # (m, n)
    x: Floats  # (n,)
    y: Floats  # (m,)
    net_x: Floats  # (n,): the latest Wᵀy
    net_y: Floats  # (m,): the latest W x
    basis: Floats  # (pairs, n): Gram-Schmidt's orthogonal u, 0 where there is none. No rows without Gram-Schmidt.


def energy(state: BamState) -> float:
    return float(0 - state.y @ state.W @ state.x)


def bound(state: BamState) -> float:
    """No state has a lower energy."""
    return float(0 - np.abs(state.W).sum())


class Bam(Algorithm[BamParams, BamState]):
    Parameters = BamParams
    keeps_place = True
    round_name = "update"

    def __init__(self, params: BamParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        self.linear = params.method == "linear"
        self.orthogonal = self.linear and params.gram_schmidt
        self.side = "x" if self.linear else params.side
        self.pseudocode = story.pseudocode(self)
        self.curves = () if self.linear else (Curve("energy", "E", "Energy"),)

        xs, ys = PAIRS[params.example]
        self.X = patterns.checked_patterns(xs if params.x_patterns is None else params.x_patterns, "x_patterns")
        self.partners = patterns.checked_patterns(ys if params.y_patterns is None else params.y_patterns, "y_patterns")
        self.Y = self.X if params.auto else self.partners
        (pairs, self.n), self.m = self.X.shape, self.Y.shape[1]
        if len(self.Y) != pairs:
            raise Problem(f"x_patterns and y_patterns need a row for each pair, but have {pairs} and {len(self.Y)}.")
        across = patterns.columns_for(self.n, params.x_columns or TALL.get(self.n), "x_columns")
        partner = across if params.auto else params.y_columns or TALL.get(self.m)
        self.columns = {"x": across, "y": patterns.columns_for(self.m, partner, "y_columns")}

        self.forgotten = sorted({number - 1 for number in params.forget or ()})
        if self.forgotten and self.forgotten[-1] >= pairs:
            raise Problem(
                f"There is no pair {self.forgotten[-1] + 1} to forget: the last is {pairs}.", {"forget": None}
            )
        self.kept = [k for k in range(pairs) if k not in self.forgotten]
        # Gram-Schmidt builds each term on those before it, so one cannot be subtracted: it is left out instead.
        added, subtracted = (self.kept, []) if self.orthogonal else (list(range(pairs)), self.forgotten)
        self.changes = [(k, 1) for k in added] + [(k, -1) for k in subtracted]
        """The steps before recall: a pair, and whether it is stored (+1) or forgotten (−1)."""

    def _layer(self, name: str, stored: Floats, typed: Sequence[float] | None) -> Floats:
        params = self.params
        if typed is not None:
            return patterns.checked_start(typed, stored.shape[1], name, bipolar=not self.linear)
        if name != self.side:
            return np.zeros(stored.shape[1])
        return patterns.noisy(stored[patterns.cue_index(params.cue, len(stored), "pair")], params.noise, self.seed)

    @cached_property
    def first(self) -> dict[str, Floats]:
        """The two layers before recall."""
        y = None if self.linear else self.params.y
        return {"x": self._layer("x", self.X, self.params.x), "y": self._layer("y", self.Y, y)}

    def start(self) -> BamState:
        return BamState(
            W=np.zeros((self.m, self.n)),
            x=self.first["x"].copy(),
            y=self.first["y"].copy(),
            net_x=np.zeros(self.n),
            net_y=np.zeros(self.m),
            basis=np.zeros((len(self.X) if self.orthogonal else 0, self.n)),
        )

    def step(self, state: BamState) -> Sequence[float] | None:
        if state.position < len(self.changes):
            self._store(state, *self.changes[state.position])
        elif self.linear:
            net = state.W @ state.x
            state.net_y = np.where(np.abs(net) < NOTHING, 0, net)
            state.y, state.round, state.stop = state.net_y.copy(), 1, "recalled"
        else:
            self._pass(state)
        state.position += 1
        if state.position < len(self.changes):
            return None
        return () if self.linear else (energy(state),)

    def _store(self, state: BamState, k: int, sign: int) -> None:
        x, y = self.X[k], self.Y[k]
        if not self.orthogonal:
            state.W += sign * np.outer(y, x) / (self.n if self.linear else 1)
            return
        # u is the part of x that no earlier pattern explains, so adding along it leaves their answers alone.
        u = x.copy()
        for earlier in state.basis[state.basis.any(axis=1)]:
            u -= (earlier @ u) / (earlier @ earlier) * earlier
        if u @ u > NOTHING:
            state.basis[k] = u
            state.W += np.outer(y - state.W @ x, u) / (u @ u)

    def listener(self, passes: int) -> str:
        """The layer that is updated after that many passes."""
        return "y" if (passes % 2 == 0) == (self.side == "x") else "x"

    def _pass(self, state: BamState) -> None:
        if self.listener(state.round) == "y":
            state.net_y, old = state.W @ state.x, state.y
            state.y = new = threshold(state.net_y, old)
        else:
            state.net_x, old = state.W.T @ state.y, state.x
            state.x = new = threshold(state.net_x, old)
        state.round += 1
        # A quiet first pass proves nothing, since the cue's own layer has not yet been asked.
        if state.round > 1 and (new == old).all():
            state.stop = "stable"

    def match(self, state: BamState) -> Match | None:
        if self.linear:
            return patterns.nearest(self.Y, self.kept, state.y)
        return patterns.nearest(np.hstack([self.X, self.Y]), self.kept, np.append(state.x, state.y))

    def unstable(self, state: BamState) -> list[int]:
        """The stored pairs that W does not give back."""
        X, Y = self.X[self.kept], self.Y[self.kept]
        if self.linear:
            wrong = (np.abs(X @ state.W.T - Y) > 1e-6).any(axis=1)
        else:
            wrong = (X @ state.W.T * Y < 0).any(axis=1) | (Y @ state.W * X < 0).any(axis=1)
        return [self.kept[place] for place in np.flatnonzero(wrong)]

    def predict(self, state: BamState, X: ArrayLike) -> Array:
        """What the other layer ends on, for each cue on the layer `side`."""
        if self.linear:
            cues = checked_rows(X, self.n)
            if not (np.abs(cues) < 1e100).all():
                raise Problem("Each value of a cue must lie between −1e100 and 1e100.")
            return cues @ state.W.T
        W = state.W if self.side == "x" else state.W.T
        cues = patterns.checked_cues(X, W.shape[1])
        answers = threshold(cues @ W.T, np.zeros((len(cues), len(W))))
        while not ((echoes := threshold(answers @ W, cues)) == cues).all():
            cues, answers = echoes, threshold(echoes @ W.T, answers)
        return answers

    def input_names(self) -> Sequence[str]:
        return [f"{self.side}{j + 1}" for j in range(len(self.first[self.side]))]

    def metrics(self, state: BamState) -> dict[str, float]:
        found = patterns.match_metrics(self.match(state))
        found["stable_pairs"] = len(self.kept) - len(self.unstable(state)) if state.W.any() else 0
        return found if self.linear else {"energy": energy(state), "bound": bound(state), **found}

    def variables(self, state: BamState) -> Mapping[str, Array]:
        return {
            "y": state.y,
            "x": state.x,
            "net_y": state.net_y,
            **({} if self.linear else {"net_x": state.net_x}),
            "hamming_x": patterns.hamming(self.X, state.x),
            "hamming_y": patterns.hamming(self.Y, state.y),
            "weights": state.W,
            **({"basis": state.basis} if self.orthogonal else {}),
        }

    def explain(self, before: BamState | None, state: BamState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: BamState) -> str:
        return story.upcoming(self, state)

    def notices(self, state: BamState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: BamState) -> bool:
        numbers = (state.W, state.x, state.y, state.net_x, state.net_y, state.basis)
        exact = self.linear or (np.isin(np.append(state.x, state.y), (-1, 0, 1)).all() and not (state.W % 1).any())
        counted = state.round == max(state.position - len(self.changes), 0)
        return super().accepts(state) and counted and bool(exact) and all((np.abs(a) < 1e12).all() for a in numbers)
