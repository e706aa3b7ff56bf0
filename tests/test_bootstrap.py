"""The set-up script's decisions, with every command that it would run recorded instead."""

import importlib.util
import shutil
import sys
import tomllib
from types import SimpleNamespace

import pytest

from cisim.files import resource

linux = pytest.mark.skipif(sys.platform != "linux", reason="system packages are a Linux matter")


@pytest.fixture
def script(tmp_path, monkeypatch):
    (tmp_path / "resources").mkdir()
    (tmp_path / "pyproject.toml").write_text("[project]")
    for name in ("bootstrap.py", "system-packages.json"):
        shutil.copy(resource(name), tmp_path / "resources")
    spec = importlib.util.spec_from_file_location("bootstrap", tmp_path / "resources" / "bootstrap.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.calls, module.failing = [], None

    def call(command, **options):
        module.calls.append(" ".join(map(str, command[1:])))
        if command[1:3] == ["-m", "venv"]:
            module.PYTHON.parent.mkdir(parents=True)
            module.PYTHON.touch()
        return int(module.failing in command)

    module.subprocess = SimpleNamespace(call=call, DEVNULL=None)
    module.shutil = SimpleNamespace(which=lambda name: name)
    module.importlib = SimpleNamespace(util=SimpleNamespace(find_spec=lambda name: name))
    module.loads = lambda library: True
    return module


def installs(script):
    return [call.split()[-1] for call in script.calls if call.startswith("-m pip install")]


def test_it_installs_once_and_again_only_when_more_is_needed(script):
    for args in ([], ["a.csv"], ["test"], ["test", "-k", "x"]):
        assert script.main(args) == 0
    assert script.calls[-1].startswith("-m pytest ") and script.calls[-1].endswith(" -k x")
    script.main(["a.csv"])
    assert script.calls[-1].endswith("-m cisim a.csv")
    assert installs(script) == [".", ".[test]"]
    (script.ROOT / "pyproject.toml").write_text("[project]\n# changed")
    script.main([])
    assert installs(script) == [".", ".[test]", "."]


def test_failures_are_passed_on_and_a_failed_install_is_tried_again(script):
    script.failing = "--editable"
    with pytest.raises(SystemExit, match="2"):
        script.main(["test"])
    script.failing = "pytest"
    assert script.main(["test"]) == 1
    assert len(installs(script)) == 2


def test_an_old_python_is_told_which_one_is_needed(script, capsys):
    needed = tomllib.loads((resource().parent / "pyproject.toml").read_text())["project"]["requires-python"]
    script.sys = SimpleNamespace(version_info=(3, 9, 2), version="3.9.2 (main)", stderr=sys.stderr, exit=sys.exit)
    with pytest.raises(SystemExit):
        script.main([])
    assert f"Python {needed.removeprefix('>=')} or newer, and this is 3.9.2" in capsys.readouterr().err
    assert not script.calls


@linux
@pytest.mark.parametrize("root", [True, False])
def test_root_installs_what_is_missing_and_others_get_the_line(script, monkeypatch, capsys, root):
    monkeypatch.setattr("os.geteuid", lambda: 0 if root else 1000)
    script.loads = lambda library: library != "libEGL.so.1"
    script.shutil.which = lambda name: None if name == "Xvfb" else name
    script.main(["test"])
    assert ("install -y -qq --no-install-recommends libegl1 xvfb" in script.calls) == root
    assert ("sudo apt-get install -y libegl1 xvfb\n" in capsys.readouterr().err) != root


@linux
def test_a_python_without_venv_gets_the_line(script, monkeypatch, capsys):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    script.importlib.util.find_spec = lambda name: None
    with pytest.raises(SystemExit):
        script.main([])
    assert f"sudo apt-get install -y python3.{sys.version_info.minor}-venv" in capsys.readouterr().err
