import operator
import random
from functools import partial

import numpy as np
from deap import algorithms, base, gp, tools

import cisim
from cisim.data.catalogue import named_data
from tests.benchmarks.case import Case

POPULATION, GENERATIONS, DEPTH, ENTRANTS, CROSSOVER, MUTATION = 300, 20, 6, 4, 0.9, 0.2
DATA = "quartic:size=100,noise=0.05"  # With noise no fit is exact, so every generation is run.


def ours():
    sizes = {"population": POPULATION, "generations": GENERATIONS, "depth": DEPTH, "tournament": ENTRANTS}
    chances = {"crossover": CROSSOVER, "mutation": MUTATION, "elitism": 0, "test_fraction": 0}
    run = cisim.start("genetic-programming", DATA, functions="+ - * / sin cos", **sizes, **chances).finish()
    assert run.metrics["generations"] == GENERATIONS


class Fitness(base.Fitness):
    weights = (-1.0,)


class Individual(gp.PrimitiveTree):
    def __init__(self, nodes):
        super().__init__(nodes)
        self.fitness = Fitness()

    def __deepcopy__(self, memo):  # Far quicker than DEAP's own.
        twin = Individual(self)
        twin.fitness.wvalues = self.fitness.wvalues
        return twin


def divide(a, b):
    return np.where(np.abs(b) < 1e-9, 1.0, np.divide(a, b))


def with_deap():
    """Each tree is run on all rows at once, by numpy."""
    random.seed(0)
    data, parts = named_data(DATA), gp.PrimitiveSet("formula", 1)
    for function, arity in ((np.add, 2), (np.subtract, 2), (np.multiply, 2), (divide, 2), (np.sin, 1), (np.cos, 1)):
        parts.addPrimitive(function, arity)
    parts.addTerminal(1.0)
    x, limit = data.X[:, 0], gp.staticLimit(operator.attrgetter("height"), DEPTH)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda tree: (np.sqrt(np.mean((gp.compile(tree, parts)(x) - data.y) ** 2)),))
    toolbox.register("select", tools.selTournament, tournsize=ENTRANTS)
    toolbox.register("mate", limit(gp.cxOnePointLeafBiased), termpb=0.1)
    toolbox.register("mutate", limit(gp.mutUniform), expr=partial(gp.genGrow, min_=0, max_=2), pset=parts)
    population = [Individual(gp.genHalfAndHalf(parts, 2, 4)) for _ in range(POPULATION)]
    with np.errstate(all="ignore"):
        algorithms.eaSimple(population, toolbox, CROSSOVER, MUTATION, GENERATIONS, verbose=False)


CASES = [Case("Genetic programming, 300 trees, 100 rows, 20 generations", "DEAP", 5, lambda: (ours, with_deap))]
