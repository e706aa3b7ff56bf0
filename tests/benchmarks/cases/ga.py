import random
from functools import partial

import numpy as np
import pygad
from deap import algorithms, base, tools

import cisim
from tests.benchmarks.case import Case

POPULATION, VARIABLES, BITS, GENERATIONS = 200, 5, 20, 100
CROSSOVER, MUTATION, ENTRANTS = 0.7, 0.01, 3
LENGTH = VARIABLES * BITS
PLACES = 2.0 ** np.arange(BITS)[::-1]


def fitness(bits):
    """Of one chromosome or of many, so that a peer can evaluate a whole generation at once."""
    bits = np.asarray(bits)
    x = -5 + bits.reshape(*bits.shape[:-1], VARIABLES, BITS) @ PLACES * 10 / (2**BITS - 1)
    return 125 - (x * x).sum(axis=-1)


def ours(selection):
    run = cisim.start(
        "ga-function",
        function="125 - (x1^2 + x2^2 + x3^2 + x4^2 + x5^2)",
        bits=BITS,
        population=POPULATION,
        generations=GENERATIONS,
        selection=selection,
        tournament=ENTRANTS,
        crossover=CROSSOVER,
        mutation=MUTATION,
        elitism=0,
    ).finish()
    assert run.metrics["generations"] == GENERATIONS


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = Fitness()


def with_deap():
    random.seed(0)
    toolbox = base.Toolbox()
    toolbox.register("clone", Individual)  # Far quicker than DEAP's own deepcopy.
    toolbox.register("evaluate", lambda individual: (fitness(individual),))
    toolbox.register("select", tools.selTournament, tournsize=ENTRANTS)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=MUTATION)
    population = [Individual(random.choices((0, 1), k=LENGTH)) for _ in range(POPULATION)]
    algorithms.eaSimple(population, toolbox, CROSSOVER, 1.0, GENERATIONS, verbose=False)


def with_pygad():
    pygad.GA(
        num_generations=GENERATIONS,
        num_parents_mating=POPULATION,
        initial_population=np.random.default_rng(0).integers(2, size=(POPULATION, LENGTH)),
        fitness_func=lambda ga, chromosomes, rows: fitness(chromosomes),
        fitness_batch_size=POPULATION,
        gene_type=int,
        gene_space=[0, 1],
        parent_selection_type="tournament",
        K_tournament=ENTRANTS,
        crossover_type="single_point",
        crossover_probability=CROSSOVER,
        mutation_probability=MUTATION,
        keep_elitism=0,
        keep_parents=0,
        random_seed=0,
        suppress_warnings=True,
    ).run()


# Tournaments, since DEAP's roulette takes time quadratic in the population.
WORK = "GA, 200 × 100 bits, 100 generations"
CASES = [
    Case(WORK, "DEAP", 50, lambda: (partial(ours, "tournament"), with_deap)),
    Case(WORK, "PyGAD", 50, lambda: (partial(ours, "tournament"), with_pygad)),
]
