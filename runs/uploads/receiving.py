"""An upload's life: received as a draft, corrected, confirmed, and perhaps cancelled or undone."""

from collections.abc import Iterable
from datetime import timedelta
from pathlib import PurePath

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.definitions.models import StoryText, Test
from runs.removing import hide_sittings, remove_sittings, remove_unused
from runs.responses import Sitting
from runs.uploads.amending import take_back_amendments
from runs.uploads.choices import Choices
from runs.uploads.counting import Tally, TooManyError
from runs.uploads.extracting import extract
from runs.uploads.models import DraftTables, Upload
from runs.uploads.parts import Part, pack
from runs.uploads.questions import Questions
from runs.uploads.storing import clear_staged
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import cancel_job, claimable, start_job
from tomlab.jobs.holders import free_leases_of_the_dead
from tomlab.jobs.models import Job
from tomlab.keeping.remnants import note_remnants
from tomlab.labs.audit import COMMAND, Actor, record
from tomlab.labs.models import Study

JOB_KIND = "upload"
DRAFT_LIFETIME = timedelta(days=1)


def uploads_of(study: Study) -> QuerySet[Upload]:
    return Upload.objects.filter(test__study=study).select_related("job", "test__study")


def tests_and_languages(study: Study) -> list[tuple[int, str, str]]:
    texts = StoryText.objects.filter(story__test__study=study, is_current=True)
    rows = texts.values_list("story__test", "story__test__name", "language")
    return list(rows.order_by("story__test", "language").distinct())


def receive(
    test: Test, files: Iterable[tuple[str, bytes]], choices: Choices, *, by: Actor
) -> Upload:
    """Make a draft of these files, each a name and its bytes."""
    parts = read_files(test, files, choices)
    return create_draft(test, parts, with_earlier_mapping(test, parts, choices), by=by)


def read_files(test: Test, files: Iterable[tuple[str, bytes]], choices: Choices) -> list[Part]:
    questions, parts, problems = Questions(test), [], []
    if not questions.items:
        raise InputError(f'The test "{test}" has no questions yet. Add them first.')
    tally = Tally(questions, choices)
    for name, data in files:
        try:
            parts += extract(data, name, tally)
        except TooManyError:
            raise
        except InputError as error:
            problems += error.problems
    if problems or not parts:
        raise InputError(*problems or ["Choose at least one file."])
    return parts


def with_earlier_mapping(test: Test, parts: list[Part], choices: Choices) -> Choices:
    """A later export of a survey has the same columns, so the lead's corrections carry over."""
    shapes: dict[str, dict[str, str]] = {}
    for earlier in test.uploads.filter(state=Upload.State.STORED).values_list("choices", flat=True):
        shapes.update(earlier.get("shapes", {}))
    own = {part.shape: shapes[part.shape] for part in parts if part.shape in shapes}
    return choices.model_copy(update={"shapes": own | choices.shapes})


def create_draft(test: Test, parts: list[Part], choices: Choices, *, by: Actor) -> Upload:
    clear_leftovers(test.study)
    packed = pack(parts)
    names = list(dict.fromkeys(PurePath(part.table.filename).name for part in parts))
    with transaction.atomic():
        upload = Upload.objects.create(
            test=test, filenames=names, choices=choices.model_dump(mode="json"), created_by=by.user
        )
        DraftTables.objects.create(upload=upload, packed=packed)
    return upload


@transaction.atomic
def correct_draft(upload: Upload, choices: Choices) -> None:
    if not _lock(upload).is_open:
        raise ConflictError("This upload has been confirmed, so it can no longer be changed.")
    upload.choices = choices.model_dump(mode="json")
    upload.save(update_fields=["choices"])


@transaction.atomic
def confirm_upload(upload: Upload, *, by: Actor) -> Job | None:
    """Start the job that stores a draft. Confirming it again changes nothing."""
    if _lock(upload).is_open:
        upload.job = start_job(
            study=upload.test.study,
            kind=JOB_KIND,
            arguments={"via": by.via},
            is_attended=by.via == "command",  # if the command is killed, no server finishes it
            by=by,
        )
        upload.save(update_fields=["job"])
    return upload.job


def cancel_upload(upload: Upload, *, by: Actor) -> None:
    """Stop storing it. It is a draft again, and nothing of it is left in any run."""
    if upload.job and upload.job.is_active and upload.state == Upload.State.DRAFT:
        cancel_job(upload.job, by=by)
    upload.refresh_from_db()
    if upload.state == Upload.State.STORED:
        raise ConflictError("The upload was already stored. You can still undo it.")
    clear_staged(upload)


def discard_draft(upload: Upload, *, by: Actor) -> None:
    cancel_upload(upload, by=by)
    Upload.objects.filter(pk=upload.pk, state=Upload.State.DRAFT).delete()


def clear_leftovers(study: Study) -> None:
    """Drop drafts that nobody came back to, and what a killed command or undoing left."""
    uploads = uploads_of(study)
    for upload in uploads.filter(state=Upload.State.UNDONE, arrivals__isnull=False).distinct():
        clear_staged(upload)
    free_leases_of_the_dead()
    abandoned = claimable().filter(kind=JOB_KIND, is_attended=True, state=Job.State.RUNNING)
    for upload in uploads.filter(state=Upload.State.DRAFT, job__in=abandoned):
        discard_draft(upload, by=COMMAND)
    discard_old_drafts()


def discard_old_drafts() -> None:
    """They hold columns that the lead never chose to keep."""
    expired = timezone.now() - DRAFT_LIFETIME
    for upload in Upload.objects.filter(state=Upload.State.DRAFT, created_at__lt=expired):
        if upload.is_open:
            discard_draft(upload, by=COMMAND)


def undo_upload(upload: Upload, *, by: Actor) -> None:
    """Delete all that an upload added."""
    own = Sitting.objects.filter(pk__in=upload.arrivals.filter(is_first=True).values("sitting"))
    with transaction.atomic():
        if _lock(upload).state == Upload.State.UNDONE:
            return
        if upload.state != Upload.State.STORED:
            raise ConflictError("This upload is not stored, so there is nothing to undo.")
        hidden = hide_sittings(own, "upload")
        take_back_amendments(upload)
        upload.totals.all().delete()
        upload.state, upload.report = Upload.State.UNDONE, {}
        upload.save(update_fields=["state", "report"])
        record(by, "undid an upload", upload.test.study, upload=upload.pk, sittings=hidden)
    remove_sittings(own)
    remove_unused(upload.test)
    note_remnants()


def _lock(upload: Upload) -> Upload:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    return upload
