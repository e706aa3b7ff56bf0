"""The benchmark's own logic, on work too small to time."""

from tests.benchmarks import history, peers, timing, waiting
from tests.benchmarks.case import Case


def test_sides_warm_up_and_then_take_turns():
    calls = []
    timing.best_times([lambda: calls.append("ours"), lambda: calls.append("theirs")], 3)
    assert calls == ["ours", "theirs"] * 4


def test_a_missed_goal_is_shown_as_missed(monkeypatch, capsys):
    monkeypatch.setattr(peers, "best_times", lambda functions, repeats: (0.01, 0.04))
    peers.report([Case("easy", "peer", 3, tuple), Case("hard", "peer", 5, tuple)], 1)
    assert capsys.readouterr().out.splitlines()[2:] == [
        "| easy | peer | 10 ms | 40 ms | 4.0× | 3× | yes |",
        "| hard | peer | 10 ms | 40 ms | 4.0× | 5× | **no** |",
    ]


def test_history_is_measured_on_a_run_of_the_length_asked_for():
    run = history.long_run("perceptron", 50_000)
    assert run.position == 50_000
    assert history.history_bytes(run.engine.history) > 0
    assert history.worst_seek(run) > 0


def test_each_form_of_table_opens_whole(capsys):
    waiting.tables(1, rows=100)
    assert capsys.readouterr().out.count("× 20") == 4
