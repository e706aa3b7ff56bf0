"""What a view is: named panels, each a function from a frame to a picture.

Panels run on the worker thread and keep no state, so live drawing, rewinding and export share one path.
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cisim.algorithms.registry import ENTRIES
from cisim.aliases import Floats, Progress
from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.explanation import Phase
from cisim.ui.plots.marks import Picture, Window

A = TypeVar("A", bound=AnyAlgorithm)
S = TypeVar("S", bound=State)
T = TypeVar("T")


@dataclass(frozen=True)
class Frame(Generic[A, S]):
    model: A
    before: S | None
    """The state before the last step. None at the start, and in the phase that shows a mid-run edit."""
    state: S
    phase: Phase
    curves: Floats
    """The logged rows (position, round, values...) up to here."""
    all_curves: Floats
    """The same, up to the furthest step reached. Axes that take their ranges from it hold still while rewinding."""
    size: tuple[int, int]
    """Pixels inside the axes for a `Figure`; a `Diagram` has `diagram_size`."""
    diagram_size: tuple[int, int]
    study: Callable[[object, Callable[[Progress], Any]], Any]
    window: Window | None = None
    """What the user has zoomed to."""
    options: Mapping[str, Any] = field(default_factory=dict)
    hurried: bool = False
    """The run is going flat out, so single steps cannot be followed: leave out their highlights."""

    @property
    def shown(self) -> S:
        """The state to draw the model from: the one before the step until the phase that applies its change."""
        return self.state if self.phase.applied or self.before is None else self.before

    def later(self, key: object, compute: Callable[[Progress], T]) -> T | None:
        """A slow result, computed in the background: None until it is ready, and then the panel is drawn again.

        It is kept until the parameters, data or seed change. `compute` must call its argument often, to be cancelled.
        """
        result: T | None = self.study(key, compute)
        return result


AnyFrame = Frame[Any, Any]
Panels = Mapping[str, Callable[[AnyFrame], Picture]]


@dataclass(frozen=True)
class Control:
    """A small control above the main plot that sets a view option: a check box, a list, or a line of text."""

    name: str
    label: str
    help: str
    default: bool | str
    choices: Sequence[str] = ()


class View(Generic[A]):
    """Each place in the tab shows one of its panels at a time, the first to begin with. Names are unique and short.

    The panels on offer may depend on the model's parameters and data.
    """

    controls: Sequence[Control] = ()
    paints = True
    """False hides the paint tools: for data whose rows are not points."""
    speed: tuple[float, str] = (10, "step")
    """The rate and unit at which Play begins: one of `driver.SPEEDS`."""

    def main(self, model: A) -> Panels:
        raise NotImplementedError

    def upper(self, model: A) -> Panels:
        """Top right: by default, the algorithm's curves."""
        from cisim.ui.plots.charts import charts

        return charts(model)

    def lower(self, model: A) -> Panels:
        """Bottom right: the mechanism. The tab adds the variables table after these."""
        return {}


def view_of(id: str) -> View[Any]:
    view: View[Any] = pkgutil.resolve_name(f"cisim.ui.views.{ENTRIES[id].view}")()
    return view
