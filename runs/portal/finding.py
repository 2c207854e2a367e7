"""Look-ups that keep to one study."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from runs.portal.models import QUOTED_LETTERS, Participant, Portal, as_personal_code
from runs.portal.tallying import participants_of
from runs.responses import Sitting
from tomlab.labs.models import Study


def find_portal(study: Study, run: int) -> Portal:
    portals = Portal.objects.select_related("run__test__study", "run__source")
    return get_object_or_404(portals, run__test__study=study, run=run)


def find_participant(portal: Portal, participant: int) -> Participant:
    return get_object_or_404(participants_of(portal), pk=participant)


def find_sitting(study: Study, run: int, sitting: int) -> Sitting:
    sittings = Sitting.objects.visible().filter(run__test__study=study, run=run)
    return get_object_or_404(sittings.select_related("run__test", "run__source"), pk=sitting)


def matching(portal: Portal, sought: str) -> QuerySet[Participant]:
    """By label, code, panel id or own link: whatever someone who writes in can quote."""
    everyone, sought = participants_of(portal), sought.replace("\0", "").strip()
    if not sought:
        return everyone
    return everyone.filter(
        Q(sitting__label__iexact=sought)
        | (Q(code__istartswith=sought) if len(sought) >= QUOTED_LETTERS else Q())
        | Q(panel_ids__person__iexact=sought)
        | Q(personal_code=as_personal_code(sought))
        | Q(key__in=sought.split("/"))
    )
