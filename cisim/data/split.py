"""Which rows are held out."""

import numpy as np

from cisim.aliases import Bools, Ints
from cisim.data.dataset import Dataset


def hold_out(groups: Ints, fraction: float, seed: int | tuple[int, ...]) -> Bools:
    """Mark `fraction` of each group (class), rounded down, so that a truth table is never split."""
    held = np.zeros(len(groups), bool)
    if fraction > 0:
        shuffled = np.random.default_rng(seed).permutation(len(groups))
        by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
        sizes = np.bincount(groups)
        rank = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        held[by_group] = rank < np.repeat(np.floor(sizes * fraction + 1e-9), sizes)
    return held


def keep_split(fresh: Bools, data: Dataset, old_data: Dataset, old: Bools) -> Bools:
    """The split of edited data: rows that were there before stay on their side, new ones follow `fresh`."""
    return np.where(np.isin(data.ids, old_data.ids), np.isin(data.ids, old_data.ids[old]), fresh)
