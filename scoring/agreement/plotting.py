"""Where the marks of a rater's course go in its SVG plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scoring.agreement.watching import Course
from tomlab.stats.agreement import Kappa

# These match the viewBox and the axes in agreement/course.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 470, 12, 172


@dataclass(frozen=True)
class Mark:
    kappa: Kappa
    first: int
    last: int
    x: int
    y: int
    top: int
    bottom: int
    is_low: bool


@dataclass(frozen=True)
class Plot:
    rater: str
    marks: list[Mark]
    ticks: list[tuple[str, int]]
    threshold_y: int

    @property
    def line(self) -> str:
        return " ".join(f"{m.x},{m.y}" for m in self.marks if m.kappa.value is not None)

    @property
    def answers(self) -> int:
        return self.marks[-1].last


def plots(courses: Sequence[Course], threshold: float) -> list[Plot]:
    """All on one scale, which goes below 0 only where a kappa does."""
    values = [k.value for course in courses for k in course.stretches if k.value is not None]
    floor = math.floor(2 * min([0, *values])) / 2

    def y(value: float | None) -> int:
        within = 1 if value is None else min(max(value, floor), 1)
        return round(_BOTTOM - (within - floor) / (1 - floor) * (_BOTTOM - _TOP))

    ticks = [(f"{half / 2:g}", y(half / 2)) for half in range(round(2 * floor), 3)]
    drawn = []
    for course in courses:
        total, done, marks = sum(kappa.n for kappa in course.stretches), 0, []
        for k in course.stretches:
            x = round(_LEFT + (done + k.n / 2) / total * (_RIGHT - _LEFT))
            is_low = k.high is not None and k.high < threshold
            marks.append(Mark(k, done + 1, done + k.n, x, y(k.value), y(k.high), y(k.low), is_low))
            done += k.n
        drawn.append(Plot(course.rater, marks, ticks, y(threshold)))
    return drawn
