"""The lessons that ship with cisim: experiment files with a title and notes, named by their id."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cisim.algorithms.registry import ENTRIES
from cisim.files import resource


@dataclass(frozen=True)
class Lesson:
    id: str
    algorithm: str
    title: str
    path: Path


@cache
def lessons() -> dict[str, Lesson]:
    """By id, in syllabus order."""
    found = []
    for path in sorted(resource("lessons").glob("*.cisim")):
        content = json.loads(path.read_bytes())
        found.append(Lesson(path.stem, content["algorithm"], content["title"], path))
    order = list(ENTRIES)
    return {lesson.id: lesson for lesson in sorted(found, key=lambda lesson: order.index(lesson.algorithm))}
