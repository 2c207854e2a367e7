"""Totals, descriptives and comparisons. Each is 403 while you are blind to its tests."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.results.addressing import asked_design, asked_split, dataset_of, scope_of
from scoring.results.analysis import summarising
from scoring.results.analysis.caveats import caveats
from scoring.results.analysis.comparing import METHODS, find
from scoring.results.analysis.designs import PAIRINGS, REPETITIONS
from scoring.results.analysis.grouping import factors_of
from scoring.results.analysis.summarising import Breakdown, Tally
from scoring.results.analysis.tabulating import norms_for
from scoring.results.api.asking import FROZEN, SPLIT, TEST
from scoring.results.api.rows import RowsView, column_filters
from scoring.results.figures.charts import charts_of
from tomlab.labs.access import StudyApiView


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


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


@extend_schema(
    tags=["results"],
    parameters=[
        *(TEST, FROZEN),
        *column_filters(("source", "run", "sitting", "language", "scale", "complete")),
    ],
    responses=TotalSerializer(many=True),
)
class Totals(RowsView):
    """A total for each sitting and scale. 403 while you are blind to one of the tests."""

    serializer_class = TotalSerializer

    def get(self, request: Request, **route: Any) -> Response:
        return self.page_of("totals")


class GroupResultSerializer(serializers.Serializer):
    group = serializers.CharField()
    levels = _texts()
    incomplete = serializers.IntegerField()
    maxima = serializers.ListField(child=serializers.IntegerField())
    points = serializers.DictField(help_text="n, mean, sd, median, minimum, maximum, se, low, high")
    percent = serializers.DictField(help_text="The same, of each sitting's share of its maximum.")


class ResultsSerializer(serializers.Serializer):
    scale = serializers.CharField()
    by = _texts()
    groups = GroupResultSerializer(many=True)
    stories = serializers.DictField(child=GroupResultSerializer(many=True))
    tags = serializers.DictField(
        child=serializers.DictField(child=GroupResultSerializer(many=True))
    )
    norms = serializers.ListField(child=serializers.DictField())
    caveats = _texts()
    scales = _texts(help_text="All that can be asked for.")
    factors = _texts(help_text="Those worth splitting by.")
    figures = _texts()


def _group(tally: Tally) -> dict[str, Any]:
    group = {"group": tally.group.name, "levels": tally.group.levels}
    counts = {"incomplete": tally.incomplete, "maxima": tally.maxima}
    return {**group, **counts, "points": asdict(tally.points), "percent": asdict(tally.percent)}


def _groups(breakdown: Breakdown) -> dict[str, list[dict[str, Any]]]:
    return {key: list(map(_group, tallies)) for key, tallies in breakdown.items()}


class Results(StudyApiView):
    serializer_class = ResultsSerializer

    @extend_schema(tags=["results"], parameters=SPLIT)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Each group's statistics on one scale, and on its stories and tags."""
        split = asked_split(request, dataset_of(request, scope_of(request, self.study, test)))
        found = {
            "scale": split.scale.name,
            "by": split.by,
            "groups": list(map(_group, summarising.tallies(split))),
            "stories": _groups(summarising.by_story(split)),
            "tags": {t: _groups(summarising.by_tag(split, t)) for t in summarising.tags_of(split)},
            "norms": list(map(asdict, norms_for(split))),
            "caveats": caveats(split),
            "scales": list(split.dataset.scales),
            "factors": factors_of(split.dataset),
            "figures": [chart.name for chart in charts_of(split)],
        }
        return Response(ResultsSerializer(found).data)


class FindingSerializer(serializers.Serializer):
    method = serializers.CharField(help_text="Empty if no test fits.")
    unit = serializers.CharField()
    reason = serializers.CharField()
    sentences = _texts()
    warnings = _texts()
    comparison = serializers.JSONField(allow_null=True, help_text="As `tomlab compare --json`.")
    model = serializers.JSONField(allow_null=True, help_text="As `tomlab mixed-model --json`.")


class Compare(StudyApiView):
    serializer_class = FindingSerializer

    @extend_schema(
        tags=["results"],
        parameters=[
            *SPLIT,
            OpenApiParameter("sources", str, many=True, description="Default: all."),
            OpenApiParameter("repetitions", str, enum=list(REPETITIONS), default="auto"),
            OpenApiParameter("pairing", str, enum=list(filter(None, PAIRINGS))),
            OpenApiParameter(
                "method", str, enum=list(METHODS), description="Default: as proposed."
            ),
            OpenApiParameter(
                "reference", str, description="The mixed model's reference condition."
            ),
        ],
    )
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Check the assumptions, propose a test and run it."""
        dataset = dataset_of(request, scope_of(request, self.study, test))
        found = find(dataset, asked_design(request.GET))
        results = {"comparison": found.comparison, "model": found.model}
        plain = {name: asdict(result) if result else None for name, result in results.items()}
        return Response(FindingSerializer(vars(found) | plain).data)
