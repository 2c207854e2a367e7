"""Where and between whom the differences lie, down to the single pairs."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, BinaryIO, NamedTuple
from urllib.parse import urlencode
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left
from django.http import FileResponse
from pydantic import Field

from runs.models import Test, Wording
from runs.models.vocabulary import language_name
from scoring.adjudication.cases import cards_in_view, under_way
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import (
    FIRST,
    SECOND,
    VALUES,
    PairCount,
    QuestionLabel,
    distinct_cells,
    kappa_of,
    pair_counts,
    paired,
    question_labels,
)
from scoring.blinding.leads import is_blind
from scoring.models import Rater, Rating, Submission
from tomlab.core.schemas import Body
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User
from tomlab.stats.agreement import Kappa
from tomlab.stats.proportions import against_a_half
from tomlab.tables import FORMATS, write_table
from tomlab.web.downloads import attachment

_LONGEST_CARD_SECONDS = 300  # beyond that, the rater was away
_A_PAGE = 50


_Named = Callable[[PairCount], tuple[str, str]]  # the part's label, and its value in a query

_Id = Annotated[int, Field(ge=0, lt=2**31)]
_Name = Annotated[str, Field(pattern=r"^[^\x00]*$")]

_PAIR_COLUMNS = (
    "test",
    "criterion",
    "story_id",
    "question_id",
    "language",
    "round",
    "card",
    "answer_id",
    "response",
    "first_rater",
    "second_rater",
    "first",
    "second",
    "responses",
    "repeated",
)


@dataclass(frozen=True)
class KappaPart:
    label: str
    kappa: Kappa
    differences: int
    query: str  # selects its disagreements


def breakdowns(
    test: Test, found: Agreement, names: Mapping[int, str]
) -> dict[str, list[KappaPart]]:
    """By question, story, role, language and pair, where there is more than one; worst first."""
    words = _bare_questions(test)
    ways: dict[str, _Named] = {
        "question": lambda t: (words.get(t.asked.question) or _question(t), str(t.asked.question)),
        "story": lambda t: (t.asked.story_code, str(t.asked.story)),
        "role": lambda t: (t.asked.role.capitalize(), t.asked.role),
        "language": lambda t: (language_name(t.asked.language), t.asked.language),
        "pair": lambda t: (" and ".join(names[r] for r in t.raters), "{}-{}".format(*t.raters)),
    }
    parts = {way: _parts(found, way, named) for way, named in ways.items()}
    if len(parts["story"]) == len(parts["question"]):  # each story has one question
        del parts["story"]
    return {way: found for way, found in parts.items() if len(found) > 1}


def _bare_questions(test: Test) -> dict[int, str]:
    """A sheet's questions may have no story, and are then known only by their words."""
    bare = Wording.objects.filter(question__story__test=test, story_text__text="")
    return dict(bare.values_list("question", Left("text", 120)))


def _question(count: PairCount) -> str:
    asked = count.asked
    return f"{asked.story_code}, question {asked.question_code}" + (
        asked.role and f" ({asked.role})"
    )


def _parts(found: Agreement, way: str, named: _Named) -> list[KappaPart]:
    groups = defaultdict(list)
    for count in found.counts:
        groups[named(count)].append(count)
    parts = []
    for (label, value), counts in groups.items():
        cells = distinct_cells(counts)
        differences = sum(count for (a, b), count in cells.items() if a != b)
        kappa = kappa_of(cells, found.criterion)
        parts.append(
            KappaPart(label, kappa, differences, f"{found.query}&{urlencode({way: value})}")
        )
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
    for count in found.counts:
        if not count.is_repeat:
            own[count.raters[0]][count.cell] += count.answers
            own[count.raters[1]][count.cell[::-1]] += count.answers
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
class RaterPace:
    rater: str
    cards: int
    median_seconds: float


def paces(test: Test, names: Mapping[int, str]) -> list[RaterPace]:
    """From each rater's first rating of a card, as timed by the desk."""
    timed = Submission.objects.filter(
        assignment__card__test=test, action=Submission.Action.RATE, seconds__isnull=False
    )
    rows = timed.order_by("-pk").values_list("assignment", "assignment__rater", "seconds")
    seconds = defaultdict(list)
    for _, rater, taken in {row[0]: row for row in rows}.values():
        if taken is not None and taken < _LONGEST_CARD_SECONDS:
            seconds[rater].append(taken)
    return [
        RaterPace(names[r], len(seconds[r]), statistics.median(seconds[r])) for r in sorted(seconds)
    ]


class Slice(Body):
    """Which of a test's pairs. By default, those of its main kappa."""

    criterion: _Name | None = None
    controls: bool = False
    question: _Id | None = None
    story: _Id | None = None
    role: _Name | None = None
    language: _Name | None = None
    pair: str | None = Field(default=None, pattern=r"^[0-9]{1,9}-[0-9]{1,9}$")


def _criterion(test: Test, chosen: Slice) -> str:
    name = chosen.criterion or test.scheme.main_criterion.name
    if test.scheme.criterion(name) is None:
        known = ", ".join(criterion.name for criterion in test.scheme.criteria)
        raise InputError(f'criterion: "{test}" has no "{name}". It has: {known}.')
    return name


def _is_chosen(test: Test, chosen: Slice, asked: QuestionLabel) -> bool:
    return (asked.role in test.scheme.control_roles) == chosen.controls and all(
        getattr(chosen, way) in (None, getattr(asked, way))
        for way in ("question", "story", "role", "language")
    )


def _pairs(test: Test, chosen: Slice, wordings: list[int], reader: User | None) -> QuerySet[Rating]:
    name = _criterion(test, chosen)
    where = Q(slot__successor=None, slot__wording__in=wordings, criterion=name)
    if chosen.pair:
        where &= Q(**dict(zip((FIRST, SECOND), chosen.pair.split("-"), strict=True)))
    if reader:
        where &= Q(slot__card__in=cards_in_view(test.study, reader))
    return paired([test], where)


def pairs_file(test: Test, chosen: Slice, *, by: Actor) -> FileResponse:
    def write(out: BinaryIO) -> None:
        write_table(_PAIR_COLUMNS, _pair_rows(test, chosen, by.user), format="csv", out=out)
        record(by, "exported the counted pairs", test.study, test=test.pk)

    return attachment(write, filename=f"{test.study.slug}-pairs.csv", content_type=FORMATS["csv"])


def _pair_rows(test: Test, chosen: Slice, reader: User | None) -> Iterator[tuple[object, ...]]:
    """A blind reader gets the rows without what tells which answer each one is."""
    asked, blind = question_labels([test], reader), is_blind(reader, test)
    labels = dict(Rater.objects.filter(study=test.study_id).values_list("pk", "label"))
    wordings = [pk for pk, label in asked.items() if _is_chosen(test, chosen, label)]
    rows = _pairs(test, chosen, wordings, reader).values_list(
        "slot__wording",
        "criterion",
        "slot__card__round__number",
        FIRST,
        SECOND,
        *VALUES,
        "slot__weight",
        "slot__card__is_repeat",
        "slot__card",
        "slot",
        "slot__text",
    )
    for wording, name, round, a, b, x, y, weight, repeat, *answer in sorted(rows):
        question = asked[wording]
        where = question.story_code, question.question_code, question.language, round
        shown = (None, None, None) if blind else answer
        yield test.name, name, *where, *shown, labels[a], labels[b], x, y, weight, repeat


class Disagreement(NamedTuple):
    card: UUID
    question: str
    text: str
    ratings: tuple[int, int] | None  # None until the card is locked
    state: str


def disagreements(
    test: Test, chosen: Slice, reader: User, page_number: str | None = None
) -> tuple[Page, list[Disagreement]]:
    """A page of those that kappa counts: a repeated card's are left to the list of decisions."""
    name = _criterion(test, chosen)
    raters = chosen.pair and tuple(map(int, chosen.pair.split("-")))
    # Each one's wording. So only the few wordings on this page have to be searched.
    wordings = [
        count.asked.wording
        for count in pair_counts([test], reader)[test.pk]
        if count.criterion == name and count.cell[0] != count.cell[1] and not count.is_repeat
        if raters in (None, count.raters) and _is_chosen(test, chosen, count.asked)
        for _ in range(count.answers)
    ]
    page = Paginator(wordings, _A_PAGE).get_page(page_number)
    if not wordings:
        return page, []
    counted = _pairs(test, chosen, sorted(set(page)), reader).filter(slot__card__is_repeat=False)
    differ = counted.annotate(other=F(VALUES[1])).filter(~Q(value=F("other")))
    start = page.start_index() - 1 - wordings.index(page[0])
    order = "slot__wording_id", "slot__card__public_id", "pk", f"{SECOND}_id"
    rows = differ.order_by(*order).values_list(
        "slot__card",
        "slot__card__public_id",
        "slot__card__locked_at",
        "slot__card__state",
        "slot__wording",
        "slot__text",
        "value",
        "other",
    )
    return page, _shown(test, list(rows[start : start + _A_PAGE]))


def _shown(test: Test, rows: list[tuple]) -> list[Disagreement]:
    cards, asked = [row[0] for row in rows], question_labels([test])
    away = {r.card_id: r.way.value for r in under_way().filter(card__in=cards)}
    stories = {story.pk: story.blind_code for story in test.stories.all()}
    words = _bare_questions(test)
    return [
        Disagreement(
            card=public_id,
            question=words.get(asked[wording].question)
            or f"{stories[asked[wording].story]}, question {asked[wording].question_code}",
            text=text,
            ratings=(first, second) if locked_at else None,
            state=away.get(card, state),
        )
        for card, public_id, locked_at, state, wording, text, first, second in rows
    ]
