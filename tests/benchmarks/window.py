"""Frame times of the real window at 1280x720 while it trains flat out, and how soon Pause and Live answer.

It uses the display if there is one (try `xvfb-run -s "-screen 0 1400x900x24"`), and otherwise draws offscreen.
"""

import os
import sys
import time
from unittest import mock

import numpy as np

from cisim.algorithms.registry import ENTRIES, find
from cisim.api import begin
from cisim.core.experiment import Change
from cisim.core.params import specs

SECONDS = 3


def long_example(id):
    """The default example with as many rounds as it allows."""
    declared = specs(find(id).Parameters)
    most = {name: int(declared[name].high) for name in ("epochs", "generations") if name in declared}
    return begin(id, values=most)


def spin(app, done):
    from PySide6.QtCore import QEventLoop

    while not done():
        app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def flat_out(app, window):
    """Milliseconds between frames that reached the screen, and from Pause to the last frame."""
    from cisim.ui.app import settle

    tab, stamps = window.tab, []

    def shown():
        window.repaint(0, 0, 1, 1)  # Paints everything that is waiting, at once.
        stamps.append(time.perf_counter())

    def go_round(session):
        skip = session.skip
        session.skip = lambda steps: (session.rewind_if_ended(), skip(steps))

    tab.transport.speed.setValue(tab.transport.speed.maximum())
    tab.shown.connect(shown)
    tab.driver.send(go_round)
    tab.transport.toggle()
    began = time.perf_counter()
    with mock.patch.object(tab.driver, "play"):  # A run that ends early goes round again, without a pause.
        spin(app, lambda: time.perf_counter() > began + SECONDS)
    frames = np.diff(stamps[5:]) * 1000
    paused = time.perf_counter()
    tab.driver.play(False)
    seen = len(stamps)
    spin(app, lambda: len(stamps) > seen and tab.driver.idle)
    pause = 1000 * (stamps[-1] - paused)
    tab.shown.disconnect(shown)
    settle(window)
    return frames, pause


def live_drag(app, window):
    """Median milliseconds from moving one of 200 points, with Live on, to the refitted picture."""
    from cisim.data.catalogue import Recipe
    from cisim.ui.app import settle

    tab = window.tab
    example = begin(tab.id)
    recipe = example.first.data and Recipe.parse(example.first.data.name)
    if not recipe or recipe.size < 10:
        return None
    data = Recipe(recipe.generator, 200, recipe.noise, recipe.seed).make()
    tab.driver.send(lambda session: session.open(example.changed(Change(data=data)), 0, None, ""))
    tab.transport.live.click()
    settle(window)
    times, gesture, shots = [], object(), []
    tab.shown.connect(lambda: shots.append(None))
    for k in range(20):
        time.sleep(0.02)
        X = data.X.copy()
        X[0] += 0.01 * (k + 1) * data.X.std(axis=0)
        began = time.perf_counter()
        tab.act(Change(rows=lambda old, X=X: old.replaced(X=X)), gesture)
        drawn = len(shots)
        spin(app, lambda drawn=drawn: len(shots) > drawn and not tab.snapshot.unfinished)
        window.repaint(0, 0, 1, 1)
        times.append(1000 * (time.perf_counter() - began))
    return np.median(times)


def report(ids=tuple(ENTRIES)):
    if not (os.environ.get("DISPLAY") or sys.platform != "linux"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from cisim.ui.app import application, settle
    from cisim.ui.arrangement import Arrangement
    from cisim.ui.session import Session
    from cisim.ui.tab import Opening
    from cisim.ui.window import Window
    from cisim.ui.workspace import Workspace

    app = application()
    print(f"Qt platform: {app.platformName()}\n")
    print("| Tab | Median frame | 95% of frames | Pause | Live refit, 200 points |\n|---|---|---|---|---|")
    for id in ids:
        window = Window(Workspace(None), id, Opening(Session(long_example(id)), Arrangement()))
        window.show()
        settle(window)
        frames, pause = flat_out(app, window)
        live = live_drag(app, window)
        cells = [f"{ms:.1f} ms" if ms is not None else "" for ms in (*np.percentile(frames, [50, 95]), pause, live)]
        print(f"| {id} | {' | '.join(cells)} |", flush=True)
        window.close()
        window.deleteLater()
