"""A rater's practice, and how it went."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from scoring.blinding.faces import CardFace, faces_of_slots
from scoring.models import Calibration, PracticeCard, PracticeRating, Slot, Trainee
from scoring.rating.assignment import reads
from scoring.rating.calibration.calibrations import answers_of, as_cards, cards_of, checked_values
from scoring.rating.desk import Judgement, user_behind
from tomlab.core.schemas import Body
from tomlab.errors import ConflictError, InputError
from tomlab.labs.models import Membership

_Card = list[PracticeCard]  # its answers


class PracticeAttempt(Body):
    number: int
    rated: int
    matched: int = Field(description="Answers rated as in the reference, on every criterion.")


class AnswerFeedback(Body):
    answer: int = Field(description="Its position on the card.")
    given: dict[str, int]
    reference: dict[str, int]
    matches: bool
    explanation: str


class Feedback(Body):
    face: CardFace
    verdicts: list[AnswerFeedback]
    matches: bool = Field(description="On all of the card’s answers.")


class Practice(Body):
    calibration: int
    test: str
    pass_mark: int | None
    answers: int = Field(description="To rate in an attempt.")
    attempt: PracticeAttempt
    is_done: bool = Field(description="You reached the pass mark or, without one, the last card.")
    next_id: UUID | None = Field(description="Null once this attempt has no card left.")
    next_face: CardFace | None


class CardReport(Body):
    id: UUID
    card: int = Field(description="The answers of a story card share this number.")
    story_id: str
    question_id: str
    language: str
    text: str
    reference: dict[str, int]
    explanation: str
    rated: int = Field(description="At first attempts.")
    missed: int


class TraineeReport(Body):
    rater: str
    attempts: list[PracticeAttempt]
    is_done: bool


class CalibrationReport(Body):
    id: int
    test: str
    state: str
    pass_mark: int | None
    cards: list[CardReport] = Field(description="The most often missed first.")
    raters: list[TraineeReport]


def traineeships(*members: Membership) -> QuerySet[Trainee]:
    studies = [member.study_id for member in members]
    own = Trainee.objects.filter(rater__study__in=studies, rater__user=user_behind(members))
    return own.filter(calibration__closed_at=None).select_related("calibration__test")


def find_trainee(member: Membership, calibration: int) -> Trainee:
    if trainee := traineeships(member).filter(calibration=calibration).first():
        return trainee
    raise InputError("This calibration is closed, or is not one of yours.")


def practices_of(member: Membership) -> list[Practice]:
    return _practices(member, list(traineeships(member).prefetch_related("ratings")))


def practice_of(member: Membership, trainee: Trainee) -> Practice:
    return _practices(member, [trainee])[0]


@transaction.atomic
def rate(
    member: Membership, trainee: Trainee, card: UUID, ratings: Sequence[Judgement]
) -> Feedback:
    """The first rating of a card in an attempt stands, since the reference is shown after it."""
    trainee = Trainee.objects.select_for_update().get(pk=trainee.pk)
    cards = _cards(member, trainee, answers_of([trainee.calibration]))
    practised = next((c for c in cards if c[0].public_id == card), None)
    if practised is None:
        raise InputError("card: this is not one of your practice cards.")
    for position, answer in enumerate(practised):
        if answer.reference:
            values = {r.criterion: r.value for r in ratings if r.answer == position}
            given = checked_values(answer.wording, values)
            matches = all(given.get(name, v) == v for name, v in answer.reference.items())
            trainee.ratings.get_or_create(
                card=answer, attempt=trainee.attempt, defaults={"values": given, "matches": matches}
            )
    practice_of(member, trainee)
    feedback = feedback_on(trainee, card)
    assert feedback
    return feedback


def feedback_on(trainee: Trainee, card: UUID) -> Feedback | None:
    """None until the rater has rated the card in this attempt."""
    answers = next((c for c in cards_of(trainee.calibration) if c[0].public_id == card), [])
    rated = trainee.ratings.filter(card__in=answers, attempt=trainee.attempt)
    ratings = {rating.card_id: rating for rating in rated}
    verdicts = [
        AnswerFeedback(
            answer=position,
            given=rating.values,
            reference=answer.reference,
            matches=rating.matches,
            explanation=answer.explanation,
        )
        for position, answer in enumerate(answers)
        if (rating := ratings.get(answer.pk))
    ]
    if not verdicts:
        return None
    return Feedback(
        face=_faces([answers])[0], verdicts=verdicts, matches=all(v.matches for v in verdicts)
    )


@transaction.atomic
def try_again(member: Membership, trainee: Trainee) -> None:
    trainee = Trainee.objects.select_for_update().get(pk=trainee.pk)
    attempt, left, is_done = _standing(member, trainee, answers_of([trainee.calibration]))
    if is_done or (left and attempt.rated):
        raise ConflictError("Another attempt starts only after one that missed the pass mark.")
    if attempt.rated:
        trainee.attempt += 1
        trainee.save(update_fields=["attempt"])


def report_of(calibration: Calibration) -> CalibrationReport:
    return reports_of([calibration])[0]


def reports_of(calibrations: list[Calibration]) -> list[CalibrationReport]:
    answers = list(answers_of(calibrations))
    taking_part = Trainee.objects.filter(calibration__in=calibrations)
    trainees = list(taking_part.select_related("rater__user").prefetch_related("ratings"))
    return [
        _report(
            calibration,
            [answer for answer in answers if answer.calibration_id == calibration.pk],
            [trainee for trainee in trainees if trainee.calibration_id == calibration.pk],
        )
        for calibration in calibrations
    ]


def _cards(member: Membership, trainee: Trainee, answers: Iterable[PracticeCard]) -> list[_Card]:
    """Story by story, in another order for each rater and attempt."""

    def luck(of: object) -> bytes:
        return hashlib.sha256(f"{trainee.pk} {trainee.attempt} {of}".encode()).digest()

    cards = [
        card
        for card in as_cards(a for a in answers if a.calibration_id == trainee.calibration_id)
        if reads(member.languages, card[0].wording.story_text.language)
        and any(answer.reference for answer in card)  # an erasure may have left only context
    ]
    return sorted(cards, key=lambda c: (luck(c[0].wording.story_text_id), luck(c[0].public_id)))


def _attempts(ratings: list[PracticeRating]) -> list[PracticeAttempt]:
    matches = defaultdict(list)
    for rating in ratings:
        matches[rating.attempt].append(rating.matches)
    return [
        PracticeAttempt(number=n, rated=len(m), matched=sum(m)) for n, m in sorted(matches.items())
    ]


def _standing(
    member: Membership, trainee: Trainee, answers: Iterable[PracticeCard]
) -> tuple[PracticeAttempt, list[_Card], bool]:
    """The attempt under way, its cards that are left, and whether the rater is done."""
    ratings = [rating for rating in trainee.ratings.all() if rating.attempt == trainee.attempt]
    rated = {rating.card_id for rating in ratings}
    cards = _cards(member, trainee, answers)
    left = [card for card in cards if rated.isdisjoint(a.pk for a in card)]
    matched = sum(rating.matches for rating in ratings)
    attempt = PracticeAttempt(number=trainee.attempt, rated=len(ratings), matched=matched)
    has_passed = 100 * attempt.matched >= (trainee.calibration.pass_mark or 0) * attempt.rated
    return attempt, left, bool(trainee.done_at) or (not left and has_passed)


def _practices(member: Membership, trainees: Sequence[Trainee]) -> list[Practice]:
    answers = list(answers_of([trainee.calibration for trainee in trainees]))
    standings = [(trainee, *_standing(member, trainee, answers)) for trainee in trainees]
    faces = iter(_faces([left[0] for _, _, left, _ in standings if left], before_rating=True))
    return [
        _practice(trainee, attempt, left, is_done, next(faces) if left else None)
        for trainee, attempt, left, is_done in standings
    ]


def _practice(
    trainee: Trainee,
    attempt: PracticeAttempt,
    left: list[_Card],
    is_done: bool,
    face: CardFace | None,
) -> Practice:
    if is_done and not trainee.done_at:  # also where the cards that were left have been erased
        Trainee.objects.filter(pk=trainee.pk, done_at=None).update(done_at=timezone.now())
    return Practice(
        calibration=trainee.calibration_id,
        test=trainee.calibration.test.name,
        pass_mark=trainee.calibration.pass_mark,
        answers=attempt.rated + sum(bool(answer.reference) for card in left for answer in card),
        attempt=attempt,
        is_done=is_done,
        next_id=left[0][0].public_id if left else None,
        next_face=face,
    )


def _faces(cards: Sequence[_Card], *, before_rating: bool = False) -> list[CardFace]:
    singly = [
        [Slot(position=0, wording=one.wording, text=one.text, is_rated=True, follows_up=False)]
        for card in cards
        for one in card
    ]
    faces = iter(faces_of_slots(singly))
    return [_face([(one, next(faces)) for one in card], before_rating) for card in cards]


def _face(card: Sequence[tuple[PracticeCard, CardFace]], before_rating: bool) -> CardFace:
    answers = []
    for position, (one, face) in enumerate(card):
        (answer,) = face.answers
        manual = answer.manual
        if before_rating:  # its own example would give it away
            examples = {
                k: [t for t in texts if t != one.text] for k, texts in manual.examples.items()
            }
            manual = manual.model_copy(update={"examples": examples, "changes": []})
        criteria = answer.criteria if one.reference else []
        changes = {"position": position, "manual": manual, "criteria": criteria}
        answers.append(answer.model_copy(update=changes))
    return face.model_copy(update={"answers": answers})


def _report(
    calibration: Calibration, practice: list[PracticeCard], trainees: list[Trainee]
) -> CalibrationReport:
    of_trainee, of_card = {t.pk: list(t.ratings.all()) for t in trainees}, defaultdict(list)
    for rating in chain.from_iterable(of_trainee.values()):
        if rating.attempt == 1:
            of_card[rating.card_id].append(rating.matches)
    cards = [
        CardReport(
            id=card.public_id,
            card=number,
            story_id=card.wording.question.story.code,
            question_id=card.wording.question.code,
            language=card.wording.story_text.language,
            text=card.text,
            reference=card.reference,
            explanation=card.explanation,
            rated=len(of_card[card.pk]),
            missed=of_card[card.pk].count(False),
        )
        for number, answers in enumerate(as_cards(practice), 1)
        for card in answers
    ]
    missed: Counter[int] = Counter()
    for report in cards:
        missed[report.card] += report.missed
    return CalibrationReport(
        id=calibration.pk,
        test=calibration.test.name,
        state=calibration.state,
        pass_mark=calibration.pass_mark,
        cards=sorted(cards, key=lambda card: -missed[card.card]),
        raters=[
            TraineeReport(
                rater=str(t.rater), attempts=_attempts(of_trainee[t.pk]), is_done=bool(t.done_at)
            )
            for t in trainees
        ],
    )
