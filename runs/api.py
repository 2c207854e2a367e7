"""The API for runs, sittings and responses."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import response, serializers
from rest_framework.request import Request

from runs import erasure, overview, sources
from runs.hooks import scoring
from runs.models import Response, Run, Sitting, Source
from runs.overview import ProgressSerializer
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.web.api import Filter


class RunSerializer(serializers.ModelSerializer):
    source = serializers.CharField(source="source.label")  # type: ignore[assignment]
    kind = serializers.ChoiceField(Source.Kind.choices, source="source.kind")
    factors = serializers.DictField(child=serializers.CharField())
    sittings = serializers.IntegerField(source="sitting_count")
    responses = serializers.IntegerField(source="response_count")
    not_obtained = serializers.IntegerField(source="gap_count")
    progress = ProgressSerializer(source="job", allow_null=True)

    class Meta:
        model = Run
        fields = [
            *("id", "test", "source", "kind", "method", "factors", "created_at"),
            *("sittings", "responses", "not_obtained", "progress"),
        ]


class RunEditSerializer(serializers.Serializer):
    source = serializers.CharField(max_length=200, required=False)  # type: ignore[assignment]
    kind = serializers.ChoiceField(Source.Kind.choices, required=False)
    factors = serializers.DictField(child=serializers.CharField(), required=False)
    in_every_run = serializers.BooleanField(
        required=False, help_text="Use the new name in the source's other runs too."
    )


class SittingSerializer(serializers.ModelSerializer):
    factors = serializers.DictField(child=serializers.CharField())
    responses = serializers.IntegerField(source="response_count")
    not_obtained = serializers.IntegerField(source="gap_count")
    imported_total = serializers.FloatField(source="imported_total.points", allow_null=True)

    class Meta:
        model = Sitting
        fields = [
            *("id", "label", "language", "state", "factors"),
            *("responses", "not_obtained", "imported_total"),
        ]


class ResponseSerializer(serializers.ModelSerializer):
    sitting = serializers.CharField(source="sitting.label")
    language = serializers.CharField(source="sitting.language")
    story_id = serializers.CharField(source="wording.question.story.code")
    question_id = serializers.CharField(source="wording.question.code")
    response = serializers.CharField(source="text")

    class Meta:
        model = Response
        fields = ["id", "sitting", "language", "story_id", "question_id", "response", "status"]


class _AboutRun(StudyApiView):
    def run(self) -> Run:
        return get_object_or_404(overview.counted_runs(self.study), pk=self.kwargs["run"])

    def run_in_sight(self) -> Run:
        run = get_object_or_404(overview.visible_runs(self.study), pk=self.kwargs["run"])
        scoring().require_sight(run.test, by=self.actor)
        return run


@extend_schema(tags=["runs"])
class Runs(StudyListView):
    """The study's runs, however they were collected."""

    serializer_class = RunSerializer
    filters = {
        "test": Filter("test", int),
        "source": Filter("source__label"),
        "kind": Filter("source__kind", choices=Source.Kind.values),
        "method": Filter("method", choices=Run.Method.values),
    }

    def get_queryset(self) -> QuerySet[Run]:
        return overview.counted_runs(self.study)


@extend_schema(tags=["runs"])
class OneRun(_AboutRun):
    serializer_class = RunEditSerializer

    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, **route: Any) -> response.Response:
        """One run."""
        return response.Response(RunSerializer(self.run()).data)

    @extend_schema(responses=RunSerializer)
    def patch(self, request: Request, **route: Any) -> response.Response:
        """Change a run's source or factors."""
        run = self.run()
        present = {"source": run.source.label, "kind": run.source.kind, "factors": run.factors}
        sources.edit_run(run, **present | self.sent(), by=self.actor)
        return self.get(request)

    def delete(self, request: Request, **route: Any) -> response.Response:
        """Delete a run that no round holds, with its responses."""
        erasure.delete_run(self.run(), by=self.actor)
        return response.Response(status=204)


@extend_schema(tags=["runs"])
class Sittings(_AboutRun, StudyListView):
    """A run's sittings. Refused while you are blind to the test's sources."""

    serializer_class = SittingSerializer
    filters = {
        "label": Filter("label"),
        "language": Filter("language"),
        "state": Filter("state", choices=Sitting.State.values),
    }

    def get_queryset(self) -> QuerySet[Sitting]:
        return overview.counted_sittings(self.run_in_sight())


@extend_schema(tags=["runs"])
class Responses(_AboutRun, StudyListView):
    """A run's responses. Refused while you are blind to the test's sources."""

    serializer_class = ResponseSerializer
    filters = {
        "sitting": Filter("sitting__label"),
        "language": Filter("sitting__language"),
        "story_id": Filter("wording__question__story__code"),
        "question_id": Filter("wording__question__code"),
        "status": Filter("status", choices=Response.Status.values),
    }

    def get_queryset(self) -> QuerySet[Response]:
        run = self.run_in_sight()
        sittings = run.sittings.all()
        if labels := self.request.query_params.getlist("sitting"):
            sittings = sittings.filter(label__in=labels)
        scoring().show_answers(run.test, sittings=sittings, by=self.actor)
        responses = Response.objects.visible().filter(sitting__run=run)
        return overview.in_test_order(responses)
