"""What a run remembers so that any step can be replayed: edits, checkpoints and curves."""

import bisect
import weakref
from dataclasses import dataclass, field
from functools import partial

from cisim.aliases import Floats
from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.curves import CurveLog, until

BUDGET = 128 * 2**20
"""Bytes of checkpoints per run."""
FIRST_SPACING = 0.004
"""Seconds of computing between checkpoints. It doubles each time they are thinned."""


class Segment:
    """A stretch of a run with one set of parameters and data. It begins at the start or at an edit.

    An algorithm holds scaled copies of the data, so it is made again when needed rather than kept for every edit.
    """

    def __init__(self, algorithm: AnyAlgorithm, state: State, edit: str = "") -> None:
        self.state, self.edit = state, edit
        self.params, self.data, self.held_out = algorithm.params, algorithm.data, algorithm.held_out
        self._make = partial(type(algorithm), self.params, self.data, algorithm.seed, self.held_out)
        self._made = weakref.ref(algorithm)

    @property
    def algorithm(self) -> AnyAlgorithm:
        algorithm = self._made() or self._make()
        self._made = weakref.ref(algorithm)
        return algorithm


@dataclass
class History:
    """States stored here are never changed, so copies of a history share them."""

    segments: list[Segment]
    log: CurveLog
    anchors: list[State] = field(default_factory=list)
    """States read from a file. They stand as they are, whatever a replay on this machine gives."""
    checkpoints: list[State] = field(default_factory=list)
    budget: int = BUDGET
    furthest: State | None = None
    """The end of the run so far, kept when it is rewound."""
    _spacing: float = FIRST_SPACING
    _unsaved_work: float = 0.0
    _bytes: int = 0

    def segment_at(self, position: int) -> Segment:
        return self.segments[bisect.bisect_right(self.segments, position, key=lambda s: s.state.position) - 1]

    def fixed_states(self) -> list[State]:
        """Edits come first, since an edit outranks any other state at its position."""
        return [*(segment.state for segment in self.segments), *self.anchors, *filter(None, [self.furthest])]

    def next_fixed(self, position: int) -> State | None:
        return min((s for s in self.fixed_states() if s.position > position), key=_position, default=None)

    def nearest(self, position: int) -> State:
        """The latest stored state at or before `position`."""
        index = bisect.bisect_right(self.checkpoints, position, key=_position)
        stored = [*self.fixed_states(), *self.checkpoints[max(index - 1, 0) : index]]
        return max((s for s in stored if s.position <= position), key=_position)

    def offer(self, state: State, seconds: float) -> None:
        """Note that `seconds` of computing led to `state`, and keep a copy if a replay would take too long."""
        self._unsaved_work += seconds
        if self._unsaved_work >= self._spacing:
            self._unsaved_work = 0.0
            index = bisect.bisect_right(self.checkpoints, state.position, key=_position)
            if index == 0 or self.checkpoints[index - 1].position < state.position:
                self.checkpoints.insert(index, state.copy())
                self._bytes += state.size()
                self.thin(self.budget)

    def jumped(self) -> None:
        self._unsaved_work = 0.0

    def thin(self, budget: int) -> None:
        """Drop the checkpoints that lie closest together until the rest fit."""
        while self._bytes > budget:
            if len(self.checkpoints) < 3:
                self.checkpoints = []
            else:
                gap = 1.5 * (self.checkpoints[-1].position - self.checkpoints[0].position) / len(self.checkpoints)
                by_stretch = {state.position // max(gap, 2): state for state in self.checkpoints}
                self.checkpoints = list(by_stretch.values())[: len(self.checkpoints) - 1]
            self._bytes = sum(state.size() for state in self.checkpoints)
            self._spacing *= 1.5 if budget == self.budget else 1

    def branch(self, position: int) -> "History":
        """A history that shares this one's past and knows nothing from `position` on, but for the curves at it."""
        checkpoints = [state for state in self.checkpoints if state.position < position]
        return History(
            [segment for segment in self.segments if segment.state.position < position],
            CurveLog(until(self.log.rows, position)),
            [state for state in self.anchors if state.position < position],
            checkpoints,
            self.budget,
            _spacing=self._spacing,
            _bytes=sum(state.size() for state in checkpoints),
        )

    def record(self, rows: Floats, after: int) -> None:
        """Log the rows that lie beyond position `after`; a replay gives the earlier ones again."""
        if len(rows) and rows[-1, 0] > after:
            self.log.append(rows if rows[0, 0] > after else rows[rows[:, 0] > after])


def _position(state: State) -> int:
    return state.position
