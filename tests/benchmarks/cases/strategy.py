import random

from deap import algorithms, base, tools

import cisim
from tests.benchmarks.case import Case

MU, LAMBDA, VARIABLES, GENERATIONS = 15, 100, 10, 100


def ours():
    function = " + ".join(f"x{j + 1}^2" for j in range(VARIABLES))
    sizes = {"population": MU, "offspring": LAMBDA, "generations": GENERATIONS}
    run = cisim.start("evolution-strategy", function=function, goal="min", recombination="none", **sizes).finish()
    assert run.metrics["generations"] == GENERATIONS


class Fitness(base.Fitness):
    weights = (-1.0,)


class Individual(list):
    def __init__(self, x, strategy):
        super().__init__(x)
        self.strategy, self.fitness = list(strategy), Fitness()


def with_deap():
    random.seed(0)
    toolbox = base.Toolbox()
    toolbox.register("clone", lambda old: Individual(old, old.strategy))  # Far quicker than DEAP's own deepcopy.
    toolbox.register("evaluate", lambda individual: (sum(x * x for x in individual),))
    toolbox.register("select", tools.selBest)
    toolbox.register("mutate", tools.mutESLogNormal, c=1.0, indpb=1.0)
    population = [Individual([random.uniform(-5, 5) for _ in range(VARIABLES)], [0.8] * VARIABLES) for _ in range(MU)]
    algorithms.eaMuCommaLambda(population, toolbox, MU, LAMBDA, 0.0, 1.0, GENERATIONS, verbose=False)


# No recombination on either side, since DEAP either crosses or mutates a child, never both.
CASES = [Case("(15,100) strategy, 10 variables, 100 generations", "DEAP", 5, lambda: (ours, with_deap))]
