"""Erasing one person, whether they answered online or came in a file."""

from django.db import transaction

from runs.hooks import scoring
from runs.portal.models import Participant
from runs.removing import remove_unused
from runs.responses import Run, Sitting, Source
from runs.uploads.erased import remember_erasure
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record

_THEMSELVES = Actor(None, "participant")


def is_a_person(sitting: Sitting) -> bool:
    return sitting.run.method != Run.Method.API and sitting.run.source.kind != Source.Kind.MODEL


@transaction.atomic
def erase_sitting(sitting: Sitting, *, by: Actor) -> None:
    """Delete a person's answers, with the cards, ratings and decisions that are theirs alone."""
    test = sitting.run.test
    if not is_a_person(sitting):
        raise InputError("This sitting is a model's. To leave it out, exclude it under Results.")
    if online := Participant.objects.filter(sitting=sitting).first():
        erase_participant(online, by=by)
        return
    if any(upload.is_storing for upload in test.uploads.select_related("job")):
        raise ConflictError("An upload to this test is being stored. Try again when it is done.")
    if Sitting.objects.select_for_update().filter(pk=sitting.pk).first():
        record(by, "erased a participant", test.study, run=sitting.run_id, sitting=sitting.pk)
        remember_erasure(sitting)
        _delete(sitting)
        remove_unused(test)


def erase_participant(participant: Participant, *, by: Actor) -> None:
    _erase(participant, "erased a participant", by)


def withdraw(participant: Participant) -> None:
    _erase(participant, "withdrew and was erased", _THEMSELVES)


@transaction.atomic
def _erase(participant: Participant, action: str, by: Actor) -> None:
    fresh = Participant.objects.select_for_update().filter(pk=participant.pk).first()
    if fresh is None:
        return
    run = fresh.portal.run
    record(by, action, run.test.study, run=run.pk, participant=fresh.pk)
    if fresh.sitting:
        _delete(fresh.sitting)
    else:
        fresh.delete()


def _delete(sitting: Sitting) -> None:
    scoring().forget_sitting(sitting)
    Sitting.objects.filter(pk=sitting.pk).delete()
