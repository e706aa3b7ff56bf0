"""What an export shows: one panel, or the whole tab without its buttons. It is drawn apart from the window."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from cisim.algorithms.registry import ENTRIES
from cisim.core.explanation import count, num
from cisim.core.params import specs
from cisim.data.catalogue import is_named
from cisim.ui import painting, theme
from cisim.ui.canvas import Canvas
from cisim.ui.data_table import DataTable
from cisim.ui.fields import write_value
from cisim.ui.narration import WRAP, Narration
from cisim.ui.painting import MarkPainter, colour_of, metrics
from cisim.ui.place import Place
from cisim.ui.plots.marks import Boxes, Diagram, Figure, Mark, Message, Picture, Segments, Table, Text
from cisim.ui.snapshot import Snapshot
from cisim.ui.tab import Tab

MARGIN = theme.GAP - 2
CAPTION = 26
ROW = 20
WIDEST_COLUMN = 900
TALLEST = 8000


@dataclass(frozen=True)
class Panel:
    title: str
    picture: Picture
    rect: QRect
    """Where the picture lies on the page."""
    follows_run: bool = True
    """Whether a view draws it. The data table is the same at every step."""

    @classmethod
    def of(cls, place: Place, tab: Tab) -> "Panel":
        page, rect = place.pages.currentWidget(), QRect(place.pages.mapTo(tab, QPoint()), place.pages.size())
        title, own = place.bar.tabText(place.bar.currentIndex()), isinstance(page, DataTable)
        return cls(title, page.picture() if isinstance(page, DataTable) else place.picture, rect, not own)


@dataclass(frozen=True)
class Page:
    id: str
    snapshot: Snapshot
    size: QSize
    panels: Mapping[str, Panel]
    """By place."""
    cards: Mapping[str, QRect] = field(default_factory=dict)
    """For a whole tab: the card of each place, of the settings and of the narration."""
    caption: QRect | None = None
    """Where to name the algorithm and the step."""

    @classmethod
    def of_place(cls, tab: Tab, name: str, animated: bool = False) -> "Page":
        """A still shows all of a panel that scrolls. An animation keeps the panel's size, and says the step."""
        assert tab.snapshot is not None
        panel = Panel.of(tab.places[name], tab)
        size = panel.rect.size()
        if isinstance(panel.picture, Table) and not animated:
            size = QSize(round(sum(_widths(panel.picture))) + 8, ROW * (len(panel.picture.rows) + 1) + 8)
        elif isinstance(panel.picture, Diagram) and not animated:
            size.setHeight(max(size.height(), round(panel.picture.height)))
        size = size.boundedTo(QSize(TALLEST, TALLEST))
        caption = QRect(0, size.height(), size.width(), CAPTION) if animated else None
        panels = {name: replace(panel, rect=QRect(QPoint(), size))}
        return cls(tab.id, tab.snapshot, size + QSize(0, CAPTION * animated), panels, caption=caption)

    @classmethod
    def of_tab(cls, tab: Tab) -> "Page":
        assert tab.snapshot is not None
        parts = {**tab.places, "settings": tab.sidebar.parentWidget(), "narration": tab.narration}
        cards = {name: QRect(part.mapTo(tab, QPoint()), part.size()) for name, part in parts.items() if part}
        if tab.notes.isVisible():
            cards["notes"] = QRect(tab.notes.mapTo(tab, QPoint()), tab.notes.size())
        caption = QRect(MARGIN, max(card.bottom() for card in cards.values()) + 2, tab.width() - 2 * MARGIN, CAPTION)
        panels = {name: Panel.of(place, tab) for name, place in tab.places.items()}
        # The cards grow over the room of banners that are left out.
        top = cards["notes"].bottom() + 1 + MARGIN if "notes" in cards else tab.columns.y()
        panels[tab.large].rect.translate(0, (top - cards[tab.large].top()) // 2)
        for name in ("settings", tab.large):
            cards[name].setTop(top)
        return cls(tab.id, tab.snapshot, QSize(tab.width(), caption.bottom() + 2), panels, cards, caption)

    def at(self, snapshot: Snapshot) -> "Page":
        """The same layout at another moment."""
        panels = dict(self.panels)
        for name, drawn in snapshot.places.items():
            panels[name] = replace(panels[name], title=drawn.panel, picture=drawn.picture)
        return replace(self, snapshot=snapshot, panels=panels)

    @property
    def title(self) -> str:
        name = self.snapshot.title or ENTRIES[self.id].title
        return name if self.cards else f"{name}: {next(iter(self.panels.values())).title}"


class Easel(QWidget):
    """Draws pages with widgets of its own, which are never shown, so the window's are left alone."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()
        self._canvas, self._narration = Canvas(), Narration()
        self._canvas.setMinimumSize(1, 1)
        for part in (self._canvas, self._narration):
            part.setParent(self)

    def draw(self, page: Page, painter: QPainter, vector: bool = True) -> None:
        colours, whole = theme.current(), QRectF(QRect(QPoint(), page.size))
        painter.fillRect(whole, QColor(colours.window if page.cards else colours.paper))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for card in page.cards.values():
            painter.setPen(QColor(colours.border))
            painter.setBrush(colour_of("paper"))
            painter.drawRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        for panel in page.panels.values():
            self._panel(panel, painter, vector)
        if page.cards:
            self._tell(page.snapshot, page.cards["narration"], painter)
        pixels = painting.Mapping(((0, whole.width()), (whole.height(), 0)), whole)
        MarkPainter(painter, pixels, vector).draw(_lettering(page))
        if "notes" in page.cards:
            painter.setFont(theme.font(12))
            painter.setPen(colour_of("ink"))
            painter.drawText(page.cards["notes"].adjusted(12, 3, -12, -3), WRAP, page.snapshot.notes)

    def _panel(self, panel: Panel, painter: QPainter, vector: bool) -> None:
        canvas = self._canvas
        canvas.resize(panel.rect.size())
        canvas.show_picture(_drawable(panel.picture, panel.rect.size()))
        painter.save()
        painter.translate(panel.rect.topLeft())
        canvas.draw(painter, vector)  # With no clip around its own: Qt's SVG does not return to an outer one.
        painter.restore()

    def _tell(self, snapshot: Snapshot, card: QRect, painter: QPainter) -> None:
        narration = self._narration
        narration.tell(snapshot)
        inside = card.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        for part, left in ((narration.code, 0), (narration.story, narration.code.width() + theme.GAP + 4)):
            part.resize(inside.width() - left, inside.height())
            painter.save()
            painter.translate(inside.left() + left, inside.top())
            part.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
            painter.restore()


def _lettering(page: Page) -> list[Mark]:
    marks: list[Mark] = []
    moment = page.snapshot.moment
    if (strip := page.caption) is not None:
        where = "" if moment is None else f"step {moment.state.position:,}  ·  {moment.phase.name}"
        rounds = "" if moment is None else f"{moment.algorithm.round_name}s done: {moment.state.round:,}"
        left, right = (page.title, f"{where}  ·  {rounds}" * bool(moment)) if page.cards else (where, rounds)
        y, room = strip.center().y(), strip.width() - metrics(12).horizontalAdvance(right) - 28
        marks.append(Text(strip.left() + 8, y, left, (0, 0.5), bold=bool(page.cards), room=room))
        marks.append(Text(strip.right() - 8, y, right, (1, 0.5), colour="muted"))
    if page.cards:
        for name, panel in page.panels.items():
            card = page.cards[name]
            marks.append(Text(card.left() + 12, card.top() + 16, panel.title, (0, 0.5), bold=True, colour="accent"))
        marks += _settings(page.snapshot, page.cards["settings"].adjusted(12, 6, -12, -6))
    return marks


def _settings(snapshot: Snapshot, rect: QRect) -> list[Mark]:
    """The data and the parameters, as many as fit. A line with no value is a heading."""
    setup = snapshot.setup
    lines: list[tuple[str, str]] = []
    if (data := setup.data) is not None:
        size = f"{count(len(data), 'row')} × {count(len(data.features), 'feature')}"
        name, _, recipe = data.name.partition(":") if is_named(data.name) else (data.name, "", "")
        lines += [("DATA", ""), ("Name", name), ("Size", size), *[("Target", data.target)] * (data.y is not None)]
        lines += [(key.capitalize(), value) for key, value in re.findall(r"(noise|seed)=([^,]+)", recipe)]
    lines += [("PARAMETERS", ""), ("Seed", str(setup.seed))]
    declared = specs(snapshot.kind.Parameters)
    for name, value in sorted(setup.params.values().items(), key=lambda item: declared[item[0]].hints.more):
        text = ("yes" if value else "no") if isinstance(value, bool) else write_value(value)
        if text and not isinstance(value, dict):
            lines.append((declared[name].label, num(value, 6) if isinstance(value, float) else text[:200]))
    pitch = min(max(rect.height() / len(lines), 15), 22)
    marks: list[Mark] = []
    for i, (name, text) in enumerate(lines[: int(rect.height() / pitch + 1e-9)]):
        y = rect.top() + (i + 0.5) * pitch
        marks.append(
            Text(rect.left(), y, name, (0, 0.5), size=12 if text else 11, bold=not text, colour="muted", room=92)
        )
        marks.append(Text(rect.left() + 96, y, " ".join(text.split()), (0, 0.5), room=rect.width() - 96))
    return marks


def _drawable(picture: Picture, size: QSize) -> Figure | Diagram:
    if isinstance(picture, Message):
        return Diagram([Text(size.width() / 2, size.height() / 2, picture.text, colour="muted", room=size.width())])
    return _ruled(picture, size) if isinstance(picture, Table) else picture


def _widths(table: Table) -> list[float]:
    columns = zip(table.header, *table.rows, strict=False)
    return [min(max(map(metrics(12).horizontalAdvance, texts)) + 16, WIDEST_COLUMN) for texts in columns]


def _ruled(table: Table, size: QSize) -> Diagram:
    """Where not all rows fit, those around a single highlighted one, as on the screen."""
    right, fitting = size.width() - 4, max((size.height() - 8) // ROW - 1, 1)
    first = max(min(table.highlight) + 1 - fitting, 0) if len(set(table.highlight)) == 1 else 0
    lit = [
        (4, 4 + ROW * (i - first + 1), right, 4 + ROW * (i - first + 2)) for i in table.highlight if i < first + fitting
    ]
    marks: list[Mark] = [Boxes(lit, 0.14, 0, colour="focus"), Segments([(4, 4 + ROW, right, 4 + ROW)], colour="faint")]
    widths = _widths(table)
    for i, row in enumerate([table.header, *table.rows[first : first + fitting]]):
        x = 8.0
        for text, width in zip(row, widths, strict=False):
            if (room := min(width - 8, right - x)) > 12:
                line = " ".join(text.splitlines())
                marks.append(Text(x, 4 + ROW * (i + 0.5), line, (0, 0.5), room=room, colour="ink" if i else "muted"))
            x += width
    return Diagram(marks)
