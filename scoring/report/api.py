"""The report, the bundle, tables as files and snapshots in the API."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.models import Snapshot
from scoring.report import chapters, printouts
from scoring.report.bundle import REPORT_FORMATS, report_file, write_bundle
from scoring.report.forms import asked_sharing
from scoring.results import exports
from scoring.results.addresses import FROZEN, TEST, asked_scope, deletes, file_reply
from scoring.results.exports import filename
from scoring.results.snapshots import LONGEST_NAME, Scope
from tomlab.core.schemas import Body, Name
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE, respond
from tomlab.web.downloads import attachment


class NewSnapshot(Body):
    name: Name = Field(max_length=LONGEST_NAME)
    test: int | None = Field(default=None, description="Default: all tests.")


class SnapshotInfo(Body):
    id: int
    name: str
    at: datetime


class TableExport(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter(
                "table", str, OpenApiParameter.PATH, enum=list(exports.descriptions())
            ),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            TEST,
            FROZEN,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, table: str, **route: Any) -> FileResponse:
        """A whole table as a file. 403 while you are blind to one of the tests."""
        scope, format = asked_scope(request, self.study), request.GET.get("format", "csv")
        if printouts.is_slow_export(scope, table, format):
            file = printouts.awaited_file(scope, file=f"{table}.{format}", by=self.actor)
            name, kind = filename(scope, f"{table}.{format}"), FORMATS[format]
            return FileResponse(file, as_attachment=True, filename=name, content_type=kind)
        return exports.download(scope, table, format=format, by=self.actor)


class ReportFile(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter("format", str, enum=list(REPORT_FORMATS), default="html"),
            TEST,
            FROZEN,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, **route: Any) -> HttpResponse:
        """Methods, tables, sentences and figures in one file."""
        scope, format = asked_scope(request, self.study), request.GET.get("format", "html")
        if format in REPORT_FORMATS and printouts.is_large(scope):
            with printouts.awaited_file(scope, report=format, by=self.actor) as file:
                content = file.read()
        else:
            content = report_file(scope, format, by=self.actor)
        return file_reply(content, REPORT_FORMATS[format], filename(scope, f"report.{format}"))


class Bundle(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter(
                "with",
                str,
                many=True,
                enum=["stories", "answers"],
                description="By default it holds the stories, but not people's answers.",
            ),
            OpenApiParameter("without", str, many=True, enum=["stories", "answers"]),
            OpenApiParameter(
                "detail", str, many=True, description="A participants' factor to put in."
            ),
            TEST,
            FROZEN,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, **route: Any) -> FileResponse:
        """A zip file for an open-science repository, without participants' ids."""
        scope, sharing = asked_scope(request, self.study), asked_sharing(request.GET)
        name, kind = filename(scope, "bundle.zip"), "application/zip"
        if printouts.is_large(scope):
            file = printouts.awaited_file(scope, sharing, by=self.actor)
            return FileResponse(file, as_attachment=True, filename=name, content_type=kind)
        return attachment(
            lambda out: write_bundle(scope, sharing, out=out, by=self.actor),
            filename=name,
            content_type=kind,
        )


@extend_schema(tags=["results"])
class Snapshots(StudyListView):
    """Frozen results. Pass one's id as `frozen` to have its numbers and files again."""

    item = SnapshotInfo

    def get_queryset(self) -> QuerySet[Snapshot]:
        return self.study.snapshots.all()

    @extend_schema(request=NewSnapshot, responses={201: SnapshotInfo})
    def post(self, request: Request, **route: Any) -> Response:
        sent = self.body(NewSnapshot)
        test = None if sent.test is None else get_object_or_404(self.study.tests, pk=sent.test)
        scope, name = Scope(self.study, test), chapters.checked_name(self.study, sent.name)
        if printouts.is_large(scope):
            printouts.awaited_file(scope, freeze_as=name, by=self.actor).close()
            made = self.study.snapshots.get(name=name)
        else:
            made = chapters.freeze(scope, name, by=self.actor)
        return respond(SnapshotInfo.model_validate(made), 201)


class SnapshotDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, snapshot: int, **route: Any) -> Response:
        chapters.delete_snapshot(
            get_object_or_404(self.study.snapshots, pk=snapshot), by=self.actor
        )
        return Response(status=204)
