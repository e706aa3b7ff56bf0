"""The explanation under the plot: pseudocode with its line lit, a sentence, the arithmetic, and notices."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from cisim.core.experiment import Change
from cisim.core.params import Spec, specs
from cisim.ui import theme, widgets
from cisim.ui.fields import write_value
from cisim.ui.painting import colour_of, metrics
from cisim.ui.plots.colours import Colour
from cisim.ui.snapshot import Snapshot

HEIGHT = 136
WRAP = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft


class Pseudocode(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[str] = ()
        self.lit: int | None = None
        self.setAccessibleName("Pseudocode")

    def show_lines(self, lines: Sequence[str], lit: int | None) -> None:
        if lines != self.lines:
            self.setFixedWidth(round(max((metrics(12).horizontalAdvance(line) for line in lines), default=0)) + 24)
        if (lines, lit) != (self.lines, self.lit):
            self.lines, self.lit = lines, lit
            self.setAccessibleDescription("" if lit is None else lines[lit])
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch = min(self.height() / max(len(self.lines), 1), 21)
        with QPainter(self) as painter:
            painter.setFont(theme.font(12))
            for i, line in enumerate(self.lines):
                if i == self.lit:
                    painter.fillRect(QRectF(0, i * pitch, self.width(), pitch), colour_of("accent", 0.14))
                    painter.fillRect(QRectF(0, i * pitch, 3, pitch), colour_of("accent"))
                painter.setPen(colour_of("ink" if i == self.lit else "muted"))
                painter.drawText(QPointF(10, (i + 0.5) * pitch + 4.5), line)


class Story(QWidget):
    """Paragraphs at the largest size at which they all fit. Labels would lay the tab out again for every frame."""

    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[tuple[str, Colour]] = []
        self.setAccessibleName("Explanation")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def text(self) -> str:
        return "\n".join(text for text, _ in self.paragraphs)

    def tell(self, paragraphs: list[tuple[str, Colour]]) -> None:
        if paragraphs != self.paragraphs:
            self.paragraphs = paragraphs
            self.setAccessibleDescription(self.text())
            self.update()

    def layout_of(self) -> tuple[int, list[float]]:
        """The font's size, and each paragraph's height with the space after it."""
        room = QRectF(0, 0, self.width(), 1000)
        for size in range(min(15 + max(self.width() - 700, 0) // 150, 18), 10, -1):
            heights = [metrics(size).boundingRect(room, WRAP, text).height() + size / 4 for text, _ in self.paragraphs]
            if sum(heights) <= self.height() + 3:
                break
        return size, heights

    def paintEvent(self, event: QPaintEvent) -> None:
        size, heights = self.layout_of()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour_of("paper"))
            painter.setFont(theme.font(size))
            top = 0.0
            for (text, colour), height in zip(self.paragraphs, heights, strict=True):
                painter.setPen(colour_of(colour))
                painter.drawText(QRectF(0, top, self.width(), height), WRAP, text)
                top += height


class Narration(QFrame):
    fixed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedHeight(HEIGHT)
        self.code, self.story = Pseudocode(), Story()
        self._fix: dict[str, object] = {}
        self.remedy = widgets.button("Remedy", "Apply this remedy", self._apply, style="next")
        self.remedy.hide()
        right = widgets.holder(widgets.column(self.story, widgets.row(self.remedy, None), gap=0))
        self.setLayout(widgets.row(self.code, right, margin=theme.GAP - 2, gap=theme.GAP + 4))

    def tell(self, snapshot: Snapshot) -> None:
        moment, notices, declared = snapshot.moment, snapshot.notices, specs(snapshot.kind.Parameters)
        code = moment.algorithm.pseudocode if moment else snapshot.kind.pseudocode
        phase, stopped = moment.phase if moment else None, bool(moment and moment.state.stop)
        self.code.show_lines(code, phase.line if phase else None)
        told: list[tuple[str, Colour]] = [
            (n.text, "bad" if n.warning else "good" if stopped else "muted") for n in notices[:2]
        ]
        self._fix = next((dict(notice.fix) for notice in notices[:2] if notice.fix), {})
        if phase is not None:
            formulas: list[tuple[str, Colour]] = [(line, "accent") for line in phase.formulas]
            told = [(phase.sentence, "ink"), *formulas, *told]
        self.story.tell(told)
        self.remedy.setVisible(bool(self._fix))
        if self._fix:
            settings = ", ".join(
                f"{declared[name].label}: {_worded(value, declared[name])}" for name, value in self._fix.items()
            )
            self.remedy.setText(f"Try {settings[:60]}".replace("&", "&&"))

    def _apply(self) -> None:
        self.fixed.emit(
            Change(self._fix, restart="rate" in self._fix)
        )  # A smaller rate cannot mend weights that blew up.


def _worded(value: object, spec: Spec) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return write_value(value) or spec.hints.blank
