"""The API for a study's Coloured Trails experiments."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.trails import downloads, simulations
from tomlab.trails.engine.parameters import PRESETS
from tomlab.trails.models import Experiment
from tomlab.web.api import A_FILE

_TAGS = ["coloured trails"]


@extend_schema_serializer(component_name="TrailsExperiment")
class ExperimentSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    preset = serializers.ChoiceField(list(PRESETS), default="quick")
    parameters = serializers.DictField(
        source="settings", default=dict, help_text="Send only those that differ from the preset."
    )
    state = serializers.CharField(read_only=True)
    games_played = serializers.IntegerField(source="job.done", read_only=True)
    games_in_all = serializers.IntegerField(source="job.total", read_only=True)
    message = serializers.CharField(source="job.message", read_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A parameter put beside "parameters" would be ignored, and the wrong experiment played.
        if stray := [name for name in self.initial_data if name not in self.fields]:
            problem = 'There is no such field. Parameters go inside "parameters".'
            raise serializers.ValidationError(dict.fromkeys(stray, problem))
        return attrs


@extend_schema_serializer(component_name="TrailsExperimentWithSummary")
class ExperimentWithSummarySerializer(ExperimentSerializer):
    summary = serializers.DictField(read_only=True, allow_null=True)


@extend_schema(tags=_TAGS)
class Experiments(StudyListView):
    """The study's experiments, newest first."""

    serializer_class = ExperimentSerializer

    def get_queryset(self) -> QuerySet[Experiment]:
        return simulations.experiments_of(self.study)

    @extend_schema(responses={201: ExperimentSerializer, 200: ExperimentSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        """Start an experiment. Settings that the study has already give that one, with 200."""
        sent = self.sent()
        experiment, is_new = simulations.start_experiment(
            study=self.study,
            preset=sent["preset"],
            changes=sent["settings"],
            name=sent["name"],
            by=self.actor,
        )
        return Response(self.get_serializer(experiment).data, status=201 if is_new else 200)


class _ExperimentView(StudyApiView):
    serializer_class = ExperimentSerializer

    def experiment(self) -> Experiment:
        own = simulations.experiments_of(self.study)
        return get_object_or_404(own, pk=self.kwargs["experiment"])


@extend_schema(tags=_TAGS)
class OneExperiment(_ExperimentView):
    serializer_class = ExperimentWithSummarySerializer

    def get(self, request: Request, **route: Any) -> Response:
        """Its progress and, once it is done, its summary."""
        return Response(self.get_serializer(self.experiment()).data)

    def delete(self, request: Request, **route: Any) -> Response:
        """Delete it with its results and checkpoints."""
        simulations.delete_experiment(self.experiment(), by=self.actor)
        return Response(status=204)


@extend_schema(tags=_TAGS, request=None)
class Cancel(_ExperimentView):
    """Stop playing, and keep the checkpoints."""

    def post(self, request: Request, **route: Any) -> Response:
        simulations.cancel_experiment(experiment := self.experiment(), by=self.actor)
        return Response(self.get_serializer(experiment).data)


@extend_schema(tags=_TAGS, request=None)
class Resume(_ExperimentView):
    """Go on from the last checkpoint."""

    def post(self, request: Request, **route: Any) -> Response:
        simulations.resume_experiment(experiment := self.experiment(), by=self.actor)
        return Response(self.get_serializer(experiment).data)


@extend_schema(tags=_TAGS, responses=A_FILE)
class File(_ExperimentView):
    """A table or figure, such as summary.csv or belief.svg.

    Tables (csv, xlsx, json, sav): summary, comparisons, runs, games, self-play-games.
    Figures (svg, png, pdf): self-play, scores, control-scores, belief.
    """

    def get(self, request: Request, file: str, **route: Any) -> HttpResponse:
        return downloads.file_response(self.experiment(), file)


_PLACE = {"board": str, "condition": str, "run": int, "game": int}


@extend_schema(
    tags=_TAGS,
    parameters=[OpenApiParameter(name, kind) for name, kind in _PLACE.items()],
    responses=OpenApiTypes.OBJECT,
)
class Replay(_ExperimentView):
    """One game, offer by offer, with the responder's belief. Runs and games count from 1."""

    def get(self, request: Request, **route: Any) -> Response:
        place = {name: request.query_params.get(name, "") for name in _PLACE}
        return Response(simulations.replay(self.experiment(), **place))
