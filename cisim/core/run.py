"""A run: one algorithm moving forwards and backwards along its timeline."""

import bisect
import math
import operator
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Array, Floats
from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.curves import CurveLog, until
from cisim.core.explanation import Notice, Phase
from cisim.core.history import History, Segment
from cisim.errors import Problem

SLICE = 0.001
"""Seconds that one call into the algorithm should take, which bounds how late a deadline is noticed."""
END = 2**62


@dataclass(frozen=True)
class Moment:
    """One phase of one step, with the states on both sides of that step. Nothing in it changes afterwards."""

    algorithm: AnyAlgorithm
    before: State | None
    state: State
    phase: Phase


class Run:
    def __init__(self, history: History, state: State | None = None, before: State | None = None) -> None:
        self.history = history
        self._state = (state or history.segments[-1].state).copy()
        self._before = before
        self._algorithm = history.segment_at(self.position).algorithm
        self._moments: list[Moment] | None = None
        self._pace = 1
        self.end = max(stored.position for stored in [self._state, *history.fixed_states()])
        """The furthest position reached."""

    @classmethod
    def begin(cls, algorithm: AnyAlgorithm, state: State | None = None) -> "Run":
        state = state or algorithm.start()
        opening = algorithm.opening(state)
        rows = np.array([] if opening is None else [0, 0, *opening], dtype=float)
        return cls(History([Segment(algorithm, state)], CurveLog(rows.reshape(-1, 2 + len(algorithm.curves)))))

    @property
    def algorithm(self) -> AnyAlgorithm:
        """The algorithm with the parameters and data that hold at this position."""
        self._algorithm = self.history.segment_at(self.position).algorithm  # Holding it spares making it again.
        return self._algorithm

    @property
    def state(self) -> State:
        """The live state: read it, and copy what you keep."""
        return self._state

    @property
    def position(self) -> int:
        return self._state.position

    @property
    def stop_reason(self) -> str | None:
        return self._state.stop or None

    @property
    def metrics(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.algorithm.metrics(self._state).items()}

    @property
    def variables(self) -> dict[str, Array]:
        return {name: np.array(value) for name, value in self.algorithm.variables(self._state).items()}

    @property
    def notices(self) -> list[Notice]:
        return self.algorithm.notices(self._state)

    @property
    def curves(self) -> dict[str, Floats]:
        """The columns of the iteration table up to this position."""
        names = ["position", self.algorithm.round_name, *(curve.name for curve in self.algorithm.curves)]
        return dict(zip(names, until(self.history.log.rows, self.position).T.copy(), strict=True))

    def predict(self, X: ArrayLike) -> Array:
        return self.algorithm.predict(self._state, X)

    def explain(self) -> str:
        """The last step in words and numbers."""
        return "\n".join([*(str(moment.phase) for moment in self.moments()), *(n.text for n in self.notices)])

    def seek(self, position: int, deadline: float = math.inf) -> bool:
        """Go to `position`, or to the end if the run stops sooner.

        Returns False if `time.perf_counter()` passed `deadline` first; another call goes on from there.
        """
        position = whole_number(position, "A position")
        if position == self.position:
            return True
        # Starting before the goal gives the state before its step too, which the explanation needs.
        stored = self.history.nearest(max(position - 1, 0))
        if position < self.position or stored.position > self.position:
            self._keep_furthest()
            self._move_to(stored)
        while self.position < position:
            fixed = self.history.next_fixed(self.position)
            if self._state.stop:
                if fixed is None:
                    break
                self._move_to(fixed)  # Rounding on another machine ended the replay before the saved run did.
                continue
            self._advance(min(position - 1, fixed.position if fixed else END) - self.position, fixed)
            if time.perf_counter() > deadline:
                break
        return self.position >= position or bool(self._state.stop)

    def _advance(self, steps: int, fixed: State | None) -> None:
        """Take up to `steps` steps; or, for 0, a single one, keeping the state before it."""
        state, origin = self._state, self.position
        steps = min(steps, self._pace)
        before = state.copy() if steps <= 1 else None
        began = time.perf_counter()
        rows = self.algorithm.advance(state, max(steps, 1))
        seconds = time.perf_counter() - began
        if state.position > origin:
            self._before = before
        self._moments = None
        if steps == self._pace or seconds > SLICE:
            self._pace = max(1, min(16 * steps, int(steps * SLICE / max(seconds, 1e-9))))
        self.history.record(rows, after=self.end)
        self.end = max(self.end, state.position)
        if fixed is not None and state.position == fixed.position:
            self._state = fixed.copy()
            if (last := self.history.furthest) and last.position == fixed.position:
                self._state.stop = last.stop  # The first step after an edit may have been found to diverge.
        elif not state.stop:
            self.history.offer(state, seconds)

    def _move_to(self, stored: State) -> None:
        self._state, self._before, self._moments = stored.copy(), None, None
        self.history.jumped()

    def _keep_furthest(self) -> None:
        if self.position == self.end:
            self.history.furthest = self._state.copy()

    def before(self) -> State | None:
        """The state one step ago."""
        if self._before is None and self.position > 0:
            stored = self.history.nearest(self.position - 1)
            self._before = self._replayed(stored, self.position - 1)
        return self._before

    def _replayed(self, stored: State, position: int) -> State:
        state = stored.copy()
        if position > state.position and not state.stop:
            self.history.segment_at(stored.position).algorithm.advance(state, position - state.position)
        return state

    def moments(self) -> list[Moment]:
        """The phases of the last step, and then of the edit that followed it, if one did."""
        if self._moments is None:
            state, before = self._state.copy(), self.before()
            segment = self.history.segment_at(self.position)
            edited = before is not None and segment.state.position == self.position
            algorithm, after = segment.algorithm, state
            if before is not None and edited:
                algorithm = self.history.segment_at(before.position).algorithm
                after = self._replayed(before, self.position)
            self._moments = [Moment(algorithm, before, after, phase) for phase in algorithm.explain(before, after)]
            if edited:
                phase = Phase("Edit", None, f"{segment.edit}. The run goes on from here.")
                self._moments.append(Moment(segment.algorithm, None, state, phase))
        return self._moments

    def rewind_round(self) -> None:
        """Go back to where the round in progress, or just completed, began."""
        if (before := self.before()) is not None:
            self.seek(bisect.bisect_left(range(before.position), before.round, key=self._round_at))

    def _round_at(self, position: int) -> int:
        rows = until(self.history.log.rows, position)
        if self.algorithm.curves:
            return int(rows[-1, 1]) if len(rows) else 0
        return self._replayed(self.history.nearest(position), position).round

    def branch(self, algorithm: AnyAlgorithm, state: State, edit: str) -> "Run":
        """A new run that shares this one's past and goes on from an edit made here. This one is left as it is."""
        if self.position == 0:
            return Run.begin(algorithm, state)
        history = self.history.branch(self.position)
        history.segments.append(Segment(algorithm, state, edit))
        return Run(history, before=self.before())


def whole_number(value: int, what: str) -> int:
    try:
        if operator.index(value) >= 0:
            return operator.index(value)
    except TypeError:
        pass
    raise Problem(f"{what} must be a whole number, 0 or more, not {value!r}.")
