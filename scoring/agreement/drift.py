"""Kappa over each rater's order of rating, its plot, and the notices that it gives a lead."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction

from runs.models.schemes import Criterion
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import PairCount, table_of
from scoring.models import Threshold
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study
from tomlab.stats.agreement import Kappa, cohen_kappa
from tomlab.stats.apa import number
from tomlab.stats.proportions import Drop, find_drop

_USUAL_THRESHOLD = 0.7
FEWEST_PAIRS = 30  # in a stretch, and for any notice: below that an interval says little
_FEWEST_DIFFERENCES = 5  # for a notice: a slip or two are no reason to stop
_MOST_STRETCHES = 12
_CLEAR_SHIFT = 0.5  # of the rise in differences, the part that must go one way to be named

# These match the viewBox and the axes in agreement/course.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 470, 12, 172


def threshold_of(study: Study) -> float:
    own = Threshold.objects.filter(study=study).first()
    return own.kappa if own else _USUAL_THRESHOLD


@transaction.atomic
def set_threshold(study: Study, kappa: float, *, by: Actor) -> None:
    if not 0 <= kappa <= 1:
        raise InputError("The threshold is a kappa between 0 and 1, such as 0.70.")
    if kappa != threshold_of(study):
        Threshold.objects.update_or_create(study=study, defaults={"kappa": kappa})
        record(by, "set the threshold for kappa", study, kappa=kappa)


@dataclass
class Course:
    """One rater's pairs in the order in which that rater rated them, cut into stretches.

    Each rater has an order of their own, so a change in one of them is a step in their course
    alone, and an even slump in their partner's.
    """

    rater_id: int
    rater: str
    tables: list[list[list[int]]]  # this rater in rows

    @cached_property
    def stretches(self) -> list[Kappa]:
        return [cohen_kappa(table) for table in self.tables]

    @cached_property
    def drop(self) -> Drop | None:
        return find_drop(self.tables)


def courses(found: Agreement, names: Mapping[int, str]) -> list[Course]:
    """Of the named raters. Leave out those from a file: its rows are no course of time."""
    raters = sorted({rater for count in found.counts for rater in count.raters} & {*names})
    for rater in {*raters} - found.courses.keys():
        tables = _stretches(found.counts, rater, found.criterion)
        found.courses[rater] = Course(rater, names[rater], tables)
    return [found.courses[rater] for rater in raters if found.courses[rater].tables]


def _stretches(
    counts: Iterable[PairCount], rater: int, criterion: Criterion
) -> list[list[list[int]]]:
    import numpy as np

    parts = defaultdict(list)
    for count in counts:
        if rater in count.raters and not count.is_repeat:
            seat = count.raters.index(rater)
            parts[count.cell[seat], count.cell[1 - seat]].append(count.submissions[seat])
    times = {cell: np.sort(np.concatenate(ids)) for cell, ids in parts.items()}
    stretches = min(sum(map(len, times.values())) // FEWEST_PAIRS, _MOST_STRETCHES)
    if stretches < 2:
        return []
    order = np.sort(np.concatenate(list(times.values())))
    starts = sorted({order[len(order) * k // stretches] for k in range(stretches)})
    edges = [*starts, order[-1] + 1]
    sizes = {cell: np.diff(np.searchsorted(ids, edges)).tolist() for cell, ids in times.items()}
    return [
        table_of(Counter({cell: size[at] for cell, size in sizes.items()}), criterion)
        for at in range(len(starts))
    ]


@dataclass(frozen=True)
class KappaNotice:
    kind: str  # "below threshold" or "drift"
    text: str


def notices(found: Agreement, all_courses: Sequence[Course], threshold: float) -> list[KappaNotice]:
    texts = {
        "below threshold": _below(found, threshold),
        "drift": _drift(found, all_courses, threshold),
    }
    return [KappaNotice(kind, text) for kind, text in texts.items() if text]


def _below(found: Agreement, threshold: float) -> str:
    kappa = found.kappa
    if kappa.n < FEWEST_PAIRS or found.differences < _FEWEST_DIFFERENCES:
        return ""
    if kappa.value is None or kappa.low is None or kappa.high is None or kappa.high >= threshold:
        return ""
    return (
        f"Kappa is {number(kappa.value)}, and its whole interval ({number(kappa.low)} to "
        f"{number(kappa.high)}) lies below the study’s threshold of {number(threshold)}."
    )


def _drift(found: Agreement, all_courses: Sequence[Course], threshold: float) -> str:
    drops = [
        (drop, course)
        for course in all_courses
        if (drop := course.drop)
        and (drop.after.value or 0) < threshold
        and not _is_one_story(found, course)
    ]
    if not drops:
        return ""
    drop, course = min(drops, key=lambda entry: entry[0].p)
    return (
        f"Agreement fell in the course of {course.rater}’s rating: {_level(drop.before)} on the "
        f"first {drop.before.n:,} answers, {_level(drop.after)} on the {drop.after.n:,} since. "
        f"{_direction(drop, course.rater)}"
    )


def _is_one_story(found: Agreement, course: Course) -> bool:
    """Raters go story by story, so one hard story looks like drift until it is left out."""
    differing: Counter[int] = Counter()
    answers: Counter[int] = Counter()
    for count in found.counts:
        if course.rater_id in count.raters:
            answers[count.asked.story] += count.answers
            if count.cell[0] != count.cell[1]:
                differing[count.asked.story] += count.answers
    if len(answers) < 4:  # too little would be left
        return False
    usual = differing.total() / answers.total()
    hardest = max(answers, key=lambda story: differing[story] - usual * answers[story])
    rest = (count for count in found.counts if count.asked.story != hardest)
    stretches = _stretches(rest, course.rater_id, found.criterion)
    return find_drop(stretches, alpha=0.05) is None


def _level(kappa: Kappa) -> str:
    return "full agreement" if kappa.value is None else f"kappa {number(kappa.value)}"


def _direction(drop: Drop, rater: str) -> str:
    rise = (drop.before.agreement or 0) - (drop.after.agreement or 0)
    if abs(drop.shift) < _CLEAR_SHIFT * rise:
        return "The new differences go both ways, as with harder stories or tiredness."
    way = "higher" if drop.shift > 0 else "lower"
    return f"Since then {rater} has rated {way} than before, measured against their partner."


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
