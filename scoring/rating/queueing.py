"""A rater's own cards: those that wait, and those behind them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any
from uuid import UUID

from django.db.models import Count, Max, QuerySet
from pydantic import Field

from scoring.adjudication.examples import without_own_examples
from scoring.calibration.models import held_back
from scoring.rating.faces import CardFace, faces_of
from scoring.rating.models import Assignment, Rating
from tomlab.labs.models import Membership
from tomlab.prepared import prepared
from tomlab.together import for_all
from tomlab.web.bodies import Body

_ROW = ("public_id", "card", "revision", "counted", "is_locked", "latest__flagged", "latest__note")


class Judgement(Body):
    answer: int = Field(strict=True, description="The answer's position on the card.")
    criterion: str
    value: int = Field(strict=True)


# A card may hold any number of values; the size of a request bounds them.
Judgements = Annotated[list[Judgement], Field(fail_fast=True)]


class DeskCard(Body):
    """A card's face, and what this rater alone has done with it."""

    id: UUID = Field(description="Random, and different for each rater.")
    face: CardFace
    revision: int
    rated: bool
    locked: bool = Field(description="Your rating of it can no longer change.")
    ratings: list[Judgement]
    flagged: bool
    note: str


class Progress(Body):
    rated: int
    waiting: int


def user_behind(members: Sequence[Membership]) -> int:
    """Memberships are read together only where they are one user's."""
    (user_id,) = {member.user_id for member in members}
    return user_id


def own_assignments(*members: Membership) -> QuerySet[Assignment]:
    studies = [member.study_id for member in members]
    return Assignment.objects.filter(rater__study__in=studies, rater__user=user_behind(members))


def progress_of(member: Membership) -> Progress:
    rated, waiting = (counts.get(member.study_id, 0) for counts in _counts(member))
    return Progress(rated=rated, waiting=waiting)


@for_all
def _counts(members: Sequence[Membership]) -> list[dict[int, int]]:
    """Of rated and of waiting cards, by study."""
    rated = own_assignments(*members).filter(state=Assignment.State.RATED)
    return [
        dict(cards.values_list("rater__study").annotate(Count("pk")))
        for cards in (rated, _queue(*members))
    ]


def _queue(*members: Membership) -> QuerySet[Assignment]:
    """A test's cards are held back from a rater who has yet to reach a calibration's pass mark."""
    waiting = own_assignments(*members).filter(state=Assignment.State.WAITING)
    return waiting.exclude(card__test__in=_tests_in_training(user_behind(members)))


@lru_cache(maxsize=256)
def _tests_in_training(user_id: int) -> QuerySet:
    """Only ever a subquery, so the cache holds no rows; building it would slow down each save."""
    return held_back().filter(rater__user=user_id).values("calibration__test")


def end_of_queue(rater_id: int) -> int:
    queue = Assignment.objects.filter(rater=rater_id)
    return (queue.aggregate(last=Max("position"))["last"] or 0) + 1


def next_cards(member: Membership, count: int, have: Collection[UUID] = ()) -> list[DeskCard]:
    return _desk_cards(_next_rows(member.study_id, member.user_id, have, count=count))


@prepared
def _next_rows(study_id: int, user_id: int, have: Collection[UUID], *, count: int) -> QuerySet:
    queue = _queue(Membership(study_id=study_id, user_id=user_id))
    rows: QuerySet = queue.exclude(public_id__in=have).order_by("position").values(*_ROW)
    return rows[:count]


def rated_cards(member: Membership, count: int, offset: int = 0) -> list[DeskCard]:
    """The most recent first."""
    rated = own_assignments(member).filter(state=Assignment.State.RATED)
    return _desk_cards(list(rated.order_by("-position").values(*_ROW)[offset : offset + count]))


def own_card(member: Membership, public_id: UUID) -> DeskCard | None:
    """None unless the rater has rated it, or may rate it now."""
    rated = own_assignments(member).filter(state=Assignment.State.RATED)
    rows = (rated | _queue(member)).filter(public_id=public_id).values(*_ROW)
    cards = _desk_cards(list(rows))
    return cards[0] if cards else None


def _desk_cards(rows: Sequence[Mapping[str, Any]]) -> list[DeskCard]:
    faces = faces_of([row["card"] for row in rows])
    judgements = judgements_in([row["counted"] for row in rows if row["counted"]])
    return [
        DeskCard(
            id=row["public_id"],
            face=without_own_examples(faces[row["card"]]),
            revision=row["revision"],
            rated=bool(row["counted"]),
            locked=bool(row["is_locked"] and row["counted"]),
            ratings=judgements[row["counted"]],
            flagged=bool(row["latest__flagged"]),
            note=row["latest__note"] or "",
        )
        for row in rows
    ]


def judgements_in(submission_ids: Collection[int]) -> dict[int, list[Judgement]]:
    judgements = defaultdict(list)
    if submission_ids:
        ratings = Rating.objects.filter(submission__in=submission_ids).order_by("pk")
        for submission, answer, criterion, value in ratings.values_list(
            "submission", "slot__position", "criterion", "value"
        ):
            judgements[submission].append(
                Judgement(answer=answer, criterion=criterion, value=value)
            )
    return judgements
