"""The API for whole studies, the log's export and backups."""

from datetime import date, datetime
from typing import Any, cast

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.backups import archive, backups, transfers
from tomlab.core.schemas import Body, File, Name, Text
from tomlab.jobs.control import cancel_job
from tomlab.jobs.models import Job
from tomlab.labs import audit, views
from tomlab.labs.access import IsAdmin, StudyApiView, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.web.api import A_FILE, ApiView, ListView, respond

_STUDIES, _BACKUPS = ["studies"], ["backups"]


class TransferState(Body):
    id: int
    kind: str
    state: str
    done: int
    total: int
    message: str
    study: str | None = Field(description="Once it is imported.")
    backup: str | None = Field(description="Once it is made.")


class StudyImport(Body):
    file: File
    name: Text = Field(default="", max_length=200)


class ArchiveState(Body):
    archived: bool


class DeletionBody(Body):
    confirmation: Name = Field(description="The study's slug.")


class LogQuery(Body):
    format: audit.LogFormat = "csv"
    user: Text = Field(default="", description="A username, :command or :participant.")
    action: Text = Field(default="", description="Any part of one.")
    since: date | None = None
    until: date | None = None


class BackupFacts(Body):
    name: str
    occasion: str = Field(description=", ".join(backups.OCCASIONS))
    made_at: datetime
    size: int = Field(description="In bytes.")


def _state_of(job: Job, status: int = 200) -> Response:
    made = {"study": job.details.get("slug"), "backup": job.details.get("backup")}
    own = {name: getattr(job, name) for name in TransferState.model_fields.keys() - made.keys()}
    return respond(TransferState(**own, **made), status)


@extend_schema(
    tags=_STUDIES,
    parameters=[OpenApiParameter("panel_ids", str, enum=["yes"], description="Put them in.")],
    responses=A_FILE,
)
class StudyFile(StudyApiView):
    """The whole study, as a file that another installation can import."""

    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        return transfers.study_file(self.study, request.GET, by=self.actor)


@extend_schema(tags=_STUDIES, request=StudyImport, responses={202: TransferState})
class StudyImports(ApiView):
    """Start importing a study file. The same file under the same name is imported once."""

    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        sent, by = self.body(StudyImport), actor_of(request)
        job = transfers.start_import(sent.file, sent.file.name or "", name=sent.name, by=by)
        return _state_of(job, 202)


@extend_schema(tags=_STUDIES, request=ArchiveState, responses=ArchiveState)
class Archive(StudyApiView):
    """Whether the study is archived, and so read-only."""

    def get(self, request: Request, **route: Any) -> Response:
        return Response({"archived": self.study.archived_at is not None})

    @when_archived("open")
    def put(self, request: Request, **route: Any) -> Response:
        change = (
            archive.archive_study if self.body(ArchiveState).archived else archive.unarchive_study
        )
        change(self.study, by=self.actor)
        return self.get(request)


@extend_schema(tags=_STUDIES, request=DeletionBody, responses={204: None})
class StudyDeletion(StudyApiView):
    """Delete the study with all that it holds. This cannot be undone."""

    @when_archived("open")
    def post(self, request: Request, **route: Any) -> Response:
        archive.delete_study(self.study, **dict(self.body(DeletionBody)), by=self.actor)
        return Response(status=204)


@extend_schema(tags=_STUDIES, parameters=[cast(Any, LogQuery)], responses=A_FILE)
class LogFile(StudyApiView):
    """The study's log as a table, oldest first."""

    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        filters = dict(self.query(LogQuery))
        format = filters.pop("format")
        entries = audit.filtered(audit.entries_of(self.study), **filters)
        return views.log_file(entries, self.study, format, self.actor)


@extend_schema(tags=_BACKUPS)
class Transfer(ApiView):
    """How a backup or an import of yours stands. DELETE cancels it."""

    @extend_schema(responses=TransferState)
    def get(self, request: Request, transfer: int) -> Response:
        return _state_of(self._job(transfer))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, transfer: int) -> Response:
        cancel_job(self._job(transfer), by=actor_of(request))
        return Response(status=204)

    def _job(self, pk: int) -> Job:
        return get_object_or_404(transfers.transfers_of(user_of(self.request)), pk=pk)


@extend_schema(tags=_BACKUPS)
class Backups(ListView):
    """The backups on the server, newest first. POST starts another."""

    permission_classes = [IsAdmin]
    item = BackupFacts

    def get_queryset(self) -> Any:
        return backups.stored_backups()

    @extend_schema(request=None, responses={202: TransferState})
    def post(self, request: Request) -> Response:
        job = transfers.start_backup(by=actor_of(request))
        return _state_of(job, 202)


@extend_schema(tags=_BACKUPS)
class OneBackup(ApiView):
    """Download a backup, or delete it."""

    permission_classes = [IsAdmin]

    @extend_schema(responses=A_FILE)
    def get(self, request: Request, backup: str) -> HttpResponseBase:
        return transfers.backup_file(backup, by=actor_of(request))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, backup: str) -> Response:
        backups.delete_backup(transfers.find_backup(backup), by=actor_of(request))
        return Response(status=204)
