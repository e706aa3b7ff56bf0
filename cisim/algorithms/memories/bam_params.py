"""The parameters of the bidirectional memory."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field

from cisim.algorithms.memories.patterns import Rows, Signal, columns_param, cue_param, noise_param
from cisim.core.params import Params, param


class BamParams(Params):
    example: Literal["pictures", "course", "lookalikes"] = param(
        "pictures", "Pairs", "The pairs to begin with. Choosing a set clears whatever was drawn or typed."
    )
    method: Literal["bam", "linear"] = param(
        "bam", "Memory", "bam thresholds back and forth until nothing changes. linear gives y = W x in one pass."
    )
    gram_schmidt: bool = param(
        True,
        "Orthogonal",
        "Make the x patterns orthogonal by Gram-Schmidt as they are stored, so that each gives its y exactly.",
        when={"method": ["linear"]},
    )
    auto: bool = param(False, "Auto y = x", "The autoassociative case: each x is paired with itself.")
    cue: int = cue_param("pair")
    side: Literal["x", "y"] = param(
        "x", "Recall from", "The layer that holds the cue and speaks first.", when={"method": ["bam"]}
    )
    noise: float = noise_param(0.2)
    forget: tuple[Annotated[int, Field(ge=1)], ...] | None = param(
        None, "Forget", "The numbers of the pairs to take out again: W ← W − y xᵀ.", blank="none"
    )
    x: Signal | None = param(
        None, "Start x", "The x layer at the start: 1, -1, or 0 for unknown.", blank="from the cue", more=True
    )
    y: Signal | None = param(
        None,
        "Start y",
        "The y layer at the start: 1, -1, or 0 for unknown.",
        blank="from the cue",
        more=True,
        when={"method": ["bam"]},
    )
    x_patterns: Rows | None = param(
        None, "Stored x", "A row of 1 and -1 per pair, with ; between rows.", blank="the example's", more=True
    )
    y_patterns: Rows | None = param(
        None,
        "Stored y",
        "A row of 1 and -1 per pair, with ; between rows.",
        blank="the example's",
        more=True,
        when={"auto": [False]},
    )
    x_columns: int | None = columns_param("x columns")
    y_columns: int | None = columns_param("y columns")

    def changed(self, values: Mapping[str, object]) -> Self:
        """A drawn start would hide a new cue, and edits to one example would not fit another."""
        new = {name for name, value in values.items() if value != getattr(self, name, None)}
        cleared: dict[str, object] = {}
        if new & {"example", "cue", "side", "noise"}:
            cleared |= {"x": None, "y": None}
        if "auto" in new:
            cleared |= {"y": None}
        if "example" in new:
            cleared |= dict.fromkeys(["forget", "x_patterns", "y_patterns", "x_columns", "y_columns"]) | {"cue": 1}
        return super().changed({**cleared, **values})
