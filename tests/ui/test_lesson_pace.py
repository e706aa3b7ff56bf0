"""Short lessons slow Play down, since their tab's own speed would finish them in a blink."""

import json

import pytest

import cisim
from cisim.lessons import lessons
from cisim.ui.driver import SPEEDS

VIEWS = {name: json.loads(lesson.path.read_bytes()).get("view", {}) for name, lesson in lessons().items()}
SHORT = """
    complex-neuron-by-hand complex-neuron-xor elm-ridge fuzzy-art-by-hand fuzzy-art-order fuzzy-artmap-xor
    gradient-descent-rate gradient-descent-ravine hopfield-chase hopfield-four-units hopfield-seesaw kmeans-empty
    learning-rules-delta learning-rules-hebb learning-rules-perceptron linear-regression-by-hand
    linear-regression-houses linear-regression-scaling logistic-regression-softmax rbf-moving-centres svm-by-hand
"""


@pytest.mark.parametrize("lesson", SHORT.split())
def test_a_short_lesson_plays_for_two_seconds_at_least(lesson):
    # A step has one phase or more, so this holds in either unit.
    assert cisim.load(lesson).finish().position / SPEEDS[VIEWS[lesson]["speed"]].rate >= 2
