"""Taking an erased participant out of frozen results."""

from django.db import transaction
from django.db.models import F

from runs.models import Sitting
from scoring.results.models import FrozenSitting, FrozenTest


@transaction.atomic
def erase_from_snapshots(sitting: Sitting) -> None:
    """Call it holding the study's row lock, which `freeze` takes as well."""
    held = FrozenSitting.objects.filter(sitting_id=sitting.pk)
    FrozenTest.objects.filter(pk__in=held.values("frozen_test")).update(erased=F("erased") + 1)
    held.delete()
