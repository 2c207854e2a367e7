"""Cards that raters flagged for the leads, who dismiss a flag once they have dealt with it."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from scoring.adjudication.cases import cards_in_view
from scoring.rating.faces import CardFace, faces_of
from scoring.rating.models import Assignment, Card, Submission
from tomlab.errors import ConflictError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User
from tomlab.web.bodies import Body


class RaterFlag(Body):
    id: UUID
    card: UUID
    face: CardFace
    rater: str
    note: str
    can_be_opened: bool
    is_locked: bool


def flagged(study: Study, user: User, *, dismissed: bool = False) -> QuerySet[Assignment]:
    raised = Assignment.objects.filter(
        rater__study=study, latest__flagged=True, flag_dismissed_at__isnull=not dismissed
    )
    seen = raised.filter(Q(card__in=cards_in_view(study, user)) | Q(rater__user=user))
    return seen.select_related("card", "latest", "rater__user").order_by("-latest")


def flags_of(assignments: list[Assignment]) -> list[RaterFlag]:
    cards = [assignment.card_id for assignment in assignments]
    faces = faces_of(cards)
    return [
        RaterFlag(
            id=a.latest.client_id,
            card=a.card.public_id,
            face=faces[a.card_id],
            rater=str(a.rater),
            note=a.latest.note,
            can_be_opened=a.card.state != Card.State.OPEN,
            is_locked=a.card.locked_at is not None,
        )
        for a in assignments
        if a.latest
    ]


@transaction.atomic
def set_dismissed(study: Study, flag: UUID, *, dismissed: bool, by: Actor) -> None:
    """Take a flag off the list, or put it back. The rater's own flag and note stay as they are."""
    seen = get_object_or_404(
        Submission, client_id=flag, flagged=True, assignment__rater__study=study
    )
    assignment = Assignment.objects.select_for_update().get(pk=seen.assignment_id)
    now = assignment.latest
    if now is None or not now.flagged or now.note != seen.note:
        raise ConflictError("Its rater has changed this flag meanwhile. Look at the flags again.")
    if dismissed != bool(assignment.flag_dismissed_at):
        assignment.flag_dismissed_at = timezone.now() if dismissed else None
        assignment.save(update_fields=["flag_dismissed_at"])
        action = "dismissed a flag" if dismissed else "brought a flag back"
        record(by, action, study, card=str(assignment.card.public_id))
