"""Making a report, bundle, large table or snapshot as a job, and keeping its file for a while."""

import hashlib
import os
import zipfile
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import BinaryIO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Response
from scoring.blinding.leads import StillBlind
from scoring.models import Printout
from scoring.models.results import clear_printout_files
from scoring.report.bundle import report_file, report_files, write_bundle
from scoring.report.chapters import freeze
from scoring.report.sharing import Sharing
from scoring.results.exports import export
from scoring.results.snapshots import Scope, snapshot_scope, thaw
from tomlab.core.memory import making_cycles, release_unused
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import start_job
from tomlab.jobs.leases import Lease, LeaseLost, work_and_wait
from tomlab.jobs.models import ACTIVE, Job
from tomlab.jobs.processes import call_handler_in_its_place
from tomlab.jobs.progress import Progress, reporting
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study

JOB_KIND = "printout"
# Freezing too. Not a heavy kind: a second copy of the scores and libraries would double the memory.
_REPORT_KIND = "report"
KEPT_FOR = timedelta(hours=1)
MOST_RESPONSES_AT_ONCE = 5_000  # with more, slow formats and freezing are jobs
_SLOW_FORMATS = ("xlsx", "sav")
# These have a row or a cell for each response.
_LONG_TABLES = "scores ratings responses second-look rating-history scores-wide responses-wide"
_CHANGING_NOTHING = ("made a report", "made a bundle", "exported a table", "cancelled a job")


def printouts_of(study: Study) -> QuerySet[Printout]:
    found = Printout.objects.filter(job__study=study).exclude(job__ended_at__lt=_oldest_kept())
    return found.select_related("job__study", "test", "frozen")


def scope_of(printout: Printout) -> Scope:
    if printout.frozen:
        return snapshot_scope(printout.frozen, printout.test_id)
    assert printout.job.study
    return Scope(printout.job.study, printout.test)


def is_large(scope: Scope) -> bool:
    responses = Response.objects.filter(sitting__run__test__study=scope.study)
    if scope.test:
        responses = responses.filter(sitting__run__test=scope.test.pk)
    return responses[MOST_RESPONSES_AT_ONCE:].exists()


def is_slow_export(scope: Scope, table: str, format: str) -> bool:
    return format in _SLOW_FORMATS and table in _LONG_TABLES.split() and is_large(scope)


@transaction.atomic
def start_printout(
    scope: Scope, sharing: Sharing | None = None, *, by: Actor, **arguments: str
) -> Printout:
    """A report; with `sharing` a bundle, with `file` a table, and with `freeze_as` a snapshot.

    While the same one is being made, that one is returned.
    """
    study = scope.study
    scope.results(by=by)
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    wanted = _as_stored(sharing)
    for earlier in printouts_of(study).filter(test=scope.test, frozen=scope.snapshot):
        if (earlier.sharing, earlier.job.arguments) == (wanted, arguments):
            if earlier.job.state in ACTIVE:
                return earlier
            earlier.job.delete()
    return _start(scope, sharing, arguments, f"{JOB_KIND} {study.pk}", by)


def awaited_file(
    scope: Scope, sharing: Sharing | None = None, *, by: Actor, **arguments: str
) -> BinaryIO:
    """For the API, which answers with the file itself. With `report`, that is in this format.

    It is never one that was begun earlier, and it needs no worker.
    """
    scope.results(by=by)
    with transaction.atomic():
        lane = f"{JOB_KIND} {scope.study.pk} {by.via}"
        printout = _start(scope, sharing, arguments | {"via": by.via}, lane, by)
    try:
        with suppress(Job.DoesNotExist):  # an erasure has deleted it
            job = work_and_wait(printout.job, call=call_handler_in_its_place)
            scope.results(by=by)  # a round may have been opened meanwhile
            if job.state == Job.State.DONE:
                return _opened(printout)
            if problems := job.details.get("problems"):
                raise (ConflictError if job.details["is_conflict"] else InputError)(*problems)
            if job.state == Job.State.FAILED:
                raise RuntimeError(job.message)
        raise ConflictError("It was cancelled, or a participant was erased meanwhile. Ask again.")
    finally:
        Job.objects.filter(pk=printout.job_id).delete()
        clear_printout_files()


def _start(
    scope: Scope, sharing: Sharing | None, arguments: dict[str, str], lane: str, by: Actor
) -> Printout:
    kind = JOB_KIND if "file" in arguments else _REPORT_KIND
    job = start_job(study=scope.study, kind=kind, arguments=arguments, lane=lane, by=by)
    return Printout.objects.create(
        job=job, test=scope.test, frozen=scope.snapshot, sharing=_as_stored(sharing)
    )


def _as_stored(sharing: Sharing | None) -> dict[str, object] | None:
    return None if sharing is None else asdict(sharing) | {"details": sorted(sharing.details)}


def make_printout(lease: Lease) -> None:
    study = lease.job.study
    assert study
    printout = printouts_of(study).filter(job=lease.job).first()
    if printout is None:  # its test or its frozen results were deleted
        return
    state, is_kept = _state(scope_of(printout)), False
    printout.path.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with printout.path.open("wb") as out, reporting(lease) as note:
            _write(printout, out, lambda doing, done, total: note(done, total, doing=doing))
            out.flush()
            os.fsync(out.fileno())
        with transaction.atomic():
            # An erasure takes this lock first too, so that the two cannot deadlock.
            Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
            if is_kept := lease.is_held():  # an erasure meanwhile has deleted the job
                Printout.objects.filter(pk=printout.pk).update(state=state)
    except LeaseLost:
        raise
    except StillBlind as blind:  # a round was opened while the job waited
        raise InputError(str(blind)) from None
    except InputError as error:
        lease.report(0, problems=error.problems, is_conflict=isinstance(error, ConflictError))
        raise
    finally:
        if not is_kept:
            printout.path.unlink(missing_ok=True)
        release_unused()


def _write(printout: Printout, out: BinaryIO, progress: Progress) -> None:
    scope, arguments = scope_of(printout), printout.job.arguments
    by = Actor(printout.job.created_by, arguments.get("via", "page"))
    if printout.file:
        table, _, format = printout.file.rpartition(".")
        progress("Writing the table", 0, 0)
        export(scope, table, format=format, out=out, progress=progress, by=by)
    elif printout.kind == "snapshot":
        thaw(freeze(scope, arguments["freeze_as"], progress=progress, by=by))
    else:
        _write_documents(printout, out, progress, by)


@making_cycles()
def _write_documents(printout: Printout, out: BinaryIO, progress: Progress, by: Actor) -> None:
    scope, arguments = scope_of(printout), printout.job.arguments
    if (wanted := printout.sharing) is not None:
        sharing = Sharing(**wanted | {"details": tuple(wanted["details"])})
        write_bundle(scope, sharing, out=out, progress=progress, by=by)
    elif "report" in arguments:
        out.write(report_file(scope, arguments["report"], by=by))
    else:
        with zipfile.ZipFile(out, "w") as archive:
            for name, content in report_files(scope, with_figures=False, progress=progress, by=by):
                archive.writestr(name, content)


def file_of(printout: Printout, name: str, *, by: Actor) -> BinaryIO | bytes:
    """`report.html` or `report.docx`; or, opened, a bundle's `bundle.zip` or a table's file."""
    scope_of(printout).results(by=by)
    if not printout.state:
        raise ConflictError(f"This {printout.kind} is not ready.")
    if name == printout.file or (name, printout.kind) == ("bundle.zip", "bundle"):
        return _opened(printout)
    if name not in ("report.html", "report.docx") or printout.job.arguments:
        raise InputError(f'This {printout.kind} has no file "{name}".')
    with _opened(printout) as file, zipfile.ZipFile(file) as archive:
        return archive.read(name)


def _opened(printout: Printout) -> BinaryIO:
    try:
        return printout.path.open("rb")
    except FileNotFoundError:  # a backup does not hold it
        raise ConflictError(f"This {printout.kind} is no longer kept. Make it again.") from None


def is_outdated(printout: Printout) -> bool:
    return bool(printout.state) and printout.state != _state(scope_of(printout))


def _state(scope: Scope) -> str:
    """The audit log stands for all that a lead can change, such as norms and comparisons."""
    entries = scope.study.audit.exclude(action__in=_CHANGING_NOTHING).values_list("pk", flat=True)
    last = None if scope.snapshot else entries.first()
    return hashlib.sha256(repr([last, scope.state()]).encode()).hexdigest()


def _oldest_kept() -> datetime:
    return timezone.now() - KEPT_FOR


def discard_old_printouts() -> None:
    Job.objects.filter(kind__in=(JOB_KIND, _REPORT_KIND), ended_at__lt=_oldest_kept()).delete()
    clear_printout_files()
