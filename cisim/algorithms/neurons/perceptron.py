"""The perceptron (Rosenblatt, 1958), with Gallant's pocket.

Labels are y = ±1, and each input x starts with a 1 for the bias. A step shows the neuron one sample:

    if y·(w·x) ≤ 0:   w ← w + α·y·x

It stops after an epoch with no mistake.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cisim.algorithms.neurons import perceptron_story as story
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase, listed
from cisim.core.learner import Supervised
from cisim.core.params import (
    Order,
    Params,
    Scaling,
    epochs_param,
    order_param,
    param,
    rate_param,
    scaling_param,
    test_fraction_param,
)
from cisim.data.dataset import Dataset
from cisim.errors import Problem, unknown
from cisim.maths import chance
from cisim.maths.compiled import kernel
from cisim.maths.separation import Separation, separate


class PerceptronParams(Params):
    rate: float = rate_param(0.1)
    epochs: int = epochs_param(100)
    order: Order = order_param("shuffled")
    pocket: bool = param(False, "Pocket", "Keep the best weights seen at the end of an epoch, and predict with them.")
    weights: tuple[float, ...] | None = param(
        None, "Start w", "The initial weights, bias first, in the data's own units: 0.5, 1, -1", blank="zeros"
    )
    test_fraction: float = test_fraction_param()
    scaling: Scaling = scaling_param("none", more=True)
    positive: str | None = param(
        None, "Class +1", "The class labelled +1; all others are −1.", more=True, blank="the second of two"
    )


@dataclass(kw_only=True)
class PerceptronState(State):
    w: Floats  # (1 + features,), on scaled inputs
    pocket: Floats
    pocket_errors: int  # training rows that the pocket gets wrong
    order: Ints  # of this epoch's samples
    cursor: int = 0  # samples seen in this epoch
    mistakes: int = 0  # in this epoch
    updates: int = 0
    sample: int = 0  # the last step's
    activation: float = 0.0  # the last step's w·x


CONVERGED, OUT_OF_EPOCHS = 1, 2
STOPS = ("", "converged", "epochs")


@kernel
def errors(w: Floats, columns: Floats, y: Floats) -> int:
    """How many samples, one per column, `w` gets wrong."""
    activation = np.zeros(len(y))
    for j in range(len(w)):
        for i in range(len(y)):
            activation[i] += w[j] * columns[j, i]
    wrong = 0
    for i in range(len(y)):
        wrong += y[i] * activation[i] <= 0
    return wrong


@kernel(fastmath={"reassoc"})  # Lets a long sum be added up in several lanes at once.
def present(w: Floats, X: Floats, y: Floats, samples: Ints, rate: float) -> tuple[int, float]:
    """Show the neuron `samples` in turn. Returns its mistakes, and its activation on the last one."""
    mistakes, activation = 0, 0.0
    for sample in samples:
        i = np.uint64(sample)  # Unsigned indices spare numba the test for negative ones.
        activation = 0.0
        for j in range(len(w)):
            activation += w[j] * X[i, j]
        if y[i] * activation <= 0:
            mistakes += 1
            for j in range(len(w)):
                w[j] += rate * y[i] * X[i, j]
    return mistakes, activation


@kernel
def train(
    arrays: tuple[Floats, Floats, Ints],
    counters: tuple[int, int, int, int, int, int],
    data: tuple[Floats, Floats, Floats, Floats, Floats],
    settings: tuple[float, int, bool, int],
    steps: int,
) -> tuple[tuple[int, int, int, int, int, int], int, float, int, Floats]:
    w, pocket, order = arrays
    position, epoch, cursor, mistakes, updates, pocket_errors = counters
    X, y, columns, test_columns, test_y = data
    rate, epochs, shuffled, seed = settings
    n = len(y)
    rows, logged = np.empty((steps // n + 1, 7)), 0
    sample, activation, stop = 0, 0.0, 0
    while steps > 0 and not stop:
        if cursor == 0:
            chance.arrange(order, shuffled, chance.stream(seed, epoch))
            mistakes = 0
        samples = order[cursor : cursor + steps]
        made, activation = present(w, X, y, samples, rate)
        sample, mistakes, updates = samples[-1], mistakes + made, updates + made
        position, cursor, steps = position + len(samples), cursor + len(samples), steps - len(samples)
        if cursor == n:
            epoch, cursor = epoch + 1, 0
            wrong = errors(w, columns, y)
            if wrong < pocket_errors:
                pocket[:], pocket_errors = w, wrong
            test_error = errors(w, test_columns, test_y) / np.float64(len(test_y))
            for k, value in enumerate((position * 1.0, epoch * 1.0, mistakes * 1.0, wrong / n, test_error)):
                rows[logged, k] = value
            rows[logged, 5], rows[logged, 6] = pocket_errors / n, updates
            logged += 1
            stop = CONVERGED if mistakes == 0 else OUT_OF_EPOCHS if epoch >= epochs else 0
    return (position, epoch, cursor, mistakes, updates, pocket_errors), sample, activation, stop, rows[:logged]


class Perceptron(Supervised[PerceptronParams, PerceptronState]):
    Parameters = PerceptronParams
    takes = "classes"
    example = "two-blobs:size=40,noise=0.7,seed=50"
    pseudocode = (
        "w ← initial weights",
        "repeat, for each sample (x, y):",
        "    a ← w·x",
        "    if y·a ≤ 0, a mistake:",
        "        w ← w + α·y·x",
        "until an epoch has no mistake",
    )
    curves = (
        Curve("mistakes", "in each epoch", "Mistakes"),
        Curve("error", "training", "Error rate"),
        Curve("test_error", "test", "Error rate"),
        Curve("pocket_error", "best so far", "Error rate"),
        Curve("updates", "so far", "Updates"),
    )

    def __init__(
        self, params: PerceptronParams, data: Dataset | None, seed: int, held_out: Bools | None = None
    ) -> None:
        super().__init__(params, data, seed, held_out)
        self.plus, self.minus = self._sides()
        signs = np.where(self.data.codes == self.plus, 1.0, -1.0)
        self.y, self.y_test = signs[self.train], signs[self.test]
        self.inputs_with_1 = np.column_stack([np.ones(len(self.X)), self.X])
        columns = self.inputs_with_1.T.copy()
        test_columns = np.vstack([np.ones(len(self.test)), self.X_test.T]).copy()
        self._data = (self.inputs_with_1, self.y, columns, test_columns, self.y_test)

    def _sides(self) -> tuple[int, int | None]:
        """The class labelled +1, and the one labelled −1, or None where that is all the rest."""
        names = [str(label) for label in self.data.classes]
        found = np.flatnonzero(np.bincount(self.data.codes)).tolist()
        if len(found) == 1:
            raise Problem(f"Every point is of class {names[found[0]]}. Add points of a second class to separate.")
        if self.params.positive is None:
            if len(found) > 2:
                raise Problem(
                    f"A perceptron separates two classes, and this data has {len(found)} "
                    f"({listed(names[code] for code in found)}). Set positive to one of them, against the rest.",
                    {"positive": names[found[0]]},
                )
            return found[1], found[0]
        if self.params.positive not in names:
            raise Problem(str(unknown("class", self.params.positive, names)), {"positive": None})
        plus = names.index(self.params.positive)
        others = [code for code in found if code != plus]
        return plus, others[0] if len(others) == 1 else None

    def start(self) -> PerceptronState:
        size, typed = self.inputs_with_1.shape[1], self.params.weights
        if typed is not None and (len(typed) != size or max(map(abs, typed)) > 1e50):
            raise Problem(
                f"weights needs {size} numbers within ±1e50: the bias, then one per feature.", {"weights": None}
            )
        w = np.zeros(size) if typed is None else self.scaler.scale_weights(np.array(typed))
        return PerceptronState(w=w, pocket=w.copy(), pocket_errors=self._errors(w), order=np.arange(len(self.y)))

    def _errors(self, w: Floats) -> int:
        return errors(w, self._data[2], self.y)

    def advance(self, state: PerceptronState, steps: int) -> Floats:
        s, p = state, self.params
        counters, s.sample, s.activation, stop, rows = train(
            (s.w, s.pocket, s.order),
            (s.position, s.round, s.cursor, s.mistakes, s.updates, s.pocket_errors),
            self._data,
            (p.rate, p.epochs, p.order == "shuffled", self.seed),
            steps,
        )
        s.position, s.round, s.cursor, s.mistakes, s.updates, s.pocket_errors = counters
        s.stop = STOPS[stop]
        return rows

    def carry(self, old: Self, state: PerceptronState) -> PerceptronState | None:
        if self.plus != old.plus:
            return None
        if self.data is not old.data:
            state.w = self.scaler.scale_weights(old.scaler.unscale_weights(state.w))
            state.pocket = self.scaler.scale_weights(old.scaler.unscale_weights(state.pocket))
            state.pocket_errors = self._errors(state.pocket)
            state.order, state.cursor, state.sample = np.arange(len(self.y)), 0, 0
        elif state.cursor == 0 and state.mistakes == 0 and self._errors(state.w) == 0:
            state.stop = "converged"
        if not state.stop and state.round >= self.params.epochs:
            state.stop = "epochs"
        return state

    def set_weights(self, state: PerceptronState, weights: Floats) -> None:
        """Put other weights, in the data's own units, into a run. The epoch begins again, to test them all."""
        state.w, state.cursor = self.scaler.scale_weights(weights), 0
        state.stop = "epochs" if state.round >= self.params.epochs else ""

    def steps_left_in_round(self, state: PerceptronState) -> int:
        return len(self.y) - state.cursor

    def planned_rounds(self) -> int:
        return self.params.epochs

    def answering(self, state: PerceptronState) -> Floats:
        """The weights that predictions use."""
        return state.pocket if self.params.pocket else state.w

    def respond(self, state: PerceptronState, Z: Floats) -> Floats:
        """Against the rest, −1 goes to one extra column."""
        w = self.answering(state)
        fires = w[0] + Z @ w[1:] > 0
        scores = np.zeros((len(Z), len(self.data.classes) + (self.minus is None)))
        scores[:, self.plus], scores[:, -1 if self.minus is None else self.minus] = fires, ~fires
        return scores

    def answers(self) -> Array:
        if self.minus is not None:
            return super().answers()
        return np.array([*self.data.classes, f"not {self.data.classes[self.plus]}"], dtype=object)

    def truth(self) -> Ints:
        codes = self.data.codes
        return codes if self.minus is not None else np.where(codes == self.plus, codes, len(self.data.classes))

    @cached_property
    def separation(self) -> Separation:
        return separate(self.X, self.y)

    @cached_property
    def radius(self) -> float:
        """R, the length of the longest input with its 1."""
        return float(np.linalg.norm(self.inputs_with_1, axis=1).max())

    def bound(self) -> float | None:
        """Novikoff's R²/γ²: the most updates from zero weights. None where it does not apply."""
        margin = self.separation.margin
        if margin is None or any(self.params.weights or ()) or margin < self.radius * 1e-100:
            return None
        return (self.radius / margin) ** 2

    def metrics(self, state: PerceptronState) -> dict[str, float]:
        found = self.scores(state) | {"epochs": state.round, "mistakes": state.mistakes, "updates": state.updates}
        bound = self.bound()
        return found if bound is None else found | {"bound": bound}

    def variables(self, state: PerceptronState) -> Mapping[str, Array]:
        found = {"weights": self.scaler.unscale_weights(state.w)}
        if self.params.pocket:
            found["pocket"] = self.scaler.unscale_weights(state.pocket)
        return found if self.params.scaling == "none" else found | {"scaled_weights": state.w}

    def explain(self, before: PerceptronState | None, state: PerceptronState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: PerceptronState) -> str:
        return story.ACTIVATE

    def notices(self, state: PerceptronState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: PerceptronState) -> bool:
        indices = np.append(state.order, [state.cursor, state.sample])
        return super().accepts(state) and within(indices, 0, len(self.y))

    @classmethod
    def presets(cls, data: Dataset | None) -> Mapping[str, Sequence[str]]:
        return {"positive": [str(label) for label in data.classes] if data is not None and data.has_classes else []}
