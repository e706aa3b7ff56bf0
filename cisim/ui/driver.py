"""Takes turns with a tab's worker: commands go in, one snapshot at a time comes out."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from cisim.aliases import Progress
from cisim.core.experiment import Change
from cisim.core.run import END
from cisim.errors import Problem
from cisim.ui.runner import Job, Runner
from cisim.ui.session import Session, Unit
from cisim.ui.snapshot import Request, Snapshot, take
from cisim.ui.view import View

T = TypeVar("T")
Command = Callable[[Session], object]
Turn = tuple[list[Problem], Snapshot, dict[object, Any]]
"""The commands that were refused, the snapshot, and the studies that its panels asked for."""

FRAME = 0.012
"""Seconds between frames: a little under a screen's 1/60, so that timers' jitter costs no frame."""
TRAINING = 0.007
"""Seconds of each frame for training, less what its pictures are expected to take."""
LEAST_TRAINING = 0.002
SEEKING = 0.022
"""Seconds for a seek or a Live refit before a picture of the way there is shown."""
DRAG_PAUSE = 0.25
"""Seconds that playing waits after a move of the mouse, so that a drag leaves one mark on the timeline."""


@dataclass(frozen=True)
class Speed:
    rate: float
    unit: Unit

    def __str__(self) -> str:
        return "flat out" if self.rate >= END else f"{self.rate:,.0f} {self.unit}{'s' * (self.rate != 1)}/s"


SPEEDS = [
    *(Speed(rate, "phase") for rate in (1, 2, 4)),
    *(Speed(rate, "step") for rate in (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000, END)),
]


@dataclass(frozen=True)
class _Edit:
    change: Change
    gesture: object
    live: bool

    def __call__(self, session: Session) -> None:
        session.apply(self.change, self.gesture, self.live)

    def then(self, later: "_Edit") -> "_Edit":
        """Both as one edit, so that a slow refit never falls behind the mouse."""
        first, second = self.change.rows, later.change.rows
        rows = (lambda data: second(first(data))) if first and second else first or second
        return replace(
            later, change=replace(later.change, params={**self.change.params, **later.change.params}, rows=rows)
        )


class Driver(QObject):
    arrived = Signal(object)
    refused = Signal(object)
    """An exception: a `Problem` with a command, or a fault."""
    playing_changed = Signal(bool)

    def __init__(self, runner: Runner, lane: str, request: Callable[[bool], Request], parent: QObject) -> None:
        super().__init__(parent)
        self._runner, self.lane, self._request = runner, lane, request
        self._session: Session | None = None
        self._view: View[Any] = View()
        self._commands: list[Command] = []
        self._busy = self._stale = self.playing = self.live = False
        self.speed = SPEEDS[0]
        self._owed = self._last_turn = self._last_shown = self._held_until = 0.0
        self._studies: dict[object, Any] = {}
        self._study_jobs: dict[object, Job] = {}
        self._studied: object = None
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._turn)
        self._waiting: Turn | None = None
        self._pacer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._pacer.timeout.connect(self._deliver)

    def attach(self, session: Session, view: View[Any]) -> None:
        self._session, self._view = session, view
        self.redraw()

    @property
    def idle(self) -> bool:
        return self._session is not None and not (self._busy or self._timer.isActive() or self._study_jobs)

    def send(self, command: Command) -> None:
        self._commands.append(command)
        self.redraw()

    def edit(self, change: Change, gesture: object = None) -> None:
        edit = _Edit(change, gesture, self.live)
        if gesture is not None:
            self._held_until = time.perf_counter() + DRAG_PAUSE
        last = self._commands[-1] if self._commands else None
        if gesture is not None and isinstance(last, _Edit) and last.gesture is gesture:
            self._commands.pop()
            edit = last.then(edit)
        self.send(edit)

    def with_session(
        self, work: Callable[[Session, Progress], T], done: Callable[[T], object], failed: Callable[[Exception], object]
    ) -> Job:
        """Run `work` on the worker, after every command sent so far. For saving and exporting."""
        catch_up = self._backlog()

        def job(progress: Progress) -> T:
            assert self._session is not None
            return work(self._session, progress)

        self._runner.submit(self.lane, lambda _: catch_up(), self._report, failed)
        self.redraw()
        return self._runner.submit(self.lane, job, done, failed)

    def finally_do(self, work: Callable[[Session], object]) -> None:
        """Like `with_session`, but blocking. For the moment of closing."""
        if (session := self._session) is not None:
            catch_up = self._backlog()
            self._runner.wait_for(self.lane, lambda: (catch_up(), work(session)))

    def redraw(self) -> None:
        self._stale = True
        if not self._busy and not (self._timer.isActive() and self._timer.remainingTime() == 0):
            self._timer.start(max(0, round(1000 * (self._last_turn + FRAME - time.perf_counter()))))

    def play(self, on: bool) -> None:
        if on != self.playing:
            self.playing, self._owed, self._last_turn = on, 1.0, time.perf_counter() - FRAME
            self.playing_changed.emit(on)
        self.send(Session.halt)

    def _backlog(self) -> Callable[[], list[Problem]]:
        session, commands, self._commands = self._session, self._commands, []

        def catch_up() -> list[Problem]:
            assert session is not None
            problems = []
            for command in commands:
                try:
                    command(session)
                except Problem as problem:
                    problems.append(problem)
            return problems

        return catch_up

    def _report(self, problems: list[Problem]) -> None:
        for problem in problems:
            self.refused.emit(problem)

    def _due(self, now: float) -> int:
        """The phases or steps that playing owes. A machine that falls behind does not race to catch up."""
        if not self.playing or now < self._held_until:
            return 0
        self._owed += self.speed.rate * min(now - self._last_turn, 0.1)
        due = int(self._owed)
        self._owed -= due
        return due

    def _turn(self) -> None:
        session, view, now = self._session, self._view, time.perf_counter()
        if session is None or self._busy:
            return
        self._timer.stop()
        due, unit, self._last_turn = self._due(now), self.speed.unit, now
        if self.playing and not (due or self._stale):
            self._timer.start(round(1000 * FRAME))
            return
        catch_up, request = self._backlog(), self._request(self.playing and self.speed.rate > 50)
        budget = max(TRAINING - request.seconds, LEAST_TRAINING) if self.playing else SEEKING
        known, studied = dict(self._studies), self._studied

        def work(_progress: Progress) -> Turn:
            problems = catch_up()
            if due and unit == "phase":
                session.forward("phase")
            elif due:
                session.skip(due)
            session.work(budget)
            wanted: dict[object, Any] = {}

            def study(key: object, compute: Callable[[Progress], Any]) -> Any:
                cursor = session.moment()
                if cursor and cursor[0].algorithm is studied and key in known:
                    if isinstance(known[key], Problem):
                        raise known[key]
                    return known[key]
                wanted[key] = compute
                return None

            return problems, take(session, view, request, study), wanted

        self._busy, self._stale = True, False
        self._runner.submit(self.lane, work, self._received, self._failed)

    def _received(self, result: Turn) -> None:
        """Turns differ in length, so while playing a snapshot waits for its frame: the pace on screen stays even."""
        self._waiting = result
        early = round(1000 * (self._last_shown + FRAME - time.perf_counter()))
        if self.playing and early > 0:
            self._pacer.start(early)
        else:
            self._deliver()

    def _deliver(self) -> None:
        assert self._waiting is not None
        (problems, snapshot, wanted), self._waiting = self._waiting, None
        self._busy, self._last_shown = False, time.perf_counter()
        if self.playing and not snapshot.upcoming and not snapshot.unfinished and not self._commands:
            self.play(False)
        self._start_studies(snapshot, wanted)
        self.arrived.emit(snapshot)
        self._report(problems)
        self._stale |= snapshot.unfinished
        if self.playing:
            self._turn()  # Now, so that the worker trains while the window paints.
        elif self._stale:
            self.redraw()

    def _failed(self, error: Exception) -> None:
        self._busy = self.playing = False
        self.playing_changed.emit(False)
        if self._commands:
            self.redraw()
        self.refused.emit(error)

    def _start_studies(self, snapshot: Snapshot, wanted: dict[object, Any]) -> None:
        model = snapshot.moment.algorithm if snapshot.moment else None
        if model is not self._studied:
            self._studied, self._studies = model, {}
            for job in self._study_jobs.values():
                job.cancel()
            self._study_jobs = {}
        for key in wanted.keys() - self._study_jobs.keys() - self._studies.keys():

            def done(result: Any, key: object = key) -> None:
                del self._study_jobs[key]
                if isinstance(result, Exception) and not isinstance(result, Problem):
                    self.refused.emit(result)
                    result = Problem("This could not be worked out.")
                self._studies[key] = result
                self.redraw()

            self._study_jobs[key] = self._runner.submit("study", wanted[key], done, done)
