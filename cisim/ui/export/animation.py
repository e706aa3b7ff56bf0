"""A range of steps as an animated GIF: the dialog, and the turns that the window and a worker take at each frame."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFormLayout, QLineEdit

from cisim.core.run import END
from cisim.errors import Problem
from cisim.ui import theme, widgets
from cisim.ui.banner import Activity
from cisim.ui.dialogs import Dialog
from cisim.ui.export.film import LAST_FRAME_PAUSE, MOST_FRAMES, Film, Gif, Script
from cisim.ui.export.formats import to_image
from cisim.ui.export.page import Easel, Page
from cisim.ui.fields import read_number, read_whole
from cisim.ui.runner import Job
from cisim.ui.snapshot import Request, Snapshot
from cisim.ui.tab import Tab

LANE = "export"
LONGEST_SIDE = 1600


class Recording(QObject):
    """The worker replays and compresses; the window paints. One frame is in flight at a time."""

    finished = Signal()
    failed = Signal(object)

    def __init__(self, tab: Tab, page: Page, easel: Easel, script: Script, path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._runner, self._page, self._easel, self._script, self._path = tab.runner, page, easel, script, path
        self.job = Job(LANE)
        """Stands for the whole chain of jobs: it holds their progress, and cancels them."""
        self._gif, self._done = Gif(), 0
        ports = {name: tab.places[name].viewport() for name, panel in page.panels.items() if panel.follows_run}
        view, request = tab.view, Request(ports, dict(tab.options))
        tab.driver.with_session(
            lambda session, _: Film(session, view, request), self._unless_over(self._plan), self._fail
        )

    def _unless_over(self, act: Callable[[Any], object]) -> Callable[[Any], object]:
        return lambda result: self.job.over or act(result)

    def _then(self, work: Callable[[Callable[[], None]], Any], done: Callable[[Any], object]) -> None:
        """`work` is given a function to call often, which raises once the user cancels or the window closes."""
        job = self.job

        def guarded(progress: Callable[[float], None]) -> Any:
            def alive() -> None:
                progress(0)
                job.progress(job.share)

            alive()
            return work(alive)

        self._runner.submit(LANE, guarded, self._unless_over(done), self._fail)

    def _fail(self, error: Exception) -> None:
        if not self.job.over:
            self.job.over = True
            self.failed.emit(error)

    def _plan(self, film: Film) -> None:
        self._film = film
        self._then(partial(film.stops, self._script), self._begin)

    def _begin(self, stops: list[tuple[int, int]]) -> None:
        self._stops = stops
        self._next(None)

    def _next(self, _: None) -> None:
        self.job.share = self._done / len(self._stops)
        if self._done < len(self._stops):
            self._then(partial(self._film.snapshot, self._stops[self._done]), self._paint)
        else:
            self._then(partial(self._gif.save, self._path), self._finish)

    def _paint(self, snapshot: Snapshot) -> None:
        page, gif = self._page.at(snapshot), self._gif
        scale = min(LONGEST_SIDE / max(page.size.width(), page.size.height()), 1)
        image = to_image(partial(self._easel.draw, page, vector=scale < 1), page.size, scale)
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        pixels, size = bytes(image.constBits()), (image.width(), image.height())
        self._done += 1
        pause = max(1000 / self._script.per_second, LAST_FRAME_PAUSE * (self._done == len(self._stops)))
        self._then(lambda _alive: gif.add(pixels, size, pause), self._next)

    def _finish(self, _: None) -> None:
        self.job.over = True
        self.finished.emit()


class Animator(Dialog):
    """It is not modal, so the tab can be used while the frames are made."""

    def __init__(self, tab: Tab, place: str | None, easel: Easel, ask_path: Callable[[], Path | None]) -> None:
        super().__init__("Export an animation", tab.window(), 400, 0)
        assert tab.snapshot is not None
        self._tab, self._easel, self._ask_path = tab, easel, ask_path
        self.recording: Recording | None = None
        self._places = [*tab.places, None]
        self.subject = widgets.Choice("Show", "What the animation shows")
        titles = [each.bar.tabText(each.bar.currentIndex()) for each in tab.places.values()]
        self.subject.offer([*titles, "The whole tab"], self._places.index(place))
        self.unit = widgets.Choice("A frame for each", "Phases suit a few steps, and steps a whole run")
        self.unit.addItems(["step", "phase"])
        self.unit.currentIndexChanged.connect(self._unit_chosen)
        self.first = _field("0", "From step", "The first step to show; 0 is the start")
        self.last = _field(
            str(tab.snapshot.end or ""), "To step", "The last step to show; empty for the end of the run"
        )
        self.last.setPlaceholderText("the end of the run")
        self.frames = _field("60", "Most frames", f"A longer range is sampled evenly. At most {MOST_FRAMES}.")
        self.rate = _field("10", "Frames a second", "From 0.1 to 50")
        form = QFormLayout(horizontalSpacing=2 * theme.GAP)
        for field in (self.subject, self.first, self.last, self.unit, self.frames, self.rate):
            form.addRow(widgets.label(field.accessibleName()), field)
        self._form = widgets.holder(widgets.column())
        self._form.layout().addLayout(form)  # type: ignore[union-attr]
        self.problem, self.activity = widgets.label(style="bad", wrap=True), Activity()
        self.problem.hide()
        self.activity.cancel.hide()
        self.cancel = widgets.button("Cancel", "Stop, and write no file", self.reject)
        self.cancel.setAutoDefault(False)
        self.start = widgets.button("Export…", "Choose a file, and make the animation", self._start, style="primary")
        self.start.setDefault(True)
        buttons = widgets.row(None, self.cancel, self.start, gap=theme.GAP)
        parts = (self._form, self.problem, self.activity, None, buttons)
        self.setLayout(widgets.column(*parts, margin=theme.GAP + 4, gap=theme.GAP))
        self.finished.connect(self._stop)
        self.setWindowModality(Qt.WindowModality.NonModal)

    def _unit_chosen(self, by_phase: int) -> None:
        self.frames.setEnabled(not by_phase)
        if not self.rate.isModified():
            self.rate.setText("0.5" if by_phase else "10")

    def _script(self) -> Script:
        first = _whole(self.first, 0, END)
        last = _whole(self.last, first, END) if self.last.text().strip() else END
        by_phase, rate = self.unit.currentText() == "phase", read_number(self.rate.text())
        if not 0.1 <= rate <= 50:
            raise Problem("Frames a second must be from 0.1 to 50.")
        return Script(first, last, MOST_FRAMES if by_phase else _whole(self.frames, 2, MOST_FRAMES), by_phase, rate)

    def _start(self) -> None:
        self.problem.hide()
        try:
            script = self._script()
        except Problem as problem:
            self._refuse(problem)
            return
        if (path := self._ask_path()) is None:
            return
        tab, place = self._tab, self._places[self.subject.currentIndex()]
        page = Page.of_tab(tab) if place is None else Page.of_place(tab, place, animated=True)
        self.recording = Recording(tab, page, self._easel, script, path, self)
        self.recording.finished.connect(self.accept)
        self.recording.failed.connect(self._refuse)
        self.activity.watch("Making the frames", self.recording.job)
        for part in (self._form, self.start):
            part.setEnabled(False)

    def _refuse(self, error: Exception) -> None:
        for part in (self._form, self.start):
            part.setEnabled(True)
        if isinstance(error, Problem):
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self._tab.complain(error)

    def _stop(self) -> None:
        if self.recording is not None:
            self.recording.job.cancel()


def _field(text: str, name: str, tip: str) -> QLineEdit:
    field = QLineEdit(text, maxLength=24)
    widgets.describe(field, name, tip)
    return field


def _whole(field: QLineEdit, low: int, high: int) -> int:
    value = read_whole(field.text())
    if not isinstance(value, int) or not low <= value <= high:
        bounds = f"{low:,} or more" if high == END else f"from {low} to {high}"
        raise Problem(f"“{field.accessibleName()}” must be a whole number, {bounds}.")
    return value
