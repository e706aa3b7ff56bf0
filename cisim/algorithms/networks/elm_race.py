"""A timed race between the extreme learning machine and backpropagation, on the same rows and hidden layer size.

Times differ from run to run, so they stay out of the state and the metrics.
"""

import time
from dataclasses import dataclass

import numpy as np

from cisim.algorithms.networks.elm import Elm
from cisim.algorithms.networks.mlp import Mlp
from cisim.algorithms.networks.mlp_params import MlpParams
from cisim.aliases import Floats, Progress

RATE, BATCH = 0.01, 32


@dataclass(frozen=True)
class Race:
    """Errors are RMSE, or the share of wrong labels, on the test rows if there are any."""

    seconds: float
    error: float
    laps: Floats
    """Backpropagation's (seconds, epochs, error), more thinly as time goes on."""

    @property
    def level(self) -> Floats | None:
        """The first lap on which backpropagation was as good."""
        good = self.laps[self.laps[:, 2] <= self.error]
        return good[0] if len(good) else None


def race(model: Elm, progress: Progress, seconds: float = 1.0, epochs: int = 3_000) -> Race:
    """Each side is timed from prepared data to trained weights. Backpropagation stops at either limit."""
    p, times = model.params, [np.inf]
    while len(times) <= 3 and sum(times[1:]) < seconds / 4:
        progress(0.0)
        fresh = Elm(p, model.data, model.seed, model.held_out)
        began = time.perf_counter()
        state = fresh.solved(p.neurons)
        times.append(time.perf_counter() - began)

    settings: dict[str, object] = {"hidden": p.neurons, "activation": p.activation, "task": p.task, "epochs": epochs}
    settings |= {"optimizer": "adam", "rate": RATE, "batch_size": BATCH}
    rival = Mlp(MlpParams.parse(settings), model.data, model.seed, model.held_out)
    rival.advance(rival.start(), 1)  # Loading its compiled code is no part of the race.
    s, spent, laps = rival.start(), 0.0, []
    per_epoch = rival.steps_left_in_round(s)
    while not s.stop and spent < seconds:
        progress(spent / seconds)
        steps = max(s.position // 5, 1)
        began = time.perf_counter()
        rival.advance(s, max(steps, per_epoch) if per_epoch < 50 else max(steps, 50))
        spent += time.perf_counter() - began
        laps.append((spent, s.position / per_epoch, _error(rival.scores(s))))
    return Race(min(times), _error(model.scores(state)), np.array(laps))


def _error(scores: dict[str, float]) -> float:
    name, value = list(scores.items())[-1]
    return 1 - value if name.endswith("accuracy") else value
