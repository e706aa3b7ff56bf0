import random
from functools import partial
from itertools import compress, pairwise

import numpy as np
from deap import algorithms, base, tools

import cisim
from tests.benchmarks.case import Case

POPULATION, SIZE, GENERATIONS, CROSSOVER, ENTRANTS = 200, 100, 100, 0.7, 3
FLIP, INVERSION = 0.01, 0.2


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = Fitness()


def ours(id, X, **values):
    shared = {"selection": "tournament", "tournament": ENTRANTS, "crossover": CROSSOVER, "elitism": 0}
    run = cisim.start(id, cisim.Dataset(X), population=POPULATION, generations=GENERATIONS, **shared, **values)
    assert run.finish().position == 3 * GENERATIONS


def with_deap(create, evaluate, mate, mutate, mutation):
    random.seed(0)
    toolbox = base.Toolbox()
    toolbox.register("clone", Individual)  # Far quicker than DEAP's own deepcopy.
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=ENTRANTS)
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate)
    population = [Individual(create()) for _ in range(POPULATION)]
    algorithms.eaSimple(population, toolbox, CROSSOVER, mutation, GENERATIONS, verbose=False)


def knapsack():
    X = np.random.default_rng(0).integers(1, 101, (SIZE, 2))
    weights, values = X.T.tolist()
    capacity, rho = sum(weights) / 2, float((X[:, 1] / X[:, 0]).max())

    def fitness(sack):
        return (sum(compress(values, sack)) - rho * max(sum(compress(weights, sack)) - capacity, 0),)

    create, flip = partial(random.choices, (0, 1), k=SIZE), partial(tools.mutFlipBit, indpb=FLIP)
    return (
        partial(ours, "ga-knapsack", X, handling="linear-penalty", mutation=FLIP),
        partial(with_deap, create, fitness, tools.cxOnePoint, flip, 1.0),
    )


def salesman():
    X = np.random.default_rng(0).uniform(0, 1000, (SIZE, 2))
    distances = np.hypot(*(X[:, None] - X).T).tolist()

    def fitness(tour):
        return (-sum(distances[a][b] for a, b in pairwise([*tour, tour[0]])),)

    create = partial(random.sample, range(SIZE), SIZE)
    return (
        partial(ours, "ga-tsp", X, mutation=INVERSION),
        partial(with_deap, create, fitness, tools.cxOrdered, tools.mutInversion, INVERSION),
    )


CASES = [
    Case("Knapsack, 200 × 100 items, 100 generations", "DEAP", 20, knapsack),
    Case("Salesman, 200 × 100 cities, 100 generations", "DEAP", 20, salesman),
]
