"""What a rater does with a calibration: rate a card, and then read the reference."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from scoring.calibration.models import PracticeCard, PracticeRating, Trainee
from scoring.calibration.preparing import checked_values
from scoring.rating.faces import CardFace, face_of_answer
from scoring.rating.teams import reads
from tomlab.errors import ConflictError, InputError
from tomlab.labs.models import Membership
from tomlab.web.bodies import Body


class Attempt(Body):
    number: int
    rated: int
    matched: int = Field(description="Cards rated as in the reference, on every criterion.")


class Feedback(Body):
    face: CardFace
    given: dict[str, int]
    reference: dict[str, int]
    matches: bool
    explanation: str


class Practice(Body):
    calibration: int
    test: str
    pass_mark: int | None
    cards: int
    attempt: Attempt
    is_done: bool = Field(description="You reached the pass mark or, without one, the last card.")
    next_id: UUID | None = Field(description="Null once this attempt has no card left.")
    next_face: CardFace | None


def traineeships(member: Membership) -> QuerySet[Trainee]:
    own = Trainee.objects.filter(rater__study=member.study_id, rater__user=member.user_id)
    return own.filter(calibration__closed_at=None).select_related("calibration__test")


def find_trainee(member: Membership, calibration: int) -> Trainee:
    if trainee := traineeships(member).filter(calibration=calibration).first():
        return trainee
    raise InputError("This calibration is closed, or is not one of yours.")


def _cards(member: Membership, trainee: Trainee) -> list[PracticeCard]:
    """Story by story, in another order for each rater and attempt."""

    def luck(of: object) -> bytes:
        return hashlib.sha256(f"{trainee.pk} {trainee.attempt} {of}".encode()).digest()

    cards = trainee.calibration.cards.select_related(
        "wording__story_text", "wording__question__story__test"
    )
    legible = [c for c in cards if reads(member.languages, c.wording.story_text.language)]
    return sorted(
        legible, key=lambda card: (luck(card.wording.story_text_id), luck(card.public_id))
    )


def attempts_of(ratings: list[PracticeRating]) -> list[Attempt]:
    matches = defaultdict(list)
    for rating in ratings:
        matches[rating.attempt].append(rating.matches)
    return [Attempt(number=n, rated=len(m), matched=sum(m)) for n, m in sorted(matches.items())]


def _standing(member: Membership, trainee: Trainee) -> tuple[Attempt, list[PracticeCard], bool]:
    """The attempt under way, its cards that are left, and whether the rater is done."""
    ratings = list(trainee.ratings.filter(attempt=trainee.attempt))
    rated = {rating.card_id for rating in ratings}
    left = [card for card in _cards(member, trainee) if card.pk not in rated]
    attempt = next(iter(attempts_of(ratings)), Attempt(number=trainee.attempt, rated=0, matched=0))
    has_passed = 100 * attempt.matched >= (trainee.calibration.pass_mark or 0) * attempt.rated
    return attempt, left, bool(trainee.done_at) or (not left and has_passed)


def practice_of(member: Membership, trainee: Trainee) -> Practice:
    attempt, left, is_done = _standing(member, trainee)
    if is_done:  # also where the cards that were left have been erased
        Trainee.objects.filter(pk=trainee.pk, done_at=None).update(done_at=timezone.now())
    return Practice(
        calibration=trainee.calibration_id,
        test=trainee.calibration.test.name,
        pass_mark=trainee.calibration.pass_mark,
        cards=attempt.rated + len(left),
        attempt=attempt,
        is_done=is_done,
        next_id=left[0].public_id if left else None,
        next_face=_without_its_own_example(left[0]) if left else None,
    )


def _without_its_own_example(card: PracticeCard) -> CardFace:
    face = face_of_answer(card.wording, card.text)
    (answer,) = face.answers
    examples = {
        level: [text for text in texts if text != card.text]
        for level, texts in answer.manual.examples.items()
    }
    manual = answer.manual.model_copy(update={"examples": examples, "changes": []})
    return face.model_copy(update={"answers": [answer.model_copy(update={"manual": manual})]})


@transaction.atomic
def rate(member: Membership, trainee: Trainee, card: UUID, values: Mapping[str, int]) -> Feedback:
    """The first rating of a card in an attempt stands, since the reference is shown after it."""
    trainee = Trainee.objects.select_for_update().get(pk=trainee.pk)
    practised = next((c for c in _cards(member, trainee) if c.public_id == card), None)
    if practised is None:
        raise InputError("card: this is not one of your practice cards.")
    given = checked_values(practised.wording, values)
    matches = all(given.get(name, value) == value for name, value in practised.reference.items())
    rating, _ = trainee.ratings.get_or_create(
        card=practised, attempt=trainee.attempt, defaults={"values": given, "matches": matches}
    )
    practice_of(member, trainee)
    return _feedback(rating)


def feedback_on(trainee: Trainee, card: UUID) -> Feedback | None:
    """None until the rater has rated the card in this attempt."""
    rating = trainee.ratings.filter(card__public_id=card, attempt=trainee.attempt).first()
    return _feedback(rating) if rating else None


def _feedback(rating: PracticeRating) -> Feedback:
    card = rating.card
    return Feedback(
        face=face_of_answer(card.wording, card.text),
        given=rating.values,
        reference=card.reference,
        matches=rating.matches,
        explanation=card.explanation,
    )


@transaction.atomic
def try_again(member: Membership, trainee: Trainee) -> None:
    trainee = Trainee.objects.select_for_update().get(pk=trainee.pk)
    attempt, left, is_done = _standing(member, trainee)
    if is_done or (left and attempt.rated):
        raise ConflictError("Another attempt starts only after one that missed the pass mark.")
    if attempt.rated:
        trainee.attempt += 1
        trainee.save(update_fields=["attempt"])
