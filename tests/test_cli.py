import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import cisim
from cisim.algorithms.registry import ENTRIES
from cisim.cli import console, main
from cisim.core.run import Run

TABLE = "id,width,height,kind\n1,0.5,1.0,low\n2,1.0,0.5,low\n3,4.5,5.0,high\n4,5.0,4.5,high\n5,NA,2.5,low\n"
COMMAND = [sys.executable, "-m", "cisim"]
ENDLESS = ["run", "perceptron", "--data", "moons:size=100000", "--set", "epochs=1000000"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes or terminals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


@pytest.fixture
def cli(capsys):
    def call(line):
        status = main(line.split() if isinstance(line, str) else line)
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return call


@pytest.fixture
def result(cli):
    def call(line):
        done = cli(f"{line} --json")
        assert done.status == 0, done.err
        return json.loads(done.out, parse_constant=pytest.fail)

    return call


def test_version_and_help(cli):
    assert cli("--version").out == f"cisim {cisim.__version__}\n"
    for line in ("--help", "list --help", "inspect --help", "run --help"):
        done = cli(line)
        assert (done.status, done.out[:12]) == (0, "usage: cisim")


def test_list_names_every_algorithm_and_lesson(cli, result):
    listed = result("list")
    assert [each["id"] for each in listed["algorithms"]] == list(ENTRIES)
    assert {"id": "perceptron-and", "algorithm": "perceptron", "title": "AND, by hand"} in listed["lessons"]
    text = cli("list").out
    assert all(each["id"] in text for each in listed["algorithms"] + listed["lessons"])
    assert "order=shuffled  (fixed, shuffled)" in cli("list perceptron").out


@pytest.mark.parametrize("id", ENTRIES)
def test_the_command_and_python_agree(cli, result, id):
    [listed] = result(f"list {id}")["algorithms"]
    defaults = [f"--set={name}={json.dumps(value)}" for name, value in listed["parameters"].items()]
    printed = json.loads(cli(["run", id, *defaults, "--seed", "3", "--steps", "5", "--explain", "--json"]).out)
    run = cisim.start(id, seed=3).step(5)
    assert (printed["algorithm"], printed["position"], printed["stop_reason"]) == (id, run.position, run.stop_reason)
    assert (printed["metrics"], printed["explanation"]) == (run.metrics, run.explain())
    assert printed["variables"].keys() == run.variables.keys()
    assert all(name in cli(f"run {id} --steps 0").out for name in cisim.start(id).metrics)


def test_a_run_worked_by_hand(result):
    # The first row, (0, 0), has label −1 and activation 0: a mistake, which only the bias can mend.
    first = result("run perceptron --data and --set rate=1 --set order=fixed --steps 1")
    assert (first["position"], first["stop_reason"], first["variables"]["weights"]) == (1, None, [-1, 0, 0])
    last = result("run perceptron-and")
    assert (last["stop_reason"], last["metrics"]["accuracy"]) == ("converged", 1)
    assert result(f"run perceptron-and --steps {10**30}") == last


def test_inspect_reports_the_reading(cli, result):
    read = result("inspect t.csv")
    assert (read["rows"], read["target"], read["dropped"]) == (5, "kind", 1)
    assert read["columns"][1] == {"name": "width", "kind": "number", "missing": 1, "mean": 2.75}
    assert result("inspect t.csv --target 3")["target"] == "height"
    assert "Target: kind" in cli("inspect t.csv").out


def test_reading_options_reach_inspect_and_run(result):
    Path("odd.txt").write_bytes("10:20\n1,250:да\n2,750:нет\n".encode("koi8-r"))
    options = "--separator : --decimal comma --encoding koi8-r --header yes"
    assert result(f"inspect odd.txt {options}")["columns"][0] == {
        "name": "10",
        "kind": "number",
        "missing": 0,
        "mean": 2,
    }
    assert result(f"run perceptron --data odd.txt --predict odd.txt {options}")["predictions"] == ["да", "нет"]
    assert result("inspect t.csv --header no --separator tab")["rows"] == 6


def test_what_was_assumed_about_a_table_goes_to_standard_error(cli):
    done = cli("run perceptron --data t.csv --json")
    assert json.loads(done.out)["metrics"]["accuracy"] == 1
    for said in ("4 rows, 2 features", "target 'kind'", "Dropped 1 row", "Left out 'id'"):
        assert said in done.err


def test_predictions_line_up_with_the_rows(cli, result):
    Path("new.csv").write_text("height,width\n5,5\n,1\n0.5,0.5\n")
    line = "run perceptron --data t.csv --predict new.csv"
    assert result(line)["predictions"] == ["high", None, "low"]
    done = cli(line)
    assert done.out.split()[-3:] == ["high", "?", "low"]
    assert "No prediction for 1 row with a missing cell, from line 3" in done.err


def test_an_algorithm_without_data_predicts_by_the_names_of_its_inputs(result):
    run = cisim.start("fuzzy-inference").finish()
    names, inputs = run.engine.algorithm.input_names(), run.variables["inputs"].tolist()
    Path("new.csv").write_text("\n".join(",".join(map(str, row[::-1])) for row in (names, inputs)))
    assert result("run fuzzy-inference --predict new.csv")["predictions"] == pytest.approx(run.variables["output"])


def test_a_saved_run_goes_on_from_where_it_stood(result):
    saved = result("run perceptron --data moons --steps 30 --save a.cisim")
    assert result("run a.cisim --steps 0") == saved
    assert result("run a.cisim --steps 20 --save a.cisim") == result("run perceptron --data moons --steps 50")
    assert cisim.load("a.cisim").position == 50


def test_options_change_a_lesson_or_a_saved_run(cli, result):
    assert result("run perceptron-and --set rate=2 --steps 1")["variables"]["weights"] == [-2, 0, 0]
    assert result("run perceptron-and --data xor")["metrics"]["accuracy"] < 1
    assert result("run perceptron-and --data t.csv --predict t.csv")["predictions"][:3] == ["low", "low", "high"]
    result("run perceptron --data moons --steps 30 --save a.cisim")
    assert result("run a.cisim --set rate=0.5 --steps 1")["position"] == 31
    assert result("run a.cisim --target class --steps 1")["position"] == 31
    assert result("run a.cisim --seed 7 --steps 9") == result("run perceptron --data moons --seed 7 --steps 9")
    assert "started again" in cli("run a.cisim --seed 7").err


def test_json_has_null_for_what_is_not_finite(capsys):
    console.show_json({"a": np.array([[1.5, np.nan], [np.inf, 0]]), "b": [float("nan")], "c": np.array(np.nan)})
    assert capsys.readouterr().out == '{"a": [[1.5, null], [null, 0.0]], "b": [null], "c": null}\n'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lst", "Did you mean 'list'"),
        ("rnu perceptron", "neither one file nor a command"),
        ("absent.csv", "no such file"),
        ("list svn", "no algorithm 'svn'"),
        ("inspect", "required: FILE"),
        ("inspect absent.csv", "Cannot read absent.csv"),
        ("inspect .", "Cannot read ."),
        ("inspect t.csv --target 9", "columns 1 to 4"),
        ("inspect t.csv --separator ab", "one character"),
        ("inspect t.csv --header maybe", "yes or no"),
        ("inspect t.csv --encoding klingon", "t.csv: There is no encoding"),
        ("run perceptrn", "Did you mean 'perceptron'"),
        ("run t.csv", "--data t.csv"),
        ("run absent.cisim", "Cannot read absent.cisim"),
        ("run perceptron --fast", "--fast"),
        ("run perceptron --steps -1", "0 or more"),
        ("run perceptron --steps 1.5", "whole number"),
        (f"run perceptron --seed {2**63}", "seed"),
        ("run perceptron --set rate", "NAME=VALUE"),
        ("run perceptron --set rat=1", "Did you mean 'rate'"),
        ("run perceptron --set rate=NaN", "rate cannot be"),
        ("run perceptron-and --set rate=fast", "rate cannot be 'fast'"),
        ("run perceptron --data mons", "Did you mean 'moons'"),
        ("run perceptron --data iris", "Try --set positive="),
        ("run perceptron-and --data iris", "two classes"),
        ("run perceptron --data t.csv --target knd", "Did you mean 'kind'"),
        ("run perceptron --data t.csv --set weights=[1]", "weights"),
        ("run perceptron --separator tab", "need one to read"),
        ("run ga-function --data t.csv", "takes no data"),
        ("run perceptron --data parity --predict t.csv --save absent/a.cisim", "folder does not exist"),
        ("run perceptron --save .", "it is a folder"),
        ("run mlp --data iris --predict t.csv", "which the model needs"),
    ],
)
def test_bad_input_gets_status_2_and_one_line(cli, line, cause):
    done = cli(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize(
    "options",
    [
        "--data t.csv --save t.csv",
        "--data t.csv --screenshot ./t.csv",
        "--predict t.csv --save alias.cisim",
        "--save a.png --screenshot a.png",
    ],
)
def test_an_output_never_replaces_an_input(cli, options):
    os.link("t.csv", "alias.cisim")
    done = cli(f"run perceptron {options}")
    assert (done.status, Path("t.csv").read_text()) == (2, TABLE)
    assert "would overwrite" in done.err


def test_a_label_cannot_steer_the_terminal(cli):
    Path("t.csv").write_text(TABLE.replace("high", "hi\x1b[2Jgh"))
    done = cli("run perceptron --data t.csv --encoding utf-8 --predict t.csv --explain")
    assert "hi\\x1b[2Jgh" in done.out
    assert "\x1b" not in done.out + done.err


def test_ctrl_c_stops_a_run_and_saves_nothing(cli, monkeypatch):
    seek = Run.seek

    def interrupted(*args):
        signal.raise_signal(signal.SIGINT)
        return seek(*args)

    monkeypatch.setattr(Run, "seek", interrupted)
    done = cli([*ENDLESS, "--save", "a.cisim"])
    assert (done.status, done.out, done.err) == (130, "", "cisim: Interrupted.\n")
    assert not Path("a.cisim").exists()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@posix
def test_a_terminal_shows_progress():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([*COMMAND, *ENDLESS], stderr=theirs) as process, os.fdopen(ours, "rb", 0) as terminal:
        os.close(theirs)
        try:
            shown = terminal.read(1000)
        finally:
            process.kill()
    assert b"perceptron:" in shown
    assert b"%|" in shown


@posix
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "inspect", "t.csv"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_ascii_console_gets_the_notation_spelled_out_and_no_qt_is_loaded():
    script = "import sys, cisim.cli; cisim.cli.main(sys.argv[1:]); assert 'PySide6' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", script, "run", "perceptron-and", "--steps", "1", "--explain"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert all(part in done.stdout for part in (b"w <- w + alpha", b"(-1, 0, 0)"))


def test_a_screenshot_needs_no_display():
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    line = ["run", "perceptron-and", "--steps", "4", "--screenshot", "a.png", "--json"]
    done = subprocess.run([*COMMAND, *line], env=env, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["position"] == 4
    with Image.open("a.png") as picture:
        assert picture.size == (1280, 720)


@pytest.mark.parametrize(("line", "opened"), [("", ""), ("t.csv", "t.csv"), ("perceptron-and", "perceptron-and.cisim")])
def test_without_a_command_the_window_opens(cli, monkeypatch, line, opened):
    shown = []
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setitem(sys.modules, "cisim.ui.app", SimpleNamespace(show=lambda path: shown.append(path) or 0))
    assert cli(line).status == 0
    assert [Path(path or "").name for path in shown] == [opened]
