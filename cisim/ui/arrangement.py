"""How a tab was showing its experiment. It is saved with it, under `view`."""

from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError

from cisim.errors import Problem
from cisim.ui.session import LAST


class Arrangement(BaseModel):
    phase: NonNegativeInt = LAST
    panels: dict[str, str] = {}
    """The panel chosen in each place."""
    large: Literal["main", "upper", "lower"] = "main"
    windows: dict[str, tuple[tuple[float, float], tuple[float, float]]] = {}
    """What each place is zoomed to."""
    options: dict[str, str | bool | int | float | list[int] | None] = {}
    speed: NonNegativeInt | None = None
    unit: Literal["phase", "step", "round"] = "phase"
    live: bool = False

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> "Arrangement":
        try:
            arrangement = cls.model_validate(stored)
        except ValidationError as failure:
            raise Problem(f"The file is damaged at view.{failure.errors()[0]['loc'][0]}.") from None
        if not all(-1e100 < low < high < 1e100 for window in arrangement.windows.values() for low, high in window):
            raise Problem("The file is damaged at view.windows.")
        return arrangement
