"""Settings of the interpreter that a window with worker threads depends on."""

import gc
import sys

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject


def collect_on_this_thread(owner: QObject) -> None:
    """Python's collector would otherwise run in a worker too, where destroying a QObject crashes."""
    if gc.isenabled():
        collector = GarbageCollector(interval=0.5)
        # A full collection takes several frames once numba is loaded, so it is made rare.
        collector.threshold = (700, 10, 60)
        collector.timer.setParent(owner)
        owner.setProperty("collector", collector)
    # Each call from Qt into Python waits this long for a worker to let go of the interpreter; the default is 5 ms.
    sys.setswitchinterval(0.0005)
