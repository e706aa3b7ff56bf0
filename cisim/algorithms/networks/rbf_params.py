"""The parameters of the RBF network."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import model_validator

from cisim.algorithms.networks.rbf_basis import NARROWEST, WIDEST
from cisim.algorithms.networks.readout import ridge_param, task_param
from cisim.core.params import Params, Scaling, epochs_param, param, scaling_param, test_fraction_param

MOST_CENTRES = 1_000


class RbfParams(Params):
    placement: Literal["k-means++", "k-means", "sample", "all", "gradient"] = param(
        "k-means++",
        "Centres by",
        "k-means from points far apart (k-means++) or from random ones; a random sample, left where it is; "
        "all points, for exact interpolation; or gradient descent on the error, from a random sample.",
    )
    k: int = param(
        10,
        "Centres k",
        "How many hidden neurons there are.",
        low=1,
        high=MOST_CENTRES,
        slider=(1, 40),
        when={"placement": ("k-means++", "k-means", "sample", "gradient")},
    )
    basis: Literal["gaussian", "multiquadric", "inverse"] = param(
        "gaussian",
        "Basis φ",
        "exp(−r²/2σ²), √(r² + σ²) or 1/√(r² + σ²), where r is the distance to the centre.",
        mid_run=True,
    )
    sigma: float | None = param(
        None,
        "Width σ",
        "The Gaussian's σ, or the multiquadrics' c, in scaled units. Left blank: d_max/√(2k), "
        "where d_max is the largest distance between two centres.",
        low=NARROWEST,
        high=WIDEST,
        mid_run=True,
    )
    method: Literal["pseudo-inverse", "gradient"] = param(
        "pseudo-inverse", "Weights by", "Find the output weights and bias in one solve, or by gradient descent."
    )
    rate: float | None = param(
        None,
        "Rate α",
        "The learning rate of the output weights. Left blank: 1 / (mean ‖φ‖² + λ/N), which cannot diverge.",
        low=1e-30,
        high=1e30,
        mid_run=True,
        when={"method": ("gradient",)},
    )
    task: Literal["auto", "classification", "regression"] = task_param()
    epochs: int = epochs_param(200, more=True)
    l2: float = ridge_param(more=True)
    centres: tuple[tuple[float, ...], ...] | None = param(
        None,
        "Centres t",
        "One row per centre, in the data's own units. They stay put, unless k-means or gradient is chosen afterwards "
        "to move them. k follows their number.",
        more=True,
        blank="from the data",
    )
    test_fraction: float = test_fraction_param(more=True)
    scaling: Scaling = scaling_param("standard", more=True)

    @model_validator(mode="before")
    @classmethod
    def _follow_centres(cls, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("placement") == "all":  # To interpolate is to pass through every point.
            values = {"test_fraction": 0.0} | values
        typed = values.get("centres")
        if not isinstance(typed, list | tuple):
            return values
        if not 1 <= len(typed) <= MOST_CENTRES:
            raise ValueError(f"centres must have from 1 to {MOST_CENTRES:,} rows, not {len(typed):,}")
        rows = [[row] if isinstance(row, int | float) else row for row in typed]  # A flat list is one feature.
        return {"placement": "sample"} | values | {"centres": rows, "k": len(rows)}

    def changed(self, values: Mapping[str, object]) -> Self:
        """Newly typed centres stay where they are put, and a new `k` discards them."""
        kept = self.values()
        if values.get("centres") is not None and self.centres is None and self.placement != "gradient":
            del kept["placement"]
        elif values.get("k", self.k) != self.k:
            del kept["centres"]
        return self.parse(kept | dict(values))
