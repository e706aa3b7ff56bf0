"""Every algorithm, in syllabus order. Modules are imported only when their algorithm is asked for."""

import pkgutil
from dataclasses import dataclass

from cisim.core.algorithm import AnyAlgorithm
from cisim.errors import unknown


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    family: str
    model: str
    """`module:Class` under `cisim.algorithms`."""
    view: str
    """`module:Class` under `cisim.ui.views`."""
    takes_data: bool = True
    """The menus need this before the model is imported."""


ENTRIES = {
    entry.id: entry
    for entry in [
        Entry("perceptron", "Perceptron", "Neurons", "neurons.perceptron:Perceptron", "perceptron:PerceptronView"),
        Entry("mlp", "Multilayer perceptron", "Networks", "networks.mlp:Mlp", "mlp:MlpView"),
        Entry("kmeans", "k-means", "Prototypes", "prototypes.kmeans:KMeans", "kmeans:KMeansView"),
        Entry("fuzzy-artmap", "Fuzzy ARTMAP", "Prototypes", "prototypes.artmap:Artmap", "artmap:ArtmapView"),
        Entry(
            "ga-function", "Genetic algorithm", "Evolution", "evolution.function:GaFunction", "ga:GaFunctionView", False
        ),
        Entry(
            "fuzzy-inference", "Fuzzy inference", "Fuzzy", "fuzzy.inference:Inference", "inference:InferenceView", False
        ),
    ]
}


def find(id: str) -> type[AnyAlgorithm]:
    if id not in ENTRIES:
        raise unknown("algorithm", id, ENTRIES)
    kind: type[AnyAlgorithm] = pkgutil.resolve_name(f"cisim.algorithms.{ENTRIES[id].model}")
    return kind
