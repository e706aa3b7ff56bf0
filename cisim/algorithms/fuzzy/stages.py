"""The order of an inference's steps: one to fuzzify, one per rule, and one for each stage after that."""

from enum import IntEnum


class Stage(IntEnum):
    START = 0
    FUZZIFY = 1
    FIRE = 2
    IMPLY = 3
    AGGREGATE = 4
    DEFUZZIFY = 5


def stage_at(position: int, rules: int) -> Stage:
    """The stage of the step that leads to `position`."""
    if position <= rules + 1:
        return Stage(min(position, Stage.FIRE))
    return Stage(min(position - rules + 1, Stage.DEFUZZIFY))
