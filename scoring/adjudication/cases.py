"""A card as its adjudicator sees it: the face and both ratings, and still no source."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import Field

from scoring.adjudication.models import Decision
from scoring.rating.faces import CardFace, faces_of
from scoring.rating.judging import card_scores, rated_slots
from scoring.rating.models import Assignment, Card
from scoring.rating.queueing import Judgement, judgements_in
from tomlab.labs.models import Study, User
from tomlab.web.bodies import Body


class Opinion(Body):
    rater: str
    ratings: list[Judgement]
    flagged: bool
    note: str


class CaseScore(Body):
    answer: int
    criterion: str
    value: int | None
    origin: str


class PastDecision(Judgement):
    reason: str
    by: str


class Case(Body):
    id: UUID
    face: CardFace
    revision: int = Field(description="Send it back as `based_on`.")
    opinions: list[Opinion]
    scores: list[CaseScore]
    decisions: list[PastDecision]


class Flag(NamedTuple):
    card: UUID
    face: CardFace
    rater: str
    note: str | None  # None while the reader could still change their own rating to suit it
    can_be_opened: bool
    is_locked: bool


def visible_cards(study: Study, user: User | None) -> QuerySet[Card]:
    """All but the cards that this user has yet to rate, and their twins."""
    cards = Card.objects.filter(test__study=study)
    if user is None:
        return cards
    own = Assignment.objects.filter(
        rater__study=study, rater__user=user, state=Assignment.State.WAITING
    )
    return cards.exclude(fingerprint__in=own.values("card__fingerprint"))


def disputes(study: Study, user: User | None) -> QuerySet[Card]:
    """Story by story, and in random order within a story."""
    disputed = visible_cards(study, user).filter(state=Card.State.DISPUTED)
    return disputed.order_by("story_text", "public_id")


def next_dispute(study: Study, user: User | None, after: Card | None = None) -> Card | None:
    queue = disputes(study, user)
    if after is None:
        return queue.first()
    later = Q(story_text__gt=after.story_text_id) | Q(
        story_text=after.story_text_id, public_id__gt=after.public_id
    )
    return queue.filter(later).first() or queue.exclude(pk=after.pk).first()


def case_of(card: Card) -> Case:
    assert card.locked_at, "ratings are shown only once they cannot change"
    rated = card.assignments.filter(state=Assignment.State.RATED).order_by("rater")
    assignments = list(rated.select_related("rater__user", "latest"))
    judgements = judgements_in([a.counted_id for a in assignments if a.counted_id])
    slots = rated_slots(card)
    positions = {slot.pk: slot.position for slot in slots}
    decisions = list(Decision.objects.filter(slot__card=card).select_related("by"))
    return Case(
        id=card.public_id,
        face=faces_of([card.pk])[card.pk],
        revision=max((decision.revision for decision in decisions), default=0),
        opinions=[
            Opinion(
                rater=str(a.rater),
                ratings=judgements[a.counted_id],
                flagged=a.latest.flagged,
                note=a.latest.note,
            )
            for a in assignments
            if a.counted_id and a.latest
        ],
        scores=[
            CaseScore(
                answer=positions[slot], criterion=name, value=score.value, origin=score.origin
            )
            for (slot, name), score in card_scores(card, slots).items()
        ],
        decisions=[
            PastDecision(
                answer=positions[decision.slot_id],
                criterion=decision.criterion,
                value=decision.value,
                reason=decision.reason,
                by=str(decision.by or "Administrator"),
            )
            for decision in decisions
        ],
    )


def flagged(study: Study, user: User) -> QuerySet[Assignment]:
    raised = Assignment.objects.filter(rater__study=study, latest__flagged=True)
    seen = raised.filter(Q(card__in=visible_cards(study, user)) | Q(rater__user=user))
    return seen.select_related("card", "latest", "rater__user").order_by("-latest")


def flags_of(assignments: list[Assignment], user: User) -> list[Flag]:
    cards = [assignment.card_id for assignment in assignments]
    faces = faces_of(cards)
    own = Assignment.objects.filter(card__in=cards, rater__user=user, card__locked_at=None)
    revisable = set(own.values_list("card", flat=True))
    return [
        Flag(
            card=a.card.public_id,
            face=faces[a.card_id],
            rater=str(a.rater),
            note=None if a.card_id in revisable and a.rater.user != user else a.latest.note,
            can_be_opened=a.card.state != Card.State.OPEN,
            is_locked=a.card.locked_at is not None,
        )
        for a in assignments
        if a.latest
    ]
