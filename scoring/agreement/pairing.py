"""Pairing the two independent ratings of each answer. Every kappa starts from here."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from runs.definitions.schemes import Criterion
from runs.models import Test, Wording
from scoring.rating.models import Rater, Rating
from scoring.rating.sight import story_codes
from tomlab.labs.models import User
from tomlab.prepared import prepared
from tomlab.together import rows_per, shared

FIRST, SECOND = "submission__counted_for__rater", "slot__ratings__submission__counted_for__rater"
VALUES = ("value", "slot__ratings__value")

Cells = Counter[tuple[int, int]]  # (first rater's value, second rater's value) -> how often


def paired(test: Test, where: Q | None = None) -> QuerySet[Rating]:
    """The first rater's rating of each complete pair; `SECOND` and `VALUES` reach the other's.

    By default, without the answers that were later rated afresh.
    """
    # Conditions in one filter() call share their join, and values() reuses it.
    return Rating.objects.filter(
        Q(slot__successor=None) if where is None else where,
        slot__card__test=test,
        slot__ratings__criterion=F("criterion"),
        **{f"{SECOND}__gt": F(FIRST)},
    )


class Asked(NamedTuple):
    question: int
    question_code: str
    role: str
    story: int
    story_code: str
    language: str


def asked_by_wording(test: Test, reader: User | None = None) -> dict[int, Asked]:
    """To a blind reader, the versions of an experiment's scenario are one story."""
    asked = {pk: Asked(*rest) for pk, *rest in _asked(test)}
    if test.experiment_definition is None:
        return asked
    codes = story_codes(test, reader)
    stories: dict[str, int] = {}
    questions: dict[tuple[str, str], int] = {}
    for pk, one in sorted(asked.items()):
        code = codes[one.story]
        story = stories.setdefault(code, one.story)
        question = questions.setdefault((code, one.question_code), one.question)
        asked[pk] = one._replace(question=question, story=story, story_code=code)
    return asked


@rows_per("question__story__test")
def _asked() -> QuerySet[Wording, tuple]:
    return Wording.objects.values_list(
        *("pk", "question", "question__code", "question__role"),
        *("question__story", "question__story__code", "story_text__language"),
    )


@prepared
def raters_of(study_id: int) -> QuerySet[Rater]:
    return Rater.objects.filter(study=study_id).select_related("user")


def rater_names(test: Test) -> dict[int, str]:
    return {rater.pk: str(rater) for rater in shared(test, raters_of, test.study_id)}


class Tally(NamedTuple):
    """The pairs that are alike in all of these."""

    asked: Asked
    criterion: str
    is_repeat: bool
    raters: tuple[int, int]
    cell: tuple[int, int]
    answers: int
    responses: int
    # Each rater's submission ids, which give their order of rating and tell cards apart.
    submissions: tuple[list[int], list[int]]


def distinct_cells(tallies: Iterable[Tally]) -> Cells:
    cells: Cells = Counter()
    for tally in tallies:
        cells[tally.cell] += 0 if tally.is_repeat else tally.answers
    return cells


def table_of(cells: Cells, criterion: Criterion) -> list[list[int]]:
    values = criterion.values
    return [[cells[first, second] for second in values] for first in values]
