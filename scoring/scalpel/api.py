"""The API for an experiment's results. All but the power simulation are 403 while you are blind."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.variants.expanding import version_count
from runs.variants.finding import experiment_in
from scoring.results.addressing import figure_reply, scope_of
from scoring.results.api.asking import FROZEN
from scoring.scalpel import charts, exporting
from scoring.scalpel.addressing import asked_analysis
from scoring.scalpel.cautioning import cautions
from scoring.scalpel.power import Assumptions, default_assumptions, suggest_samples
from tomlab import figures
from tomlab.labs.access import StudyApiView
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE
from tomlab.web.bodies import parse

_TAGS = ["experiments"]
_CHOICES = [
    OpenApiParameter("reference", str, default="original", description="A modification's name."),
    OpenApiParameter("question", str, description="A question's id. Default: the first."),
    OpenApiParameter(
        "by", str, many=True, description="Default: the source, and what sets its runs apart."
    ),
    FROZEN,
]
_IN_RESULTS = ("accuracy", "scenarios", "models")


class ExperimentResultsSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        tables = {name: exporting.TABLES[name] for name in _IN_RESULTS}
        return {
            **{
                name: serializers.ListField(
                    child=serializers.DictField(),
                    help_text=f"Each has: group, question_id, {', '.join(table.columns)}.",
                )
                for name, table in tables.items()
            },
            "cautions": serializers.DictField(
                child=serializers.ListField(child=serializers.CharField()), help_text="By group."
            ),
            "figures": serializers.ListField(child=serializers.CharField()),
        }


class PowerPointSerializer(serializers.Serializer):
    samples = serializers.IntegerField(help_text="Of each scenario under each modification.")
    repetitions = serializers.IntegerField()
    power = serializers.FloatField()


class PowerSerializer(serializers.Serializer):
    curve = PowerPointSerializer(many=True)
    enough = PowerPointSerializer(allow_null=True)


class ExperimentResults(StudyApiView):
    @extend_schema(tags=_TAGS, parameters=_CHOICES, responses=ExperimentResultsSerializer)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Accuracy by modification and by scenario, and the mixed models."""
        analysis = asked_analysis(request, scope_of(request, self.study, test))
        return Response(
            {
                **{name: exporting.records(analysis, name) for name in _IN_RESULTS},
                "cautions": {one.group.name: cautions(analysis, one) for one in analysis.groups},
                "figures": list(charts.charts_of(analysis)),
            }
        )


class ExperimentTable(StudyApiView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(exporting.TABLES)),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            *_CHOICES,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, test: int, table: str, **route: Any) -> FileResponse:
        """One of an experiment's tables as a file."""
        scope, format = scope_of(request, self.study, test), request.GET.get("format", "csv")
        analysis = asked_analysis(request, scope)
        return exporting.download(scope, analysis, table, format=format, by=self.actor)


class ExperimentFigure(StudyApiView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("format", str, enum=list(figures.FORMATS), default="svg"),
            *_CHOICES,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, test: int, figure: str, **route: Any) -> HttpResponse:
        """One of the figures that the experiment's results name."""
        scope = scope_of(request, self.study, test)
        chart = charts.find_chart(asked_analysis(request, scope), figure)
        return figure_reply(scope, chart, request.GET.get("format", "svg"))


class ExperimentPower(StudyApiView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter(name, float, description=field.description or "")
            for name, field in Assumptions.model_fields.items()
        ],
        responses=PowerSerializer,
    )
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """The simulated power at several numbers of samples, and the fewest that are enough."""
        _, experiment = experiment_in(self.study, test)
        assumed = parse(Assumptions, dict(default_assumptions(experiment)) | request.GET.dict())
        return Response(asdict(suggest_samples(assumed, version_count(experiment))))
