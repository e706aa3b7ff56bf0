"""An experiment: an algorithm with its parameters, data and seed, and the run that follows from them."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cisim.aliases import Bools
from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.explanation import num
from cisim.core.params import Params, specs
from cisim.core.run import END, Run, whole_number
from cisim.data.dataset import Dataset
from cisim.data.split import keep_split
from cisim.errors import Problem

LARGEST_SEED = 2**63 - 1


@dataclass(frozen=True)
class Setup:
    params: Params
    data: Dataset | None
    seed: int

    def __post_init__(self) -> None:
        if whole_number(self.seed, "The seed") > LARGEST_SEED:
            raise Problem("The seed must be below 2⁶³.")


@dataclass(frozen=True)
class Change:
    """One edit. Whatever it leaves out stays as it is."""

    params: Mapping[str, object] = field(default_factory=dict)
    rows: Callable[[Dataset], Dataset] | None = None
    """Edits the rows of the present data, and lets the run go on if the algorithm can."""
    data: Dataset | None = None
    """Other data altogether, which starts the run again."""
    state: Callable[[Any, Any], None] | None = None
    """Given the algorithm and a copy of its state, changes that copy: a centroid dragged in mid-run."""
    seed: int | None = None
    restart: bool = False
    label: str = ""
    """What was done, for the timeline and for Undo: "Moved centroid 2". Parameter changes describe themselves."""


@dataclass(frozen=True)
class Experiment:
    """An edit gives a new experiment and leaves this one whole, which is all that undo needs."""

    id: str
    kind: type[AnyAlgorithm]
    first: Setup
    """What held before any mid-run edit."""
    run: Run | None
    problem: Problem | None = None
    """Why there is no run."""
    title: str = ""
    notes: str = ""

    @classmethod
    def begin(cls, id: str, kind: type[AnyAlgorithm], setup: Setup, title: str = "", notes: str = "") -> "Experiment":
        try:
            run = Run.begin(kind(setup.params, setup.data, int(setup.seed)))
        except Problem as problem:
            return cls(id, kind, setup, None, problem, title, notes)
        return cls(id, kind, setup, run, None, title, notes)

    @property
    def setup(self) -> Setup:
        """What holds at the run's position."""
        if self.run is None:
            return self.first
        algorithm = self.run.algorithm
        return Setup(algorithm.params, algorithm.data, algorithm.seed)

    def changed(self, change: Change) -> "Experiment":
        """Go on from here if the algorithm can take the change in mid-run; otherwise start again.

        Invalid parameter values raise `Problem`. Valid ones that do not suit the data give an experiment with no run.
        """
        old = self.setup
        data = old.data if change.data is None else change.data
        if change.rows is not None and data is not None:
            data = change.rows(data)
        setup = Setup(old.params.changed(change.params), data, old.seed if change.seed is None else change.seed)
        differing = [name for name, value in setup.params if value != getattr(old.params, name)]
        restart = change.restart or change.data is not None or setup.seed != old.seed
        if not (restart or differing or change.state or data is not old.data):
            return self
        hints = [specs(self.kind.Parameters)[name].hints for name in differing]
        with contextlib.suppress(Problem):  # Starting again, below, reports it.
            if self.run and self.kind.keeps_place and change.data is None:
                same_split = not differing and setup.seed == old.seed
                fresh = Run.begin(self._successor(self.run.algorithm, setup) if same_split else self._made(setup))
                fresh.seek(END if self.run.stop_reason else self.run.position)
                return replace(self, run=fresh, first=setup)
            if self.run and not restart and all(hint.mid_run for hint in hints):
                run = self._continued(self.run, setup, change)
                # A parameter that leaves an ended run exactly as it is would have no effect at all.
                idle = data is old.data and not any(hint.at_once for hint in hints) and change.state is None
                if run and not (idle and run.stop_reason and run.state.same_as(self.run.state)):
                    return replace(self, run=run, first=setup if run.position == 0 else self.first)
        return Experiment.begin(self.id, self.kind, setup, self.title, self.notes)

    def _made(self, setup: Setup, held_out: Bools | None = None) -> AnyAlgorithm:
        return self.kind(setup.params, setup.data, setup.seed, held_out)

    def _successor(self, old: AnyAlgorithm, setup: Setup) -> AnyAlgorithm:
        """The algorithm for an edited setup, in which test rows stay test rows."""
        if setup.data is old.data:
            return self._made(setup, old.held_out)
        algorithm = self._made(setup)
        if setup.data is None or old.data is None or old.held_out is None or algorithm.held_out is None:
            return algorithm
        held_out = keep_split(algorithm.held_out, setup.data, old.data, old.held_out)
        return algorithm if np.array_equal(held_out, algorithm.held_out) else self._made(setup, held_out)

    def _continued(self, run: Run, setup: Setup, change: Change) -> Run | None:
        old = run.algorithm
        if run.position == 0 and change.state is None:
            return None
        if setup.data is not None and old.data is not None and setup.data.features != old.data.features:
            return None
        algorithm = self._successor(old, setup)
        if algorithm.curves != old.curves:
            return None
        copied = run.state.copy()
        copied.stop = ""
        state: State | None = algorithm.carry(old, copied)
        if state is None:
            return None
        if change.state is not None:
            change.state(algorithm, state)
        return run.branch(algorithm, state, self.describe(change))

    def describe(self, change: Change) -> str:
        if change.label:
            return change.label
        declared = specs(self.kind.Parameters)
        parts = [
            f"{declared[name].label} set to {num(value) if isinstance(value, float) else value}"
            for name, value in change.params.items()
        ]
        return ", ".join(parts) or "Changed the data"
