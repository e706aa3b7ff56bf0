"""k-means by Lloyd's algorithm, with the k-means++ start (Arthur and Vassilvitskii, 2007).

It lowers J = ½ Σ ‖x − μ‖², where μ is the centroid of x's cluster, by two steps in turn:

    assign:   each point joins its nearest centroid
    move:     each centroid goes to the mean of its points

It stops when no assignment changes. That is only a local minimum, so it can start again and keep the lowest J.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from cisim.algorithms.prototypes import kmeans_story as story
from cisim.algorithms.prototypes.kmeans_distances import Labels, nearest
from cisim.algorithms.prototypes.kmeans_steps import Lloyd, distinct, pick, random_samples, reweigh, unassigned
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, same_shapes, within
from cisim.core.explanation import Notice, Phase, count
from cisim.core.learner import Learner
from cisim.core.params import MOST_ROUNDS, Params, Scaling, param, scaling_param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths import chance

MOST_CLUSTERS = 500
MOST_WORK = 2_000_000_000  # points × features × k: about a second for one assignment
FURTHEST = 1e120  # Squared distances, and their sums, must stay finite.


class KMeansParams(Params):
    k: int = param(3, "Clusters k", "How many clusters to look for.", low=1, high=MOST_CLUSTERS, slider=(1, 20))
    init: Literal["k-means++", "samples", "places"] = param(
        "k-means++",
        "Start from",
        "Points that are likely to lie far apart (k-means++), random points of the data (samples), "
        "or random places in the box around the data (places).",
    )
    centroids: tuple[tuple[float, ...], ...] | None = param(
        None,
        "Centroids",
        "The first start, typed or dragged: one row per centroid, in the data's own units. k follows their number.",
        blank="random",
    )
    restarts: int = param(
        1, "Restarts", "How many starts to run in all. The lowest J is kept.", low=1, high=1000, slider=(1, 20)
    )
    scaling: Scaling = scaling_param("none")
    empty: Literal["refill", "stay"] = param(
        "refill",
        "If empty",
        "A centroid with no points takes the point that is furthest from its own centroid (refill), or stays put.",
        mid_run=True,
        more=True,
    )
    iterations: int = param(
        1000, "Iterations", "The most iterations from one start.", low=1, high=MOST_ROUNDS, mid_run=True, more=True
    )

    @model_validator(mode="before")
    @classmethod
    def _k_follows_centroids(cls, values: dict[str, Any]) -> dict[str, Any]:
        typed = values.get("centroids")
        if not isinstance(typed, list | tuple):
            return values
        if not 1 <= len(typed) <= MOST_CLUSTERS:
            raise ValueError(f"centroids must have from 1 to {MOST_CLUSTERS} rows, not {len(typed):,}")
        rows = [[row] if isinstance(row, int | float) else row for row in typed]  # A flat list is one feature.
        return {"k": len(rows)} | values | {"centroids": rows}

    def changed(self, values: Mapping[str, object]) -> Self:
        """Of `k` and `centroids`, the one that is changed alone overrules the other. So does a new `init`."""
        kept = self.values()
        if values.get("centroids") is not None:
            del kept["k"]
        elif any(values.get(name, kept[name]) != kept[name] for name in ("k", "init")):
            del kept["centroids"]
        return self.parse(kept | dict(values))


@dataclass(kw_only=True)
class KMeansState(State):
    centroids: Floats  # (k, features), scaled; fewer rows while k-means++ is picking
    labels: Labels  # each point's centroid, or −1 before it is assigned
    weights: Floats  # each point's D² while k-means++ is picking; empty otherwise
    trail: Floats  # (places, k, features): where the centroids began, and where they have been lately
    costs: Floats  # the final J of the earlier starts
    best: Floats  # the centroids of the best of those
    stage: str = "pick"  # what comes next: pick, assign, move, end (of this start), or done (the best is kept)
    J: float = 0.0  # an unassigned point counts with its nearest centroid
    sample: int = 0  # the last point that k-means++ picked
    changed: int = 0  # points that the last assignment gave another centroid
    moves: int = 0  # since this start, or the last edit
    attempt: int = 0  # which start this is, from 0
    converged: bool = False
    best_converged: bool = False


class KMeans(Learner[KMeansParams, KMeansState]):
    Parameters = KMeansParams
    takes = "points"
    example = "blobs:size=240,noise=1.0,seed=9"
    round_name = "iteration"
    pseudocode = (
        "place k centroids μ₁ … μₖ",
        "repeat:",
        "    assign each x to its nearest μ",
        "    if no assignment changed, stop",
        "    move each μ to the mean of its points",
        "restart, and keep the lowest J",
    )
    curves = (Curve("J", "J after each move:", "Cost J"), Curve("changed", "changed cluster:", "Points reassigned"))

    def __init__(self, params: KMeansParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        self.k = params.k
        self.typed = self._typed()
        self.largest_k = most = min(MOST_CLUSTERS, MOST_WORK // self.X.size)
        if self.k > most:
            raise Problem(f"With {self.X.size:,} cells of data, k can be at most {most}.", {"k": most})
        different = len(distinct(self.X, np.arange(len(self.X)), self.k))
        if different < self.k:
            raise Problem(
                f"k is {self.k}, but the data has only {count(different, 'distinct point')}. Lower k, or add points.",
                {"k": different},
            )
        self.lloyd = Lloyd(self.X)

    def _typed(self) -> Floats | None:
        typed, width = self.params.centroids, self.X.shape[1]
        if typed is None:
            return None
        if any(len(row) != width for row in typed):
            raise Problem(
                f"Each row of centroids needs {count(width, 'number')}, one per feature.", {"centroids": None}
            )
        if len(typed) != self.k:
            raise Problem(
                f"k is {self.k}, but centroids has {count(len(typed), 'row')}. Leave k out, or make them agree.",
                {"k": len(typed), "centroids": typed},
            )
        return self._scaled(np.array(typed))

    def _scaled(self, centroids: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = self.scaler.scale(centroids)
        if not (np.abs(scaled) <= FURTHEST).all():
            raise Problem("The centroids lie too far from the data to measure. Put them nearer.", {"centroids": None})
        return scaled

    def start(self) -> KMeansState:
        none, shape = np.empty(0), (self.k, self.X.shape[1])
        state = KMeansState(
            centroids=none, labels=unassigned(0), weights=none, trail=none, costs=none, best=np.zeros(shape)
        )
        self._place(state)
        return state

    def _key(self, s: KMeansState) -> int:
        """Each start has random numbers of its own."""
        return chance.stream(self.seed, s.attempt + 1)

    def _place(self, s: KMeansState) -> None:
        """Begin a start. k-means++ places only its first centroid here, and each of the others in a step."""
        key = self._key(s)
        s.labels, s.trail = unassigned(len(self.X)), np.empty((0, *s.best.shape))
        s.changed, s.moves, s.converged = 0, 0, False
        if self.typed is not None and s.attempt == 0:
            s.centroids = self.typed.copy()
        elif self.params.init == "samples":
            s.centroids = random_samples(self.X, self.k, key)
        elif self.params.init == "places":
            s.centroids = self.lloyd.random_places(self.k, key)
        else:
            s.sample = chance.below(key, 0, len(self.X))
            s.centroids = self.X[[s.sample]]
        self._weigh(s, nearest(self.X, s.centroids)[1])

    def _weigh(self, s: KMeansState, weights: Floats) -> None:
        s.J = float(weights.sum()) / 2
        if len(s.centroids) < self.k:
            s.stage, s.weights = "pick", weights
        else:
            s.stage, s.weights, s.trail = "assign", np.empty(0), s.centroids[None].copy()

    def step(self, state: KMeansState) -> Sequence[float] | None:
        s = state
        s.position += 1
        if s.stage == "pick":
            self._pick(s)
            if s.round == 0:
                return self.opening(s)
        elif s.stage == "assign":
            self._assign(s)
            if s.converged:
                s.round += 1
                return s.J, s.changed
        elif s.stage == "move":
            self._move(s)
            s.round += 1
            return s.J, s.changed
        else:
            self._restart_or_keep(s)
        return None

    def _pick(self, s: KMeansState) -> None:
        s.sample = pick(s.weights, chance.uniform(self._key(s), len(s.centroids)))
        s.centroids = np.vstack([s.centroids, self.X[s.sample]])
        self._weigh(s, reweigh(self.X, s.weights, self.X[s.sample]))

    def _assign(self, s: KMeansState) -> None:
        s.changed, s.J = self.lloyd.assign(s.centroids, s.labels)
        # After an edit the centroids are not yet means, so an unchanged assignment proves nothing.
        s.converged = s.changed == 0 and s.moves > 0
        s.stage = "end" if s.converged or s.moves >= self.params.iterations else "move"
        self._stop_if_over(s)

    def _move(self, s: KMeansState) -> None:
        old = s.centroids.copy()
        sizes = self.lloyd.move(s.centroids, s.labels)
        if not sizes.all() and self.params.empty == "refill":
            self.lloyd.refill(old, s.labels)
            self.lloyd.move(s.centroids, s.labels)
        s.J = self.lloyd.cost(s.centroids, s.labels)
        s.stage, s.moves = "assign", s.moves + 1
        self._extend_trail(s)

    def _extend_trail(self, s: KMeansState) -> None:
        recent = max(1, min(40, 20_000 // s.centroids.size))  # Every checkpoint holds a trail, so it stays small.
        s.trail = np.concatenate([s.trail[:1], s.trail[1:][-recent:], s.centroids[None]])

    def _restart_or_keep(self, s: KMeansState) -> None:
        if s.costs.min(initial=np.inf) > s.J:
            s.best, s.best_converged = s.centroids.copy(), s.converged
        s.costs = np.append(s.costs, s.J)
        if self.restarts_next(s):
            s.attempt += 1
            self._place(s)
        else:
            s.centroids, s.trail, s.converged, s.stage = s.best.copy(), s.best[None].copy(), s.best_converged, "done"
            s.J = self.lloyd.assign(s.centroids, s.labels)[1]
            self._stop_if_over(s)

    def restarts_next(self, state: KMeansState) -> bool:
        """Whether another start follows this one."""
        return state.attempt + 1 < self.params.restarts

    def _stop_if_over(self, s: KMeansState) -> None:
        if s.stage == "done" or (s.stage == "end" and not self.restarts_next(s) and len(s.costs) == 0):
            s.stop = "converged" if s.converged else "iterations"

    def opening(self, state: KMeansState) -> Sequence[float] | None:
        return None if state.stage == "pick" else (state.J, np.nan)

    def carry(self, old: Self, state: KMeansState) -> KMeansState:
        s = state
        if self.data is not old.data:
            order = np.argsort(old.data.ids)
            was = order[np.searchsorted(old.data.ids, self.data.ids, sorter=order).clip(max=len(order) - 1)]
            s.labels = np.where(old.data.ids[was] == self.data.ids, s.labels[was], -1)
            s.centroids = self._scaled(old.scaler.unscale(s.centroids))
            s.trail = self._scaled(old.scaler.unscale(s.trail))
            s.costs, s.sample = np.empty(0), 0  # A J on other points is no rival.
            self._reopen(s)
        elif s.stage in ("end", "done"):
            longer = not s.converged and self.params.iterations > old.params.iterations
            refill = self.params.empty == "refill" != old.params.empty and not self.sizes(s).all()
            if longer or refill:
                s.stage, s.converged, s.costs = "move", False, s.costs if s.stage == "end" else np.empty(0)
        self._stop_if_over(s)
        return s

    def set_centroid(self, state: KMeansState, index: int, place: Floats) -> None:
        """Put a centroid somewhere else, given in the data's own units. The run goes on from there."""
        state.centroids[index] = self._scaled(place[None])[0]
        if state.stage != "pick":
            self._extend_trail(state)
        self._reopen(state)

    def _reopen(self, s: KMeansState) -> None:
        if s.stage == "done":
            s.costs = np.empty(0)  # Or the best start would be kept a second time, undoing the edit.
        s.moves, s.converged, s.stop = 0, False, ""
        labels, squared = nearest(self.X, s.centroids)
        if s.stage == "pick":
            self._weigh(s, squared)
        else:
            s.stage, s.J = "assign", self.lloyd.cost(s.centroids, np.where(s.labels < 0, labels, s.labels))

    def first_centroids(self) -> Floats:
        """All k centroids of the first start, in the data's own units."""
        if self.params.centroids is not None:
            return np.array(self.params.centroids)
        state = self.start()
        while state.stage == "pick":
            self._pick(state)
        return self.scaler.unscale(state.centroids)

    def sizes(self, state: KMeansState) -> Ints:
        return np.bincount(state.labels + 1, minlength=len(state.centroids) + 1)[1:]

    def predict(self, state: KMeansState, X: ArrayLike) -> Array:
        return nearest(self.inputs(X), state.centroids)[0].astype(np.int64)

    def metrics(self, state: KMeansState) -> dict[str, float]:
        clusters = int(np.count_nonzero(self.sizes(state)))
        return {"J": state.J, "iterations": state.round, "changed": state.changed, "clusters": clusters}

    def variables(self, state: KMeansState) -> Mapping[str, Array]:
        found: dict[str, Array] = {"centroids": self.scaler.unscale(state.centroids)}
        found |= {"labels": state.labels.astype(np.int64), "sizes": self.sizes(state)}
        if state.stage == "pick":
            found["weights"] = state.weights
        return found | {"costs": state.costs} if len(state.costs) else found

    def explain(self, before: KMeansState | None, state: KMeansState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: KMeansState) -> str:
        return story.upcoming(self, state)

    def notices(self, state: KMeansState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: KMeansState) -> bool:
        s, model = state, self.start()
        growing = ("centroids", "weights", "trail", "costs")
        for name in growing:  # Each has a length of its own, so they are checked one by one.
            found, expected = getattr(s, name), getattr(model, name)
            if found.ndim != expected.ndim or found.shape[1:] != expected.shape[1:]:
                return False
        if not same_shapes(replace(s, **{name: getattr(model, name) for name in growing}), model):
            return False
        if s.stage == "pick":
            fits = 0 < len(s.centroids) < self.k and len(s.weights) == len(self.X) and within(s.labels, -1, 0)
        else:
            fits = s.stage in ("assign", "move", "end", "done") and len(s.centroids) == self.k and len(s.trail) > 0
        amounts = np.concatenate([s.weights, s.costs, [s.J]])
        return (
            fits
            and (s.stage != "done" or (bool(s.stop) and len(s.costs) > 0))
            and within(s.labels, -1 if s.stage in ("pick", "assign") else 0, self.k)
            and within(s.sample, 0, len(self.X))
            and within(s.attempt, 0, self.params.restarts)
            and bool(((amounts >= 0) & (amounts < 1e300)).all())
            and all((np.abs(places) <= FURTHEST).all() for places in (s.centroids, s.trail, s.best))
        )
