"""The items, the built-in problems, and the exact optimum that the genetic algorithm is measured against."""

from functools import partial

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import count, num
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems.knapsack import FEATURES
from cisim.errors import Problem

MOST_ITEMS = 10_000
MOST_PACKINGS = 4_000_000
"""The exact method gives up after looking at so many."""
LIGHTEST = 1e-100  # Ratios must stay finite.


def weights_and_values(data: Dataset) -> tuple[Floats, Floats]:
    if not 1 <= len(data) <= MOST_ITEMS:
        raise Problem(f"A knapsack problem takes 1 to {MOST_ITEMS:,} items, not {len(data):,}.")
    if len(data.features) != 2:
        raise Problem(f"Items have a weight and a value, but this data has {count(len(data.features), 'column')}.")
    X = data.X[:, ::-1] if [name.lower() for name in data.features] == ["value", "weight"] else data.X
    for row, column in np.argwhere(X < 0)[:1]:
        raise Problem(f"Item {row + 1} has the {FEATURES[column]} {num(X[row, column])}. It cannot be negative.")
    return X[:, 0].copy(), X[:, 1].copy()


def optimum(weights: Floats, values: Floats, capacity: float) -> float | None:
    """The most that fits, for weights that need not be whole (Nemhauser and Ullmann). None if that is too much work.

    Item by item, keep only the packings that no lighter one equals in value, and that could still beat the best.
    """
    free = float(values[weights == 0].sum())
    useful = np.flatnonzero((weights > 0) & (weights <= capacity) & (values > 0))
    ratios = values[useful] / weights[useful].clip(LIGHTEST)
    order = np.argsort(-ratios, kind="stable")
    weights, values, ratios = weights[useful[order]], values[useful[order]], np.append(ratios[order], 0)
    whole = bool((values == np.round(values)).all()) and values.sum() < 1e9
    w, v, best, work = np.zeros(1), np.zeros(1), 0.0, 0
    for i in range(len(weights)):
        # Fill what room is left with the next items: whole ones give a packing, and a part of one more a bound.
        next_w, next_v = (np.append(0, np.cumsum(amounts[i:])) for amounts in (weights, values))
        taken = np.searchsorted(next_w, capacity - w, "right") - 1
        best = max(best, float((v + next_v[taken]).max()))
        bound = v + next_v[taken] + (capacity - w - next_w[taken]) * ratios[i + taken]
        hopeful = bound > best + 0.999 if whole else bound > best * (1 + 1e-12)
        w, v, work = w[hopeful], v[hopeful], work + len(w)
        if len(w) == 0:
            return free + best
        if work > MOST_PACKINGS:
            return None
        fits = w + weights[i] <= capacity
        w, v = np.append(w, w[fits] + weights[i]), np.append(v, v[fits] + values[i])
        lighter_first = np.argsort(w, kind="stable")
        w, v = w[lighter_first], v[lighter_first]
        better = np.append(True, v[1:] > np.maximum.accumulate(v)[:-1])
        w, v = w[better], v[better]
    return free + max(best, float(v.max()))


HIKE = {
    **{"tent": (32, 75), "stove": (14, 38), "water": (25, 70), "map": (4, 22), "rope": (18, 30), "torch": (6, 21)},
    **{"jacket": (12, 40), "boots": (21, 44), "camera": (15, 33), "book": (9, 10), "bread": (8, 26), "axe": (24, 27)},
    **{"cheese": (7, 18), "apples": (13, 22), "blanket": (19, 48), "first aid": (5, 30), "radio": (11, 14)},
    **{"kettle": (10, 17), "guitar": (35, 52), "chair": (28, 24), "knife": (3, 15), "towel": (6, 9), "pan": (16, 20)},
    **{"hammock": (17, 41), "coffee": (4, 13), "lantern": (13, 29), "fish rod": (20, 46), "pillow": (8, 12)},
    **{"tarp": (22, 47), "drone": (27, 58)},
}
TRAP = {"ring": (10, 60), "vase": (20, 100), "clock": (30, 120), "lamp": (25, 70), "rug": (40, 130), "jug": (15, 30)}


def _named(name: str, items: dict[str, tuple[int, int]], capacity: float) -> Instance:
    data = Dataset(list(items.values()), list(items), features=FEATURES, target="item", name=name)
    return Instance(data, {"capacity": capacity})


def _drawn(name: str, n: int, correlated: bool, share: float) -> Instance:
    random = np.random.RandomState(n)  # The legacy generator's numbers never change.
    weights, values = random.randint(1, 101, (2, n))
    X = np.column_stack([weights, weights + 10 if correlated else values])
    return Instance(Dataset(X, features=FEATURES, name=name), {"capacity": float(round(share * weights.sum()))})


INSTANCES = {
    "hike": partial(_named, "hike", HIKE, 220),
    "greedy-trap": partial(_named, "greedy-trap", TRAP, 50),
    "100-items": partial(_drawn, "100-items", 100, False, 0.5),
    "small-sack": partial(_drawn, "small-sack", 100, False, 0.05),
    "200-correlated": partial(_drawn, "200-correlated", 200, True, 0.25),
}
