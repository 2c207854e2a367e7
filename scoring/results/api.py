"""The results in the API. Each is 403 while you are blind to its tests."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Test
from runs.models.experiments import SCENARIO
from scoring.blinding.leads import require_sight
from scoring.models import Exclusion, OwnNorm, SavedComparison
from scoring.models.results import GROUNDS
from scoring.results import addresses, comparisons, exports, snapshots
from scoring.results.addresses import (
    FROZEN,
    SPLIT,
    TEST,
    asked_design,
    asked_scope,
    asked_split,
    dataset_of,
    deletes,
    scope_of,
)
from scoring.results.comparisons import METHODS, find
from scoring.results.dataset import (
    INSTRUMENTS,
    Norm,
    add_norm,
    instrument_of,
    name_instrument,
    remove_norm,
)
from scoring.results.descriptives import norms_for
from scoring.results.designs import PAIRINGS, REPETITIONS, checked_design
from scoring.results.figures import charts_of, find_chart
from scoring.results.groups import (
    Breakdown,
    Tally,
    by_story,
    by_tag,
    caveats,
    factors_of,
    tags_of,
    tallies,
)
from scoring.results.tables import TABLES, Row
from scoring.scores import exclusions
from tomlab.core import figures
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import record
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE, asked_filters

_COMMON_COLUMNS = (
    *("source", "run", "sitting", "language", "story_id", "question_id"),
    *("rater", "criterion", "scale"),
)


_PAGE_OF_ROWS = inline_serializer(
    "PageOfRows",
    {
        "count": serializers.IntegerField(),
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": serializers.ListField(child=serializers.DictField()),
    },
)

_NAMED_BY = {
    "story": ["story_id"],
    "question": ["story_id", "question_id"],
    "sitting": ["sitting"],
    "scenario": ["scenario"],
}


def column_filters(columns: Iterable[str]) -> list[OpenApiParameter]:
    meaning = "Only rows with this value. Repeat it for several."
    return [OpenApiParameter(column, str, many=True, description=meaning) for column in columns]


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


class RowsView(StudyApiView):
    def page_of(self, name: str) -> Response:
        table = TABLES[name]
        scope = asked_scope(self.request, self.study)
        editions = scope.editions(by=self.actor, need_sight=not table.blind)
        if "response" in table.columns:
            scope.note_answers_shown(with_scores="value" in table.columns, by=self.actor)
        asked = asked_filters(self.request, table.columns, others=("test", "frozen"))
        wanted = [(table.columns.index(column), set(given)) for column, given in asked.items()]
        rows: Any = [
            row
            for edition in editions
            for row in edition.rows(name)
            if all(_spelled(row[at]) in values for at, values in wanted)
        ]
        page: Iterable[Row] = self.paginate_queryset(rows) or ()
        return self.get_paginated_response([dict(zip(table.columns, r, strict=True)) for r in page])


class TableSerializer(serializers.Serializer):
    table = serializers.CharField()
    description = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())


@extend_schema(tags=["results"])
class Tables(StudyListView):
    """The tables whose rows can be had in pages, with their columns."""

    serializer_class = TableSerializer

    def get_queryset(self) -> Any:
        return [
            {"table": name, "description": table.description, "columns": table.columns}
            for name, table in TABLES.items()
        ]


class Rows(RowsView):
    @extend_schema(
        tags=["results"],
        operation_id="tables_rows",
        parameters=[
            OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(TABLES)),
            *(TEST, FROZEN, OpenApiParameter("page", int), OpenApiParameter("page_size", int)),
            *column_filters(_COMMON_COLUMNS),
        ],
        responses=_PAGE_OF_ROWS,
    )
    def get(self, request: Request, table: str, **route: Any) -> Response:
        """A table's rows. Any of its columns is a filter. 403 while you are blind to a test."""
        if table not in TABLES:
            raise InputError(f'There is no table "{table}". The tables are: {", ".join(TABLES)}.')
        reply = self.page_of(table)
        record(self.actor, "exported a table", self.study, table=table, format="json")
        return reply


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
            "groups": list(map(_group, tallies(split))),
            "stories": _groups(by_story(split)),
            "tags": {t: _groups(by_tag(split, t)) for t in tags_of(split)},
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


class ExclusionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    target = serializers.CharField(read_only=True)
    kind = serializers.ChoiceField(exclusions.TARGETS, write_only=True)
    story_id = serializers.CharField(
        write_only=True, required=False, help_text="For a story or a question."
    )
    question_id = serializers.CharField(write_only=True, required=False)
    sitting = serializers.IntegerField(write_only=True, required=False, help_text="Its `id`.")
    scenario = serializers.CharField(write_only=True, required=False)
    ground = serializers.ChoiceField(
        list(GROUNDS.items()), default="", allow_blank=True, help_text="The report prints it."
    )
    reason = serializers.CharField(
        max_length=1000,
        default="",
        allow_blank=True,
        help_text="A note, which is in no report or bundle. Give it, `ground` or both.",
    )


def _named_target(test: Test, sent: dict[str, Any]) -> exclusions.Target:
    kind = sent["kind"]
    names = _NAMED_BY[kind]
    if set(sent) - {"kind", "ground", "reason"} != set(names):
        raise InputError(f"Name a {kind} by {' and '.join(names)}, and by nothing else.")
    stories = test.stories.all()
    ids: Iterable[int]
    if kind == "sitting":
        ids = [sent["sitting"]]
    elif kind == "scenario":
        ids = (story.pk for story in stories if story.tags.get(SCENARIO) == sent["scenario"])
    elif kind == "story":
        ids = (story.pk for story in stories.filter(code=sent["story_id"]))
    else:
        asked = Question.objects.filter(story__test=test, story__code=sent["story_id"])
        ids = (question.pk for question in asked.filter(code=sent["question_id"]))
    return exclusions.find_target(test, kind, next(iter(ids), 0))


@extend_schema(tags=["results"])
class Exclusions(StudyListView):
    """What is left out of a test's totals."""

    serializer_class = ExclusionSerializer

    def get_queryset(self) -> QuerySet[Exclusion]:
        test = get_object_or_404(self.study.tests, pk=self.kwargs["test"])
        in_force = test.exclusions.filter(lifted_at=None)
        return in_force.select_related("story", "question__story", "sitting__run__source")

    @extend_schema(responses={201: ExclusionSerializer})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner, sent = get_object_or_404(self.study.tests, pk=test), self.sent()
        target = _named_target(owner, sent)
        made = exclusions.exclude(
            owner, target, ground=sent["ground"], reason=sent["reason"], by=self.actor
        )
        return Response(ExclusionSerializer(made).data, status=201)


class ExclusionDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, exclusion: int, **route: Any) -> Response:
        """Count it again."""
        lifted = get_object_or_404(Exclusion, pk=exclusion, test=test, test__study=self.study)
        exclusions.lift_exclusion(lifted, by=self.actor)
        return Response(status=204)


class InstrumentSerializer(serializers.Serializer):
    instrument = serializers.ChoiceField(list(INSTRUMENTS), allow_blank=True)


@extend_schema(tags=["results"])
class Instrument(StudyApiView):
    """Which published instrument a test is. Its norms then appear beside the results."""

    serializer_class = InstrumentSerializer

    def get(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        return Response({"instrument": instrument_of(owner)})

    def put(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        name_instrument(owner, self.sent()["instrument"], by=self.actor)
        return self.get(request, test)


class NormSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    scale = serializers.CharField(default="total")
    group = serializers.CharField(max_length=100)
    citation = serializers.CharField(max_length=200)
    percent = serializers.FloatField(help_text="The mean, in percent of the maximum.")
    sd = serializers.FloatField(allow_null=True, default=None, help_text="In percentage points.")
    n = serializers.IntegerField(allow_null=True, default=None, min_value=1, max_value=10**9)


@extend_schema(tags=["results"])
class Norms(StudyListView):
    """The norms that leads have added to a test."""

    serializer_class = NormSerializer

    def get_queryset(self) -> QuerySet[OwnNorm]:
        return get_object_or_404(self.study.tests, pk=self.kwargs["test"]).norms.all()

    @extend_schema(responses={201: NormSerializer})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        made = add_norm(owner, Norm(**self.sent()), by=self.actor)
        return Response(NormSerializer(made).data, status=201)


class NormDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, norm: int, **route: Any) -> Response:
        own = get_object_or_404(OwnNorm, pk=norm, test=test, test__study=self.study)
        remove_norm(own, by=self.actor)
        return Response(status=204)


class SavedComparisonSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    design = serializers.DictField(help_text="The parameters of `comparison/`, but for `frozen`.")


@extend_schema(tags=["results"])
class SavedComparisons(StudyListView):
    """The comparisons that the report holds. 403 while you are blind to the test."""

    serializer_class = SavedComparisonSerializer

    def get_queryset(self) -> QuerySet[SavedComparison]:
        test = get_object_or_404(self.study.tests, pk=self.kwargs["test"])
        require_sight(test, by=self.actor)
        return test.comparisons.all()

    @extend_schema(responses={201: SavedComparisonSerializer})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        require_sight(owner, by=self.actor)
        made = comparisons.save_comparison(
            owner, checked_design(self.sent()["design"]), by=self.actor
        )
        return Response(SavedComparisonSerializer(made).data, status=201)


class SavedComparisonDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, comparison: int, **route: Any) -> Response:
        saved = get_object_or_404(SavedComparison, pk=comparison, test=test, test__study=self.study)
        comparisons.remove_comparison(saved, by=self.actor)
        return Response(status=204)


class SnapshotSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=snapshots.LONGEST_NAME)
    test = serializers.IntegerField(
        write_only=True, required=False, help_text="Default: all tests."
    )
    at = serializers.DateTimeField(read_only=True)


class Export(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            OpenApiParameter(
                "table", str, OpenApiParameter.PATH, enum=list(exports.descriptions())
            ),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
            *(TEST, FROZEN),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, table: str, **route: Any) -> FileResponse:
        """A whole table as a file. 403 while you are blind to one of the tests."""
        scope, format = asked_scope(request, self.study), request.GET.get("format", "csv")
        return exports.download(scope, table, format=format, by=self.actor)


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
        scope = addresses.scope_of(request, self.study, test)
        split = addresses.asked_split(request, addresses.dataset_of(request, scope))
        chart = find_chart(split, figure)
        return addresses.figure_reply(scope, chart, request.GET.get("format", "svg"))
