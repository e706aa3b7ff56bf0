"""Which pictures a frame has time for while a run is going fast."""

from collections.abc import Mapping

BUDGET = 0.007
"""Seconds of a frame for building and painting pictures."""
PATIENCE = 5
"""Frames that a small picture waits, if it does not fit beside the large one, before it gets a frame to itself."""


class Rota:
    """The large picture is drawn in nearly every frame, and the small ones take turns."""

    def __init__(self) -> None:
        self.turns = 0
        self._served = self._waited = 0

    def next(self, large: str, costs: Mapping[str, float]) -> list[str]:
        self.turns += 1
        small = [name for name in costs if name != large]
        due = small[self._served % len(small)]
        fits = costs[large] + costs[due] <= BUDGET
        if not fits and self._waited < PATIENCE:
            self._waited += 1
            return [large]
        self._served, self._waited = self._served + 1, 0
        return [large, due] if fits else [due]
