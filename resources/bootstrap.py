"""Set up cisim in `.venv` beside `pyproject.toml`, then use it. This needs only Python.

    python resources/bootstrap.py [FILE]        open the window; any other arguments of `cisim` work too
    python resources/bootstrap.py test [ARGS]   run the tests; ARGS go to pytest

Old Pythons must be able to parse this file, to be told that they are too old.
"""

import ctypes
import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe" if os.name == "nt" else VENV / "bin" / "python"
STAMP = VENV / "cisim-installed.txt"


def main(args):
    if sys.version_info < OLDEST_PYTHON:
        fail(
            f"cisim needs Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]} or newer, and this is "
            f"{sys.version.split()[0]}. Get it from python.org, and run this command again with it."
        )
    testing = args[:1] == ["test"]
    provide_system_packages(testing)
    make_environment()
    install("test" if testing else "")
    if testing:
        # One file stays with one process, so that each algorithm is compiled once.
        in_parallel = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
        return subprocess.call([PYTHON, "-m", "pytest", *in_parallel, *args[1:]], cwd=ROOT)
    # -P keeps the user's folder off the import path.
    return subprocess.call([PYTHON, "-P", "-m", "cisim", *args])


def provide_system_packages(testing):
    """What is missing is no reason to stop: `cisim run` needs none of it, and the window checks for itself."""
    if sys.platform != "linux":
        return
    needed = json.loads((ROOT / "resources" / "system-packages.json").read_bytes())
    groups = ["qt", "xcb", *(["wayland"] if os.environ.get("WAYLAND_DISPLAY") else [])]
    missing = {name: package for group in groups for name, package in needed[group].items() if not loads(name)}
    if testing:
        missing.update({name: package for name, package in needed["test programs"].items() if not shutil.which(name)})
    if missing and not apt_install(list(missing.values())):
        say(f"This system lacks {', '.join(missing)}. {how_to_install(missing.values())}")


def loads(library):
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def has_apt():
    return sys.platform == "linux" and shutil.which("apt-get") is not None


def apt_install(packages):
    """Whether the packages could be installed, which takes Debian or Ubuntu, and root."""
    if not has_apt() or os.geteuid() != 0:
        return False
    say(f"Installing {' '.join(packages)}")
    unattended = dict(os.environ, DEBIAN_FRONTEND="noninteractive")
    run(["apt-get", "update", "-qq"], env=unattended)  # One stale source need not stop the install.
    return run(["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages], env=unattended)


def how_to_install(packages):
    if has_apt():
        return f"To install what is missing:\n\n    sudo apt-get install -y {' '.join(packages)}\n"
    return "Install what is missing with the system's package manager."


def make_environment():
    # An environment is dead once its Python has been removed, and half made if that was interrupted.
    if PYTHON.exists() and (STAMP.exists() or run([PYTHON, "-m", "pip", "--version"], quiet=True)):
        return
    if importlib.util.find_spec("ensurepip") is None:
        package = f"python{sys.version_info[0]}.{sys.version_info[1]}-venv"
        if not apt_install([package]):
            fail(f"This Python cannot make virtual environments. {how_to_install([package])}")
    say(f"Making {VENV}")
    if not run([sys.executable, "-m", "venv", "--clear", VENV]):
        fail(f"Could not make {VENV}. Check that the folder above it can be written to.")


def install(extra):
    """Install the checkout itself, so that only a change to `pyproject.toml`, or a move, calls for it again."""
    fingerprint = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    installed = STAMP.read_text().split() if STAMP.exists() else []
    if installed[:1] == [fingerprint] and (not extra or extra in installed):
        return
    say("Installing cisim and its libraries. The first time, this takes a minute or two.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input", "--prefer-binary"]
    if not run([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT):
        fail("pip could not install cisim; its message is above. Check the network, and run this command again.")
    STAMP.write_text(f"{fingerprint} {extra}\n")


def run(command, quiet=False, **options):
    """Whether a step of the set-up succeeded. It prints to standard error, which leaves the output to cisim."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options) == 0


def say(message):
    print(message, file=sys.stderr, flush=True)


def fail(message):
    say(message)
    sys.exit(2)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
