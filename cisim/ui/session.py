"""One tab's experiment, its cursor and its undo history. Only that tab's worker thread touches it."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from cisim.core.experiment import Change, Experiment
from cisim.core.run import END, Moment

Unit = Literal["phase", "step", "round"]

LAST = 2**31
"""The phase cursor when it stands at the end of a step, however many phases that has."""
MOST_UNDOS = 200
UNDO_BUDGET = 2**20
"""Bytes of checkpoints that a run keeps while it waits to be undone to; seeking in it makes new ones."""
UNDO_DATA_BUDGET = 512 * 2**20


@dataclass(frozen=True)
class Version:
    experiment: Experiment
    phase: int
    painted: bool
    path: Path | None
    label: str
    opened: bool
    """What replaced it was another file, not an edit of it."""


class Session:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.saved: Experiment | None = experiment
        """The version that is on disk, or that can be had again for nothing."""
        self.path: Path | None = None
        """Where Save writes. Undoing an Open takes it back too, or Save would overwrite the file that was opened."""
        self.painted = False
        """The data was edited by hand and has not been saved."""
        self.phase = LAST
        self.version = 0
        self.undos: list[Version] = []
        self.redos: list[Version] = []
        self._goal: int | None = None
        self._goal_round: int | None = None
        self._gesture: object = None

    @property
    def unfinished(self) -> bool:
        return self._goal is not None or self._goal_round is not None

    def moment(self) -> tuple[Moment, Moment | None] | None:
        """The phase at the cursor, and the next one of the same step."""
        if self.experiment.run is None:
            return None
        moments = self.experiment.run.moments()
        index = min(self.phase, len(moments) - 1)
        return moments[index], moments[index + 1] if index + 1 < len(moments) else None

    # Moving. Far moves set a goal, which `work` approaches in slices.

    def seek(self, position: int) -> None:
        self._goal, self._goal_round, self.phase = max(position, 0), None, LAST

    def halt(self) -> None:
        self._goal = self._goal_round = None

    def reset(self) -> None:
        """Go back to the start, keeping the parameters and points that were edited on the way here."""
        run = self.experiment.run
        if run is not None and run.history.segment_at(run.position).edit:
            self.apply(Change(restart=True, label="Reset"))
        self.seek(0)

    def rewind_if_ended(self) -> None:
        run, cursor = self.experiment.run, self.moment()
        if run and cursor and run.stop_reason and cursor[1] is None:
            run.seek(0)

    def skip(self, steps: int) -> None:
        if self.experiment.run is not None:
            self.seek(self.experiment.run.position + steps)

    def forward(self, unit: Unit) -> None:
        run, cursor = self.experiment.run, self.moment()
        if run is None or cursor is None:
            return
        self.halt()
        inside = cursor[1] is not None
        if unit == "phase" and inside:
            self.phase += 1
        elif unit == "round":
            ends_round = cursor[0].before is not None and cursor[0].before.round < run.state.round
            self.phase, self._goal_round = LAST, run.state.round + (not (inside and ends_round))
        elif inside:
            self.phase = LAST
        else:
            position = run.position
            run.seek(position + 1)
            self.phase = 0 if unit == "phase" and run.position > position else LAST

    def back(self, unit: Unit) -> None:
        run = self.experiment.run
        if run is None:
            return
        self.halt()
        index = min(self.phase, len(run.moments()) - 1)
        if unit == "phase" and index > 0:
            self.phase = index - 1
        elif unit == "round":
            run.rewind_round()
            self.phase = LAST
        else:
            run.seek(max(run.position - 1, 0))
            self.phase = LAST

    def work(self, seconds: float) -> None:
        run, deadline = self.experiment.run, time.perf_counter() + seconds
        if run is None:
            self.halt()
            return
        if self._goal is not None and run.seek(self._goal, deadline):
            self._goal = None
        while self._goal_round is not None:
            if run.stop_reason or run.state.round >= self._goal_round:
                self._goal_round = None
            elif time.perf_counter() > deadline:
                break
            else:
                run.seek(run.position + max(run.algorithm.steps_left_in_round(run.state), 1), deadline)
        if self.unfinished:
            run.seek(run.position + 1)  # A single step keeps the state before it, which spares a replay.

    # Editing.

    def apply(self, change: Change, gesture: object = None, live: bool = False) -> None:
        """Changes that share a `gesture`, such as the moves of one drag, are undone together."""
        old = self.experiment
        new = old.changed(replace(change, restart=True) if live and change.state is None else change)
        if new is old:
            return
        if gesture is None or gesture is not self._gesture:
            self._remember(old.describe(change))
        self._gesture = gesture
        self.painted = change.rows is not None or (self.painted and change.data is None)
        self._adopt(new, self.phase if new.kind.keeps_place else LAST)
        if live:
            self.seek(END)

    def annotate(self, title: str, notes: str) -> None:
        if (title, notes) != (self.experiment.title, self.experiment.notes):
            self._remember("Edited the notes")
            self._adopt(replace(self.experiment, title=title, notes=notes), self.phase)

    def open(self, experiment: Experiment, phase: int, path: Path | None, label: str) -> None:
        self._remember(label, opened=True)
        self._adopt(experiment, phase)
        self.mark_saved(path)

    def mark_saved(self, path: Path | None) -> None:
        self.saved, self.path, self.painted, self._gesture = self.experiment, path, False, None

    def undo(self) -> None:
        self._swap(self.undos, self.redos)

    def redo(self) -> None:
        self._swap(self.redos, self.undos)

    def _swap(self, source: list[Version], destination: list[Version]) -> None:
        if source:
            version = source.pop()
            destination.append(self._now(version.label, version.opened))
            self.painted, self._gesture = version.painted, None
            self.path = version.path if version.opened else self.path
            self._adopt(version.experiment, version.phase)

    def _now(self, label: str, opened: bool) -> Version:
        return Version(self.experiment, self.phase, self.painted, self.path, label, opened)

    def _remember(self, label: str, opened: bool = False) -> None:
        self.undos = [*self.undos[1 - MOST_UNDOS :], self._now(label, opened)]
        self.redos, self._gesture = [], None
        while len(self.undos) > 1 and _weight(self.undos) > UNDO_DATA_BUDGET:
            del self.undos[0]

    def _adopt(self, experiment: Experiment, phase: int) -> None:
        if self.experiment.run is not None and self.experiment.run is not experiment.run:
            self.experiment.run.history.thin(UNDO_BUDGET)
        self.experiment, self.phase = experiment, phase
        self.version += 1
        self.halt()


def _weight(versions: list[Version]) -> int:
    """Roughly the bytes that old versions hold: each has its own scaled copies of the data, and its curves."""
    total = 0
    for version in versions:
        data, run = version.experiment.setup.data, version.experiment.run
        total += (3 * data.X.nbytes if data is not None else 0) + (run.history.log.rows.nbytes if run else 0)
    return total
