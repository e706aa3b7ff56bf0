"""Small dialogs: the finder, the notes of an experiment, and the manual."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QPlainTextEdit, QTextBrowser, QWidget

from cisim.files import resource
from cisim.ui import theme, widgets


class Dialog(QDialog):
    def __init__(self, title: str, parent: QWidget, width: int, height: int) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(width, height)


class Finder(Dialog):
    """Type a few letters of a tab or a lesson, and press Enter."""

    def __init__(self, targets: Mapping[str, Callable[[], object]], parent: QWidget) -> None:
        super().__init__("Find a tab or lesson", parent, 520, 360)
        self._targets = targets
        self.query, self.found = QLineEdit(placeholderText="Find a tab or lesson"), QListWidget()
        widgets.describe(self.query, "Find a tab or lesson")
        self.found.setAccessibleName("Matches")
        self.found.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.query.textChanged.connect(self._filter)
        self.query.returnPressed.connect(self._go)
        self.found.itemClicked.connect(self._go)
        self.setLayout(widgets.column(self.query, self.found, margin=theme.GAP))
        self._filter("")

    def _filter(self, text: str) -> None:
        def squeezed(name: str) -> str:
            return name.casefold().replace("-", "")

        self.found.clear()
        self.found.addItems(
            [name for name in self._targets if all(w in squeezed(name) for w in squeezed(text).split())]
        )
        self.found.setCurrentRow(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.found.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _go(self) -> None:
        if self.found.count():
            go = self._targets[self.found.currentItem().text()]
            self.accept()
            go()


class NotesEditor(Dialog):
    def __init__(self, title: str, notes: str, take: Callable[[str, str], object], parent: QWidget) -> None:
        super().__init__("Title and notes", parent, 560, 300)
        self.title, self.notes = QLineEdit(title, placeholderText="Title"), QPlainTextEdit(placeholderText="Notes")
        self.notes.setPlainText(notes)
        self.notes.setTabChangesFocus(True)
        widgets.describe(self.title, "Title")
        widgets.describe(self.notes, "Notes", "Shown above the plot, and saved with the experiment")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: take(self.title.text(), self.notes.toPlainText()))
        self.setLayout(widgets.column(self.title, self.notes, self.buttons, margin=theme.GAP, gap=theme.GAP))


class Manual(Dialog):
    def __init__(self, page: str, parent: QWidget) -> None:
        super().__init__("cisim manual", parent, 820, 600)
        self.browser = QTextBrowser(openExternalLinks=True)
        self.browser.setAccessibleName("Manual")
        self.browser.document().setDocumentMargin(2 * theme.GAP)
        contents = widgets.button("Contents", "The list of pages", lambda: self.turn_to("index.md"))
        back = widgets.button("Back", "The page before", self.browser.backward, "back")
        self.setLayout(widgets.column(widgets.row(back, contents, None), self.browser, margin=theme.GAP))
        self.turn_to(page)

    def turn_to(self, page: str) -> None:
        self.browser.setSource(QUrl.fromLocalFile(resource("docs", page)))
