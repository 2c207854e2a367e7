"""What a lead decides about results: exclusions, norms, the report's comparisons, snapshots."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Test
from runs.variants.templates import SCENARIO
from scoring.rating.sight import require_sight
from scoring.results import excluding, freezing, norms, saving
from scoring.results.analysis.designs import checked_design
from scoring.results.dataset import Norm
from scoring.results.editions import Scope
from scoring.results.models import GROUNDS, Exclusion, OwnNorm, SavedComparison, Snapshot
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView

_deletes = extend_schema(tags=["results"], request=None, responses={204: None})
_NAMED_BY = {
    "story": ["story_id"],
    "question": ["story_id", "question_id"],
    "sitting": ["sitting"],
    "scenario": ["scenario"],
}


class ExclusionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    target = serializers.CharField(read_only=True)
    kind = serializers.ChoiceField(excluding.TARGETS, write_only=True)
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


def _named_target(test: Test, sent: dict[str, Any]) -> excluding.Target:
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
    return excluding.find_target(test, kind, next(iter(ids), 0))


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
        made = excluding.exclude(
            owner, target, ground=sent["ground"], reason=sent["reason"], by=self.actor
        )
        return Response(ExclusionSerializer(made).data, status=201)


class ExclusionDetail(StudyApiView):
    @_deletes
    def delete(self, request: Request, test: int, exclusion: int, **route: Any) -> Response:
        """Count it again."""
        lifted = get_object_or_404(Exclusion, pk=exclusion, test=test, test__study=self.study)
        excluding.lift_exclusion(lifted, by=self.actor)
        return Response(status=204)


class InstrumentSerializer(serializers.Serializer):
    instrument = serializers.ChoiceField(list(norms.INSTRUMENTS), allow_blank=True)


@extend_schema(tags=["results"])
class Instrument(StudyApiView):
    """Which published instrument a test is. Its norms then appear beside the results."""

    serializer_class = InstrumentSerializer

    def get(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        return Response({"instrument": norms.instrument_of(owner)})

    def put(self, request: Request, test: int, **route: Any) -> Response:
        owner = get_object_or_404(self.study.tests, pk=test)
        norms.name_instrument(owner, self.sent()["instrument"], by=self.actor)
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
        made = norms.add_norm(owner, Norm(**self.sent()), by=self.actor)
        return Response(NormSerializer(made).data, status=201)


class NormDetail(StudyApiView):
    @_deletes
    def delete(self, request: Request, test: int, norm: int, **route: Any) -> Response:
        own = get_object_or_404(OwnNorm, pk=norm, test=test, test__study=self.study)
        norms.remove_norm(own, by=self.actor)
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
        made = saving.save_comparison(owner, checked_design(self.sent()["design"]), by=self.actor)
        return Response(SavedComparisonSerializer(made).data, status=201)


class SavedComparisonDetail(StudyApiView):
    @_deletes
    def delete(self, request: Request, test: int, comparison: int, **route: Any) -> Response:
        saved = get_object_or_404(SavedComparison, pk=comparison, test=test, test__study=self.study)
        saving.remove_comparison(saved, by=self.actor)
        return Response(status=204)


class SnapshotSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=freezing.LONGEST_NAME)
    test = serializers.IntegerField(
        write_only=True, required=False, help_text="Default: all tests."
    )
    at = serializers.DateTimeField(read_only=True)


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
        made = freezing.freeze(Scope(self.study, test), sent["name"], by=self.actor)
        return Response(SnapshotSerializer(made).data, status=201)


class SnapshotDetail(StudyApiView):
    @_deletes
    def delete(self, request: Request, snapshot: int, **route: Any) -> Response:
        freezing.delete_snapshot(
            get_object_or_404(self.study.snapshots, pk=snapshot), by=self.actor
        )
        return Response(status=204)
