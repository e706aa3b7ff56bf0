"""The row of controls that moves a run: Reset, Back, Next, Play, the timeline and the speed."""

from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame

from cisim.core.explanation import count
from cisim.core.run import END
from cisim.ui import theme, widgets
from cisim.ui.driver import SPEEDS, Driver, Speed
from cisim.ui.painting import metrics
from cisim.ui.session import Session, Unit
from cisim.ui.snapshot import Snapshot
from cisim.ui.timeline import Timeline

UNITS: tuple[Unit, ...] = get_args(Unit)
NEXT_WIDTH = 206


class Transport(QFrame):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedHeight(40)
        self._driver = driver
        self._snapshot: Snapshot | None = None
        self.reset = widgets.button("Reset", "Go back to the start, which stays the same (Home)", self.rewind, "reset")
        self.back = widgets.button("Back", "Go back (Left arrow or Page Up)", self.go_back, "back")
        self.next = widgets.button("Next", "Go on (Right arrow or Page Down)", self.go_on, style="next")
        self.next.setFixedWidth(NEXT_WIDTH)
        self.play = widgets.button("Play", "Play or pause (Space)", self.toggle, "play", "primary")
        self.play.setFixedWidth(82)
        self.unit = widgets.Choice("Step by", "How far Back and Next go", characters=9)
        self.unit.addItems([f"by {unit}" for unit in UNITS])
        self.unit.currentIndexChanged.connect(self._name_next)
        self.timeline = Timeline()
        self.timeline.sought.connect(self.seek)
        self.counter = widgets.label(style="small")
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.counter.setFixedSize(150, 30)
        self.speed = widgets.Slider("Speed", "The speed of Play, from one phase a second to flat out", len(SPEEDS) - 1)
        self.speed.setFixedWidth(84)
        self.speed.valueChanged.connect(self._speed_chosen)
        self.speed_name = widgets.label(str(SPEEDS[0]), "small")
        self.speed_name.setFixedWidth(88)
        self.live = QCheckBox("Live")
        widgets.describe(self.live, "Live", "Refit from the start to the end at every edit, even as you drag")
        self.live.toggled.connect(lambda on: setattr(driver, "live", on))
        self.live.clicked.connect(lambda on: self.finish() if on else None)
        controls = (self.reset, self.back, self.next, self.unit, self.play, self.timeline, self.counter)
        layout = widgets.row(*controls, self.speed, self.speed_name, self.live, gap=theme.GAP - 2)
        layout.setContentsMargins(theme.GAP, 3, theme.GAP, 3)
        self.setLayout(layout)
        driver.playing_changed.connect(self._show_playing)

    def set_speed(self, rate: float, unit: str) -> None:
        self.speed.setValue(next((i for i, s in enumerate(SPEEDS) if s.unit == unit and s.rate >= rate), 2))

    def hasten(self, notches: int) -> None:
        self.speed.setValue(self.speed.value() + notches)

    def _speed_chosen(self, index: int) -> None:
        speed: Speed = SPEEDS[index]
        self._driver.speed = speed
        self.speed_name.setText(str(speed))

    def toggle(self) -> None:
        """At the end of a run, Play shows it again from the start."""
        driver, snapshot = self._driver, self._snapshot
        if driver.playing or (snapshot is not None and snapshot.unfinished):
            driver.play(False)
        elif snapshot is not None and snapshot.moment is not None:
            driver.send(Session.rewind_if_ended)
            driver.play(True)

    def seek(self, position: int) -> None:
        self._driver.play(False)
        self._driver.send(lambda session: session.seek(position))

    def rewind(self) -> None:
        self._driver.play(False)
        self._driver.send(Session.reset)

    def finish(self) -> None:
        self.seek(END)

    def go_on(self) -> None:
        unit = UNITS[self.unit.currentIndex()]
        self._driver.play(False)
        self._driver.send(lambda session: session.forward(unit))

    def go_back(self) -> None:
        unit = UNITS[self.unit.currentIndex()]
        self._driver.play(False)
        self._driver.send(lambda session: session.back(unit))

    def _show_playing(self) -> None:
        moving = self._driver.playing or (self._snapshot is not None and self._snapshot.unfinished)
        if self.play.text() != (text := "Pause" if moving else "Play"):
            self.play.setText(text)
            widgets.set_icon(self.play, text.lower(), "paper")

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, moment = snapshot, snapshot.moment
        for control in (self.back, self.reset):
            control.setEnabled(snapshot.position > 0)
        self.play.setEnabled(moment is not None)
        self.next.setEnabled(bool(snapshot.upcoming))
        self.timeline.show_run(snapshot.position, snapshot.end, snapshot.edits)
        if moment is not None:
            name = moment.algorithm.round_name
            self.unit.setItemText(2, f"by {name}")
            steps = f"{snapshot.position:,}" + f" / {snapshot.end:,}" * (
                snapshot.end < 10**7 or snapshot.position < 10**5
            )
            self.counter.setText(f"step {steps}\n{count(moment.state.round, name)} done")
        else:
            self.counter.setText("")
        self._name_next()
        self._show_playing()

    def _name_next(self) -> None:
        snapshot, unit = self._snapshot, UNITS[self.unit.currentIndex()]
        if snapshot is None or snapshot.moment is None:
            text = "Next"
        elif not snapshot.upcoming:
            text = "Diverged" if snapshot.moment.state.stop == "diverged" else "Finished"
        elif unit == "phase":
            text = (
                "Next phase"
                if self._driver.playing and self._driver.speed.unit == "step"
                else f"Next: {snapshot.upcoming}"
            )
        else:
            text = f"Next {snapshot.moment.algorithm.round_name if unit == 'round' else unit}"
        self.next.setText(
            metrics(13, True).elidedText(text, Qt.TextElideMode.ElideRight, NEXT_WIDTH - 14).replace("&", "&&")
        )
