"""Erasing a person, whether they answered online or came in a file.

What goes:

- all their sittings in the study, with answers, attributes, consent, panel ids and exclusions;
- what rounds, manuals, frozen results and waiting reports hold of them: see `scoring/erasure.py`;
- the file names, warnings and notes of the uploads that held them;
- any draft upload that holds them;
- an uploaded run, and its source, if they were the last in it;
- on SQLite, the deleted bytes in the database's file.

What stays:

- an entry in the log, by which the lead can clean earlier exports;
- hashes that keep them from coming back: an `Entry` for their link or panel id, `Erasure` marks
  for a later upload, and a `Revocation` for a restore.

Deleting a run or undoing an upload removes the same of everyone in it, drafts apart. It bars
nobody, since it may be a mistake or a correction.
"""

import hmac
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from runs.cleanup import discard_draft, remove_sittings, remove_unused
from runs.hooks import scoring
from runs.models import (
    DraftTables,
    Entry,
    Erasure,
    PanelIds,
    Participant,
    Person,
    Portal,
    Question,
    Response,
    Run,
    Sitting,
    Test,
    Upload,
)
from runs.models.portal import runs_with
from runs.people import find_people, people_among, remove_unused_people
from tomlab.backups.databases import note_remnants
from tomlab.core.database import let_others_write
from tomlab.core.text import digest
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import cancel_job
from tomlab.jobs.leases import Lease
from tomlab.jobs.steps import backed_by_job
from tomlab.labs.audit import Actor, record, sealed
from tomlab.labs.models import Revocation

JOB_KIND = "erase"
ERASED = "(erased)"  # stands where a text of theirs stood
ANYWHERE = ""  # the place of a mark that holds in any run

_ACTION = "erased a participant"
_FEWEST_OWN_WORDS = 10  # with fewer, two people may well answer alike

Mark = list[object]


def erase_sitting(sitting: Sitting, *, by: Actor) -> None:
    """Erase the person whose sitting this is."""
    one = Sitting.objects.filter(pk=sitting.pk)
    if one.exists() and not people_among(one).exists():
        raise InputError("This sitting is a model's. To leave it out, exclude it under Results.")
    find_people(sitting.run.test.study)
    for person in Person.objects.filter(sittings=sitting):
        erase_person(person, by=by)


def erase_person(person: Person, *, by: Actor) -> None:
    uploaded = person.sittings.filter(run__method=Run.Method.UPLOAD)
    for test in Test.objects.filter(pk__in=uploaded.values("run__test")):
        _refuse_during_upload(test)
    _erase(person, _ACTION, by)


def erase_participant(participant: Participant, *, by: Actor) -> None:
    for person in Person.objects.filter(pk=participant.person_id):
        erase_person(person, by=by)


def first_participation(participant: Participant) -> Participant:
    """Its holder counts as the person: a panel's id, which admits to later runs, is no secret."""
    if not PanelIds.objects.filter(participant=participant).exists():
        return participant
    started = participant.person.participations.exclude(started_at=None)
    return started.order_by("started_at", "pk").first() or participant


def withdraw(participant: Participant, personal_code: str = "") -> bool:
    """Whether the whole person went. Without their first run's code, only this run's part does."""
    first = first_participation(participant)
    is_whole = first == participant or constant_time_compare(personal_code, first.personal_code)
    if personal_code and not is_whole:
        raise InputError("That is not the personal code of their first run.")
    action, by = "withdrew and was erased", Actor(None, "participant")
    if is_whole:
        _erase(participant.person, action, by)
    else:
        _erase_online(participant.pk, action, by)
    return is_whole


def delete_run(run: Run, *, by: Actor) -> None:
    """Delete a run with its responses and imported scores; a battery's, with all its runs."""
    runs, uploads = list(runs_with(run)), set()
    with transaction.atomic():
        Portal.objects.filter(run__in=runs).update(is_open=False)
        for one in runs:
            uploads |= _hide_run(one, by)
        Participant.objects.filter(portal__run__in=runs).update(state=Participant.State.ABANDONED)
    remove_sittings(Sitting.objects.filter(run__in=runs, state=Sitting.State.STAGED))
    with transaction.atomic():
        Run.objects.filter(pk__in=[one.pk for one in runs], sittings=None).delete()
        emptied = Upload.objects.filter(pk__in=uploads, arrivals=None)
        emptied.filter(state=Upload.State.STORED).update(state=Upload.State.UNDONE, report={})
        run.test.conditions.filter(runs=None).delete()
        remove_unused(run.test)
        note_remnants()


def _hide_run(run: Run, by: Actor) -> set[int]:
    """Returns the uploads that brought its sittings."""
    test = run.test
    if run.job and run.job.is_active:
        raise ConflictError("This run is still collecting. Stop it first, then delete it.")
    _refuse_during_upload(test)
    hidden = hide_sittings(run.sittings.all(), "run")
    if run.job:
        cancel_job(run.job, by=by)
    record(by, "deleted a run", test.study, run=run.pk, test=test.pk, sittings=hidden)
    return set(test.uploads.filter(arrivals__sitting__run=run).values_list("pk", flat=True))


def hide_sittings(sittings: QuerySet[Sitting], noun: str) -> int:
    """The first step of deleting them, and the only one that anybody sees. Needs a transaction."""
    if scoring().is_in_a_round(Response.objects.filter(sitting__in=sittings)):
        raise ConflictError(
            f"A round holds responses of this {noun}, so they cannot be deleted. To leave them out "
            "of the totals, exclude their sittings under Results."
        )
    _forget_people(people_among(sittings))
    return sittings.update(state=Sitting.State.STAGED)


def _refuse_during_upload(test: Test) -> None:
    if any(upload.is_storing for upload in test.uploads.select_related("job")):
        raise ConflictError("An upload to this test is being stored. Try again when it is done.")


# What goes


def _erase(person: Person, action: str, by: Actor) -> None:
    """A transaction for each test, so that nobody's save waits for all of them."""
    given = {"person": person.pk, "action": action, "via": by.via}
    with backed_by_job(JOB_KIND, lambda: person.study, by=by, **given) as lease:
        finish_erasure(lease)


def finish_erasure(lease: Lease) -> None:
    given, by = lease.job.arguments, Actor(lease.job.created_by, lease.job.arguments["via"])
    person = Person.objects.filter(pk=given["person"], study=lease.job.study)
    online = Participant.objects.filter(person__in=person)
    uploaded = Sitting.objects.visible().filter(person__in=person)
    for rows, erase in ((online, _erase_online), (uploaded, _erase_uploaded)):
        for pk in list(rows.values_list("pk", flat=True)):
            erase(pk, given["action"], by)
            let_others_write()


@transaction.atomic
def _erase_online(pk: int, action: str, by: Actor) -> None:
    one = Participant.objects.filter(pk=pk)
    if (participant := one.select_for_update().first()) is None:
        return
    run, sittings = participant.portal.run, list(Sitting.objects.filter(participant=pk))
    named = {"sitting": sittings[0].label, "language": sittings[0].language} if sittings else {}
    record(by, action, run.test.study, run=run.pk, **named, participant=pk)
    _revoke(_online_keys(one).values())
    for sitting in sittings:
        _delete(sitting, by)
    one.delete()
    remove_unused_people(run.test.study)
    note_remnants()


@transaction.atomic
def _erase_uploaded(pk: int, action: str, by: Actor) -> None:
    one = Sitting.objects.filter(pk=pk)
    if (sitting := one.select_for_update().first()) is None:
        return
    test = sitting.run.test
    # Sealed, since an id from a file may be a name, and the log travels in study files.
    named = {"sitting": sealed(sitting.label), "language": sitting.language}
    record(by, action, test.study, run=sitting.run_id, **named)
    _revoke(_uploaded_keys(one).values())
    _delete(sitting, by)
    remove_unused(test)


def _delete(sitting: Sitting, by: Actor) -> None:
    one = Sitting.objects.filter(pk=sitting.pk)
    drafts = _drafts_holding(sitting)
    _store_marks(sitting)
    _forget_people(one)
    one.delete()
    note_remnants()
    for draft in drafts:
        discard_draft(draft, by=by)


def _forget_people(people: QuerySet[Sitting]) -> None:
    """Clear what deleting their sittings, all of one test, would leave. Needs a transaction."""
    runs = Run.objects.filter(pk__in=people.values("run")).select_related("test", "source")
    if not runs:
        return
    others = Sitting.objects.visible().filter(run__in=runs).exclude(pk__in=people)
    emptied = runs.filter(method=Run.Method.UPLOAD).exclude(pk__in=others.values("run"))
    _forget_in_uploads(people, {run.source.label for run in emptied})
    scoring().forget_sittings(runs[0].test, people, {run.pk for run in emptied})


def _forget_in_uploads(people: QuerySet[Sitting], gone_sources: Collection[str]) -> None:
    """A source that goes with them may have been named after their file."""
    uploads = Upload.objects.filter(test__in=people.values("run__test"))
    theirs = set(uploads.filter(arrivals__sitting__in=people).values_list("pk", flat=True))
    sources = set(people.values_list("run__source__label", flat=True))
    labels = set(people.values_list("label", flat=True))
    for upload in uploads.exclude(state=Upload.State.DRAFT):
        if upload.pk in theirs or _may_have_met(upload, sources, labels):
            upload.forget_filenames()
            upload.choices |= {"source": "", "sheet": "", "parts": {}}
            if upload.report:
                left = [ERASED if one in gone_sources else one for one in upload.report["sources"]]
                upload.report |= {"sources": left, "warnings": [], "notes": []}
            upload.save(update_fields=["filenames", "choices", "report"])


def _may_have_met(upload: Upload, sources: set[str], labels: set[str]) -> bool:
    """An upload that finds someone stored already has no arrival to show for it."""
    report = upload.report
    if not report or (report["already_stored"] and sources & set(report["sources"])):
        return True
    return names_any(" ".join(report["warnings"]), labels)


def names_any(text: str, labels: Collection[str]) -> bool:
    """A bare number or letter is far more likely to be something else."""
    found = (one for one in labels if one in text and len(one) > 1 and not one.isdecimal())
    return any(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text) for label in found)


def _drafts_holding(sitting: Sitting) -> list[Upload]:
    """Those with a cell that is this person's id or an answer that nobody else gave.

    A command's draft keeps no cells, so it may hold anybody.
    """
    unread = sitting.run.test.uploads.filter(state=Upload.State.DRAFT, tables=None)
    found = [upload for upload in unread if upload.is_open]
    drafts = DraftTables.objects.filter(upload__test=sitting.run.test_id)
    if not drafts.exists():
        return found
    theirs = {sitting.label, *_own_responses(sitting).values_list("text", flat=True)}
    theirs = {text.strip() for text in theirs} - {""}
    for tables in drafts.iterator(1):
        if tables.upload.is_open and any(cell.strip() in theirs for cell in tables.cells()):
            found.append(tables.upload)
    return found


def _own_responses(sitting: Sitting) -> QuerySet[Response]:
    """Those with a text that nobody else gave in this test."""
    others = Response.objects.filter(sitting__run__test=sitting.run.test).exclude(sitting=sitting)
    shared = others.filter(text__in=sitting.responses.values("text"))
    return sitting.responses.exclude(text__in=shared.values("text"))


# Keeping them out of later uploads


class Marks:
    """Salted hashes by which a file's row is known for an erased person's."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._by_salt: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for erasure in erasures:
            known = self._by_salt[erasure.salt]
            known.add((erasure.place, erasure.digest))
            if erasure.run:  # which may have been renamed since
                known.add((_home_of(erasure.run), erasure.digest))

    def __bool__(self) -> bool:
        return bool(self._by_salt)

    def has(self, place: str, mark: Mark) -> bool:
        return any((place, _salted(salt, mark)) in known for salt, known in self._by_salt.items())


def _store_marks(sitting: Sitting) -> None:
    run, texts = sitting.run, _texts_of(sitting)
    written = _own_responses(sitting).filter(wording__question__type=Question.Type.OPEN)
    own_words = {word for text in written.values_list("text", flat=True) for word in text.split()}
    placed = [(_home_of(run), mark) for mark in _marks_at_home(sitting, texts)]
    if sitting.given_id:  # which keeps them out of the study's other tests, too
        placed.append((place_of(run.source.label, {}), ["person", sitting.given_id]))
    if len(own_words) >= _FEWEST_OWN_WORDS:  # which find them even under another source or code
        placed.append((ANYWHERE, ["answers", texts]))
    elif own_words and run.method == Run.Method.ONLINE:
        placed.append((ANYWHERE, ["online", sitting.label, texts]))
    # One salt for a test, so that a file's row is hashed once however many were erased.
    salt = run.test.erasures.values_list("salt", flat=True).first() or secrets.token_hex(16)
    for where, mark in placed:
        Erasure.objects.update_or_create(
            test=run.test,
            place=where,
            digest=_salted(salt, mark),
            defaults={"salt": salt, "run": run if where else None},
        )


def _marks_at_home(sitting: Sitting, texts: list[str]) -> list[Mark]:
    """Those that hold only under their own source and factors."""
    language, label = sitting.language, sitting.label
    if sitting.run.method == Run.Method.ONLINE:
        return [[language, "online", label], [language, "online", label, texts]]
    marks: list[Mark] = []
    for origin, above in sitting.arrivals.exclude(origin="").values_list("origin", "fingerprint"):
        marks += [[language, "row", origin, texts], [language, "rows", above]]
    return marks or [[language, "id", label]]


def _texts_of(sitting: Sitting) -> list[str]:
    return plain_texts(sitting.responses.values_list("text", flat=True))


def _home_of(run: Run) -> str:
    """An export does not bring an online run's factors back as a run's."""
    return place_of(run.source.label, {} if run.method == Run.Method.ONLINE else run.factors)


def place_of(source: str, factors: dict[str, str]) -> str:
    return digest([source, sorted(factors.items())])


def plain_texts(texts: Iterable[str]) -> list[str]:
    return sorted(filter(None, (" ".join(text.split()) for text in texts)))


def _salted(salt: str, mark: object) -> str:
    return hmac.new(salt.encode(), json.dumps(mark).encode(), "sha256").hexdigest()


# Erasing them again after a restore


class EarlierErasures:
    """What keeps erased people from coming back: read before a restore, and put back after it."""

    def __init__(self) -> None:
        self._entries = list(
            Entry.objects.filter(participant=None).values_list("portal__key", "digest")
        )
        self._marks = list(
            Erasure.objects.values(
                "test__study__slug",
                "test__created_at",
                "run__created_at",
                "place",
                "salt",
                "digest",
            )
        )

    def __call__(self, by: Actor) -> int:
        """Erase those whom the backup brought back, and return their number."""
        revoked = set(Revocation.objects.values_list("key", flat=True))
        online = self._with_used_entries()
        online |= {
            pk for pk, key in _online_keys(Participant.objects.all()).items() if key in revoked
        }
        from_files = Sitting.objects.filter(run__method=Run.Method.UPLOAD)
        uploaded = {pk for pk, key in _uploaded_keys(from_files).items() if key in revoked}
        marked = [(test, self._put_marks_back(test)) for test in Test.objects.all()]
        for test, marks in marked:
            uploaded |= _sittings_marked_by(marks, test)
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
        for key, used in self._entries:
            if key in portals:
                entry, _ = Entry.objects.get_or_create(portal=portals[key], digest=used)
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


def _sittings_marked_by(erasures: list[Erasure], test: Test) -> set[int]:
    """The ids of the uploaded sittings that these would have kept out."""
    if not erasures:
        return set()
    marks, found = Marks(erasures), set()
    uploaded = Sitting.objects.filter(run__test=test, run__method=Run.Method.UPLOAD)
    for sitting in uploaded.select_related("run__source"):
        texts, home = _texts_of(sitting), _home_of(sitting.run)
        own = (mark for mark in _marks_at_home(sitting, texts) if mark[1] != "rows")
        if marks.has(ANYWHERE, ["answers", texts]) or any(marks.has(home, mark) for mark in own):
            found.add(sitting.pk)
    return found


def _revoke(keys: Iterable[str]) -> None:
    for key in keys:
        Revocation.objects.get_or_create(key=key, defaults={"at": timezone.now()})


def _online_keys(people: QuerySet[Participant]) -> dict[int, str]:
    rows = people.values_list("pk", "portal__run__test__study__slug", "consented_at", "code")
    return {pk: digest(["online", *identity]) for pk, *identity in rows}


def _uploaded_keys(sittings: QuerySet[Sitting]) -> dict[int, str]:
    dated = sittings.annotate(came=Min("arrivals__upload__created_at"))
    rows = dated.values_list(
        "pk", "run__test__study__slug", "run__created_at", "came", "language", "label"
    )
    return {pk: digest(["uploaded", *identity]) for pk, *identity in rows}
