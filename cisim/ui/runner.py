"""The one place where background work starts, reports and is cancelled."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from cisim.aliases import Progress

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside a job, by its progress function, once nobody wants the result."""


class Job:
    """A cancelled job reports nothing more, even if its result is already on its way."""

    def __init__(self, lane: str) -> None:
        self.lane = lane
        self.over = False
        """It has reported, or never will."""
        self._cancelled = threading.Event()
        self.share = 0.0
        """How much is done, from 0 to 1. The window polls it, so a job can report as often as it likes."""

    def cancel(self) -> None:
        self.over = True
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def progress(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


class Runner(QObject):
    """Jobs in one lane run in order on that lane's thread. Their results arrive on the window's thread."""

    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._jobs: dict[Job, tuple[Callable[[Any], object], Callable[[Exception], object]]] = {}
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
    ) -> Job:
        """`work` must touch no widget. It is given a progress function, which raises once the job is cancelled."""
        job = Job(lane)
        if not self._closed:
            if lane not in self._lanes:
                self._lanes[lane] = ThreadPoolExecutor(1, thread_name_prefix=f"cisim-{lane}")
            self._jobs[job] = (done, failed)
            self._lanes[lane].submit(self._run, job, work)
        return job

    def wait_for(self, lane: str, work: Callable[[], T]) -> T:
        """Run `work` after what is already in the lane, blocking until it is done. For the moment of closing."""
        return self._lanes[lane].submit(work).result() if lane in self._lanes else work()

    @property
    def idle(self) -> bool:
        """Nothing is under way, but perhaps for compiling ahead, which nobody waits for."""
        return all(job.lane == "warm" for job in self._jobs)

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        outcome: tuple[Job, Any, Exception | None]
        try:
            job.progress(0.0)
            outcome = (job, work(job.progress), None)
        except Exception as error:
            outcome = (job, None, error)
        self._finished.emit(outcome)

    def _deliver(self, outcome: tuple[Job, Any, Exception | None]) -> None:
        job, result, error = outcome
        callbacks, job.over = self._jobs.pop(job, None), True
        if callbacks is not None and not job.cancelled:
            done, failed = callbacks
            if error is None:
                done(result)
            else:
                failed(error)

    def close(self) -> None:
        """Cancel everything and wait for the threads to end."""
        self._closed = True
        for job in self._jobs:
            job.cancel()
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)
        self._jobs.clear()
        self._lanes.clear()
