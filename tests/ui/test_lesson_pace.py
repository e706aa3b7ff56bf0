"""Short lessons slow Play down, since their tab's own speed would finish them in a blink."""

import json

import pytest

import cisim
from cisim.lessons import lessons
from cisim.ui.driver import SPEEDS

SHORT = ["hopfield-chase", "hopfield-seesaw", "hopfield-four-units", "svm-by-hand", "fuzzy-art-by-hand"]


@pytest.mark.parametrize("lesson", [*SHORT, "fuzzy-art-order", "fuzzy-artmap-xor", "kmeans-empty"])
def test_a_short_lesson_plays_for_two_seconds_at_least(lesson):
    speed = SPEEDS[json.loads(lessons()[lesson].path.read_bytes())["view"]["speed"]]
    assert speed.unit == "phase" and cisim.load(lesson).finish().position / speed.rate >= 2
