"""The report, the bundle and snapshots in the API."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.models import Snapshot
from scoring.report import accounts, views
from scoring.report.bundle import REPORT_FORMATS
from scoring.results.addresses import FROZEN, TEST, asked_scope, deletes
from scoring.results.api import SnapshotSerializer
from scoring.results.snapshots import Scope
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.web.api import A_FILE


class Report(StudyApiView):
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
        scope = asked_scope(request, self.study)
        return views.report_reply(request, scope, request.GET.get("format", "html"))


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
            *(TEST, FROZEN),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, **route: Any) -> FileResponse:
        """A zip file for an open-science repository, without participants' ids."""
        return views.bundle_reply(request, asked_scope(request, self.study))


@extend_schema(tags=["results"])
class Snapshots(StudyListView):
    """Frozen results. Pass one's id as `frozen` to have its numbers and files again."""

    serializer_class = SnapshotSerializer

    def get_queryset(self) -> QuerySet[Snapshot]:
        return self.study.snapshots.all()

    @extend_schema(responses={201: SnapshotSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        sent = self.sent()
        test = get_object_or_404(self.study.tests, pk=sent["test"]) if "test" in sent else None
        made = accounts.freeze(Scope(self.study, test), sent["name"], by=self.actor)
        return Response(SnapshotSerializer(made).data, status=201)


class SnapshotDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, snapshot: int, **route: Any) -> Response:
        accounts.delete_snapshot(
            get_object_or_404(self.study.snapshots, pk=snapshot), by=self.actor
        )
        return Response(status=204)
