"""What is remembered between launches: each tab's experiment, recent files, the layout and the theme."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QSettings

from cisim.algorithms.registry import find
from cisim.api import begin
from cisim.core import storage
from cisim.errors import Problem
from cisim.ui.arrangement import Arrangement
from cisim.ui.session import Session
from cisim.ui.tab import Opening

MOST_RECENT = 10


def home() -> Path:
    return Path(os.environ.get("CISIM_HOME") or platformdirs.user_data_dir("cisim", appauthor=False))


class Workspace:
    """With no `root`, nothing is read or written."""

    def __init__(self, root: Path | None) -> None:
        self._settings = None if root is None else QSettings(str(root / "settings.ini"), QSettings.Format.IniFormat)
        self._lock: QLockFile | None = None
        self.folder = None if root is None else self._claim(root)

    def _claim(self, root: Path) -> Path:
        """Windows that are open together each keep their own tabs. A crashed one's folder is free again."""
        for number in count(1):
            folder = root / f"tabs-{number}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError:
                break  # Saving into it will say why.
            self._lock = QLockFile(str(folder / "lock"))
            self._lock.setStaleLockTime(0)
            if self._lock.tryLock(0) or self._lock.error() != QLockFile.LockError.LockFailedError:
                break
        return folder

    def release(self) -> None:
        if self._settings is not None:
            self._settings.sync()
        if self._lock is not None:
            self._lock.unlock()

    def get(self, key: str) -> str:
        return "" if self._settings is None else str(self._settings.value(key, ""))

    def set(self, key: str, value: str) -> None:
        if self._settings is not None:
            self._settings.setValue(key, value)

    def recent(self) -> list[Path]:
        return [Path(line) for line in self.get("recent").split("\n") if line]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent()])
        self.set("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))

    # These two run on a tab's worker.

    def keep(self, session: Session, arrangement: Arrangement) -> None:
        if self.folder is not None:
            experiment = session.experiment
            view = arrangement.model_dump() | {"phase": session.phase, "path": str(session.path or "")}
            view |= {"unsaved": experiment is not session.saved, "painted": session.painted}
            storage.save(self.folder / f"{experiment.id}{storage.SUFFIX}", experiment, view)

    def restore(self, id: str) -> Opening:
        """The tab as it was left, or else its example."""
        kept = None if self.folder is None else self.folder / f"{id}{storage.SUFFIX}"
        if kept is None or not kept.is_file():
            return Opening(Session(begin(id)), Arrangement())
        try:
            experiment, view = storage.load(kept, find)
            arrangement = Arrangement.parse(view)
        except Problem as problem:
            # Set aside, since the next automatic save would overwrite what a newer cisim may still read.
            aside = kept.replace(kept.with_name(f"{id}-unread-{kept.stat().st_mtime_ns}{storage.SUFFIX}"))
            fresh = Opening(Session(begin(id)), Arrangement())
            return replace(fresh, complaint=f"This tab could not be restored. {problem} It is kept as {aside}.")
        session = Session(experiment)
        session.phase, session.painted = arrangement.phase, bool(view.get("painted"))
        session.saved = None if view.get("unsaved") else experiment
        session.path = Path(str(view["path"])) if view.get("path") else None
        return Opening(session, arrangement)
