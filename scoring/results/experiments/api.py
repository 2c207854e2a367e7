"""The API for an experiment's results. All but the power simulation are 403 while you are blind."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.definitions.experiments import version_count
from runs.experiments.revisions import experiment_in
from scoring.results.addresses import FROZEN, figure_reply, scope_of
from scoring.results.experiments import figures
from scoring.results.experiments.analysis import asked_analysis, cautions
from scoring.results.experiments.power import Assumptions, default_assumptions, suggest_samples
from scoring.results.experiments.tables import TABLES, download, records
from tomlab.core.figures import FORMATS as FIGURE_FORMATS
from tomlab.core.schemas import parse
from tomlab.labs.access import StudyApiView
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE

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
        tables = {name: TABLES[name] for name in _IN_RESULTS}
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
                **{name: records(analysis, name) for name in _IN_RESULTS},
                "cautions": {one.group.name: cautions(analysis, one) for one in analysis.groups},
                "figures": list(figures.experiment_charts(analysis)),
            }
        )


class ExperimentTable(StudyApiView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(TABLES)),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            *_CHOICES,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, test: int, table: str, **route: Any) -> FileResponse:
        """One of an experiment's tables as a file."""
        scope, format = scope_of(request, self.study, test), request.GET.get("format", "csv")
        analysis = asked_analysis(request, scope)
        return download(scope, analysis, table, format=format, by=self.actor)


class ExperimentFigure(StudyApiView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("format", str, enum=list(FIGURE_FORMATS), default="svg"),
            *_CHOICES,
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, test: int, figure: str, **route: Any) -> HttpResponse:
        """One of the figures that the experiment's results name."""
        scope = scope_of(request, self.study, test)
        chart = figures.find_chart(asked_analysis(request, scope), figure)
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
