"""Kappa over each rater's order of rating, its plot, and the notices that it gives a lead."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet

from runs.models.schemes import Criterion
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import Tally, table_of
from scoring.models import Threshold
from tomlab.core.prepared import prepared
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study
from tomlab.stats.agreement import Kappa, cohen_kappa
from tomlab.stats.apa import number
from tomlab.stats.proportions import Drop, find_drop

USUAL_THRESHOLD = 0.7
FEWEST_PAIRS = 30  # in a stretch, and for any notice: below that an interval says little
_FEWEST_DIFFERENCES = 5  # for a notice: a slip or two are no reason to stop
_MOST_STRETCHES = 12
_CLEAR_SHIFT = 0.5  # of the rise in differences, the part that must go one way to be named

# These match the viewBox and the axes in agreement/course.html.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 470, 12, 172


def threshold_of(study: Study) -> float:
    return next(iter(_own_threshold(study.pk)), USUAL_THRESHOLD)


@prepared
def _own_threshold(study_id: int) -> QuerySet[Threshold, float]:
    return Threshold.objects.filter(study=study_id).values_list("kappa", flat=True)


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


def courses(found: Agreement, names: Mapping[int, str]) -> list[Course]:
    raters = sorted({rater for tally in found.tallies for rater in tally.raters})
    all_courses = (
        Course(r, names[r], _stretches(found.tallies, r, found.criterion)) for r in raters
    )
    return [course for course in all_courses if course.tables]


def _stretches(tallies: Iterable[Tally], rater: int, criterion: Criterion) -> list[list[list[int]]]:
    times: dict[tuple[int, int], list[int]] = defaultdict(list)
    for tally in tallies:
        if rater in tally.raters and not tally.is_repeat:
            seat = tally.raters.index(rater)
            times[tally.cell[seat], tally.cell[1 - seat]] += tally.submissions[seat]
    for ids in times.values():
        ids.sort()
    order = sorted(chain.from_iterable(times.values()))
    count = min(len(order) // FEWEST_PAIRS, _MOST_STRETCHES)
    if count < 2:
        return []
    starts = sorted({order[len(order) * k // count] for k in range(count)})
    cells = [
        Counter({c: bisect_left(ids, end) - bisect_left(ids, start) for c, ids in times.items()})
        for start, end in zip(starts, [*starts[1:], order[-1] + 1], strict=True)
    ]
    return [table_of(stretch, criterion) for stretch in cells]


@dataclass(frozen=True)
class Notice:
    kind: str  # "below threshold" or "drift"
    text: str


def notices(found: Agreement, all_courses: Sequence[Course], threshold: float) -> list[Notice]:
    texts = {
        "below threshold": _below(found, threshold),
        "drift": _drift(found, all_courses, threshold),
    }
    return [Notice(kind, text) for kind, text in texts.items() if text]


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
        if (drop := find_drop(course.tables))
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
    for tally in found.tallies:
        if course.rater_id in tally.raters:
            answers[tally.asked.story] += tally.answers
            differing[tally.asked.story] += tally.answers * (tally.cell[0] != tally.cell[1])
    if len(answers) < 4:  # too little would be left
        return False
    usual = differing.total() / answers.total()
    hardest = max(answers, key=lambda story: differing[story] - usual * answers[story])
    rest = (tally for tally in found.tallies if tally.asked.story != hardest)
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
