"""The API for whole studies, the log's export and backups."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import permissions, serializers
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.backups import archive, backups, transfers
from tomlab.jobs.control import cancel_job
from tomlab.jobs.models import Job
from tomlab.labs import audit, views
from tomlab.labs.access import StudyApiView, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.web.api import A_FILE
from tomlab.web.pages import AnyAccept

_STUDIES, _BACKUPS = ["studies"], ["backups"]


class TransferSerializer(serializers.ModelSerializer):
    study = serializers.CharField(
        source="details.slug", default=None, allow_null=True, help_text="Once it is imported."
    )
    backup = serializers.CharField(
        source="details.backup", default=None, allow_null=True, help_text="Once it is made."
    )

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "done", "total", "message", "study", "backup"]


class StudyImportSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField(max_length=200, default="", allow_blank=True)


class ArchiveSerializer(serializers.Serializer):
    archived = serializers.BooleanField()


class StudyDeletionSerializer(serializers.Serializer):
    confirmation = serializers.CharField(help_text="The study's slug.")


class LogQuerySerializer(serializers.Serializer):
    format = serializers.ChoiceField(audit.LOG_FORMATS, default="csv")
    user = serializers.CharField(required=False, help_text="A username, :command or :participant.")
    action = serializers.CharField(required=False, help_text="Any part of one.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class BackupSerializer(serializers.Serializer):
    name = serializers.CharField()
    occasion = serializers.CharField(help_text=", ".join(backups.OCCASIONS))
    made_at = serializers.DateTimeField()
    size = serializers.IntegerField(help_text="In bytes.")


@extend_schema(
    tags=_STUDIES,
    parameters=[OpenApiParameter("panel_ids", str, enum=["yes"], description="Put them in.")],
    responses=A_FILE,
)
class StudyFile(StudyApiView):
    """The whole study, as a file that another installation can import."""

    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        return transfers.study_file(self.study, request.GET, by=self.actor)


@extend_schema(tags=_STUDIES, responses={202: TransferSerializer})
class StudyImports(GenericAPIView):
    """Start importing a study file. The same file under the same name is imported once."""

    serializer_class = StudyImportSerializer
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        sent = self.get_serializer(data=request.data)
        sent.is_valid(raise_exception=True)
        file, name = sent.validated_data["file"], sent.validated_data["name"]
        job = transfers.start_import(file, file.name, name=name, by=actor_of(request))
        return Response(TransferSerializer(job).data, status=202)


@extend_schema(tags=_STUDIES)
class Archive(StudyApiView):
    """Whether the study is archived, and so read-only."""

    serializer_class = ArchiveSerializer

    def get(self, request: Request, **route: Any) -> Response:
        return Response({"archived": self.study.archived_at is not None})

    @when_archived("open")
    def put(self, request: Request, **route: Any) -> Response:
        change = archive.archive_study if self.sent()["archived"] else archive.unarchive_study
        change(self.study, by=self.actor)
        return self.get(request)


@extend_schema(tags=_STUDIES, responses={204: None})
class StudyDeletion(StudyApiView):
    """Delete the study with all that it holds. This cannot be undone."""

    serializer_class = StudyDeletionSerializer

    @when_archived("open")
    def post(self, request: Request, **route: Any) -> Response:
        archive.delete_study(self.study, **self.sent(), by=self.actor)
        return Response(status=204)


@extend_schema(tags=_STUDIES, parameters=[LogQuerySerializer], responses=A_FILE)
class LogFile(StudyApiView):
    """The study's log as a table, oldest first."""

    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        asked = LogQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        format = (filters := dict(asked.validated_data)).pop("format")
        entries = audit.filtered(audit.entries_of(self.study), **filters)
        return views.log_file(entries, self.study, format, self.actor)


@extend_schema(tags=_BACKUPS)
class Transfer(GenericAPIView):
    """How a backup or an import of yours stands. DELETE cancels it."""

    serializer_class = TransferSerializer

    def get(self, request: Request, transfer: int) -> Response:
        return Response(TransferSerializer(self._job(transfer)).data)

    def delete(self, request: Request, transfer: int) -> Response:
        cancel_job(self._job(transfer), by=actor_of(request))
        return Response(status=204)

    def _job(self, pk: int) -> Job:
        return get_object_or_404(transfers.transfers_of(user_of(self.request)), pk=pk)


class _IsAdmin(permissions.BasePermission):
    message = "Only a site administrator can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return bool(getattr(request.user, "is_admin", False))


@extend_schema(tags=_BACKUPS)
class Backups(GenericAPIView):
    """The backups on the server, newest first. POST starts another."""

    permission_classes = [_IsAdmin]
    serializer_class = BackupSerializer

    @extend_schema(operation_id="backups_list", responses=BackupSerializer(many=True))
    def get(self, request: Request) -> Response:
        stored: Any = backups.stored_backups()  # a list is paged like a queryset
        page: Any = self.paginate_queryset(stored)
        return self.get_paginated_response(BackupSerializer(page, many=True).data)

    @extend_schema(request=None, responses={202: TransferSerializer})
    def post(self, request: Request) -> Response:
        job = transfers.start_backup(by=actor_of(request))
        return Response(TransferSerializer(job).data, status=202)


@extend_schema(tags=_BACKUPS)
class OneBackup(GenericAPIView):
    """Download a backup, or delete it."""

    content_negotiation_class = AnyAccept
    permission_classes = [_IsAdmin]

    @extend_schema(responses=A_FILE)
    def get(self, request: Request, backup: str) -> HttpResponseBase:
        return transfers.backup_file(backup, by=actor_of(request))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, backup: str) -> Response:
        backups.delete_backup(transfers.find_backup(backup), by=actor_of(request))
        return Response(status=204)
