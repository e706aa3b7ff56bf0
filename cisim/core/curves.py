"""The log of a run's curves, and its thinning for display."""

import bisect

import numpy as np

from cisim.aliases import Floats


class CurveLog:
    """Rows of (position, round, values...). Rows once written never change, so snapshots may share them."""

    def __init__(self, rows: Floats) -> None:
        self._buffer = rows
        self._length = len(rows)

    def append(self, rows: Floats) -> None:
        end = self._length + len(rows)
        if end > len(self._buffer):
            grown = np.empty((2 * end, self._buffer.shape[1]))
            grown[: self._length] = self.rows
            self._buffer = grown
        self._buffer[self._length : end] = rows
        self._length = end

    @property
    def rows(self) -> Floats:
        return self._buffer[: self._length]


def until(rows: Floats, position: int) -> Floats:
    """The rows logged at or before `position`."""
    return rows[: bisect.bisect_right(rows[:, 0], position)]


def decimate(x: Floats, y: Floats, buckets: int = 200) -> Floats:
    """At most about 2 × `buckets` points (x, y) that keep both ends and each bucket's lowest and highest value."""
    if len(x) > 2 * buckets:
        # A width that is a power of two keeps the drawn part of a growing curve from shimmering.
        width = 1 << ((len(x) - 1) // buckets).bit_length()
        whole = len(x) // width * width
        blocks, starts, tail = y[:whole].reshape(-1, width), np.arange(0, whole, width), y[whole - 1 :]
        ends = [0, len(x) - 1, whole - 1 + tail.argmin(), whole - 1 + tail.argmax()]
        keep = np.unique(np.concatenate([starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1), ends]))
        x, y = x[keep], y[keep]
    return np.column_stack([x, y])
