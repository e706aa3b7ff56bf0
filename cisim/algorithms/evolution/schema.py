"""Schemata, and Holland's theorem.

A schema S such as 1**0* stands for every chromosome with those fixed bits. Its order o is how many there are, and its
defining length δ is the distance from the first to the last. If n of the chromosomes, k bits long, match it now, the
number expected to match in the next generation is at least

    n · f(S)/f̄ · (1 − p_c·δ/(k − 1) − p_m·o)
"""

import numpy as np

from cisim.algorithms.evolution.bitstring import Bits
from cisim.aliases import Bools, Floats
from cisim.errors import Problem


class Schema:
    def __init__(self, text: str, length: int) -> None:
        """A text shorter than the chromosome's `length` goes on with stars."""
        self.text = "".join(text.split())
        if set(self.text) - set("01*"):
            raise Problem(f"A schema is made of 0, 1 and *, such as 1**0*, not {text[:30]!r}.", {"pattern": None})
        if len(self.text) > length:
            message = f"The schema has {len(self.text)} places, but a chromosome has only {length} bits."
            raise Problem(message, {"pattern": None})
        self.length = length
        self.places = np.array([place for place, sign in enumerate(self.text) if sign != "*"], dtype=np.int64)
        self.bits = np.array([int(self.text[place]) for place in self.places], dtype=np.uint8)
        self.order = len(self.places)
        self.defining_length = int(self.places[-1] - self.places[0]) if self.order else 0

    def matches(self, genes: Bits) -> Bools:
        return np.asarray((genes[:, self.places] == self.bits).all(axis=1))

    def selected(self, genes: Bits, p: Floats) -> float:
        """How many matches selection is expected to pick. With the roulette's chances p, that is n·f(S)/f̄."""
        return len(genes) * float(p[self.matches(genes)].sum())

    def survival(self, crossover: float, mutation: float) -> float:
        """The least chance that a match survives both operators."""
        return max(0.0, 1 - crossover * self.defining_length / (self.length - 1) - mutation * self.order)
