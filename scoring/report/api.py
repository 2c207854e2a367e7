"""The report, the bundle and snapshots in the API."""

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
from scoring.report import chapters
from scoring.report.bundle import REPORT_FORMATS, report_file, write_bundle
from scoring.report.forms import asked_sharing
from scoring.results.addresses import FROZEN, TEST, asked_scope, deletes, file_reply
from scoring.results.exports import filename
from scoring.results.snapshots import LONGEST_NAME, Scope
from tomlab.core.schemas import Body, Name
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.web.api import A_FILE, respond
from tomlab.web.downloads import attachment


class NewSnapshot(Body):
    name: Name = Field(max_length=LONGEST_NAME)
    test: int | None = Field(default=None, description="Default: all tests.")


class SnapshotInfo(Body):
    id: int
    name: str
    at: datetime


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
        return attachment(
            lambda out: write_bundle(scope, sharing, out=out, by=self.actor),
            filename=filename(scope, "bundle.zip"),
            content_type="application/zip",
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
        made = chapters.freeze(Scope(self.study, test), sent.name, by=self.actor)
        return respond(SnapshotInfo.model_validate(made), 201)


class SnapshotDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, snapshot: int, **route: Any) -> Response:
        chapters.delete_snapshot(
            get_object_or_404(self.study.snapshots, pk=snapshot), by=self.actor
        )
        return Response(status=204)
