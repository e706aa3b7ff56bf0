"""The manual's examples run, and its tables agree with the code."""

import doctest
import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import cisim
from cisim.cli import main
from cisim.data.catalogue import REAL_SETS, named_data
from cisim.data.generators import GENERATORS
from cisim.files import resource


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page(name):
    return resource("docs", f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.M | re.S)
    assert blocks
    return blocks


def test_python_examples_print_what_is_shown():
    session = doctest.DocTestParser().get_doctest("\n".join(examples("python", "pycon")), {}, "python.md", None, 0)
    assert doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(session).failed == 0


@pytest.mark.parametrize("name", ["command-line", "data"])
def test_commands_succeed(name, monkeypatch):
    # The command's own tests take a real screenshot, in a process of its own.
    monkeypatch.setitem(sys.modules, "cisim.ui.app", SimpleNamespace(screenshot=lambda *args: None))
    shutil.copy(resource("datasets", "iris.csv"), "flowers.csv")
    for line in "".join(examples(name, "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


@pytest.mark.parametrize("command", ["list", "inspect", "run"])
def test_every_option_is_described(capsys, command):
    main([command, "--help"])
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out)) - {"--help"}
    assert not {option for option in options if f"`{option}" not in page("command-line")}


def test_the_experiment_written_by_hand_runs_and_every_saved_key_is_described():
    Path("a.cisim").write_text(*examples("experiments", "json"))
    run = cisim.load("a.cisim").finish()
    assert run.predict([[0, 1], [3, 4]]).tolist() == ["small", "large"]
    run.save("a.cisim")
    saved = json.loads(Path("a.cisim").read_bytes())
    keys = {*saved, *saved["data"], *saved["history"], *saved["history"]["segments"][0]}
    assert not {key for key in keys if f"`{key}`" not in page("experiments")}


def test_every_data_set_is_described_as_it_is():
    for name, generator in GENERATORS.items():
        assert f"| `{name}` | {generator.size} | {generator.noise} |" in page("data")
    for name, real in REAL_SETS.items():
        rows, features = named_data(name).X.shape
        assert re.search(rf"`{name}` \| {rows:,} \| {features} \|.*{re.escape(real.credit)}", page("data"))
