"""Names for the types that every layer passes around."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Progress = Callable[[float], None]
"""Told the share of a long job that is done, from 0 to 1. It raises to cancel the job."""


def silent(_share: float) -> None:
    """The progress of a job that nobody watches."""
