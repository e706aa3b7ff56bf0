"""The parameters of the evolution strategies."""

from typing import Literal

from cisim.algorithms.evolution.function import ObjectiveParams
from cisim.algorithms.evolution.loop import EvolutionParams, generations_param
from cisim.algorithms.evolution.objective import PRESETS
from cisim.core.params import param

COMMA, PLUS, SINGLE, PROGRAMMING = "mu,lambda", "mu+lambda", "1+1", "ep"
_MATING = {"strategy": [COMMA, PLUS]}
_SELF_ADAPTING = {"strategy": [COMMA, PLUS, PROGRAMMING]}


class _Scheme(ObjectiveParams):
    """Declared apart so that these head the form."""

    function: str = param(
        "himmelblau", "Function", "A preset, or a formula such as x^2 - y^3 + 2x sin y.", presets=tuple(PRESETS)
    )
    strategy: Literal["mu,lambda", "mu+lambda", "1+1", "ep"] = param(
        COMMA,
        "Strategy",
        "Survivors come from the children alone (mu,lambda) or from parents and children (mu+lambda). 1+1 has one "
        "parent and the 1/5 rule. ep is evolutionary programming: mutation and tournaments only.",
    )
    offspring: int = param(
        40, "Children λ", "The children in each generation.", low=1, high=5000, slider=(1, 200), when=_MATING
    )


class StrategyParams(EvolutionParams, _Scheme):
    population: int = param(
        6, "Parents μ", "How many survive each generation.", low=1, high=5000, slider=(1, 50), when=_SELF_ADAPTING
    )
    generations: int = generations_param(50)
    selection: Literal["uniform", "roulette", "tournament", "rank"] = param(  # type: ignore[assignment]
        "uniform",
        "Selection",
        "How a child's parent is drawn. Strategies usually give all the same chance, and leave the rest to survival.",
        mid_run=True,
        more=True,
        when=_MATING,
    )
    tournament: int = param(
        3,
        "Entrants",
        "How many enter each tournament.",
        low=1,
        high=100,
        more=True,
        when=_MATING | {"selection": ["tournament"]},
    )
    crossover: float = param(
        1.0, "Crossover", "p_c: the chance to recombine.", low=0, high=1, mid_run=True, more=True, when=_MATING
    )
    elitism: int = param(
        0,
        "Elitism",
        "How many of the best parents may compete with the children.",
        low=0,
        high=5000,
        mid_run=True,
        more=True,
        when={"strategy": [COMMA]},
    )
    sigma: float = param(
        0.08, "Start σ", "The first step size, as a share of the domain.", low=1e-12, high=1, slider=(0.001, 1)
    )
    recombination: Literal["intermediate", "discrete", "none"] = param(
        "intermediate",
        "Recombine",
        "A child takes the mean of two parents (intermediate), or each variable from one of them (discrete).",
        mid_run=True,
        when=_MATING,
    )
    adaptation: Literal["each", "shared", "none"] = param(
        "each",
        "Adapt σ",
        "Each variable's step size adapts on its own, or all by one shared factor, or not at all. 1+1 always shares.",
        mid_run=True,
        more=True,
    )
    period: int = param(
        5, "Period k", "The generations between uses of the 1/5 rule.", low=1, high=1000, when={"strategy": [SINGLE]}
    )
    factor: float = param(
        0.82,
        "Factor c",
        "The 1/5 rule multiplies or divides σ by this.",
        low=0.01,
        high=1,
        mid_run=True,
        when={"strategy": [SINGLE]},
    )
    opponents: int = param(
        10,
        "Opponents q",
        "How many each parent and child meets.",
        low=1,
        high=100,
        mid_run=True,
        when={"strategy": [PROGRAMMING]},
    )
    origin: tuple[float, ...] | None = param(
        None, "Start at", "The point at which all the first parents stand: -4, 4.", more=True, blank="random"
    )
    penalty: float = param(
        100.0, "Penalty", "The fitness lost per unit by which constraints are broken.", low=0, high=1e100, more=True
    )
