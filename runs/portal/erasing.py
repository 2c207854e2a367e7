"""Erasing one person, whether they answered online or came in a file; and again after a restore."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from runs.definitions.models import Test
from runs.portal.models import Entry, Participant, Portal
from runs.removing import forget_people, people_among, remove_unused
from runs.responses import Run, Sitting
from runs.uploads.erased import remember_erasure, sittings_marked_by
from runs.uploads.models import Erasure, Upload
from runs.uploads.receiving import discard_draft
from runs.uploads.traces import drafts_holding
from tomlab.errors import ConflictError, InputError
from tomlab.keeping.remnants import note_remnants
from tomlab.keeping.revocations import key_of
from tomlab.labs.audit import Actor, record, sealed
from tomlab.labs.models import Revocation

_THEMSELVES = Actor(None, "participant")
_ERASED = "erased a participant"


@transaction.atomic
def erase_sitting(sitting: Sitting, *, by: Actor) -> None:
    """Delete a person's answers, with the cards, ratings and decisions that are theirs alone."""
    one = Sitting.objects.filter(pk=sitting.pk)
    if one.exists() and not people_among(one).exists():
        raise InputError("This sitting is a model's. To leave it out, exclude it under Results.")
    if online := Participant.objects.filter(sitting=sitting).first():
        erase_participant(online, by=by)
        return
    if any(upload.is_storing for upload in sitting.run.test.uploads.select_related("job")):
        raise ConflictError("An upload to this test is being stored. Try again when it is done.")
    _erase_uploaded(sitting.pk, _ERASED, by)


def erase_participant(participant: Participant, *, by: Actor) -> None:
    _erase_online(participant.pk, _ERASED, by)


def withdraw(participant: Participant) -> None:
    _erase_online(participant.pk, "withdrew and was erased", _THEMSELVES)


@transaction.atomic
def _erase_online(pk: int, action: str, by: Actor) -> None:
    one = Participant.objects.filter(pk=pk)
    if (participant := one.select_for_update().first()) is None:
        return
    run, sitting = participant.portal.run, participant.sitting
    named = {"sitting": sitting.label, "language": sitting.language} if sitting else {}
    record(by, action, run.test.study, run=run.pk, **named, participant=pk)
    _revoke(_online_keys(one))
    if sitting:
        _delete(sitting, by)
    else:
        participant.delete()
        note_remnants()


def _erase_uploaded(pk: int, action: str, by: Actor) -> None:
    one = Sitting.objects.filter(pk=pk)
    if (sitting := one.select_for_update().first()) is None:
        return
    test = sitting.run.test
    # Sealed, since an id from a file may be a name, and the log travels in study files.
    named = {"sitting": sealed(sitting.label), "language": sitting.language}
    record(by, action, test.study, run=sitting.run_id, **named)
    _revoke(_uploaded_keys(one))
    _delete(sitting, by)
    remove_unused(test)


def _delete(sitting: Sitting, by: Actor) -> None:
    one, drafts = Sitting.objects.filter(pk=sitting.pk), drafts_holding(sitting)
    remember_erasure(sitting)
    forget_people(one)
    one.delete()
    note_remnants()
    for draft in drafts:
        discard_draft(draft, by=by)


def _revoke(keys: Iterator[tuple[str, int]]) -> None:
    for key, _ in keys:
        Revocation.objects.get_or_create(key=key, defaults={"at": timezone.now()})


def _online_keys(people: QuerySet[Participant]) -> Iterator[tuple[str, int]]:
    rows = people.values_list("pk", "portal__run__test__study__slug", "consented_at", "code")
    return ((key_of("online", *identity), pk) for pk, *identity in rows)


def _uploaded_keys(sittings: QuerySet[Sitting]) -> Iterator[tuple[str, int]]:
    dated = sittings.annotate(came=Min("arrivals__upload__created_at"))
    rows = dated.values_list(
        "pk", "run__test__study__slug", "run__created_at", "came", "language", "label"
    )
    return ((key_of("uploaded", *identity), pk) for pk, *identity in rows)


class EarlierErasures:
    """What keeps erased people from coming back: read before a restore, and put back after it."""

    def __init__(self) -> None:
        self._entries = list(
            Entry.objects.filter(participant=None).values_list("portal__key", "digest")
        )
        self._marks = list(
            Erasure.objects.values(
                *("test__study__slug", "test__created_at", "run__created_at"),
                *("place", "salt", "digest"),
            )
        )

    def __call__(self, by: Actor) -> int:
        """Erase those whom the backup brought back, and return their number."""
        revoked = set(Revocation.objects.values_list("key", flat=True))
        online = {pk for key, pk in _online_keys(Participant.objects.all()) if key in revoked}
        online |= self._with_used_entries()
        from_files = Sitting.objects.filter(run__method=Run.Method.UPLOAD)
        uploaded = {pk for key, pk in _uploaded_keys(from_files) if key in revoked}
        marked = [(test, self._put_marks_back(test)) for test in Test.objects.all()]
        for test, marks in marked:
            uploaded |= sittings_marked_by(marks, test)
        action = "erased a participant again after a restore"
        for pk in sorted(online):
            _erase_online(pk, action, by)
        for pk in sorted(uploaded):
            _erase_uploaded(pk, action, by)
        # A draft of that time may hold someone who was stored, and erased, only later.
        tests = [test for test, marks in marked if marks]
        for draft in Upload.objects.filter(test__in=tests, state=Upload.State.DRAFT):
            discard_draft(draft, by=by)
        return len(online) + len(uploaded)

    def _with_used_entries(self) -> set[int]:
        portals, found = Portal.objects.in_bulk(field_name="key"), set()
        for key, digest in self._entries:
            if key in portals:
                entry, _ = Entry.objects.get_or_create(portal=portals[key], digest=digest)
                if entry.participant_id:
                    found.add(entry.participant_id)
        return found

    def _put_marks_back(self, test: Test) -> list[Erasure]:
        """Returns those that the backup lacked."""
        runs: dict[Any, Run] = {run.created_at: run for run in test.runs.all()}
        identity, added = (test.study.slug, test.created_at), []
        for mark in self._marks:
            if (mark["test__study__slug"], mark["test__created_at"]) == identity:
                erasure, is_new = test.erasures.get_or_create(
                    place=mark["place"],
                    digest=mark["digest"],
                    defaults={"salt": mark["salt"], "run": runs.get(mark["run__created_at"])},
                )
                if is_new:
                    added.append(erasure)
        return added
