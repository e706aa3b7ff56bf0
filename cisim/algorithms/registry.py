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
        Entry(
            "gradient-descent",
            "Gradient descent",
            "Regression",
            "regression.descent:Descent",
            "descent:DescentView",
            False,
        ),
        Entry("linear-regression", "Linear regression", "Regression", "regression.linear:Linear", "linear:LinearView"),
        Entry(
            "logistic-regression",
            "Logistic regression",
            "Regression",
            "regression.logistic:Logistic",
            "logistic:LogisticView",
        ),
        Entry(
            "mcculloch-pitts",
            "McCulloch-Pitts",
            "Neurons",
            "neurons.threshold:Threshold",
            "threshold:ThresholdView",
            False,
        ),
        Entry("learning-rules", "Learning rules", "Neurons", "neurons.rules:Rules", "rules:RulesView"),
        Entry("perceptron", "Perceptron", "Neurons", "neurons.perceptron:Perceptron", "perceptron:PerceptronView"),
        Entry("complex-neuron", "Complex neuron", "Neurons", "neurons.mvn:Mvn", "mvn:MvnView"),
        Entry("mlp", "Multilayer perceptron", "Networks", "networks.mlp:Mlp", "mlp:MlpView"),
        Entry("rbf", "Radial basis functions", "Networks", "networks.rbf:Rbf", "rbf:RbfView"),
        Entry("elm", "Extreme learning machine", "Networks", "networks.elm:Elm", "elm:ElmView"),
        Entry("bam", "Bidirectional memory", "Memories", "memories.bam:Bam", "bam:BamView", False),
        Entry("hopfield", "Hopfield network", "Memories", "memories.hopfield:Hopfield", "hopfield:HopfieldView", False),
        Entry("kmeans", "k-means", "Prototypes", "prototypes.kmeans:KMeans", "kmeans:KMeansView"),
        Entry("knn", "k-nearest neighbours", "Prototypes", "prototypes.knn:Knn", "knn:KnnView"),
        Entry("fuzzy-art", "Fuzzy ART", "Prototypes", "prototypes.fuzzy_art:FuzzyArt", "fuzzy_art:FuzzyArtView"),
        Entry("fuzzy-artmap", "Fuzzy ARTMAP", "Prototypes", "prototypes.artmap:Artmap", "artmap:ArtmapView"),
        Entry("svm", "Support vector machine", "Margins", "margins.svm:Svm", "svm:SvmView"),
        Entry("vc-dimension", "VC dimension", "Margins", "margins.vc:Shattering", "vc:ShatteringView"),
        Entry(
            "ga-function", "Genetic algorithm", "Evolution", "evolution.function:GaFunction", "ga:GaFunctionView", False
        ),
        Entry("ga-knapsack", "Knapsack", "Evolution", "evolution.knapsack:Knapsack", "knapsack:KnapsackView"),
        Entry("ga-tsp", "Travelling salesman", "Evolution", "evolution.tsp:Tsp", "tsp:TspView"),
        Entry("ga-timetable", "Timetable", "Evolution", "evolution.timetable:Timetable", "timetable:TimetableView"),
        Entry(
            "evolution-strategy",
            "Evolution strategy",
            "Evolution",
            "evolution.strategy:Strategy",
            "strategy:StrategyView",
            False,
        ),
        Entry(
            "genetic-programming",
            "Genetic programming",
            "Evolution",
            "evolution.programs:Programs",
            "programs:ProgramsView",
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
