import os
import shutil
import socket
import subprocess
import sys

import pytest

from cisim.cli import main
from cisim.errors import Problem
from cisim.ui import display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display or Qt's libraries")
needs_x = pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb and the X libraries")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def mute_server(monkeypatch):
    """A port of our own that DISPLAY points to. X display n is port 6000 + n."""
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DISPLAY", f"127.0.0.1:{server.getsockname()[1] - 6000}")
        yield server


@pytest.mark.parametrize("platform", ["", "xcb"])
def test_with_no_display_the_command_points_to_run(monkeypatch, capsys, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    assert main([]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "no display" in line
    assert "`cisim run`" in line


@needs_x
@pytest.mark.parametrize("hangs", [False, True])
def test_a_dead_display_is_named(mute_server, monkeypatch, hangs):
    monkeypatch.setattr(display, "PATIENCE", 0.2)
    if hangs:
        mute_server.listen()
    with pytest.raises(Problem, match=r"'127\.0\.0\.1:\d+' does not answer"):
        display.require_display()


@needs_x
def test_qt_starts_on_a_display_that_passes():
    script = "import cisim.ui.display as d, PySide6.QtGui as q; d.require_display(); q.QGuiApplication([])"
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            env = os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
            assert subprocess.run([sys.executable, "-c", script], env=env, timeout=60).returncode == 0
        finally:
            server.terminate()


def test_wayland_is_accepted_only_while_it_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(display, "_lacks", lambda library: False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "w")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tmp_path / "w"))
        server.listen()
        display.require_display()
    with pytest.raises(Problem, match="Wayland display 'w' does not answer"):
        display.require_display()


@pytest.mark.parametrize("platform", ["offscreen", "offscreen:configfile=screens.json", "xcb;offscreen"])
def test_offscreen_needs_no_display(monkeypatch, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    display.require_display()


def test_a_platform_that_qt_lacks_is_named(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "ofscreen")
    with pytest.raises(Problem, match="'ofscreen'"):
        display.require_display()


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_windows_and_macos_need_no_checks(monkeypatch, system):
    monkeypatch.setattr(display, "sys", type("sys", (), {"platform": system}))
    monkeypatch.setattr(display, "_lacks", pytest.fail)
    display.require_display()
    display.require_libraries()


def test_missing_libraries_get_the_line_that_installs_just_those(mute_server, monkeypatch):
    monkeypatch.setattr(display, "_lacks", lambda library: library in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setattr(display.Path, "exists", lambda path: True)
    with pytest.raises(Problem, match=r"sudo apt-get install -y libegl1 libxcb-cursor0$"):
        display.require_display()
    with pytest.raises(Problem, match=r"sudo apt-get install -y libegl1$"):
        display.require_libraries()
