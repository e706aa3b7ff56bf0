"""Starting the application: the real window, or the same window drawn into a file."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cisim.core.experiment import Experiment
from cisim.errors import Problem
from cisim.files import PathLike, replacing
from cisim.ui.display import require_display, require_libraries

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from cisim.ui.window import Window


def application(*arguments: str) -> "QApplication":
    os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
    from PySide6.QtWidgets import QApplication

    from cisim.ui.collector import collect_on_this_thread

    app = QApplication.instance() or QApplication(["cisim", *arguments])
    assert isinstance(app, QApplication)
    collect_on_this_thread(app)
    return app


def show(path: str | None) -> int:
    require_display()
    app = application()
    from cisim.ui.window import Window
    from cisim.ui.workspace import Workspace, home

    window = Window(Workspace(home()))
    if path is not None:
        window.documents.launch_with(Path(path))
    window.show()
    # The collector's timer lets Python see the signal. Closing keeps the tabs.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    return app.exec()


def settle(window: "Window") -> None:
    """Handle events until the tab in sight has nothing more to draw."""
    from PySide6.QtCore import QCoreApplication, QThread

    quiet = 0
    while quiet < 3:
        QCoreApplication.processEvents()
        tab = window.tab
        if tab.snapshot is None and window.runner.idle and not tab.alert.isHidden():
            raise Problem(tab.alert.text.text())
        quiet = quiet + 1 if tab.driver.idle and window.runner.idle else 0
        QThread.msleep(1)


def screenshot(experiment: Experiment, path: PathLike, view: dict[str, Any] | None = None) -> None:
    """Draw the window at 1280x720. It needs no display, and neither reads nor changes the user's workspace."""
    require_libraries()
    application(*(["-platform", "offscreen"] if sys.platform == "linux" else []))
    from PySide6.QtCore import Qt, qInstallMessageHandler

    from cisim.ui.arrangement import Arrangement
    from cisim.ui.session import Session
    from cisim.ui.tab import Opening
    from cisim.ui.window import Window
    from cisim.ui.workspace import Workspace

    session, arrangement = Session(experiment), Arrangement.parse(view or {})
    session.phase = arrangement.phase
    window = Window(Workspace(None), experiment.id, Opening(session, arrangement))
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    previous = qInstallMessageHandler(
        lambda _kind, _where, text: None if "does not support" in text else print(text, file=sys.stderr)
    )
    window.show()
    try:
        settle(window)
        image = window.grab().toImage().scaled(1280, 720, mode=Qt.TransformationMode.SmoothTransformation)
        with replacing(path) as scratch:
            if not image.save(str(scratch), "PNG"):  # type: ignore[call-overload]
                raise Problem(f"Cannot write {path}.")
    finally:
        window.close()
        window.deleteLater()
        qInstallMessageHandler(previous)
