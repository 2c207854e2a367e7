"""A rater's own cards, and storing what they send, exactly once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from pydantic import Field

from runs.models import Test
from runs.models.schemes import Criterion
from scoring.blinding.faces import CardFace, faces_of, without_own_examples
from scoring.models import Assignment, Card, Rating, Submission
from scoring.models.calibration import held_back
from scoring.scores.rules import CardSlot, rated_slots, restate
from tomlab.core.database import insert_rows
from tomlab.core.queries import instances_in, save_fields, written_once
from tomlab.core.schemas import Body, Remark
from tomlab.errors import ConflictError, InputError
from tomlab.labs.models import Membership

_ROW = ("public_id", "card", "revision", "counted", "is_locked", "latest__flagged", "latest__note")
# A test's cards are held back from a rater who has yet to reach a calibration's pass mark.
_IN_TRAINING = held_back().filter(rater=OuterRef("rater"), calibration__test=OuterRef("card__test"))
_QUEUES = Assignment.objects.filter(
    ~Exists(_IN_TRAINING), state=Assignment.State.WAITING, card__round__is_staged=False
)

Outcome = Literal["saved", "locked", "stale"]
_Value = tuple[CardSlot, str, int]


@written_once
def _next_rows(study: int, user: int, *have: UUID, count: int) -> QuerySet:
    queue = _QUEUES.filter(rater__study=study, rater__user=user).exclude(public_id__in=have)
    return queue.order_by("position").values_list(*_ROW)[:count]


@written_once
def _locked_rows(study: int, user: int, public_id: UUID) -> QuerySet:
    own = Assignment.objects.filter(public_id=public_id, rater__study=study, rater__user=user)
    return own.select_related("card__test").select_for_update(of=["card", "self"])


@written_once
def _sent_rows(client_id: UUID) -> QuerySet:
    return Submission.objects.filter(client_id=client_id).values_list("pk")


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


class Sending(Body):
    id: UUID = Field(description="Made by the client. Sending the same id again changes nothing.")
    card: UUID
    action: Literal["rate", "skip", "withdraw", "note"] = "rate"
    ratings: Judgements = []
    manuals: dict[int, int] = Field(
        default={}, description="By answer, the manual's revision that was shown (default: latest)."
    )
    based_on: int | None = Field(
        default=None, description="The card's `revision`; an older one makes this stale."
    )
    follows: UUID | None = Field(
        default=None,
        description="The `id` of your previous submission on this card, if you have not fetched "
        "the card since. Unless that is the last one to have taken effect, this is stale.",
    )
    flagged: bool = False
    note: Remark = ""
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)


def user_behind(members: Sequence[Membership]) -> int:
    """The id of the one user to whom these memberships belong."""
    (user_id,) = {member.user_id for member in members}
    return user_id


def own_assignments(*members: Membership) -> QuerySet[Assignment]:
    return Assignment.objects.filter(_own(*members))


def progress_of(member: Membership) -> Progress:
    rated = own_assignments(member).filter(state=Assignment.State.RATED)
    return Progress(rated=rated.count(), waiting=_QUEUES.filter(_own(member)).count())


def waiting_by_study(members: Sequence[Membership]) -> dict[int, Progress]:
    """One user's progress in those of their studies where cards wait for them."""
    waiting = dict(_QUEUES.filter(_own(*members)).values_list("rater__study").annotate(Count("pk")))
    done = own_assignments(*members).filter(state=Assignment.State.RATED)
    rated = dict(done.values_list("rater__study").annotate(Count("pk")))
    return {pk: Progress(rated=rated.get(pk, 0), waiting=count) for pk, count in waiting.items()}


def end_of_queue(rater_id: int) -> int:
    queue = Assignment.objects.filter(rater=rater_id)
    return (queue.aggregate(last=Max("position"))["last"] or 0) + 1


def next_cards(member: Membership, count: int, have: Collection[UUID] = ()) -> list[DeskCard]:
    rows = _next_rows(member.study_id, member.user_id, *have, count=count) if count else []
    return _desk_cards(rows)


def rated_cards(member: Membership, count: int, offset: int = 0) -> list[DeskCard]:
    """The most recent first."""
    rated = own_assignments(member).filter(state=Assignment.State.RATED)
    return _desk_cards(
        list(rated.order_by("-position").values_list(*_ROW)[offset : offset + count])
    )


def own_card(member: Membership, public_id: UUID) -> DeskCard | None:
    """None unless the rater has rated it, or may rate it now."""
    rated = own_assignments(member).filter(state=Assignment.State.RATED)
    rows = (rated | _QUEUES.filter(_own(member))).filter(public_id=public_id).values_list(*_ROW)
    cards = _desk_cards(list(rows))
    return cards[0] if cards else None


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


@transaction.atomic
def submit(member: Membership, sending: Sending) -> Outcome:
    """Keep a rater's submission, and let it count unless their rating is locked or newer."""
    if not (rows := _locked_rows(member.study_id, member.user_id, sending.card)):
        raise InputError("card: this card is not one of yours.")
    assignment, card, test = instances_in(rows[0], Assignment, Card, Test)
    card.test = test
    for (pk,) in _sent_rows(sending.id):
        if (earlier := Submission.objects.get(pk=pk)).assignment_id != assignment.pk:
            raise ConflictError(
                "This id was used for another card. Give each submission a new one."
            )
        return _outcome(earlier)
    slots = rated_slots(card)
    if sending.ratings and sending.action != "rate":
        raise InputError(f'ratings: leave these out when the action is "{sending.action}".')
    values = _checked(slots, sending.ratings) if sending.action == "rate" else []
    submission = Submission.objects.create(
        client_id=sending.id,
        assignment=assignment,
        action=sending.action,
        independent=not (assignment.is_locked and assignment.counted_id),
        stale=_is_stale(sending, assignment),
        flagged=sending.flagged,
        note=sending.note,
        seconds=sending.seconds,
    )
    _store_ratings(submission, values, sending.manuals)
    if not submission.stale:
        _apply(assignment, submission)
        restate(card, slots)
    return _outcome(submission)


def _own(*members: Membership) -> Q:
    studies = [member.study_id for member in members]
    return Q(rater__study__in=studies, rater__user=user_behind(members))


def _desk_cards(rows: Sequence[tuple[Any, ...]]) -> list[DeskCard]:
    faces = faces_of([card for _, card, *_ in rows])
    judgements = judgements_in([counted for _, _, _, counted, *_ in rows if counted])
    return [
        DeskCard(
            id=public_id,
            face=without_own_examples(faces[card]),
            revision=revision,
            rated=bool(counted),
            locked=bool(is_locked and counted),
            ratings=judgements[counted],
            flagged=bool(flagged),
            note=note or "",
        )
        for public_id, card, revision, counted, is_locked, flagged, note in rows
    ]


def _is_stale(sending: Sending, assignment: Assignment) -> bool:
    if assignment.state == Assignment.State.RELEASED:
        return True
    # Two windows that each count their own submissions can arrive at the same revision.
    if sending.follows:
        return assignment.latest is None or assignment.latest.client_id != sending.follows
    return sending.based_on is not None and sending.based_on < assignment.revision


def _outcome(submission: Submission) -> Outcome:
    if submission.stale:
        return "stale"
    return "saved" if submission.independent or submission.action == "note" else "locked"


def _checked(slots: list[CardSlot], judgements: Sequence[Judgement]) -> list[_Value]:
    given = {(judgement.answer, judgement.criterion): judgement.value for judgement in judgements}
    if len(given) < len(judgements):
        raise InputError("ratings: an answer has two values for one criterion.")
    values, said_no = [], False
    for slot in slots:
        if slot.is_withheld or (slot.follows_up and said_no):
            continue
        for criterion in slot.rules.criteria:
            value = _level(slot, criterion, given.pop((slot.position, criterion.name), None))
            values.append((slot, criterion.name, value))
            if slot.rules.is_gate and criterion is slot.rules.criteria[0]:
                said_no = value == slot.rules.value_of_no
    if given:
        position, name = next(iter(given))
        raise InputError(f'ratings: answer {position} of this card is not rated on "{name}".')
    return values


def _level(slot: CardSlot, criterion: Criterion, value: int | None) -> int:
    if value is None and criterion.marker:
        return criterion.values[0]
    if value is None or value not in criterion.values:
        allowed = ", ".join(map(str, criterion.values))
        found = "it is missing" if value is None else f"{value} is outside the scale"
        raise InputError(
            f'ratings: "{criterion.name}" of answer {slot.position} is one of {allowed}; {found}.'
        )
    return value


def _store_ratings(submission: Submission, values: list[_Value], shown: dict[int, int]) -> None:
    rows = []
    for slot, criterion, value in values:
        manual = slot.manuals.get(shown.get(slot.position, max(slot.manuals)))
        if manual is None:
            raise InputError(f"manuals: the manual of answer {slot.position} has no such revision.")
        rows.append((submission.pk, slot.id, manual, criterion, value))
    insert_rows(Rating, ["submission", "slot", "manual", "criterion", "value"], rows)


def _apply(assignment: Assignment, submission: Submission) -> None:
    before = assignment.latest if assignment.flag_dismissed_at else None
    if before and (before.flagged, before.note) != (submission.flagged, submission.note):
        assignment.flag_dismissed_at = None
    assignment.latest = submission
    assignment.revision += 1
    if submission.independent and submission.action == Submission.Action.RATE:
        assignment.counted, assignment.state = submission, Assignment.State.RATED
    elif submission.independent and submission.action == Submission.Action.WITHDRAW:
        assignment.counted, assignment.state = None, Assignment.State.WAITING
    elif submission.action == Submission.Action.SKIP and assignment.counted_id is None:
        assignment.position = end_of_queue(assignment.rater_id)
    changed = ["latest", "revision", "counted", "state", "position", "flag_dismissed_at"]
    save_fields(assignment, *changed)
