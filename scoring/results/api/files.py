"""Tables, figures, the report and the bundle. Each is 403 while you are blind to its tests."""

from typing import Any

from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from scoring.results import addressing, exporting
from scoring.results.api.asking import FROZEN, SPLIT, TEST, asked_scope
from scoring.results.figures.charts import find_chart
from scoring.results.report.publishing import REPORT_FORMATS
from tomlab import figures
from tomlab.labs.access import StudyApiView
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE


class Export(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter(
                "table", str, OpenApiParameter.PATH, enum=list(exporting.descriptions())
            ),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            *(TEST, FROZEN),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, table: str, **route: Any) -> FileResponse:
        """A whole table as a file. 403 while you are blind to one of the tests."""
        scope, format = asked_scope(request, self.study), request.GET.get("format", "csv")
        return exporting.download(scope, table, format=format, by=self.actor)


class Figure(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter("format", str, enum=list(figures.FORMATS), default="svg"),
            *SPLIT,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, test: int, figure: str, **route: Any) -> HttpResponse:
        """One of the figures that the test's results name."""
        scope = addressing.scope_of(request, self.study, test)
        split = addressing.asked_split(request, addressing.dataset_of(request, scope))
        chart = find_chart(split, figure)
        return addressing.figure_reply(scope, chart, request.GET.get("format", "svg"))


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
        return addressing.report_reply(request, scope, request.GET.get("format", "html"))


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
        return addressing.bundle_reply(request, asked_scope(request, self.study))
