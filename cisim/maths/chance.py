"""Random numbers with no hidden state, for use inside kernels.

`stream(seed, round)` names a sequence and `uniform(key, i)` is its i-th number, so any step can be replayed alone.
The mixing function is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import numpy as np

from cisim.aliases import Ints
from cisim.maths.compiled import kernel


@kernel
def bits(key: int, i: int) -> np.uint64:
    """The i-th 64 random bits of the stream `key`."""
    z = np.uint64(key) + np.uint64(i + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def stream(key: int, branch: int) -> int:
    """The key of an independent stream. Nest it for more levels: `stream(stream(seed, round), purpose)`."""
    return np.int64(bits(key, branch) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def uniform(key: int, i: int) -> float:
    """A number in [0, 1)."""
    return np.int64(bits(key, i) >> np.uint64(11)) * 2.0**-53


@kernel
def below(key: int, i: int, n: int) -> int:
    """A whole number in 0..n − 1, for n < 2³²."""
    return np.int64(((bits(key, i) >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def arrange(order: Ints, shuffled: bool, key: int) -> None:
    """Fill `order` with 0..n − 1, shuffled (Fisher-Yates) or as they come."""
    for i in range(len(order)):
        j = below(key, i, i + 1) if shuffled else i
        order[i] = order[j]
        order[j] = i
