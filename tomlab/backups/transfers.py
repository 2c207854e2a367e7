"""Backups and study files that go in and out by the browser or the API."""

import shutil
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, Http404, QueryDict

from tomlab.backups import backups, study_files
from tomlab.backups.format import open_to_read
from tomlab.core.files import written_whole
from tomlab.jobs.control import start_job
from tomlab.jobs.leases import Lease, LeaseLost
from tomlab.jobs.models import ACTIVE, Job
from tomlab.jobs.progress import reporting
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User
from tomlab.labs.studies import checked_name
from tomlab.web.downloads import attachment

BACKUP, IMPORT = "backup", "import-study"
_LEFT_OVER_AFTER = timedelta(days=1)

_ZIP = "application/zip"


def transfers_of(user: User) -> QuerySet[Job]:
    return Job.objects.filter(study=None, created_by=user, kind__in=(BACKUP, IMPORT))


def _actor(job: Job) -> Actor:
    return Actor(job.created_by, job.arguments["via"])


@transaction.atomic
def start_backup(*, by: Actor) -> Job:
    """Or return the one that this administrator has under way."""
    own = Job.objects.filter(study=None, kind=BACKUP, created_by=by.user, state__in=ACTIVE)
    return own.first() or start_job(
        study=None, kind=BACKUP, arguments={"via": by.via}, lane=BACKUP, by=by
    )


def make_backup(lease: Lease) -> None:
    if lease.job.study_id:  # it came in a study's file
        return
    path = backups.new_path("requested", str(lease.job.pk))
    with reporting(lease) as progress:
        backups.back_up(path, by=_actor(lease.job), progress=progress)
    backups.prune(path)
    lease.report(lease.job.total, backup=path.name)


def _waiting_files() -> Path:
    return Path(settings.DATA_DIR, "imports")


def start_import(file: IO[bytes], filename: str, *, name: str = "", by: Actor) -> Job:
    name = name.strip() and checked_name(name)
    study_files.checked_study_file(file, filename)
    _waiting_files().mkdir(exist_ok=True)
    file.seek(0)
    with written_whole(path := _waiting_files() / uuid.uuid4().hex) as out:
        shutil.copyfileobj(file, out)
    arguments = {"via": by.via, "file": path.name, "filename": filename, "name": name}
    return start_job(study=None, kind=IMPORT, arguments=arguments, lane=IMPORT, by=by)


def import_waiting_file(lease: Lease) -> None:
    job, given = lease.job, lease.job.arguments
    if job.study_id or "slug" in job.details:
        return
    path = _waiting_files() / given["file"]
    try:
        with open_to_read(path) as file, reporting(lease) as progress:
            study, is_new = study_files.import_study(
                file, given["filename"], name=given["name"], progress=progress, by=_actor(job)
            )
        lease.report(job.total, slug=study.slug, is_new=is_new)
    except LeaseLost:
        raise  # it goes on after a restart, or else `clear_leftovers` takes its file
    except Exception:
        path.unlink(missing_ok=True)
        raise
    path.unlink(missing_ok=True)


def clear_leftovers() -> None:
    """Files of cancelled imports, and what a killed process was writing. They hold answers."""
    active = Job.objects.filter(study=None, kind=IMPORT, state__in=ACTIVE)
    needed = {arguments["file"] for arguments in active.values_list("arguments", flat=True)}
    for path in _waiting_files().glob("*"):
        if path.name not in needed and _is_older(path, timedelta(minutes=1)):
            path.unlink(missing_ok=True)
    for path in backups.folder().glob(".*.part"):
        if _is_older(path, _LEFT_OVER_AFTER):
            path.unlink(missing_ok=True)
    for path in Path(settings.DATA_DIR).glob("scratch-*"):
        if _is_older(path, _LEFT_OVER_AFTER):
            shutil.rmtree(path, ignore_errors=True)


def _is_older(path: Path, age: timedelta) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime > age.total_seconds()
    return False


def study_file(study: Study, query: QueryDict, *, by: Actor) -> FileResponse:
    wanted = query.get("panel_ids") == "yes"
    return attachment(
        lambda out: study_files.export_study(study, out, with_panel_ids=wanted, by=by),
        filename=study_files.filename(study),
        content_type=_ZIP,
    )


def find_backup(name: str) -> backups.StoredBackup:
    for backup in backups.stored_backups():
        if backup.name == name:
            return backup
    raise Http404("There is no such backup. Newer ones may have taken its place.")


def backup_file(name: str, *, by: Actor) -> FileResponse:
    file = find_backup(name).path.open("rb")
    record(by, "downloaded a backup", file=name)
    return FileResponse(file, as_attachment=True, filename=name, content_type=_ZIP)
