"""The menus, and with them the keyboard shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

import cisim
from cisim.algorithms.registry import ENTRIES
from cisim.lessons import lessons
from cisim.ui import theme
from cisim.ui.dialogs import Finder, Manual, NotesEditor
from cisim.ui.export.exporter import Exporter
from cisim.ui.plots.colours import THEMES
from cisim.ui.session import Session

if TYPE_CHECKING:
    from cisim.ui.window import Window

Key = QKeySequence.StandardKey


def plain(text: str) -> str:
    """Users' text as a menu entry, where & would mark a shortcut and a tab would start one."""
    return " ".join(text.replace("&", "&&").split())[:80]


def add(menu: QMenu, text: str, act: Callable[[], object], *keys: str | Key) -> QAction:
    action = menu.addAction(text)
    sequences = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in keys]
    action.setShortcuts(list({key.toString(): key for some in sequences for key in some}.values()))
    action.triggered.connect(lambda: act())
    return action


class Menus:
    def __init__(self, window: Window) -> None:
        self._window = window
        bar = window.menuBar()
        self.menus = {name: bar.addMenu(f"&{name}") for name in ("File", "Edit", "Run", "View", "Lessons", "Help")}
        self._file(self.menus["File"])
        self._edit(self.menus["Edit"])
        self._run(self.menus["Run"])
        self._view(self.menus["View"])
        for entry in ENTRIES.values():
            self.list_lessons(self.menus["Lessons"].addMenu(entry.title), entry.id)
        self._help(self.menus["Help"])

    def _file(self, menu: QMenu) -> None:
        window, documents = self._window, self._window.documents
        add(menu, "&New from the example", lambda: documents.start_afresh(window.tab), Key.New)
        add(menu, "&Open…", documents.open, Key.Open)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        add(menu, "&Save experiment", lambda: documents.save(window.tab), Key.Save)
        add(menu, "Save experiment &as…", lambda: documents.save(window.tab, ask=True), "Ctrl+Shift+S")
        self._save_data = add(menu, "Save &data as CSV…", lambda: documents.save_data(window.tab))
        self.export, self.exporter = menu.addMenu("&Export"), Exporter(window)
        self.export.aboutToShow.connect(partial(self.exporter.fill, self.export))
        menu.addSeparator()
        add(menu, "&Quit", window.close, "Ctrl+Q")

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.workspace.recent():
            add(self.recent, plain(f"{path.name}  ({path.parent.name})"), partial(self._window.documents.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        window = self._window
        self.undo = add(menu, "&Undo", lambda: window.tab.driver.send(Session.undo), Key.Undo)
        self.redo = add(menu, "&Redo", lambda: window.tab.driver.send(Session.redo), Key.Redo, "Ctrl+Y", "Ctrl+Shift+Z")
        menu.addSeparator()
        add(menu, "&Paste a table…", window.documents.paste, Key.Paste)
        self.send = menu.addMenu("&Send the data to")
        for entry in ENTRIES.values():
            if entry.takes_data:
                add(self.send, entry.title, lambda id=entry.id: window.documents.send_data(window.tab, id))  # type: ignore[misc]
        add(menu, "Title and &notes…", self._annotate)

    def _annotate(self) -> None:
        tab = self._window.tab
        if tab.snapshot is not None:

            def take(title: str, notes: str) -> None:
                tab.driver.send(lambda session: session.annotate(title, notes))
                tab.notes.say(notes, title)

            NotesEditor(tab.snapshot.title, tab.snapshot.notes, take, self._window).open()

    def _run(self, menu: QMenu) -> None:
        # Space, Home, End and the arrows are the window's to handle, so that a focused control gets them first.
        window = self._window
        add(menu, "&Play or pause\tSpace", lambda: window.tab.transport.toggle())
        add(menu, "&Next", lambda: window.tab.transport.go_on(), "PgDown")
        add(menu, "&Back", lambda: window.tab.transport.go_back(), "PgUp")
        add(menu, "&Reset\tHome", lambda: window.tab.transport.rewind())
        add(menu, "Run to the &end\tEnd", lambda: window.tab.transport.finish())
        menu.addSeparator()
        add(menu, "&Faster", lambda: window.tab.transport.hasten(+1), "]")
        add(menu, "&Slower", lambda: window.tab.transport.hasten(-1), "[")
        add(menu, "&Live on or off", lambda: window.tab.transport.live.click(), "Ctrl+L")
        add(menu, "New see&d", lambda: window.tab.new_seed(), "Ctrl+R")

    def _view(self, menu: QMenu) -> None:
        window = self._window
        add(menu, "&Find a tab or lesson…", self._find, "Ctrl+K")
        add(menu, "&Next tab", lambda: window.turn(+1), "Ctrl+Tab")
        add(menu, "&Previous tab", lambda: window.turn(-1), "Ctrl+Shift+Tab")
        menu.addSeparator()
        add(menu, "Reset the &zoom", lambda: window.tab.unzoom(), "Ctrl+0")
        menu.addSeparator()
        group = QActionGroup(menu)
        self.themes = {}
        for name in THEMES:
            self.themes[name] = action = add(menu, f"&{name.title()} theme", partial(window.use_theme, name))
            action.setCheckable(True)
            action.setChecked(name == theme.current().name)
            group.addAction(action)

    def _find(self) -> None:
        window = self._window
        targets: dict[str, Callable[[], object]] = {}
        for entry in ENTRIES.values():
            targets[f"{entry.title}  ·  {entry.family} tab ({entry.id})"] = partial(window.go_to, entry.id)
        for lesson in lessons().values():
            name = f"{lesson.title}  ·  lesson in {ENTRIES[lesson.algorithm].title}"
            targets[name] = partial(window.documents.open_experiment, lesson.path, lesson=True)
        Finder(targets, window).open()

    def list_lessons(self, menu: QMenu, id: str) -> None:
        menu.clear()
        for lesson in lessons().values():
            if lesson.algorithm == id:
                add(
                    menu, plain(lesson.title), partial(self._window.documents.open_experiment, lesson.path, lesson=True)
                )

    def _help(self, menu: QMenu) -> None:
        window = self._window
        add(menu, "&This algorithm", lambda: Manual(f"algorithms/{window.tab.id}.md", window).show(), "F1")
        add(menu, "The &window and its keys", lambda: Manual("window.md", window).show())
        add(menu, "&Manual", lambda: Manual("index.md", window).show())
        about = f"cisim {cisim.__version__}: a debugger for learning algorithms."
        add(menu, "&About cisim", lambda: QMessageBox.about(window, "About cisim", about))

    def refresh(self) -> None:
        """Undo stays enabled, since its key may come before the snapshot of the edit that it is meant for."""
        snapshot = self._window.tab.snapshot
        for action, name, label in ((self.undo, "&Undo", "undo"), (self.redo, "&Redo", "redo")):
            what = getattr(snapshot, label, "")
            action.setText(f"{name}: {plain(what)}" if what else name)
        has_data = snapshot is not None and snapshot.setup.data is not None
        self._save_data.setEnabled(has_data)
        self.send.setEnabled(has_data)
