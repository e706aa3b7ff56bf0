"""Finding out, before Qt is loaded, whether it can start. Where it cannot, Qt aborts the process."""

import ctypes
import json
import os
import socket
import sys
import threading
from pathlib import Path

from cisim.errors import Problem
from cisim.files import resource

PATIENCE = 10.0
"""Seconds to wait for an X server, which may be at the far end of a network."""

_WITHOUT_WINDOW = "`cisim run` works without one, and its --screenshot draws the window."
_NEED_NO_SERVER = {"offscreen", "minimal", "minimalegl", "vnc", "eglfs", "linuxfb", "vkkhrdisplay"}


def require_libraries(*platforms: str) -> None:
    """Raise `Problem` unless the system has the libraries that Qt needs, and those of `xcb` or `wayland` if named."""
    if sys.platform != "linux":
        return
    needed = json.loads(resource("system-packages.json").read_bytes())
    missing = {name: package for group in ("qt", *platforms) for name, package in needed[group].items() if _lacks(name)}
    if not missing:
        return
    if Path("/etc/debian_version").exists():
        packages = " ".join(missing.values())
        raise Problem(f"Qt needs system libraries that are missing. Install them: sudo apt-get install -y {packages}")
    raise Problem(f"Qt needs system libraries that are missing. Install the packages that hold {', '.join(missing)}.")


def require_display() -> None:
    """Raise `Problem` unless one of the platforms that Qt will try can show a window."""
    if sys.platform in ("win32", "darwin"):
        return
    problems = []
    for platform in _platforms():
        try:
            return _require(platform)
        except Problem as problem:
            problems.append(problem)
    raise problems[0] if problems else Problem(f"There is no display to open a window on. {_WITHOUT_WINDOW}")


def _platforms() -> list[str]:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [entry.partition(":")[0].lower() for entry in chosen.split(";") if entry]
    wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    return [name for name, offered in (("wayland", wayland), ("xcb", os.environ.get("DISPLAY"))) if offered]


def _require(platform: str) -> None:
    if platform in _NEED_NO_SERVER:
        require_libraries()
    elif platform == "xcb":
        name = os.environ.get("DISPLAY")
        if not name:
            raise Problem(f"There is no display to open a window on. {_WITHOUT_WINDOW}")
        require_libraries("xcb")
        if sys.platform == "linux" and not _x_answers(name):
            raise Problem(f"The display {name!r} does not answer, or refuses this user. {_WITHOUT_WINDOW}")
    elif platform.startswith("wayland"):
        name = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
        if "WAYLAND_SOCKET" not in os.environ and not _wayland_answers(name):
            raise Problem(f"The Wayland display {name!r} does not answer. {_WITHOUT_WINDOW}")
        require_libraries("wayland")
    else:
        raise Problem(f"QT_QPA_PLATFORM names {platform!r}. Unset it, or choose xcb, wayland or offscreen.")


def _lacks(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def _x_answers(name: str) -> bool:
    """The connection is left open, because a server resets when its last client leaves and would then fail Qt."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    answered = threading.Event()

    def connect() -> None:
        if not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(os.fsencode(name), None))):
            answered.set()

    attempt = threading.Thread(target=connect, daemon=True)
    attempt.start()
    attempt.join(PATIENCE)
    return answered.is_set()


def _wayland_answers(name: str) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name)))
        except OSError:
            return False
    return True
