"""The support vector machine's parameters. Those that libsvm has too mean the same here."""

from typing import Literal

from cisim.core.params import MOST_ROUNDS, Params, Scaling, param, scaling_param, test_fraction_param


class SvmParams(Params):
    kernel: Literal["linear", "polynomial", "rbf", "sigmoid"] = param(
        "rbf", "Kernel", "K(x, z): x·z, or (γ x·z + r)ᵖ, or exp(−γ‖x − z‖²), or tanh(γ x·z + r)."
    )
    margin: Literal["soft", "hard"] = param(
        "soft", "Margin", "A hard margin lets no sample inside it. A soft one charges C for each unit of slack."
    )
    c: float = param(
        1.0,
        "Cost C",
        "The price of slack, and so the largest α. A small C gives a wide margin that many samples cross.",
        low=1e-12,
        high=1e12,
        mid_run=True,
        slider=(0.01, 1000),
        when={"margin": ["soft"]},
    )
    gamma: float | None = param(
        None,
        "Gamma γ",
        "The kernel's scale, on the scaled features: a large γ makes narrow Gaussians. Blank: 1/(features · variance).",
        low=1e-30,
        high=1e30,
        slider=(0.01, 100),
        when={"kernel": ["polynomial", "rbf", "sigmoid"]},
    )
    degree: int = param(3, "Degree p", "The polynomial's degree.", low=1, high=20, when={"kernel": ["polynomial"]})
    coef0: float | None = param(
        None,
        "Offset r",
        "The constant inside the kernel. Blank: 1 for the polynomial, which keeps its lower powers; 0 for the sigmoid.",
        low=-1e6,
        high=1e6,
        when={"kernel": ["polynomial", "sigmoid"]},
    )
    scaling: Scaling = scaling_param("standard")
    test_fraction: float = test_fraction_param()
    tolerance: float = param(
        0.001, "Tolerance", "A machine is trained once its KKT violation is below this.", low=1e-9, high=1, more=True
    )
    iterations: int = param(
        MOST_ROUNDS,
        "Most steps",
        "The most pairs to optimise, in all.",
        low=1,
        high=MOST_ROUNDS,
        mid_run=True,
        more=True,
    )
