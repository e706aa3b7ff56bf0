"""The window: families and their algorithms in two rows of tabs, each tab made when it is first shown."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QStackedWidget

from cisim.algorithms.registry import ENTRIES
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.files import resource
from cisim.ui import theme, warmup, widgets
from cisim.ui.autosave import Autosave
from cisim.ui.documents import Documents
from cisim.ui.menus import Menus
from cisim.ui.plots.colours import LIGHT, THEMES
from cisim.ui.runner import Runner
from cisim.ui.tab import Opening, Tab
from cisim.ui.workspace import Workspace

FAMILIES = list(dict.fromkeys(entry.family for entry in ENTRIES.values()))


class Window(QMainWindow):
    FIRST = "perceptron"
    """The tab of the very first launch: it compiles in a moment, and the others follow in the background."""
    FOR_TABLES, FOR_POINTS = "mlp", "kmeans"
    """The tabs that can take any table, with a target and without."""

    def __init__(self, workspace: Workspace, first: str = "", opening: Opening | None = None) -> None:
        """It opens on the tab `first`, with `opening` in place of what the workspace holds for it."""
        super().__init__()
        self.workspace, self.runner = workspace, Runner(self)
        theme.apply(THEMES.get(workspace.get("theme"), LIGHT))
        self.tabs: dict[str, Tab] = {}
        self._autosaves: dict[str, Autosave] = {}
        self._for_new_tabs: list[Callable[[Tab], object]] = []
        self._last_of_family: dict[str, str] = {}
        self._warming = False
        self._seen: object = None
        self.documents = Documents(self)
        self.menus = Menus(self)
        self._build()
        first = first or workspace.get("tab")
        self.tab = self._make(first if first in ENTRIES else self.FIRST, opening)
        self.go_to(self.tab.id)

    def _build(self) -> None:
        self.families, self.algorithms = (
            widgets.tab_bar("families", "Families"),
            widgets.tab_bar("algorithms", "Algorithms"),
        )
        widgets.set_tabs(self.families, FAMILIES, "")
        self.families.currentChanged.connect(self._family_chosen)
        self.algorithms.currentChanged.connect(lambda index: self.go_to(self._siblings(self.tab.id)[index]))
        self.lesson = widgets.button("Lessons    ", "Open a prepared experiment of this tab", lambda: None)
        self._lessons = QMenu(self.lesson)
        self.lesson.setMenu(self._lessons)
        strip = widgets.card("strip")
        strip.setLayout(widgets.row(self.families, None))
        second = widgets.row(self.algorithms, None, self.lesson)
        second.setContentsMargins(theme.GAP - 2, 4, theme.GAP - 2, 0)
        self.pages = QStackedWidget()
        self.setCentralWidget(widgets.holder(widgets.column(strip, second, self.pages, gap=0)))
        self.setWindowIcon(QIcon(str(resource("icons", "cisim.svg"))))
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.resize(1280, 720)
        self.restoreGeometry(QByteArray.fromHex(self.workspace.get("geometry").encode()))
        self.setFocus()

    def _make(self, id: str, opening: Opening | None = None) -> Tab:
        tab = self.tabs[id] = Tab(
            id, self.runner, (lambda: opening) if opening else partial(self.workspace.restore, id)
        )
        self._autosaves[id] = Autosave(tab, self.workspace)
        tab.shown.connect(self._refresh)
        tab.open_asked.connect(self.documents.open)
        tab.columns_asked.connect(partial(self.documents.import_again, tab))
        tab.data_wanted.connect(partial(self.documents.replace_data, tab))
        if tab.data_table is not None:
            tab.data_table.send_asked.connect(partial(self.documents.send_data, tab))
            tab.data_table.save_asked.connect(partial(self.documents.save_data, tab))
        self.menus.exporter.equip(tab)
        for name, splitter in (("columns", tab.columns), ("stack", tab.stack)):
            splitter.restoreState(QByteArray.fromHex(self.workspace.get(f"{name}/{id}").encode()))
            splitter.splitterMoved.connect(
                lambda *_, name=name, s=splitter: self.workspace.set(
                    f"{name}/{id}", s.saveState().toHex().toStdString()
                )
            )
        self.pages.addWidget(tab)
        tab.when_ready(partial(self._warm_the_rest, tab))
        for act in self._for_new_tabs:
            tab.when_ready(partial(act, tab))
        return tab

    def _warm_the_rest(self, tab: Tab) -> None:
        if tab.was_cold and not self._warming:
            self._warming = True
            self.runner.submit("warm", partial(warmup.warm, [self.FOR_TABLES, *ENTRIES]), lambda _: None, tab.complain)

    def for_every_tab(self, act: Callable[[Tab], object]) -> None:
        """Now for the tabs that exist, and for the others when they are first shown."""
        self._for_new_tabs.append(act)
        for tab in self.tabs.values():
            tab.when_ready(partial(act, tab))

    def offer(self, data: Dataset) -> None:
        self.for_every_tab(lambda tab: tab.data_panel.offer(data) if tab.data_panel else None)

    def _siblings(self, id: str) -> list[str]:
        return [entry.id for entry in ENTRIES.values() if entry.family == ENTRIES[id].family]

    def _family_chosen(self, index: int) -> None:
        first = next(entry.id for entry in ENTRIES.values() if entry.family == FAMILIES[index])
        self.go_to(self._last_of_family.get(FAMILIES[index], first))

    def go_to(self, id: str) -> Tab:
        if id != self.tab.id:
            self.tab.driver.play(False)
        self.tab, entry = self.tabs.get(id) or self._make(id), ENTRIES[id]
        self._last_of_family[entry.family] = id
        widgets.set_tabs(self.families, FAMILIES, entry.family)
        widgets.set_tabs(self.algorithms, [ENTRIES[sibling].title for sibling in self._siblings(id)], entry.title)
        self.pages.setCurrentWidget(self.tab)
        self.menus.list_lessons(self._lessons, id)
        self.workspace.set("tab", id)
        if not (self.families.hasFocus() or self.algorithms.hasFocus()):
            self.setFocus()
        self._refresh()
        return self.tab

    def turn(self, by: int) -> None:
        ids = list(ENTRIES)
        self.go_to(ids[(ids.index(self.tab.id) + by) % len(ids)])

    def _refresh(self) -> None:
        tab = self.tab
        seen = (tab, tab.snapshot and (tab.snapshot.version, tab.snapshot.unsaved, tab.path))
        if seen == self._seen:
            return
        self._seen = seen
        name = tab.path.name.replace("[*]", "[ * ]") if tab.path else ENTRIES[tab.id].title
        self.setWindowTitle(f"{name}[*] – cisim")
        self.setWindowModified(tab.snapshot is not None and tab.snapshot.unsaved)
        self.menus.refresh()

    def use_theme(self, name: str) -> None:
        theme.apply(THEMES[name])
        self.workspace.set("theme", name)
        widgets.recolour_icons(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        transport, key = self.tab.transport, Qt.Key
        acts: dict[int, Callable[[], None]] = {
            key.Key_Space: transport.toggle,
            key.Key_Right: transport.go_on,
            key.Key_Left: transport.go_back,
            key.Key_Home: transport.rewind,
            key.Key_End: transport.finish,
            key.Key_Escape: self.setFocus,
        }
        if event.key() not in acts:
            super().keyPressEvent(event)
        elif not (event.isAutoRepeat() and event.key() == key.Key_Space):
            acts[event.key()]()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.open(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Every tab is kept for the next launch, so there is a question only where that fails."""
        self.setFocus()  # A value that is still being typed is taken when its field is left.
        for id, tab in self.tabs.items():
            tab.driver.play(False)
            try:
                self._autosaves[id].finish()
            except Problem as problem:
                if tab.snapshot is not None and tab.snapshot.unsaved:
                    answer = self.documents.ask_to_save(f"{problem}\nSave the {ENTRIES[id].title} tab elsewhere?")
                    if answer != QMessageBox.StandardButton.Discard:
                        if answer == QMessageBox.StandardButton.Save:
                            self.documents.save(tab, then=self.close)
                        event.ignore()
                        return
        self.workspace.set("geometry", self.saveGeometry().toHex().toStdString())
        self.runner.close()
        self.workspace.release()
        event.accept()
