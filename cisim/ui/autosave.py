"""Keeps a tab in the workspace as it changes, so that a quit or a crash loses nothing."""

import time

from PySide6.QtCore import QObject, QTimer

from cisim.aliases import Progress
from cisim.errors import Problem
from cisim.ui.session import Session
from cisim.ui.tab import Tab
from cisim.ui.workspace import Workspace

SOONEST = 2.0
"""Seconds between saves. Large experiments wait twenty times as long as their last save took."""


class Autosave(QObject):
    def __init__(self, tab: Tab, workspace: Workspace) -> None:
        super().__init__(tab)
        self._tab, self._workspace = tab, workspace
        self._kept: tuple[object, ...] | None = None
        self._complained = False
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * SOONEST))
        self._timer.timeout.connect(self._save)
        tab.shown.connect(self._changed)

    def _mark(self) -> tuple[object, ...]:
        tab, snapshot = self._tab, self._tab.snapshot
        assert snapshot is not None
        where = snapshot.position, snapshot.moment and snapshot.moment.phase.name
        return snapshot.version, snapshot.unsaved, tab.path, where, tab.arrangement()

    def _changed(self) -> None:
        if (
            self._kept is None
            and self._tab.snapshot
            and not (self._tab.snapshot.unsaved or self._tab.snapshot.position)
        ):
            self._kept = self._mark()  # An untouched example is not kept, so a later release can bring a better one.
        elif not self._timer.isActive():
            self._timer.start()

    def _save(self) -> None:
        tab, mark = self._tab, self._mark()
        # While it plays only edits are worth the pause: the steps can be taken again.
        if mark == self._kept or (tab.driver.playing and self._kept and mark[:3] == self._kept[:3]):
            return
        arrangement = tab.arrangement()

        def keep(session: Session, _progress: Progress) -> float:
            began = time.perf_counter()
            self._workspace.keep(session, arrangement)
            return time.perf_counter() - began

        def kept(seconds: float) -> None:
            self._kept = mark
            self._timer.setInterval(round(1000 * max(SOONEST, 20 * seconds)))

        tab.driver.with_session(keep, kept, self._failed)

    def _failed(self, error: Exception) -> None:
        if not self._complained:
            self._complained = True
            told = Problem(f"This tab will not be restored next time, so save what you need. {error}")
            self._tab.complain(told if isinstance(error, Problem) else error)

    def finish(self) -> None:
        """Save now, blocking. Raises `Problem` if that fails."""
        self._timer.stop()
        tab = self._tab
        if tab.snapshot is not None and (self._mark() != self._kept or not tab.driver.idle):
            arrangement = tab.arrangement()
            tab.driver.finally_do(lambda session: self._workspace.keep(session, arrangement))
