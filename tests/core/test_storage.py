import json
import os

import numpy as np
import pytest

import cisim
from cisim.core import storage


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "run.cisim"
    cisim.start("perceptron").step(40).change(rate=0.5).step(40).seek(60).save(path, "Title", "Notes ✓")
    return path


def rewrite(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("y", [["é", "<b>", "é"], [3, 1, 3], [0.5, 1.5, 0.5], [True, False, True]])
def test_labels_keep_their_type(y, tmp_path):
    cisim.start("perceptron", cisim.Dataset([[0.1], [1 / 3], [0.0]], y)).finish().save(tmp_path / "a.cisim")
    run = cisim.load(tmp_path / "a.cisim")
    assert run.data.X[1, 0] == 1 / 3
    assert [(label, type(label)) for label in run.predict(run.data.X).tolist()] == [(v, type(v)) for v in y]


def test_large_data_survives_exactly(tmp_path):
    run = cisim.start("perceptron", "moons:size=9000").step(20_000)
    run.save(tmp_path / "a.cisim")
    assert np.array_equal(cisim.load(tmp_path / "a.cisim").data.X, run.data.X)


def test_the_saved_state_stands_even_where_a_replay_would_differ(saved):
    rewrite(saved, lambda file: file["history"]["state"]["w"].update(values=[1, 2, 3]))
    run = cisim.load(saved)
    assert (run.experiment.title, run.experiment.notes) == ("Title", "Notes ✓")
    assert run.variables["weights"].tolist() == [1, 2, 3]
    assert run.finish().seek(0).seek(60).variables["weights"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.update(version=2), "newer cisim"),
        (lambda file: file.update(format="other"), "not a cisim experiment"),
        (lambda file: file.update(algorithm="os.system"), "no algorithm"),
        (lambda file: file.update(data="../secret.csv"), "no file or dataset"),
        (lambda file: file["data"].update(name=[]), "damaged at data.name"),
        (lambda file: file["data"]["X"].update(shape=[10**12, 2]), "arrays is damaged"),
        (lambda file: file["data"]["X"].update(type="object"), "damaged at data.X"),
        (lambda file: file["history"]["segments"].reverse(), "out of order"),
        (lambda file: file["history"]["segments"].clear(), "out of order"),
        (lambda file: file["history"]["state"].pop("w"), "lacks or adds w"),
        (lambda file: file["history"]["state"]["w"].update(values=[None, 1, 2]), "damaged"),
        (lambda file: file["history"]["state"].update(position=3), "positions"),
        (lambda file: file["history"]["curves"].update(shape=[14]), "curves"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(saved, change, cause):
    rewrite(saved, change)
    with pytest.raises(cisim.Problem, match=cause):
        cisim.load(saved)


def test_an_oversized_file_is_refused_unread(saved):
    os.truncate(saved, storage.LARGEST_FILE + 1)
    with pytest.raises(cisim.Problem, match="limit of 1,000 MB"):
        cisim.load(saved)
    saved.unlink()


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(cisim.Problem, match="No space left"):
        cisim.start("perceptron").save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
