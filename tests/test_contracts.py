"""What every algorithm in the registry must do."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cisim
from cisim.algorithms.registry import ENTRIES, find
from cisim.core.experiment import Change
from cisim.core.params import specs
from cisim.files import resource
from cisim.lessons import lessons
from tests.pictures import every_picture

every_algorithm = pytest.mark.parametrize("id", ENTRIES)
with_data = pytest.mark.parametrize("id", [id for id, entry in ENTRIES.items() if entry.takes_data])
FIXTURES = Path(__file__).parent / "fixtures"


def fingerprint(run):
    """Every bit of the state and the curves."""
    fields = {name: np.asarray(value).tobytes() for name, value in vars(run.engine.state).items()}
    return fields | {f"curve {name}": column.tobytes() for name, column in run.curves.items()}


def examine(run):
    """Ask a run everything that the window and the command line ask."""
    assert all(math.isfinite(value) for value in run.metrics.values())
    assert run.variables
    for moment in run.engine.moments():
        assert moment.phase.sentence
        assert moment.phase.line is None or 0 <= moment.phase.line < len(moment.algorithm.pseudocode)
    assert "nan" not in run.explain().lower().replace(",", " ").replace("(", " ").replace(")", " ").split()


@every_algorithm
def test_single_steps_equal_one_long_run(id):
    stepped = cisim.start(id, seed=5)
    for _ in range(130):
        stepped.step()
    assert stepped.position > 0
    assert fingerprint(stepped) == fingerprint(cisim.start(id, seed=5).step(130))
    assert fingerprint(stepped.finish()) == fingerprint(cisim.start(id, seed=5).finish())


@every_algorithm
def test_any_step_replays_exactly(id):
    run = cisim.start(id).finish()
    ending, end = fingerprint(run), run.position
    assert run.stop_reason
    for position in np.random.default_rng(0).integers(0, end, 5):
        fresh = cisim.start(id).step(position)
        assert fingerprint(run.seek(position)) == fingerprint(fresh)
        assert run.explain() == fresh.explain()
        assert run.stop_reason is None
    assert fingerprint(run.step(10 * end)) == ending
    assert fingerprint(run.step()) == ending


@every_algorithm
def test_next_names_the_phase_that_comes(id):
    run = cisim.start(id)
    while run.position < 80 and not run.stop_reason:
        examine(run)
        promised = run.engine.algorithm.upcoming(run.engine.state)
        assert run.step().engine.moments()[0].phase.name == promised
    examine(run.finish())


@every_algorithm
def test_looking_changes_nothing(id):
    run = cisim.start(id).step(3)
    before = fingerprint(run)
    examine(run)
    for value in run.variables.values():
        value[...] = np.zeros_like(value)
    assert fingerprint(run) == before


@every_algorithm
def test_a_saved_run_resumes_bit_for_bit(id, tmp_path):
    end = cisim.start(id).finish().position
    run = cisim.start(id).step(end // 3)
    declared = specs(find(id).Parameters).values()
    for spec in [spec for spec in declared if spec.hints.mid_run and spec.annotation is float and spec.default][:1]:
        run.change(**{spec.name: 0.9 * spec.default})
    run.step(end // 3).seek(end // 2).save(tmp_path / "run.cisim")
    opened = cisim.load(tmp_path / "run.cisim")
    assert (opened.parameters, opened.explain(), opened.engine.end) == (run.parameters, run.explain(), run.engine.end)
    assert fingerprint(opened) == fingerprint(run)
    assert fingerprint(opened.finish()) == fingerprint(run.finish())
    assert fingerprint(opened.seek(1)) == fingerprint(run.seek(1))


@every_algorithm
def test_a_version_1_file_opens_as_it_was_saved(id):
    expected = json.loads((FIXTURES / "v1" / f"{id}.json").read_text())
    run = cisim.load(FIXTURES / "v1" / f"{id}.cisim")
    assert run.position == expected["position"]
    assert {name: run.metrics[name] for name in expected["metrics"]} == pytest.approx(expected["metrics"])
    examine(run.seek(1))
    assert run.finish().stop_reason


def damaged_states(state):
    for name, value in state.items():
        if type(value) is int and name not in ("position", "round"):
            yield from (state | {name: wrong} for wrong in (-7_000_000, 7_000_000))
        elif isinstance(value, dict) and isinstance(value["values"], list) and value["values"]:
            yield state | {name: value | {"shape": [0, *value["shape"][1:]], "values": []}}
            if value["type"] in ("int64", "int32"):
                for wrong in (-7_000_000, 7_000_000):
                    yield state | {name: value | {"values": [wrong] * len(value["values"])}}


@every_algorithm
def test_a_damaged_state_is_refused_or_harmless(id, tmp_path):
    path = tmp_path / "run.cisim"
    cisim.start(id).step(min(20, cisim.start(id).finish().position - 1)).save(path)
    content, refusals = json.loads(path.read_text()), 0
    for state in damaged_states(content["history"]["state"]):
        path.write_text(json.dumps(content | {"history": content["history"] | {"state": state}}))
        try:
            run = cisim.load(path)
        except cisim.Problem:
            refusals += 1
        else:
            run.explain()
            assert run.step(3).explain()
    assert refusals


def hard_data():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 2)), np.arange(30) % 2
    X += 3 * y[:, None]
    holes = X.copy()
    holes[::7, 0] = np.nan
    return {
        "no points": (X[:0], y[:0]),
        "one point": (X[:1], y[:1]),
        "one class": (X, 0 * y),
        "identical points": (0 * X + 2, y),
        "a point in two classes": (np.vstack([X, X[:1]]), np.append(y, 1)),
        "a constant column": (np.column_stack([X, np.full(30, 0.1)]), y),
        "a duplicated column": (np.column_stack([X, X[:, 0]]), y),
        "missing cells": (holes, y),
        "more features than rows": (random.normal(size=(6, 40)), y[:6]),
        "one feature": (X[:, :1], y),
        "huge values": (X * 1e12, y),
        "a huge offset": (X + 1e12, y),
        "tiny values": (X * 1e-12, y),
        "three classes": (X, np.arange(30) % 3),
        "text classes": (X, np.array(["<b>x</b>", "=1+1"])[y]),
        "amounts": (X, X[:, 0] * 1e6),
        "no target": (X, None),
    }


@with_data
@pytest.mark.parametrize("case", hard_data())
def test_hard_data_gives_a_result_or_a_sentence(id, case):
    data = cisim.Dataset(*hard_data()[case])
    try:
        run = cisim.start(id, data)
    except cisim.Problem as problem:
        assert str(problem).endswith((".", "?")) and "\n" not in str(problem)
        return
    for move in (lambda: run, run.step, run.finish):
        examine(move())
        assert every_picture(run.experiment)
    assert run.stop_reason


@with_data
def test_rows_can_be_added_and_removed_in_mid_run(id):
    run = cisim.start(id).step(5)
    edits = [
        lambda data: data.with_rows(data.X[:3] * 1.5, None if data.y is None else data.y[:3]),
        lambda data: data.without(np.arange(len(data)) >= len(data) // 2),
    ]
    for edit in edits:
        experiment = run.experiment.changed(Change(rows=edit))
        if experiment.run is None:
            assert str(experiment.problem)
            continue
        run = cisim.Run(experiment)
        examine(run)
        examine(run.step(2))
    assert run.finish().stop_reason


@every_algorithm
def test_declarations_are_complete(id):
    kind = find(id)
    assert ENTRIES[id].takes_data == (kind.takes is not None)
    assert resource("docs", "algorithms", f"{id}.md").is_file()
    assert sum(lesson.algorithm == id for lesson in lessons().values()) >= 2
    assert not {"seed", "data", "target"} & kind.Parameters.model_fields.keys()
    for spec in specs(kind.Parameters).values():
        assert spec.label and spec.help
    with pytest.raises(cisim.Problem, match="no parameter 'nonsense'"):
        cisim.start(id, nonsense=1)


@pytest.mark.parametrize("lesson", lessons())
def test_every_lesson_runs_to_its_end(lesson):
    run = cisim.load(lesson)
    assert run.experiment.title and run.experiment.notes
    examine(run.finish())


def test_python_needs_no_qt():
    script = "import cisim, sys; cisim.start('perceptron').finish().explain(); print('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
