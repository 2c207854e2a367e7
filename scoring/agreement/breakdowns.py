"""Where and between whom the differences lie."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from runs.definitions.vocabulary import language_name
from runs.models import Test
from scoring.agreement.counting import Agreement
from scoring.agreement.pairing import Tally, distinct_cells, table_of
from scoring.rating.models import Submission
from tomlab.stats.agreement import Kappa, cohen_kappa
from tomlab.stats.halves import against_a_half

_LONGEST_CARD_SECONDS = 300  # beyond that, the rater was away


@dataclass(frozen=True)
class Part:
    label: str
    kappa: Kappa
    differences: int
    query: str  # selects its disagreements


_Named = Callable[[Tally], tuple[str, str]]  # the part's label, and its value in a query


def breakdowns(found: Agreement, names: Mapping[int, str]) -> dict[str, list[Part]]:
    """By question, story, role, language and pair, where there is more than one; worst first."""
    ways: dict[str, _Named] = {
        "question": lambda t: (_question(t), str(t.asked.question)),
        "story": lambda t: (t.asked.story_code, str(t.asked.story)),
        "role": lambda t: (t.asked.role.capitalize(), t.asked.role),
        "language": lambda t: (language_name(t.asked.language), t.asked.language),
        "pair": lambda t: (" and ".join(names[r] for r in t.raters), "{}-{}".format(*t.raters)),
    }
    parts = {way: _parts(found, way, named) for way, named in ways.items()}
    if len(parts["story"]) == len(parts["question"]):  # each story has one question
        del parts["story"]
    return {way: found for way, found in parts.items() if len(found) > 1}


def _question(tally: Tally) -> str:
    asked = tally.asked
    return f"{asked.story_code}, question {asked.question_code}" + (
        asked.role and f" ({asked.role})"
    )


def _parts(found: Agreement, way: str, named: _Named) -> list[Part]:
    groups = defaultdict(list)
    for tally in found.tallies:
        groups[named(tally)].append(tally)
    parts = []
    for (label, value), tallies in groups.items():
        cells = distinct_cells(tallies)
        differences = sum(count for (a, b), count in cells.items() if a != b)
        kappa = cohen_kappa(table_of(cells, found.criterion))
        parts.append(Part(label, kappa, differences, f"{found.query}&{urlencode({way: value})}"))
    # Kappa is undefined only where nobody differs, which is no cause for concern.
    return sorted(
        parts,
        key=lambda p: (2 if p.kappa.value is None else p.kappa.value, -p.differences, p.label),
    )


@dataclass(frozen=True)
class Habit:
    """One rater against their partners, on the answers that they share."""

    rater: str
    n: int
    mean: float
    partners_mean: float
    lower: int
    higher: int
    p: float | None  # of the sign test on those two counts

    @property
    def leaning(self) -> str:
        if self.p is None or self.p >= 0.05:
            return ""
        return "lower" if self.lower > self.higher else "higher"


def habits(found: Agreement, names: Mapping[int, str]) -> list[Habit]:
    """The strictest first. None on a scale of categories, where no rating is higher."""
    if len(found.criterion.levels) > 2 and not found.criterion.ordered:
        return []
    own: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
    for tally in found.tallies:
        if not tally.is_repeat:
            own[tally.raters[0]][tally.cell] += tally.answers
            own[tally.raters[1]][tally.cell[::-1]] += tally.answers
    found_habits = [_habit(names[rater], cells) for rater, cells in own.items()]
    return sorted(found_habits, key=lambda habit: (habit.mean - habit.partners_mean, habit.rater))


def _habit(rater: str, cells: Counter[tuple[int, int]]) -> Habit:
    n = cells.total()
    lower = sum(count for (mine, theirs), count in cells.items() if mine < theirs)
    higher = sum(count for (mine, theirs), count in cells.items() if mine > theirs)
    mean, partners = (sum(cell[seat] * k for cell, k in cells.items()) / n for seat in (0, 1))
    sign_test = against_a_half(lower, lower + higher)
    return Habit(rater, n, mean, partners, lower, higher, sign_test.p if sign_test else None)


@dataclass(frozen=True)
class Pace:
    rater: str
    cards: int
    median_seconds: float


def paces(test: Test, names: Mapping[int, str]) -> list[Pace]:
    """From each rater's first rating of a card, as timed by the desk."""
    timed = Submission.objects.filter(
        assignment__card__test=test, action=Submission.Action.RATE, seconds__isnull=False
    )
    rows = timed.order_by("-pk").values_list("assignment", "assignment__rater", "seconds")
    seconds = defaultdict(list)
    for _, rater, taken in {row[0]: row for row in rows}.values():
        if taken is not None and taken < _LONGEST_CARD_SECONDS:
            seconds[rater].append(taken)
    return [Pace(names[r], len(seconds[r]), statistics.median(seconds[r])) for r in sorted(seconds)]
