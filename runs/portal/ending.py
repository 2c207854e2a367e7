"""Ending a participant's sitting. From then on its answers are fixed, and a round may take them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.portal.asking import wordings_due
from runs.portal.models import Participant, Portal
from runs.responses import Response, Sitting


def end_sitting(participant: Participant, state: Participant.State) -> None:
    """Call it holding the participant's row."""
    responses = Response.objects.filter(sitting=participant.sitting_id)
    answers = dict(responses.values_list("wording", "text"))
    # Only now: until the end they may go back, say "yes" after all, and find their answers again.
    skipped = [
        wording
        for step in participant.route.steps
        for wording in set(step.wordings) - set(wordings_due(step, answers))
    ]
    responses.filter(wording__in=skipped).update(text="", status=Response.Status.SKIPPED)
    sitting = Sitting.objects.get(participant=participant)
    sitting.factors["finished"] = "yes" if state == Participant.State.FINISHED else "no"
    still_open = Sitting.objects.filter(pk=sitting.pk, state=Sitting.State.OPEN)
    still_open.update(state=Sitting.State.ENDED, factors=sitting.factors)
    participant.state, participant.ended_at = state, timezone.now()
    participant.save(update_fields=["state", "ended_at"])


@transaction.atomic
def abandon(participants: QuerySet[Participant]) -> int:
    under_way = list(participants.filter(state=Participant.State.ANSWERING).select_for_update())
    for participant in under_way:
        end_sitting(participant, Participant.State.ABANDONED)
    return len(under_way)


def idle_since(portal: Portal) -> datetime:
    return timezone.now() - timedelta(minutes=portal.plan.idle_minutes)


def expire_idle(portal: Portal) -> None:
    """Free the places of those who have sent nothing for too long."""
    idle = Participant.objects.filter(
        portal=portal, state=Participant.State.ANSWERING, seen_at__lt=idle_since(portal)
    )
    if idle.exists():  # nearly always not, and then no write lock is needed
        abandon(idle)


def expire_all_idle() -> None:
    under_way = Participant.objects.filter(state=Participant.State.ANSWERING)
    for portal in Portal.objects.filter(pk__in=under_way.values("portal")):
        expire_idle(portal)
