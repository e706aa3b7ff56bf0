import threading

import pytest

from cisim.ui import warmup
from cisim.ui.collector import collect_on_this_thread
from tests.ui.user import User


@pytest.fixture
def launch(qtbot, qapp, tmp_path, monkeypatch):
    """Opens windows that share one workspace, and fails the test if closing them leaves a thread behind."""
    collect_on_this_thread(qapp)
    monkeypatch.setattr(warmup, "is_cold", lambda _id: False)
    users = []

    def launch(tab=""):
        users.append(User(qtbot, tmp_path / "home", tab))
        return users[-1]

    yield launch
    for user in users:
        user.answers.append("Discard")
        user.window.close()
        user.window.deleteLater()
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith("cisim")] == []
