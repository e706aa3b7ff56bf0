"""The worker's half of an animation: a private copy of the run to take snapshots of, and the GIF's bytes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import GifImagePlugin, Image, ImageChops

from cisim.aliases import Progress
from cisim.core.curves import CurveLog
from cisim.core.run import Run
from cisim.errors import Problem
from cisim.files import replacing
from cisim.ui.session import LAST, Session
from cisim.ui.snapshot import Request, Snapshot, take
from cisim.ui.view import View

MOST_FRAMES = 300
MOST_BYTES = 100 * 10**6
CHECKPOINT_BUDGET = 32 * 2**20
LAST_FRAME_PAUSE = 1500
"""Milliseconds before the animation starts again."""


@dataclass(frozen=True)
class Script:
    first: int
    last: int
    """Beyond the end of the run, it means the end."""
    frames: int
    """The most frames. They are spread evenly over the steps."""
    by_phase: bool
    """A frame for every phase of every step."""
    per_second: float


class Film:
    def __init__(self, session: Session, view: View[Any], request: Request) -> None:
        """Call it on the tab's worker. From then on it shares nothing that changes with the tab's run."""
        run = session.experiment.run
        if run is None:
            raise Problem(f"There is no run to animate. {session.experiment.problem}")
        history = run.history
        history = replace(
            history,
            anchors=list(history.anchors),
            checkpoints=list(history.checkpoints),
            log=CurveLog(history.log.rows),
            budget=CHECKPOINT_BUDGET,
        )
        self._run = Run(history, run.state)
        self._run.end = run.end
        self._session, self._view, self._request = Session(replace(session.experiment, run=self._run)), view, request
        self._studies: dict[object, Any] = {}
        self._studied: object = None

    def stops(self, script: Script, alive: Callable[[], None]) -> list[tuple[int, int]]:
        """The position and phase of each frame. Going to the last one first lets the axes hold still."""
        self._seek(script.last, alive)
        first, last = script.first, self._run.position
        if first > last:
            raise Problem(f"The run ends at step {last:,}, before step {first:,}.")
        if not script.by_phase:
            # Where steps are skipped, the highlights of single ones would only flicker.
            self._request = replace(self._request, hurried=last - first >= script.frames)
            gaps = max(min(script.frames - 1, last - first), 1)
            return [
                (position, LAST) for position in sorted({first + (last - first) * i // gaps for i in range(gaps + 1)})
            ]
        stops: list[tuple[int, int]] = []
        for position in range(first, last + 1):
            self._seek(position, alive)
            stops += [(position, phase) for phase in range(len(self._run.moments()))]
            if len(stops) > MOST_FRAMES:
                raise Problem(f"That is more than {MOST_FRAMES} phases. End at step {position - 1:,}, or go by step.")
        return stops

    def snapshot(self, stop: tuple[int, int], alive: Callable[[], None]) -> Snapshot:
        self._seek(stop[0], alive)
        self._session.phase = stop[1]
        cursor = self._session.moment()
        if cursor and cursor[0].algorithm is not self._studied:
            self._studied, self._studies = cursor[0].algorithm, {}

        def study(key: object, compute: Callable[[Progress], Any]) -> Any:
            if key not in self._studies:
                self._studies[key] = compute(lambda _share: alive())
            return self._studies[key]

        return take(self._session, self._view, self._request, study)

    def _seek(self, position: int, alive: Callable[[], None]) -> None:
        while not self._run.seek(position, time.perf_counter() + 0.004):
            alive()
            time.sleep(0.001)  # The window's turn at the interpreter.


class Gif:
    """Each frame is compressed as it comes. Pillow's own `save` would hold all of them as pixels until the end."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._previous: Image.Image | None = None

    def add(self, rgbx: bytes, size: tuple[int, int], milliseconds: float) -> None:
        frame = Image.frombytes("RGB", size, rgbx, "raw", "RGBX")
        changed = (0, 0, *size)
        if self._previous is not None:
            changed = ImageChops.difference(frame, self._previous).getbbox() or (0, 0, 1, 1)
        patch = frame.crop(changed).quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        if self._previous is None:
            self._bytes += b"".join(GifImagePlugin.getheader(patch, info={"loop": 0})[0])
        settings = {"duration": round(milliseconds), "disposal": 1, "include_color_table": True}
        self._bytes += b"".join(GifImagePlugin.getdata(patch, changed[:2], **settings))
        self._previous = frame
        if len(self._bytes) > MOST_BYTES:
            raise Problem(f"The animation passed {MOST_BYTES // 10**6} MB. Choose fewer frames, or a single plot.")

    def save(self, path: Path, alive: Callable[[], None]) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self._bytes + b";")
            alive()
