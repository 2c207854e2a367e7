"""The results in the API. Each is 403 while you are blind to its tests."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Story, Test
from runs.models.experiments import SCENARIO
from scoring.blinding.leads import require_unblinded
from scoring.models import Exclusion, OwnNorm, SavedComparison
from scoring.models.results import GROUNDS
from scoring.results import comparisons
from scoring.results.addresses import (
    FROZEN,
    SPLIT,
    TEST,
    asked_design,
    asked_scope,
    asked_split,
    dataset_of,
    deletes,
    figure_reply,
    scope_of,
)
from scoring.results.analyses.catalogue import save_analysis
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
from scoring.results.figures import charts_of, find_chart, find_study_chart
from scoring.results.groups import (
    by_story,
    by_tag,
    caveats,
    factors_of,
    tags_of,
    tallies,
)
from scoring.results.snapshots import Scope
from scoring.results.table_pages import TableRows
from scoring.results.tables import TABLES, Row
from scoring.scores import exclusions
from tomlab.core import figures
from tomlab.core.schemas import Body, Name, Text, taken_from
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import record
from tomlab.stats.descriptives import Summary
from tomlab.web.api import A_FILE, ListView, asked_filters, respond

_COMMON_COLUMNS = (
    "source",
    "run",
    "sitting",
    "language",
    "story_id",
    "question_id",
    "rater",
    "criterion",
    "scale",
)
OF_A_SAMPLE = [
    OpenApiParameter("sources", str, many=True, description="Default: all."),
    OpenApiParameter("repetitions", str, enum=list(REPETITIONS), default="auto"),
]
_NAMED_BY = {
    "story": ["story_id"],
    "question": ["story_id", "question_id"],
    "sitting": ["sitting"],
    "scenario": ["scenario"],
}


_Ground = Literal["", *GROUNDS]  # type: ignore[valid-type]
_Instrument = Literal["", *INSTRUMENTS]  # type: ignore[valid-type]


class TableInfo(Body):
    table: str
    description: str
    columns: list[str]


class PageOfRows(Body):
    count: int
    next: str | None
    previous: str | None
    results: list[dict[str, Any]]


class TotalRow(Body):
    test: str
    source: str
    run: int
    sitting: str
    language: str
    scale: str
    points: float
    maximum: int
    complete: bool
    imported: bool


class GroupStatistics(Body):
    group: str = taken_from("group.name")
    levels: list[str] = taken_from("group.levels")
    incomplete: int
    maxima: list[int]
    points: Summary
    percent: Summary = Field(description="Of each sitting's share of its maximum.")


class ScaleResults(Body):
    scale: str
    by: list[str]
    groups: list[GroupStatistics]
    stories: dict[str, list[GroupStatistics]]
    tags: dict[str, dict[str, list[GroupStatistics]]]
    norms: list[Norm]
    caveats: list[str]
    scales: list[str] = Field(description="All that can be asked for.")
    factors: list[str] = Field(description="Those worth splitting by.")
    figures: list[str]


class EstimateResult(Body):
    test: str = Field(description="For a correlation among people, their source.")
    method: str
    x: str
    y: str
    figures: dict[str, Any] = Field(description="By method; `p_holm` is after Holm's correction.")
    undefined: str = Field(description="Why there are no figures.")


class ComparisonResult(Body):
    method: str = Field(description="Empty if no test fits.")
    unit: str
    reason: str
    sentences: list[str]
    warnings: list[str]
    comparison: dict[str, Any] | None = Field(description="As `tomlab compare --json`.")
    model: dict[str, Any] | None = Field(description="As `tomlab mixed-model --json`.")
    across_stories: list[EstimateResult] = Field(description="Beside a comparison of totals.")


class NewExclusion(Body):
    kind: Literal["story", "question", "sitting", "scenario"]
    story_id: Name | None = Field(default=None, description="For a story or a question.")
    question_id: Name | None = None
    sitting: int | None = Field(default=None, description="Its `id`.")
    scenario: Name | None = None
    ground: _Ground = Field(default="", description="The report prints it.")
    reason: Text = Field(
        default="",
        max_length=1000,
        description="A note, which is in no report or bundle. Give it, `ground` or both.",
    )


class StandingExclusion(Body):
    id: int
    target: str
    ground: str
    reason: str


class InstrumentChoice(Body):
    instrument: _Instrument


class NewNorm(Body):
    scale: Name = "total"
    group: Name = Field(max_length=100)
    citation: Name = Field(max_length=200)
    percent: float = Field(description="The mean, in percent of the maximum.")
    sd: float | None = Field(default=None, description="In percentage points.")
    n: int | None = Field(default=None, ge=1, le=10**9)


class AddedNorm(NewNorm):
    id: int


class NewDesign(Body):
    design: dict[str, Any] = Field(
        description="The parameters of `comparison/`, or `analysis` and those of `analyses/`. An "
        "analysis that is saved for several tests is reported for them together."
    )


class SavedDesign(NewDesign):
    id: int


def _column_filters(columns: Iterable[str]) -> list[OpenApiParameter]:
    meaning = "Only rows with this value. Repeat it for several."
    return [OpenApiParameter(column, str, many=True, description=meaning) for column in columns]


class RowsView(StudyApiView):
    def page_of(self, name: str) -> Response:
        table = TABLES[name]
        scope = asked_scope(self.request, self.study)
        all_results = scope.results(by=self.actor, shows_sources=not table.blind)
        if "response" in table.columns:
            scope.note_answers_shown(with_scores="value" in table.columns, by=self.actor)
        asked = asked_filters(self.request, table.columns, others=("test", "frozen"))
        rows: Any = TableRows(all_results, name, asked)
        page: Iterable[Row] = self.paginate_queryset(rows) or ()
        return self.get_paginated_response([dict(zip(table.columns, r, strict=True)) for r in page])


@extend_schema(tags=["results"])
class Tables(StudyListView):
    """The tables whose rows can be had in pages, with their columns."""

    item = TableInfo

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
            TEST,
            FROZEN,
            OpenApiParameter("page", int),
            OpenApiParameter("page_size", int),
            *_column_filters(_COMMON_COLUMNS),
        ],
        responses=PageOfRows,
    )
    def get(self, request: Request, table: str, **route: Any) -> Response:
        """A table's rows. Any of its columns is a filter. 403 while you are blind to a test."""
        if table not in TABLES:
            raise InputError(f'There is no table "{table}". The tables are: {", ".join(TABLES)}.')
        reply = self.page_of(table)
        record(self.actor, "exported a table", self.study, table=table, format="json")
        return reply


@extend_schema(
    tags=["results"],
    parameters=[
        TEST,
        FROZEN,
        *_column_filters(("source", "run", "sitting", "language", "scale", "complete")),
    ],
)
class Totals(RowsView, ListView):
    """A total for each sitting and scale. 403 while you are blind to one of the tests."""

    item = TotalRow

    def get(self, request: Request, **route: Any) -> Response:
        return self.page_of("totals")


class ResultsByGroup(StudyApiView):
    @extend_schema(tags=["results"], parameters=SPLIT, responses=ScaleResults)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Each group's statistics on one scale, and on its stories and tags."""
        split = asked_split(request, dataset_of(request, scope_of(request, self.study, test)))
        found = {
            "scale": split.scale.name,
            "by": split.by,
            "groups": tallies(split),
            "stories": by_story(split),
            "tags": {tag: by_tag(split, tag) for tag in tags_of(split)},
            "norms": norms_for(split),
            "caveats": caveats(split),
            "scales": list(split.dataset.scales),
            "factors": factors_of(split.dataset),
            "figures": [chart.name for chart in charts_of(split)],
        }
        return respond(ScaleResults.model_validate(found))


class Compare(StudyApiView):
    @extend_schema(
        tags=["results"],
        parameters=[
            *SPLIT,
            *OF_A_SAMPLE,
            OpenApiParameter("pairing", str, enum=list(filter(None, PAIRINGS))),
            OpenApiParameter(
                "method", str, enum=list(METHODS), description="Default: as proposed."
            ),
            OpenApiParameter(
                "reference", str, description="The mixed model's reference condition."
            ),
        ],
        responses=ComparisonResult,
    )
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Check the assumptions, propose a test and run it."""
        dataset = dataset_of(request, scope_of(request, self.study, test))
        found = find(dataset, asked_design(request.GET))
        result = ComparisonResult(
            method=found.method,
            unit=found.unit,
            reason=found.reason,
            sentences=found.sentences,
            warnings=found.warnings,
            comparison=asdict(found.comparison) if found.comparison else None,
            model=asdict(found.model) if found.model else None,
            across_stories=list(map(EstimateResult.model_validate, found.across_stories)),
        )
        return Response(result.model_dump())  # not `respond`: DRF can also spell NumPy's numbers


def _named_target(test: Test, sent: NewExclusion) -> exclusions.Target:
    kind, names = sent.kind, _NAMED_BY[sent.kind]
    if set(sent.model_dump(exclude_none=True)) - {"kind", "ground", "reason"} != set(names):
        raise InputError(f"Name a {kind} by {' and '.join(names)}, and by nothing else.")
    found: Story | Question | None
    if sent.sitting is not None:
        return exclusions.find_target(test, kind, sent.sitting)
    if kind == "scenario":
        versions = (one for one in test.stories.all() if one.tags.get(SCENARIO) == sent.scenario)
        found = next(versions, None)
    elif kind == "story":
        found = test.stories.filter(code=sent.story_id).first()
    else:
        asked = Question.objects.filter(story__test=test, story__code=sent.story_id)
        found = asked.filter(code=sent.question_id).first()
    return exclusions.find_target(test, kind, found.pk if found else 0)


@extend_schema(tags=["results"])
class Exclusions(StudyListView):
    """What is left out of a test's totals."""

    item = StandingExclusion

    def get_queryset(self) -> QuerySet[Exclusion]:
        test = get_object_or_404(self.study.tests, pk=self.kwargs["test"])
        in_force = test.exclusions.filter(lifted_at=None)
        return in_force.select_related("story", "question__story", "sitting__run__source")

    @extend_schema(request=NewExclusion, responses={201: StandingExclusion})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner, sent = get_object_or_404(self.study.tests, pk=test), self.body(NewExclusion)
        target = _named_target(owner, sent)
        made = exclusions.exclude(
            owner, target, ground=sent.ground, reason=sent.reason, by=self.actor
        )
        return respond(StandingExclusion.model_validate(made), 201)


class ExclusionDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, exclusion: int, **route: Any) -> Response:
        """Count it again."""
        lifted = get_object_or_404(Exclusion, pk=exclusion, test=test, test__study=self.study)
        exclusions.lift_exclusion(lifted, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["results"], request=InstrumentChoice, responses=InstrumentChoice)
class InstrumentOfTest(StudyApiView):
    """Which published instrument a test is. Its norms then appear beside the results."""

    def get(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        return respond(InstrumentChoice(instrument=instrument_of(owner)))

    def put(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        name_instrument(owner, self.body(InstrumentChoice).instrument, by=self.actor)
        return self.get(request, test)


@extend_schema(tags=["results"])
class Norms(StudyListView):
    """The norms that leads have added to a test."""

    item = AddedNorm

    def get_queryset(self) -> QuerySet[OwnNorm]:
        return get_object_or_404(self.study.tests, pk=self.kwargs["test"]).norms.all()

    @extend_schema(request=NewNorm, responses={201: AddedNorm})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        sent = self.body(NewNorm, reply=AddedNorm)
        made = add_norm(owner, Norm(**sent.model_dump()), by=self.actor)
        return respond(AddedNorm.model_validate(made), 201)


class NormDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, norm: int, **route: Any) -> Response:
        own = get_object_or_404(OwnNorm, pk=norm, test=test, test__study=self.study)
        remove_norm(own, by=self.actor)
        return Response(status=204)


@extend_schema(tags=["results"])
class SavedComparisons(StudyListView):
    """The comparisons that the report holds. 403 while you are blind to the test."""

    item = SavedDesign

    def get_queryset(self) -> QuerySet[SavedComparison]:
        test = get_object_or_404(self.study.tests, pk=self.kwargs["test"])
        require_unblinded(test, by=self.actor)
        return test.comparisons.all()

    @extend_schema(request=NewDesign, responses={201: SavedDesign})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        require_unblinded(owner, by=self.actor)
        design = checked_design(self.body(NewDesign, reply=SavedDesign).design)
        if design.analysis:
            (made,) = save_analysis(Scope(self.study, owner), design, by=self.actor)
        else:
            made = comparisons.save_comparison(owner, design, by=self.actor)
        return respond(SavedDesign.model_validate(made), 201)


class SavedComparisonDetail(StudyApiView):
    @deletes
    def delete(self, request: Request, test: int, comparison: int, **route: Any) -> Response:
        saved = get_object_or_404(SavedComparison, pk=comparison, test=test, test__study=self.study)
        comparisons.remove_comparison(saved, by=self.actor)
        return Response(status=204)


_FIGURE_FORMAT = OpenApiParameter("format", str, enum=list(figures.FORMATS), default="svg")


class StudyFigure(StudyApiView):
    @extend_schema(tags=["results"], parameters=[_FIGURE_FORMAT, FROZEN], responses=A_FILE)
    def get(self, request: Request, figure: str, **route: Any) -> HttpResponse:
        """A figure of all tests: `human-range` or `battery`."""
        scope = scope_of(request, self.study)
        chart = find_study_chart([one.dataset for one in scope.results(by=self.actor)], figure)
        return figure_reply(scope, chart, request.GET.get("format", "svg"))


class ResultFigure(StudyApiView):
    @extend_schema(tags=["results"], parameters=[_FIGURE_FORMAT, *SPLIT], responses=A_FILE)
    def get(self, request: Request, test: int, figure: str, **route: Any) -> HttpResponse:
        """One of the figures that the test's results name."""
        scope = scope_of(request, self.study, test)
        split = asked_split(request, dataset_of(request, scope))
        chart = find_chart(split, figure)
        return figure_reply(scope, chart, request.GET.get("format", "svg"))
