"""The pairs behind a kappa, one by one: to download, and to go through where they differ."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet
from pydantic import Field

from runs.models import Test
from scoring.adjudication.cases import cards_in_view, under_way
from scoring.agreement.pairing import FIRST, SECOND, VALUES, asked_by_wording, paired
from scoring.rating.models import Rater, Rating
from scoring.rating.sight import is_blind
from tomlab.errors import InputError
from tomlab.labs.models import User
from tomlab.web.bodies import Body

_Id = Annotated[int, Field(ge=0, lt=2**31)]
_Name = Annotated[str, Field(pattern=r"^[^\x00]*$")]

PAIR_COLUMNS = (
    *("test", "criterion", "story_id", "question_id", "language", "round", "card", "answer_id"),
    *("response", "first_rater", "second_rater", "first", "second", "responses", "repeated"),
)


class Slice(Body):
    """Which of a test's pairs. By default, those of its main kappa."""

    criterion: _Name | None = None
    controls: bool = False
    question: _Id | None = None
    story: _Id | None = None
    role: _Name | None = None
    language: _Name | None = None
    pair: str | None = Field(default=None, pattern=r"^[0-9]{1,9}-[0-9]{1,9}$")


def _pairs(test: Test, chosen: Slice, reader: User | None) -> QuerySet[Rating]:
    name = chosen.criterion or test.scheme.main_criterion.name
    if test.scheme.criterion(name) is None:
        known = ", ".join(criterion.name for criterion in test.scheme.criteria)
        raise InputError(f'criterion: "{test}" has no "{name}". It has: {known}.')
    wordings = [
        pk
        for pk, asked in asked_by_wording(test, reader).items()
        if (asked.role in test.scheme.control_roles) == chosen.controls
        and all(
            getattr(chosen, way) in (None, getattr(asked, way))
            for way in ("question", "story", "role", "language")
        )
    ]
    where = Q(slot__successor=None, slot__wording__in=wordings, criterion=name)
    if chosen.pair:
        where &= Q(**dict(zip((FIRST, SECOND), chosen.pair.split("-"), strict=True)))
    if reader:
        where &= Q(slot__card__in=cards_in_view(test.study, reader))
    return paired(test, where)


def pair_rows(test: Test, chosen: Slice, reader: User | None) -> Iterator[tuple[object, ...]]:
    """A blind reader gets the rows without what tells which answer each one is."""
    asked, blind = asked_by_wording(test, reader), is_blind(reader, test)
    labels = dict(Rater.objects.filter(study=test.study_id).values_list("pk", "label"))
    rows = _pairs(test, chosen, reader).values_list(
        *("slot__wording", "criterion", "slot__card__round__number", FIRST, SECOND, *VALUES),
        *("slot__weight", "slot__card__is_repeat", "slot__card", "slot", "slot__text"),
    )
    for wording, name, round, a, b, x, y, weight, repeat, *answer in sorted(rows):
        question = asked[wording]
        yield (
            *(test.name, name, question.story_code, question.question_code, question.language),
            *(
                round,
                *([None] * 3 if blind else answer),
                labels[a],
                labels[b],
                x,
                y,
                weight,
                repeat,
            ),
        )


class Disagreement(NamedTuple):
    card: UUID
    question: str
    text: str
    ratings: tuple[int, int] | None  # None until the card is locked
    state: str


def disagreements(test: Test, chosen: Slice, reader: User) -> "QuerySet[Rating, tuple]":
    """Those that kappa counts: a repeated card's are left to the list of decisions."""
    counted = _pairs(test, chosen, reader).filter(slot__card__is_repeat=False)
    differ = counted.annotate(other=F(VALUES[1])).filter(~Q(value=F("other")))
    return differ.order_by("slot__wording", "slot__card__public_id").values_list(
        *("slot__card", "slot__card__public_id", "slot__card__locked_at", "slot__card__state"),
        *("slot__wording", "slot__text", "value", "other"),
    )


def shown(test: Test, rows: list[tuple], reader: User) -> list[Disagreement]:
    cards, asked = [row[0] for row in rows], asked_by_wording(test)
    away = {r.card_id: r.way.value for r in under_way().filter(card__in=cards)}
    stories = {story.pk: story.blind_code for story in test.stories.all()}
    return [
        Disagreement(
            card=public_id,
            question=f"{stories[asked[wording].story]}, question {asked[wording].question_code}",
            text=text,
            ratings=(first, second) if locked_at else None,
            state=away.get(card, state),
        )
        for card, public_id, locked_at, state, wording, text, first, second in rows
    ]
