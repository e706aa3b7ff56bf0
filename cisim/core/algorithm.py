"""The protocol that every algorithm follows.

An `Algorithm` holds what is fixed during a run: parameters, data and seed. A `State` holds everything that changes.
The state after n steps depends on nothing else, and not on how the n steps were divided among calls to `advance`.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Array, Bools, Floats
from cisim.core.explanation import Notice, Phase
from cisim.core.params import Params
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem, unknown

if TYPE_CHECKING:
    from cisim.data.tables import Table

Solution = Mapping[str, tuple[Sequence[str], Sequence[Sequence[object]]]]
"""Tables by title, each a header and rows."""


@dataclass(kw_only=True)
class State:
    """Fields are arrays, int, float, bool or str, so that every state can be copied, compared and saved."""

    position: int = 0
    """Steps taken."""
    round: int = 0
    """Rounds (epochs, iterations, generations) completed."""
    stop: str = ""
    """Why the run cannot go on, in a word or two, such as "converged". Empty while it can."""

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: value.copy() for name, value in vars(self).items() if isinstance(value, np.ndarray)})
        return twin

    def same_as(self, other: "State") -> bool:
        return all(
            np.asarray(value).tobytes() == np.asarray(vars(other)[name]).tobytes() for name, value in vars(self).items()
        )

    def size(self) -> int:
        """Roughly the bytes that a copy takes."""
        return sum(getattr(value, "nbytes", 0) + 150 for value in vars(self).values())


@dataclass(frozen=True)
class Curve:
    """A quantity logged once a round. Curves with the same `chart` share a plot, which has that name."""

    name: str
    label: str
    chart: str


P = TypeVar("P", bound=Params)
S = TypeVar("S", bound=State)


class Algorithm(ABC, Generic[P, S]):
    Parameters: ClassVar[type[Params]]
    takes: ClassVar[Literal["classes", "numbers", "targets", "points", "problem"] | None] = None
    """The data it needs: with labels, with numeric targets, with either, with none, a problem to solve, or nothing."""
    example: ClassVar[str] = ""
    """The data it opens on: a name that `cisim.data.catalogue` knows, or one of `instances`."""
    instances: ClassVar[Mapping[str, Callable[[], Instance]]] = {}
    """If it takes a problem: the built-in ones. Each one's data has its key as a name."""

    keeps_place: ClassVar[bool] = False
    """For a short calculation, as opposed to training: an edit works it out afresh up to the step in sight."""
    uses_seed: ClassVar[bool] = True
    """False if nothing in it is random."""

    round_name: str = "epoch"
    pseudocode: Sequence[str] = ()
    """At most 7 lines of at most 48 characters."""
    curves: Sequence[Curve] = ()
    held_out: Bools | None = None
    """Which rows of the data are for testing only."""

    def __init__(self, params: P, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        """Check and prepare the input, raising `Problem` if it will not do. `held_out` overrides the seed's split."""
        self.params = params
        self.data = data
        self.seed = seed

    @abstractmethod
    def start(self) -> S:
        """The state before the first step."""

    def advance(self, state: S, steps: int) -> Floats:
        """Take `steps` steps, or fewer if `state.stop` gets set, changing `state` in place.

        Returns a row (position, round, one value per curve) for each round completed; NaN is a value that is absent.
        Write `step` instead unless the loop over steps has to be inside a kernel. A step that would leave the state
        not finite is not taken: the position stays, and `stop` becomes "diverged".
        """
        rows = []
        for _ in range(steps):
            values = self.step(state)
            if values is not None:
                rows.append([state.position, state.round, *values])
            if state.stop:
                break
        return np.array(rows, dtype=float).reshape(-1, 2 + len(self.curves))

    def step(self, state: S) -> Sequence[float] | None:
        """Take one step and count it in `state.position`. Returns the curves' values if there are any to log."""
        raise NotImplementedError

    def opening(self, state: S) -> Sequence[float] | None:
        """The curves' values before the first step, if they have any."""
        return None

    def steps_left_in_round(self, state: S) -> int:
        """How many steps can be taken without passing the end of the round. 1 is always safe."""
        return 1

    def planned_rounds(self) -> int | None:
        """The most rounds that the run can take, if that is known. It fixes the axis of the curves."""
        return None

    def carry(self, old: Self, state: S) -> S | None:
        """Take over a copy of `old`'s state after a mid-run edit, or return None to start again.

        Either `mid_run` parameters or the rows of the data have changed, or nothing has. `stop` has been cleared:
        set it again if the run still cannot go on.
        """
        return state if self.data is old.data else None

    @abstractmethod
    def explain(self, before: S | None, state: S) -> list[Phase]:
        """Narrate the step from `before` to `state` with the values it left there. At the start `before` is None."""

    @abstractmethod
    def upcoming(self, state: S) -> str:
        """The name of the first phase of the next step."""

    def notices(self, state: S) -> list[Notice]:
        """Why the run stopped, and anything else that a student should be told. The first is the main one."""
        return []

    @abstractmethod
    def metrics(self, state: S) -> dict[str, float]:
        """Finite, reproducible figures of merit."""

    @abstractmethod
    def variables(self, state: S) -> Mapping[str, Array]:
        """The model's values in the data's own units. The first is the main one."""

    def predict(self, state: S, X: ArrayLike) -> Array:
        """The model's output for each row, in the data's own units and labels."""
        raise Problem("This algorithm makes no predictions.")

    def input_names(self) -> Sequence[str]:
        """The names of the columns that `predict` takes."""
        return self.data.features if self.data is not None else ()

    def accepts(self, state: S) -> bool:
        """Whether a state read from a file is safe to go on from.

        Kernels do not check indices, so extend this to bound every field that is used as one.
        """
        return same_shapes(state, self.start())

    @classmethod
    def presets(cls, data: Dataset | None) -> Mapping[str, Sequence[str]]:
        """Values to offer for parameters whose choices depend on the data."""
        return {}

    # For an algorithm that takes a problem: cities, items, teaching hours.

    @classmethod
    def built_in(cls, name: str) -> Instance:
        if name not in cls.instances:
            raise unknown("built-in problem", name, cls.instances)
        return cls.instances[name]()

    @classmethod
    def from_file(cls, path: Path) -> Instance | None:
        """The problem in a file of a format of its own. None if the file is to be read as a table."""
        return None

    @classmethod
    def from_table(cls, table: "Table") -> Instance:
        raise NotImplementedError

    def solution(self, state: S) -> Solution:
        """The best solution so far, for export."""
        return {}


AnyAlgorithm = Algorithm[Any, Any]


def same_shapes(state: State, model: State, growing: Sequence[str] = ()) -> bool:
    """Whether `state` has arrays shaped like `model`'s. Those in `growing` may have any length, but the same one."""
    lengths = set()
    for name, expected in vars(model).items():
        if isinstance(expected, np.ndarray):
            found = getattr(state, name)
            skip = name in growing
            if found.ndim != expected.ndim or found.shape[skip:] != expected.shape[skip:]:
                return False
            if skip:
                lengths.add(len(found))
    return len(lengths) <= 1


def within(values: Array | int, low: int, high: int) -> bool:
    """Whether every value lies in low..high − 1."""
    return bool(np.all((values >= low) & (values < high)))
