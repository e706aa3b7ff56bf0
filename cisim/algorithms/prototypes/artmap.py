"""Fuzzy ARTMAP (Carpenter, Grossberg, Markuzon, Reynolds and Rosen, 1992).

ART_a (`art.py`) draws boxes around inputs, and the map field (`artmap_field.py`) links each box to a class. For
regression a second module, ART_b, draws boxes around the targets, and those take the place of the classes.

A step shows each voting network one sample. The answer to a query is the link of the box that it chooses.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import artmap_story as story
from cisim.algorithms.prototypes.art_story import CODE
from cisim.algorithms.prototypes.artmap_field import REJECTED, associate
from cisim.algorithms.prototypes.artmap_state import ArtmapParams, ArtmapState, Network
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, within
from cisim.core.explanation import Notice, Phase
from cisim.core.learner import Supervised
from cisim.data.dataset import Dataset
from cisim.data.scaling import Scaler
from cisim.errors import Problem
from cisim.maths import chance

MOST_CATEGORIES = 20_000  # in one module
MOST_NUMBERS = 4_000_000  # in all the voters' weights, or in their orders
STRIDE = 4000  # samples per call of a kernel, each of which needs room for a new category
CURVE_ROWS = 4000  # The training curve looks at no more, since looking costs as much as learning.


class Artmap(Supervised[ArtmapParams, ArtmapState]):
    Parameters = ArtmapParams
    takes = "targets"
    example = "circle-in-square:size=150,seed=3"
    pseudocode = (
        "A ← (a, 1 − a);  ρ ← baseline",
        "J ← the best Tⱼ = |A∧wⱼ| / (α + |wⱼ|) left",
        "if |A∧w| / |A| < ρ: reset J, choose again",
        "if the map field links J to a wrong target:",
        "    ρ ← match + δ; reject if ρ > 1, else go on",
        "else learn: w ← β(A∧w) + (1 − β)w",
        "if none is left: commit w ← A and link it",
    )

    def __init__(self, params: ArtmapParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        assert self.data.y is not None
        rows = self.data.X[self.train] if len(self.test) else self.data.X
        self.bounds = _bounds(rows)
        if params.scaling == "none":
            art.check_range(self.bounds.min(), self.bounds.max())
        self.labels = self.data.codes[self.train] if self.classifies else np.empty(0, np.int64)
        self.Y = np.empty((len(rows), 0))
        """The numeric targets of the training rows."""
        if not self.classifies:
            self.Y = self.data.y[self.train].reshape(len(rows), -1).astype(float)
        width = 2 * (rows.shape[1] + self.Y.shape[1])
        self.capacity = min(MOST_CATEGORIES, MOST_NUMBERS // (params.voters * width))
        if self.capacity < 2 or (params.voters > 1 and params.voters * len(rows) > MOST_NUMBERS):
            raise Problem(
                f"{len(rows):,} rows of {rows.shape[1]:,} features are too much for voters = {params.voters}. "
                "Use fewer voters, or less data.",
                {"voters": 1} if params.voters > 1 else None,
            )
        chart = "Error rate" if self.classifies else "RMSE"
        self.curves = (
            Curve("error", "training", chart),
            Curve("test_error", "test", chart),
            Curve("categories", "ART_a", "Categories"),
            Curve("mistakes", "match tracking", "Mistakes"),
            Curve("rejected", "rejected", "Mistakes"),
        )
        self._coded: tuple[bytes, Floats, Floats] | None = None
        self._orders: tuple[object, Ints] | None = None

    def start(self) -> ArtmapState:
        return ArtmapState(
            w=np.empty((0, 2 * self.X.shape[1])),
            links=np.empty(0, np.int64),
            w_b=np.empty((0, 2 * self.Y.shape[1])),
            counts=np.zeros((self.params.voters, 2), np.int64),
            bounds=self.bounds.copy(),
            bounds_b=_bounds(self.Y),
        )

    # Learning

    def advance(self, state: ArtmapState, steps: int) -> Floats:
        rows = []
        while steps > 0 and not state.stop:
            if state.cursor == 0:
                state.mistakes, state.changes, state.rejected = 0, 0, np.empty(0, np.int64)
            n = min(steps, self.steps_left_in_round(state), STRIDE, self.capacity - int(state.counts.max()))
            samples = self.orders(state)[:, state.cursor : state.cursor + n]
            state.keep([self._teach(state, net, samples[v], v == 0) for v, net in enumerate(state.networks())])
            state.position, state.cursor, steps = state.position + n, state.cursor + n, steps - n
            if not self.steps_left_in_round(state):
                rows.append(self._end_epoch(state))
            state.stop = self._stop(state)
        return np.array(rows, dtype=float).reshape(-1, 2 + len(self.curves))

    def orders(self, state: ArtmapState) -> Ints:
        """The order in which each voter sees this epoch's samples."""
        key, kept = (state.round, state.queue.tobytes()), self._orders
        if kept is None or kept[0] != key:
            orders = np.empty((self.params.voters, len(state.queue) or len(self.X)), np.int64)
            for voter, order in enumerate(orders):
                shuffled = voter > 0 or self.params.order == "shuffled"
                chance.arrange(order, shuffled, chance.stream(chance.stream(self.seed, state.round), voter))
            kept = self._orders = key, state.queue[orders] if len(state.queue) else orders
        return kept[1]

    def _teach(self, state: ArtmapState, network: Network, samples: Ints, shown: bool) -> Network:
        """Show one network `samples` in turn. If it is the one `shown`, leave its last contest in `state`."""
        p, n = self.params, len(samples)
        A, B = self.coded(state)
        results = np.empty((3, n), np.int64)
        if self.classifies:
            targets, w_b, match_b = self.labels[samples], network.w_b, 1.0
        else:
            # ART_b hears nothing from ART_a, so it can go through all the samples first.
            art_b = art.Module.holding(network.w_b, n)
            count = art.cluster(art_b, len(network.w_b), B, samples, (p.vigilance_b, p.choice, p.beta), results)
            targets, w_b = results[0].copy(), art_b.weights(count)
            match_b = 1.0 if results[1, -1] == art.COMMITTED else float(art_b.matches[targets[-1]])
            state.changes += int(np.count_nonzero(results[1]))

        art_a = art.Module.holding(network.w, n)
        links = np.concatenate([network.links, np.empty(n, np.int64)])
        refused, raised = np.empty(len(links), np.int64), np.empty(len(links))
        settings = (p.vigilance, p.choice, p.beta, p.delta, p.map_vigilance)
        count = associate(art_a, links, len(network.w), (A, samples, targets), settings, results, (refused, raised))
        categories, outcomes, refusals = results
        rejected = samples[outcomes == REJECTED]
        state.mistakes += int(np.count_nonzero(refusals))
        state.changes += int(np.count_nonzero(outcomes)) - len(rejected)
        if shown:
            state.births = np.append(state.births, state.position + 1 + np.flatnonzero(outcomes == art.COMMITTED))
            state.rejected = np.concatenate([state.rejected, rejected])
            state.sample, state.target, state.match_b = int(samples[-1]), int(targets[-1]), match_b
            state.category, state.outcome = int(categories[-1]), int(outcomes[-1])
            rivals = count - (state.outcome == art.COMMITTED)
            state.choices, state.matches = art_a.choices[:rivals].copy(), art_a.matches[:rivals].copy()
            state.refused, state.raised = refused[: refusals[-1]].copy(), raised[: refusals[-1]].copy()
        return Network(art_a.weights(count), links[:count], w_b)

    def _end_epoch(self, state: ArtmapState) -> list[float]:
        saw_everything = len(state.queue) in (0, len(self.X))
        state.round, state.cursor, state.queue = state.round + 1, 0, np.empty(0, np.int64)
        if saw_everything:
            # A box that grew late in the epoch may have taken an earlier sample, so no mistakes is not yet no error.
            if not state.mistakes and not (
                self._error(state, self.X, self.train) if self.classifies else state.changes
            ):
                state.settled = "converged"
            elif not state.changes:
                state.settled = "stable"
        every = -(-len(self.X) // CURVE_ROWS)
        error = self._error(state, self.X[::every], self.train[::every])
        test_error = self._error(state, self.X_test, self.test) if len(self.test) else np.nan
        return [state.position, state.round, error, test_error, state.counts[0, 0], state.mistakes, len(state.rejected)]

    def _error(self, state: ArtmapState, Z: Floats, rows: Ints) -> float:
        assert self.data.y is not None
        answer = self.respond(state, Z)
        if self.classifies:
            return float(np.mean(answer.argmax(axis=1) != self.data.codes[rows]))
        return float(np.sqrt(np.mean((answer - self.data.y[rows].reshape(answer.shape)) ** 2)))

    def _stop(self, state: ArtmapState) -> str:
        if state.settled:
            return state.settled
        if state.round - state.begun >= self.params.epochs:
            return "epochs"
        return "full" if state.counts.max() >= self.capacity else ""

    def opening(self, state: ArtmapState) -> list[float]:
        return [np.nan, np.nan, 0, np.nan, np.nan]

    def steps_left_in_round(self, state: ArtmapState) -> int:
        return (len(state.queue) or len(self.X)) - state.cursor

    # Units

    def scalers(self, state: ArtmapState) -> tuple[Scaler, Scaler]:
        """Between the data's own units and the unit cubes of ART_a and ART_b."""
        return Scaler.fit(state.bounds, self.params.scaling), Scaler.fit(state.bounds_b, "minmax")

    def coded(self, state: ArtmapState) -> tuple[Floats, Floats]:
        """The complement-coded inputs and numeric targets of the training rows."""
        key, coded = state.bounds.tobytes() + state.bounds_b.tobytes(), self._coded
        if coded is None or coded[0] != key:
            scaler, scaler_b = self.scalers(state)
            a = self.X if np.array_equal(state.bounds, self.bounds) else scaler.scale(self.data.X[self.train])
            coded = self._coded = key, art.complement_code(a), art.complement_code(scaler_b.scale(self.Y))
        return coded[1:]

    def boxes(self, state: ArtmapState) -> tuple[Floats, Floats]:
        """The lower and upper corners of the first network's boxes, in the data's own units."""
        scaler = self.scalers(state)[0]
        lower, upper = art.corners(state.first().w)
        return scaler.unscale(lower), scaler.unscale(upper)

    def target_boxes(self, state: ArtmapState) -> tuple[Floats, Floats]:
        """The same for its ART_b."""
        lower, upper = art.corners(state.first().w_b)
        return _target_units(lower, state.bounds_b), _target_units(upper, state.bounds_b)

    # New data

    def carry(self, old: Self, state: ArtmapState) -> ArtmapState | None:
        if self.classifies != old.classifies or self.Y.shape[1] != old.Y.shape[1]:
            return None
        if self.params.changed({"epochs": old.params.epochs}) != old.params:
            state.settled = ""
        if self.data is not old.data:
            if self.classifies:
                codes = {label: code for code, label in enumerate(self.data.classes)}
                state.links = np.array([codes.get(label, -1) for label in old.data.classes], np.int64)[state.links]
                if (state.links < 0).any():
                    return None
            self._widen(state)
            self._queue_new_rows(old, state)
        state.stop = self._stop(state)
        return state

    def _widen(self, state: ArtmapState) -> None:
        """Stretch the scale over the new rows, and rewrite the weights so that every box stays where it was."""
        scaler, bounds_b = self.scalers(state)[0], state.bounds_b
        state.bounds = _bounds(np.vstack([state.bounds, self.bounds]))
        state.bounds_b = _bounds(np.vstack([state.bounds_b, self.Y]))
        wider, wider_b = self.scalers(state)
        state.w = art.spanning(*(wider.scale(scaler.unscale(corner)) for corner in art.corners(state.w)))
        state.w_b = art.spanning(*(wider_b.scale(_target_units(corner, bounds_b)) for corner in art.corners(state.w_b)))

    def _queue_new_rows(self, old: Self, state: ArtmapState) -> None:
        """Begin an epoch of just the rows that are new or changed, and those that the last one had yet to reach."""
        ids, old_ids = self.data.ids[self.train], old.data.ids[old.train]
        by_id = np.argsort(old_ids)
        was = by_id[np.searchsorted(old_ids, ids, sorter=by_id).clip(max=len(old_ids) - 1)]
        same = (old_ids[was] == ids) & (old.data.X[old.train[was]] == self.data.X[self.train]).all(axis=1)
        if self.classifies:
            codes = {label: code for code, label in enumerate(self.data.classes)}
            same &= np.array([codes.get(label, -1) for label in old.data.classes])[old.labels[was]] == self.labels
        else:
            same &= (old.Y[was] == self.Y).all(axis=1)
        under_way = state.cursor > 0 or len(state.queue) > 0
        waiting = ~same | (under_way & np.isin(was, old.orders(state)[:, state.cursor :]))
        # A stroke of the brush arrives as many edits with no step between them, and they make one batch.
        same_batch = (under_way and state.cursor == 0) or same.all()
        state.added = np.flatnonzero(~same | (same_batch & np.isin(was, state.added)))
        state.queue, state.cursor, state.sample, state.settled = np.flatnonzero(waiting), 0, 0, ""
        state.target = 0  # Its class may have gone with the old rows.
        state.rejected = np.flatnonzero(same & np.isin(was, state.rejected))
        if not same.all():
            state.begun = state.round

    # Answers

    def respond(self, state: ArtmapState, Z: Floats) -> Floats:
        """Each class's share of the votes, or the mean of the centres of the voters' ART_b boxes."""
        if not np.array_equal(state.bounds, self.bounds):
            Z = self.scalers(state)[0].scale(self.scaler.unscale(Z))
        A = art.complement_code(Z)
        total = np.zeros((len(A), len(self.data.classes) if self.classifies else self.Y.shape[1]))
        for w, links, w_b in state.networks():
            if not len(w):
                total += 1 / total.shape[1] if self.classifies else 0.5
                continue
            targets = links[art.winners(w, A, self.params.choice)]
            if self.classifies:
                total[np.arange(len(A)), targets] += 1
            else:
                total += np.mean(art.corners(w_b), axis=0)[targets]
        total /= self.params.voters
        return total if self.classifies else _target_units(total, state.bounds_b)

    def metrics(self, state: ArtmapState) -> dict[str, float]:
        found = self.scores(state) | {"categories": int(state.counts[0, 0])}
        if not self.classifies:
            found["categories_b"] = int(state.counts[0, 1])
        if self.params.voters > 1:
            found["mean_categories"] = float(state.counts[:, 0].mean())
        return found | {"epochs": state.round, "mistakes": state.mistakes, "rejected": len(state.rejected)}

    def variables(self, state: ArtmapState) -> Mapping[str, Array]:
        w, links, w_b = state.first()
        lower, upper = self.boxes(state)
        found = {"weights": w, "lower": lower, "upper": upper, "sizes": art.sizes(w), "links": links}
        if not self.classifies:
            lower_b, upper_b = self.target_boxes(state)
            return found | {"weights_b": w_b, "lower_b": lower_b, "upper_b": upper_b}
        if self.params.voters > 1:
            found["probabilities"] = self.respond(state, self.scaler.scale(self.data.X))
        return found

    def explain(self, before: ArtmapState | None, state: ArtmapState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: ArtmapState) -> str:
        return CODE

    def notices(self, state: ArtmapState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: ArtmapState) -> bool:
        s, model = state, self.start()
        shaped = (
            all(np.ndim(getattr(s, name)) == np.ndim(value) for name, value in vars(model).items())
            and all(getattr(s, name).shape == getattr(model, name).shape for name in ("counts", "bounds", "bounds_b"))
            and within(s.counts, 0, self.capacity + 1)
            and s.w.shape == (s.counts[:, 0].sum(), model.w.shape[1])
            and s.w_b.shape == (s.counts[:, 1].sum(), model.w_b.shape[1])
            and (len(s.links), len(s.births)) == (len(s.w), s.counts[0, 0])
            and (len(s.matches), len(s.raised)) == (len(s.choices), len(s.refused))
        )
        return bool(
            shaped
            and all(((weights >= 0) & (weights <= 1)).all() for weights in (s.w, s.w_b))
            and all((abs(ends) <= 1e100).all() and (ends[0] <= ends[1]).all() for ends in (s.bounds, s.bounds_b))
            and all(within(samples, 0, len(self.X)) for samples in (s.queue, s.rejected, s.added, s.sample))
            and within(s.cursor, 0, len(s.queue) or len(self.X))
            and all(within(n.links, 0, len(self.data.classes if self.classifies else n.w_b)) for n in s.networks())
            and within(s.target, 0, len(self.data.classes) if self.classifies else max(s.counts[0, 1], 1))
            and within(s.outcome, 0, REJECTED + 1)
            and within(s.category, -1, s.counts[0, 0])
            and within(s.refused, 0, len(s.choices))
            and s.settled in ("", "converged", "stable")
            and (s.stop or s.counts.max() < self.capacity)
        )


def _bounds(rows: Floats) -> Floats:
    """The lowest and the highest value in each column."""
    columns = rows.T.copy()  # numpy is slow to reduce down the columns of a tall, narrow table.
    return np.array([columns.min(axis=1), columns.max(axis=1)])


def _target_units(b: Floats, bounds: Floats) -> Floats:
    """Unlike `Scaler.unscale`, this gives a constant target no width."""
    return bounds[0] + b * (bounds[1] - bounds[0])
