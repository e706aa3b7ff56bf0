"""The export entries of the File menu and of each place, and what they do."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from cisim.aliases import Progress
from cisim.errors import Problem
from cisim.files import replacing
from cisim.ui import widgets
from cisim.ui.export.page import Easel, Page
from cisim.ui.plots.marks import Table
from cisim.ui.tab import Tab

if TYPE_CHECKING:
    from cisim.ui.export.animation import Animator
    from cisim.ui.export.sheets import Results, Sheet
    from cisim.ui.window import Window

KINDS = {
    ".png": "PNG images (*.png)",
    ".svg": "SVG drawings (*.svg)",
    ".pdf": "PDF documents (*.pdf)",
    ".gif": "Animated GIF images (*.gif)",
    ".csv": "CSV tables (*.csv)",
}
SHARPNESS = 2
"""Pixels of a PNG for each of the screen's."""


def _add(menu: QMenu, text: str, act: Callable[[], object], enabled: bool = True) -> None:
    action = menu.addAction(text)
    action.setEnabled(enabled)
    action.triggered.connect(lambda: act())


def _empty(menu: QMenu) -> None:
    for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        submenu.deleteLater()
    menu.clear()


class Exporter:
    """Menus are filled as they open, since they name the panels in sight. A place of None is the whole tab."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.animator: Animator | None = None

    @cached_property
    def _easel(self) -> Easel:
        return Easel(self._window)

    def fill(self, menu: QMenu) -> None:
        from cisim.ui.export import sheets

        _empty(menu)
        tab = self._window.tab
        if tab.snapshot is None:
            menu.addAction("Nothing yet").setEnabled(False)
            return
        for name, place in tab.places.items():
            title = place.bar.tabText(place.bar.currentIndex()).replace("&", "&&")
            self._fill_pictures(menu.addMenu(title), tab, name)
        self._fill_pictures(menu.addMenu("The &whole tab"), tab, None)
        menu.addSeparator()
        moment, predicts = tab.snapshot.moment, sheets.predicts(tab.snapshot.kind)
        has_curves, has_data = bool(moment and moment.algorithm.curves), tab.snapshot.setup.data is not None
        for title in moment.algorithm.solution(moment.state) if moment else ():
            _add(menu, f"{title} as CSV…", partial(self.save_sheet, tab, title, partial(sheets.solution, title)))
        for text, name, make, offered in (
            ("&Curves", "curves", sheets.curves, has_curves),
            ("&Iteration table", "iterations", sheets.iteration_table, has_curves),
            ("Weights and &variables", "variables", sheets.variables, True),
            ("&Predictions", "predictions", sheets.predictions, predicts and has_data),
        ):
            _add(menu, f"{text} as CSV…", partial(self.save_sheet, tab, name, make), offered and moment is not None)
        _add(menu, "Predictions for a &table…", partial(self.predict_for_table, tab), predicts and moment is not None)

    def equip(self, tab: Tab) -> None:
        """Give each place a button, and a context menu, that export its panel."""
        for name, place in tab.places.items():
            menu = QMenu(place)
            menu.aboutToShow.connect(partial(self._fill_pictures, menu, tab, name))
            button = widgets.tool(f"Export the {name} panel", "Copy or save this panel", lambda: None, "export")
            button.setObjectName("export")
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            place.header.insertWidget(place.header.indexOf(place.enlarge), button)
            place.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            place.customContextMenuRequested.connect(partial(self._pop_up, menu))

    @staticmethod
    def _pop_up(menu: QMenu, at: QPoint) -> None:
        if (place := menu.parentWidget()) is not None:
            menu.popup(place.mapToGlobal(at))

    def _fill_pictures(self, menu: QMenu, tab: Tab, place: str | None) -> None:
        menu.clear()
        ready = tab.snapshot is not None
        _add(menu, "&Copy as an image", partial(self.copy, tab, place), ready)
        for suffix, name in ((".png", "&PNG"), (".svg", "&SVG"), (".pdf", "P&DF")):
            _add(menu, f"{name}…", partial(self.save_picture, tab, place, suffix), ready)
        runs = tab.snapshot is not None and tab.snapshot.moment is not None
        _add(menu, "Animated &GIF…", partial(self.animate, tab, place), runs)
        if place is not None and tab.places[place].pages.currentWidget() is tab.places[place].table:
            _add(menu, "This table as CS&V…", partial(self.save_table, tab, place))

    def _ask(self, tab: Tab, what: str, suffix: str) -> Path | None:
        name = "-".join(re.findall(r"\w+", f"{tab.id} {what}".lower()))
        return self._window.documents.ask_path(f"Export as {suffix[1:].upper()}", name + suffix, KINDS[suffix])

    # Pictures. Each is of the moment when it was asked for, even if the run plays on behind the file dialog.

    def _page(self, tab: Tab, place: str | None) -> Page:
        return Page.of_tab(tab) if place is None else Page.of_place(tab, place)

    def _image(self, page: Page) -> QImage:
        from cisim.ui.export.formats import to_image

        return to_image(partial(self._easel.draw, page), page.size, SHARPNESS)

    def copy(self, tab: Tab, place: str | None) -> None:
        QApplication.clipboard().setImage(self._image(self._page(tab, place)))

    def save_picture(self, tab: Tab, place: str | None, suffix: str) -> None:
        """A name that ends in another of the three formats gets that format."""
        from cisim.ui.export.formats import to_pdf, to_svg

        page = self._page(tab, place)
        path = self._ask(tab, f"{page.panels[place].title if place else ''} step {page.snapshot.position}", suffix)
        if path is None:
            return
        suffix = path.suffix.lower() if path.suffix.lower() in (".png", ".svg", ".pdf") else suffix
        encode = {".svg": to_svg, ".pdf": to_pdf}.get(suffix)
        content = encode(partial(self._easel.draw, page), page.size, page.title) if encode else self._image(page)

        def write(_progress: Progress) -> None:
            with replacing(path) as scratch:
                if isinstance(content, bytes):
                    scratch.write_bytes(content)
                elif not content.save(str(scratch), "PNG"):  # type: ignore[call-overload]
                    raise Problem(f"Cannot write {path}.")

        tab.alert.hide()
        tab.runner.submit("files", write, lambda _: None, tab.complain)

    def animate(self, tab: Tab, place: str | None) -> None:
        from cisim.ui.export.animation import Animator

        self.animator = Animator(tab, place, self._easel, partial(self._ask, tab, "", ".gif"))
        self.animator.show()

    # Sheets.

    def _save_rows(self, tab: Tab, path: Path, make: Callable[[Progress], Sheet]) -> None:
        from cisim.data.tables import write_csv

        tab.alert.hide()
        job = tab.runner.submit("files", lambda report: write_csv(path, *make(report)), lambda _: None, tab.complain)
        tab.activity.watch(f"Writing {path.name}", job)

    def save_sheet(self, tab: Tab, name: str, make: Callable[[Results, Progress], Sheet]) -> None:
        from cisim.ui.export.sheets import Results

        if (path := self._ask(tab, name, ".csv")) is not None:
            tab.driver.with_session(
                lambda session, _progress: Results.of(session),
                lambda results: self._save_rows(tab, path, partial(make, results)),
                tab.complain,
            )

    def predict_for_table(self, tab: Tab) -> None:
        from cisim.ui.export.sheets import predictions_for

        if (source := self._window.documents.ask_open()) is not None:
            self.save_sheet(tab, f"{source.stem} predictions", partial(predictions_for, source))

    def save_table(self, tab: Tab, place: str) -> None:
        """As it is shown, but with the minus sign that spreadsheets read."""
        table = tab.places[place].picture
        title = self._page(tab, place).panels[place].title
        if isinstance(table, Table) and (path := self._ask(tab, title, ".csv")) is not None:
            rows = [[text.replace("−", "-") for text in row] for row in table.rows]
            self._save_rows(tab, path, lambda _progress: (table.header, rows))
