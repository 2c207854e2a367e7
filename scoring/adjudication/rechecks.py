"""Judging a standing score again: first without seeing it, then, if the two differ, beside it."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone
from pydantic import Field

from runs.models import Response, Test
from scoring.adjudication import decisions
from scoring.adjudication.cases import revision_of, settled_face
from scoring.blinding.faces import CardFace, faces_of_slots, without_own_examples
from scoring.blinding.masks import masker_of, without_gaps
from scoring.models import Assignment, Card, ImportedRating, Recheck, Slot
from scoring.rating.desk import Judgement
from scoring.scores.rules import Origin, card_scores, corrections, waiting_rechecks
from tomlab.core.schemas import Body
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_GONE = "This answer no longer waits for a second look: it was judged, or taken back."


class Doubted(NamedTuple):
    """A score from raters, by its slot, or one from a file, by the responses that share it."""

    criterion: str
    slot: int | None
    responses: Sequence[int]


class RecheckCase(Body):
    id: UUID
    face: CardFace
    answer: int = Field(description="The position on the card of the answer to judge.")
    criterion: str
    blind_value: int | None = Field(description="What was chosen before the score was shown.")
    standing: int | None = Field(description="The score so far. Null until a value was chosen.")
    value: int | None = Field(description="The outcome. Null while it waits.")


@transaction.atomic
def send_back(test: Test, doubted: Sequence[Doubted], *, by: Actor) -> int:
    """Queue these scores, which stand meanwhile, and lock their ratings. Returns how many."""
    Test.objects.select_for_update(no_key=True).get(pk=test.pk)
    test.rechecks.filter(value=None).exclude(pk__in=waiting_rechecks()).delete()
    theirs = Slot.objects.filter(pk__in=[one.slot for one in doubted if one.slot]).values("card")
    # In the order of their ids, as everywhere, or it may deadlock.
    list(Card.objects.filter(pk__in=theirs).select_for_update().order_by("pk").values_list("pk"))
    queued = set(test.rechecks.filter(value=None).values_list("slot", "response", "criterion"))
    count = 0
    for name, slot, responses in doubted:
        if slot:
            cards = Card.objects.filter(slots=slot, slots__successor=None, state=Card.State.SETTLED)
            whose: list[tuple[int | None, int | None]] = []
            if card := cards.first():
                decisions.open_card(card, by=by)
                whose = [(slot, None)]
        else:
            unheld = Response.objects.filter(pk__in=responses, holding=None)
            whose = [(None, pk) for pk in unheld.values_list("pk", flat=True)]
        shared = {"public_id": uuid.uuid4(), "test": test, "criterion": name}
        fresh = [
            Recheck(slot_id=s, response_id=r, **shared)
            for s, r in whose
            if (s, r, name) not in queued
        ]
        count += bool(Recheck.objects.bulk_create(fresh))
    if count:
        record(by, "sent scores for a second look", test.study, test=test.pk, answers=count)
    return count


def send_back_again(study: Study, public_id: UUID, *, by: Actor) -> None:
    """For an outcome that was itself a slip."""
    rows = list(_rows(study, public_id, by.user))
    responses = [row.response_id for row in rows if row.response_id]
    if not send_back(rows[0].test, [Doubted(rows[0].criterion, rows[0].slot_id, responses)], by=by):
        raise ConflictError("This answer is already waiting: here, for raters or for a decision.")


@transaction.atomic
def take_back(test: Test, *, by: Actor) -> int:
    """Their scores stand, and their cards stay locked."""
    waiting = test.rechecks.filter(value=None)
    if count := count_of(waiting):
        waiting.delete()
        record(by, "took scores back from a second look", test.study, test=test.pk, answers=count)
    return count


def count_of(rechecks: QuerySet[Recheck]) -> int:
    return rechecks.order_by().values("public_id").distinct().count()


def queue_of(study: Study, user: User | None) -> QuerySet[Recheck]:
    """Story by story, and within a story not in the order of doubt."""
    found = waiting_rechecks().filter(_visible(study, user))
    return found.order_by("slot__card__story_text", "response__wording__story_text", "public_id")


def next_recheck(study: Study, user: User | None, after: UUID | None = None) -> UUID | None:
    ids = list(dict.fromkeys(queue_of(study, user).values_list("public_id", flat=True)))
    later = ids[ids.index(after) + 1 :] if after in ids else []
    return next((found for found in (*later, *ids) if found != after), None)


def recheck_case(study: Study, public_id: UUID, *, by: Actor) -> RecheckCase:
    recheck = _rows(study, public_id, by.user)[0]
    face, position = _face(recheck)
    is_shown = recheck.value is None and recheck.blind_value is not None
    return RecheckCase(
        id=public_id,
        face=without_own_examples(face),
        answer=position,
        criterion=recheck.criterion,
        blind_value=recheck.blind_value,
        standing=_standing(recheck) if is_shown else recheck.before,
        value=recheck.value,
    )


@transaction.atomic
def judge_again(study: Study, public_id: UUID, *, value: int, reason: str, by: Actor) -> bool:
    """Confirm the standing score or, given a reason, change it. Say whether that settles it.

    Without a reason, a value that differs only has the standing score shown.
    """
    rows, reason = _rows(study, public_id, by.user), reason.strip()
    # By id: someone else's outcome may be stored while we wait for the lock.
    rows = Recheck.objects.filter(pk__in=list(rows.values_list("pk", flat=True)))
    if not (locked := list(rows.select_for_update())):
        raise ConflictError(_GONE)
    recheck = locked[0]
    if (recheck.value, recheck.by) == (value, by.user):
        return True
    if not waiting_rechecks().filter(pk=recheck.pk).exists():
        raise ConflictError(_GONE)
    criterion = recheck.test.scheme.criterion(recheck.criterion)
    if criterion and value not in criterion.values:
        raise InputError(f"value: choose one of {', '.join(map(str, criterion.values))}.")
    if criterion is None or (standing := _standing(recheck)) is None:
        rows.delete()  # there is no score left to judge
        return True
    rows.filter(blind_value=None).update(blind_value=value)
    if value != standing and not reason:
        return False
    if value != standing and (slot := recheck.slot):
        values = [Judgement(answer=slot.position, criterion=recheck.criterion, value=value)]
        decisions.decide(
            slot.card, values=values, reason=reason, based_on=revision_of(slot.card), by=by
        )
    rows.update(before=standing, value=value, reason=reason, by=by.user, at=timezone.now())
    outcome = "confirmed" if value == standing else "changed"
    record(by, f"{outcome} a score on a second look", study, answer=str(public_id))
    return True


def _visible(study: Study, user: User | None) -> Q:
    """A standing score would steer whoever still has answers of that test to rate."""
    own = Assignment.objects.filter(
        rater__study=study, rater__user=user, state=Assignment.State.WAITING
    )
    return Q(test__study=study) & (~Q(test__in=own.values("card__test")) if user else Q())


def _rows(study: Study, public_id: UUID, user: User | None) -> QuerySet[Recheck]:
    rows = Recheck.objects.filter(_visible(study, user), public_id=public_id)
    if not rows.exists():
        raise Http404("There is no such answer, or you have cards of its test yet to rate.")
    # One of several identical responses may have gone to raters since.
    waiting = rows.filter(pk__in=waiting_rechecks())
    judged = rows.exclude(value=None)
    return waiting if waiting.exists() else judged if judged.exists() else rows


def _face(recheck: Recheck) -> tuple[CardFace, int]:
    if slot := recheck.slot:
        return settled_face(slot.card), slot.position
    response = recheck.response
    assert response
    on_card = [response]
    if recheck.test.scheme.card == "story":
        story = response.sitting.responses.filter(wording__story_text=response.wording.story_text)
        on_card = list(
            story.select_related("wording__story_text").order_by("wording__question__position")
        )
    masked = masker_of(recheck.test)
    slots = [
        Slot(
            position=position,
            wording=shown.wording,
            text=masked(shown.wording, shown.text),
            is_rated=shown == response,
            follows_up=False,
        )
        for position, shown in enumerate(on_card)
    ]
    return faces_of_slots([without_gaps(slots)])[0], on_card.index(response)


def _standing(recheck: Recheck) -> int | None:
    """None if the answer has lost its score since it was sent."""
    if slot := recheck.slot:
        score = card_scores(slot.card).get((slot.pk, recheck.criterion))
        return score.value if score and score.origin != Origin.SKIPPED else None
    own = {"response": recheck.response_id, "criterion": recheck.criterion}
    if corrected := corrections(recheck.test).filter(**own).last():
        return corrected.value
    given = set(ImportedRating.objects.filter(**own).values_list("value", flat=True))
    return given.pop() if len(given) == 1 else None
