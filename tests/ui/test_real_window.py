"""The installed command on a real X server, worked by xdotool. Offscreen tests never load Qt's X11 libraries."""

import os
import shutil
import subprocess
import sys
import time

import pytest

import cisim

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.2)
    pytest.fail("the window never got there")


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_a_first_launch_compiles_elsewhere_takes_keys_and_keeps_the_tab(display, tmp_path):
    home, cache = tmp_path / "home", tmp_path / "cache"
    home.mkdir()
    (home / "settings.ini").write_text("[General]\ntab=perceptron\n")
    env = os.environ | {
        "DISPLAY": display,
        "QT_QPA_PLATFORM": "xcb",
        "CISIM_HOME": str(home),
        "CISIM_CACHE": str(cache),
    }

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=env, capture_output=True, text=True).stdout.strip()

    kept = home / "tabs-1" / "perceptron.cisim"
    with subprocess.Popen([sys.executable, "-m", "cisim"], env=env, stderr=subprocess.PIPE, text=True) as app:
        try:
            window = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "Perceptron"))
            wait_for(lambda: list(cache.glob("*perceptron*/ready")))
            xdotool("mousemove", "600", "66", "click", "1", "windowfocus", window)
            wait_for(lambda: (xdotool("key", "End"), kept.exists())[1])
        finally:
            app.terminate()
        assert (app.wait(60), "Traceback" in app.stderr.read()) == (0, False)
    assert cisim.load(kept).stop_reason == "converged"
