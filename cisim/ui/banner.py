"""Strips above the plot: an experiment's notes, a problem, and the progress of background work."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from cisim.ui import theme, widgets
from cisim.ui.painting import metrics
from cisim.ui.runner import Job

TALLEST_NOTES = 66


class Banner(QFrame):
    """Text that can be copied and closed. Long text scrolls."""

    def __init__(self, name: str, style: str = "") -> None:
        super().__init__()
        self.setObjectName("banner")
        self.text = widgets.label(style=style, wrap=True)
        self.text.setAccessibleName(name)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.title = widgets.label(wrap=True)
        self.title.setFont(theme.font(13, bold=True))
        self.title.setFixedWidth(150)
        self._scroll = widgets.scrolling(self.text)
        self.closer = widgets.tool(f"Close the {name.lower()}", "Close", self.hide, "close")
        layout = widgets.row(self.title, self._scroll, self.closer, gap=theme.GAP + 4)
        layout.setContentsMargins(theme.GAP + 4, 4, 4, 4)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, title: str = "") -> None:
        self.text.setText(text)
        self.title.setText(title)
        self.title.setVisible(bool(title))
        self.setVisible(bool(text or title))
        self._fit()

    def _fit(self) -> None:
        width = max(self.width() - 60 - 160 * bool(self.title.text()), 200)
        height = max(self.text.heightForWidth(width), round(metrics(13).height()) + 4)
        self._scroll.setFixedHeight(min(height, TALLEST_NOTES))

    def resizeEvent(self, _event: object) -> None:
        self._fit()


class Activity(QFrame):
    """The progress of one job, with Cancel. It stays out of sight for jobs that end at once."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.job: Job | None = None
        self.text = widgets.label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.cancel = widgets.button("Cancel", "Stop this and change nothing", self._cancel)
        self.setLayout(widgets.row(self.text, self.bar, self.cancel, margin=4, gap=theme.GAP))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)
        self.hide()

    def watch(self, text: str, job: Job) -> None:
        self.job = job
        self.text.setText(text)
        self._timer.start()

    def _poll(self) -> None:
        if self.job is None or self.job.over:
            self._timer.stop()
            self.hide()
        else:
            self.bar.setValue(round(100 * self.job.share))
            self.show()

    def _cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()
        self._poll()
