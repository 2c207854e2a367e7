from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Test
from scoring.results import excluding, exporting
from scoring.results.models import Exclusion
from scoring.results.tables import TABLES
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.models import Study
from tomlab.tables import FORMATS

_TEST = OpenApiParameter("test", int, description="A test's id. Default: all tests.")


def _chosen_test(request: Request, study: Study) -> Test | None:
    if "test" not in request.query_params:
        return None
    tests = {str(test.pk): test for test in study.tests.all()}
    if request.query_params["test"] not in tests:
        raise InputError(f"test: give the id of one of this study's tests: {', '.join(tests)}.")
    return tests[request.query_params["test"]]


class TotalSerializer(serializers.Serializer):
    test = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    run = serializers.IntegerField()
    sitting = serializers.CharField()
    language = serializers.CharField()
    scale = serializers.CharField()
    points = serializers.FloatField()
    maximum = serializers.IntegerField()
    complete = serializers.BooleanField()
    imported = serializers.BooleanField()


@extend_schema(tags=["results"], parameters=[_TEST])
class Totals(StudyListView):
    """A total for each sitting and scale. 403 while you are blind to one of the tests."""

    serializer_class = TotalSerializer

    def get_queryset(self) -> Any:
        table, test = TABLES["totals"], _chosen_test(self.request, self.study)
        tests = [test] if test else list(self.study.tests.all())
        rows = exporting.table_rows(table, tests, by=self.actor)
        return [dict(zip(table.columns, row, strict=True)) for row in rows]


class Export(StudyApiView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # it may be asked for CSV

    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(TABLES)),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            _TEST,
        ],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, table: str, **route: Any) -> FileResponse:
        """A whole table as a file. 403 while you are blind to one of the tests."""
        format, test = request.query_params.get("format", "csv"), _chosen_test(request, self.study)
        return exporting.download(self.study, table, format=format, test=test, by=self.actor)


class ExclusionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    target = serializers.CharField(read_only=True)
    kind = serializers.ChoiceField(excluding.TARGETS, write_only=True)
    target_id = serializers.IntegerField(
        write_only=True, help_text="Of that story, question or sitting."
    )
    reason = serializers.CharField(max_length=1000)


@extend_schema(tags=["results"])
class Exclusions(StudyListView):
    """What is left out of a test's totals."""

    serializer_class = ExclusionSerializer

    def get_queryset(self) -> QuerySet[Exclusion]:
        test = get_object_or_404(self.study.tests, pk=self.kwargs["test"])
        return test.exclusions.filter(lifted_at=None)

    @extend_schema(responses={201: ExclusionSerializer})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner, sent = get_object_or_404(self.study.tests, pk=test), self.sent()
        target = excluding.find_target(owner, sent["kind"], sent["target_id"])
        made = excluding.exclude(owner, target, reason=sent["reason"], by=self.actor)
        return Response(ExclusionSerializer(made).data, status=201)


class ExclusionDetail(StudyApiView):
    @extend_schema(tags=["results"], request=None, responses={204: None})
    def delete(self, request: Request, test: int, exclusion: int, **route: Any) -> Response:
        """Count it again."""
        lifted = get_object_or_404(Exclusion, pk=exclusion, test=test, test__study=self.study)
        excluding.lift_exclusion(lifted, by=self.actor)
        return Response(status=204)
