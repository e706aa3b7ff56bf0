from functools import partial
from itertools import product

import numpy as np
import skfuzzy
from skfuzzy import control

import cisim
from tests.benchmarks.case import Case

TERMS = {"low": (-1, -1, 0), "middle": (-1, 0, 1), "high": (0, 1, 1)}
ACTIONS = {f"action {k}": (peak - 0.5, peak, peak + 0.5) for k, peak in enumerate(np.linspace(-1, 1, 5).tolist())}
RULES = [(a, b, f"action {i + j}") for (i, a), (j, b) in product(enumerate(TERMS), repeat=2)]


def variable(name, limit, terms):
    triangles = [{"name": term, "shape": "triangle", "parameters": corners} for term, corners in terms.items()]
    return {"name": name, "low": -limit, "high": limit, "terms": triangles}


def clause(name, term):
    return {"variable": name, "term": term}


def prepare(side, resolution):
    X = np.array(list(product(np.linspace(-1, 1, side), repeat=2)))
    system = {
        "inputs": [variable("a", 1, TERMS), variable("b", 1, TERMS)],
        "outputs": [variable("u", 1.5, ACTIONS)],
        "rules": [{"when": [clause("a", a), clause("b", b)], "then": [clause("u", u)]} for a, b, u in RULES],
    }

    def ours():
        return cisim.start("fuzzy-inference", system=system, resolution=resolution).finish().predict(X)

    a, b = (control.Antecedent(np.linspace(-1, 1, 3), name) for name in "ab")
    u = control.Consequent(np.linspace(-1.5, 1.5, resolution), "u")
    for peer, terms in ((a, TERMS), (b, TERMS), (u, ACTIONS)):
        for term, corners in terms.items():
            peer[term] = skfuzzy.trimf(peer.universe, corners)
    rules = control.ControlSystem([control.Rule(a[p] & b[q], u[r]) for p, q, r in RULES])

    def theirs():
        # Whole arrays are scikit-fuzzy's fastest way in.
        simulation = control.ControlSystemSimulation(rules, cache=False)
        simulation.inputs({"a": X[:, 0].copy(), "b": X[:, 1].copy()})
        simulation.compute()
        return simulation.output["u"]

    return ours, theirs


CASES = [
    Case("Mamdani surface, 64 × 64, 9 rules, 101 points", "scikit-fuzzy", 100, partial(prepare, 64, 101)),
    Case("Mamdani surface, 64 × 64, 9 rules, 1,001 points", "scikit-fuzzy", 100, partial(prepare, 64, 1001)),
]
