"""Fill the cache of compiled kernels from another process, since compiling here would freeze the window."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from cisim.algorithms.registry import find
from cisim.aliases import Progress
from cisim.api import begin
from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Viewport, take
from cisim.ui.view import view_of


def _marker(id: str) -> Path | None:
    from cisim.maths.compiled import cache_folder

    folder = cache_folder(find(id).__module__)
    return None if folder is None else folder / "ready"


def is_cold(id: str) -> bool:
    """False too where no cache can be written: another process could not help then."""
    marker = _marker(id)
    return marker is not None and not marker.exists()


def warm(ids: Sequence[str], progress: Progress) -> None:
    """If the process fails, the kernels are simply compiled where they are first called."""
    command = [sys.executable, "-P", "-m", __name__, *ids]
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, creationflags=hidden) as child:
        try:
            while True:
                progress(0.0)
                try:
                    child.wait(0.05)
                    return
                except subprocess.TimeoutExpired:
                    continue
        finally:
            child.kill()


def rehearse(id: str) -> None:
    """Call what the tab will call."""
    session, view = Session(begin(id)), view_of(id)
    request = Request({place: Viewport() for place in ("main", "upper", "lower")})
    for steps in (0, 1, 3, 200):
        session.skip(steps)
        session.work(60)
        take(session, view, request, lambda _key, _compute: None)
    take(session, view, Request({"lower": Viewport("Variables")}))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    for name in filter(is_cold, sys.argv[1:]):
        rehearse(name)
        if ready := _marker(name):
            ready.touch()
