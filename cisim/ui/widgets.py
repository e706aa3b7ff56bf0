"""Small widgets that look and behave alike everywhere.

Buttons, lists and sliders take the focus from the Tab key only, so that after a click Space still plays and the
arrows still step.
"""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSlider,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from cisim.files import resource
from cisim.ui import theme
from cisim.ui.plots.colours import Colour


def icon(name: str, colour: Colour = "ink") -> QIcon:
    source = resource("icons", f"{name}.svg").read_text().replace("currentColor", theme.current().hex(colour))
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(source.encode()).render(painter)
    return QIcon(pixmap)


def set_icon(button: QAbstractButton, name: str, colour: Colour = "ink") -> None:
    """Remembers its arguments, for `recolour_icons`."""
    button.setProperty("glyph", f"{name} {colour}")
    button.setIcon(icon(name, colour))
    button.setIconSize(QSize(15, 15))


def recolour_icons(root: QWidget) -> None:
    for button in root.findChildren(QAbstractButton):
        if glyph := button.property("glyph"):
            set_icon(button, *glyph.split())


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(theme.as_text(tip or name))
    if isinstance(widget, QAbstractButton | QSlider | QTabBar) or (
        isinstance(widget, Choice) and not widget.isEditable()
    ):
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)


def button(text: str, tip: str, act: Callable[[], object], glyph: str = "", style: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(style)
    describe(made, text, tip)
    if glyph:
        set_icon(made, glyph, "paper" if style == "primary" else "ink")
    made.clicked.connect(lambda: act())
    return made


def tool(name: str, tip: str, act: Callable[[], object], glyph: str = "") -> QToolButton:
    """A flat button: an icon, or without a glyph its name as a link."""
    made = QToolButton()
    describe(made, name, tip)
    if glyph:
        set_icon(made, glyph)
    else:
        made.setText(name)
        made.setObjectName("link")
    made.clicked.connect(lambda: act())
    return made


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    return made


def tab_bar(style: str, name: str) -> QTabBar:
    bar = QTabBar()
    bar.setObjectName(style)
    bar.setDrawBase(False)
    bar.setExpanding(False)
    bar.setAccessibleName(name)
    bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return bar


def set_tabs(bar: QTabBar, names: list[str], current: str) -> None:
    """Without a signal."""
    bar.blockSignals(True)
    if [bar.tabText(i) for i in range(bar.count())] != names:
        while bar.count():
            bar.removeTab(0)
        for name in names:
            bar.addTab(name)
    if current in names:
        bar.setCurrentIndex(names.index(current))
    bar.blockSignals(False)


def card(style: str = "card") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    return frame


def row(*items: QWidget | None, margin: int = 0, gap: int = theme.GAP // 2) -> QHBoxLayout:
    """None is a stretch."""
    layout = QHBoxLayout()
    _fill(layout, items, margin, gap)
    return layout


def column(*items: QWidget | QHBoxLayout | None, margin: int = 0, gap: int = theme.GAP // 2) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, margin, gap)
    return layout


def _fill(
    layout: QHBoxLayout | QVBoxLayout, items: tuple[QWidget | QHBoxLayout | None, ...], margin: int, gap: int
) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)


def holder(layout: QHBoxLayout | QVBoxLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only: the content takes the width that there is."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setMinimumWidth(100)
    area.setWidget(content)
    return area


def is_restyled(event: QEvent) -> bool:
    return event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange)


class Choice(QComboBox):
    """A list that scrolling past does not change, and that long entries do not widen."""

    def __init__(self, name: str, tip: str = "", editable: bool = False, characters: int = 6) -> None:
        super().__init__()
        self.setEditable(editable)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(28)
        describe(self, name, tip)

    def offer(self, entries: list[str], current: int) -> None:
        if [self.itemText(i) for i in range(self.count())] != entries:
            self.clear()
            self.addItems(entries)
        self.setCurrentIndex(current)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    def __init__(self, name: str, tip: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, steps)
        self.setPageStep(max(steps // 10, 1))
        describe(self, name, tip)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
