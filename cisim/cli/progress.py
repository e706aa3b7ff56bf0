"""Progress bars, which appear only on a terminal and only when a job is slow, and Ctrl+C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cisim.aliases import Progress, silent
from cisim.cli import console

DELAY = 0.3
"""Seconds before a bar appears."""


@contextmanager
def bar(title: str, bounded: bool = True) -> Iterator[Progress]:
    """Yield a function that takes the share that is done; or, for a job with no known end, the steps taken."""
    if not console.is_watched():
        yield silent
        return
    from tqdm import tqdm

    shape = "{l_bar}{bar}| {elapsed}<{remaining}" if bounded else "{desc}: step {n:,.0f} [{elapsed}]"
    with tqdm(
        desc=title, total=1 if bounded else None, bar_format=shape, leave=False, delay=DELAY, miniters=0
    ) as shown:
        yield lambda done: shown.update(done - shown.n)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Yield an event that Ctrl+C sets, and raise `KeyboardInterrupt` on leaving if it did.

    Raised inside numba's compiler or on a kernel's return, the exception would be swallowed or become a `SystemError`.
    """
    pressed = threading.Event()
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with suppress(ValueError):  # Only the main thread gets signals.
        if usual:
            signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        with suppress(ValueError):
            if usual:
                signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt
