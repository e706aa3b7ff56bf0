"""Parameters, declared once. The form, validation, `--set`, saved files and `cisim list` all derive from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cisim.errors import Problem, unknown

Order = Literal["fixed", "shuffled"]
Scaling = Literal["none", "minmax", "standard"]

MOST_ROUNDS = 1_000_000  # Curves keep one row per round.


@dataclass(frozen=True)
class Hints:
    """How the window treats a parameter."""

    mid_run: bool = False
    """A change lets the run go on, with a mark on the timeline. Other changes start it again."""
    at_once: bool = False
    """It acts on the model as it stands, as a threshold does, so a change need not start an ended run again."""
    more: bool = False
    """Shown under "More". About six parameters should stay in sight."""
    slider: tuple[float, float] | None = None
    """The useful range, which gets a slider. It is logarithmic if it spans two decades or more."""
    when: Mapping[str, Sequence[object]] = field(default_factory=dict)
    """Shown only while each named parameter has one of these values."""
    presets: Sequence[str] = ()
    """Offered in a drop-down list beside free typing."""
    blank: str = "automatic"
    """What None means."""


def param(
    default: Any, label: str, help: str, *, low: float | None = None, high: float | None = None, **hints: Any
) -> Any:
    """Declare a parameter. `low` and `high` are inclusive bounds; `hints` are the fields of `Hints`."""
    info = Field(default, title=label, description=help, ge=low, le=high)
    info.metadata.append(Hints(**hints))
    return info


@dataclass(frozen=True)
class Spec:
    """One declared parameter."""

    name: str
    label: str
    help: str
    default: Any
    annotation: Any
    low: float | None
    high: float | None
    hints: Hints

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.annotation) if get_origin(self.annotation) is Literal else ()


class Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Validate users' values, raising a `Problem` that names the first wrong one."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown("parameter", name, cls.model_fields)
        try:
            return cls(**{name: _plain(value) for name, value in values.items()})
        except ValidationError as failure:
            error = failure.errors()[0]
            reason = error["msg"].removeprefix("Value error, ").rstrip(".")
            if not error["loc"]:
                raise Problem(f"{reason}.") from None
            name = str(error["loc"][0])
            shown = repr(_plain(values.get(name)))[:60]
            raise Problem(f"{name} cannot be {shown}: {reason[0].lower()}{reason[1:]}.") from None

    def values(self) -> dict[str, Any]:
        """The values as JSON would hold them."""
        return self.model_dump(mode="json")

    def changed(self, values: Mapping[str, object]) -> Self:
        return self.parse(self.values() | dict(values))


@cache
def specs(params: type[Params]) -> dict[str, Spec]:
    found = {}
    for name, info in params.model_fields.items():
        found[name] = Spec(
            name,
            info.title or name,
            info.description or "",
            info.default,
            info.annotation,
            next((item.ge for item in info.metadata if hasattr(item, "ge")), None),
            next((item.le for item in info.metadata if hasattr(item, "le")), None),
            next(item for item in info.metadata if isinstance(item, Hints)),
        )
    return found


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


# Parameters that mean the same in every algorithm.


def rate_param(default: float, **hints: Any) -> Any:
    help = "The learning rate α: how far each update moves."
    return param(default, "Rate α", help, low=1e-30, high=1e30, mid_run=True, slider=(0.001, 10), **hints)


def epochs_param(default: int, **hints: Any) -> Any:
    help = "The most passes through the training data."
    return param(default, "Epochs", help, low=1, high=MOST_ROUNDS, mid_run=True, slider=(1, 10_000), **hints)


def order_param(default: Order, **hints: Any) -> Any:
    help = "Present the samples as they stand in the table (fixed), or in a new order each epoch (shuffled)."
    return param(default, "Order", help, **hints)


def scaling_param(default: str, **hints: Any) -> Any:
    help = (
        "Rescale each feature before training: to [0, 1] (minmax), or to mean 0 and deviation 1 (standard). "
        "Only training rows set the scale, and plots stay in the data's own units."
    )
    return param(default, "Scaling", help, **hints)


def test_fraction_param(default: float = 0.2, **hints: Any) -> Any:
    help = "The share of each class, rounded down, that is held out for testing and never used to fit or scale."
    return param(default, "Test share", help, low=0, high=0.9, slider=(0, 0.9), **hints)
