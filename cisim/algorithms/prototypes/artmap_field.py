"""The map field, which links each category of ART_a to a class, or to a category of ART_b.

Its row wᵃᵇ for category J is learnt at once when J is committed: 1 for the target K and 0 elsewhere, so it is stored as
`links[J] = K`. The target y is 1 for its own K alone, and a category that resonates must also pass

    |y∧wᵃᵇ| / |y| ≥ ρ_ab

If it fails, match tracking raises ρ to its match + δ for this sample, and the search goes on.
"""

from cisim.algorithms.prototypes.art import ROUNDING, Module, commit, compete, learn, search
from cisim.aliases import Floats, Ints
from cisim.maths.compiled import kernel

REJECTED = 3
"""One more outcome: match tracking asked for ρ > 1, which not even a new category could meet."""


@kernel
def associate(
    module: Module,
    links: Ints,
    count: int,
    lesson: tuple[Floats, Ints, Ints],
    settings: tuple[float, float, float, float, float],
    results: Ints,
    trace: tuple[Ints, Floats],
) -> int:
    """Learn samples in turn, each with its target, and return the new count of categories.

    `results` gets three rows: each sample's category (−1 if rejected), its outcome, and how often the map field
    refused. `trace` is left with the categories refused for the last sample, and ρ after each.
    """
    A, samples, targets = lesson
    baseline, choice, beta, delta, map_vigilance = settings
    refused, raised = trace
    for t in range(len(samples)):
        i, K = samples[t], targets[t]
        compete(module, count, A, i, choice)
        vigilance, refusals, J = baseline, 0, -1
        while True:
            J = search(module, count, vigilance, J)
            if J < 0 or (1.0 if links[J] == K else 0.0) >= map_vigilance:
                break
            vigilance = module.matches[J] + delta
            refused[refusals], raised[refusals] = J, vigilance
            refusals += 1
        if J >= 0:
            outcome = learn(module, J, A, i, beta)
        elif vigilance > 1 + ROUNDING:
            outcome = REJECTED
        else:
            J, count = count, count + 1
            outcome, links[J] = commit(module, J, A, i), K
        results[0, t], results[1, t], results[2, t] = J, outcome, refusals
    return count
