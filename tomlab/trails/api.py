"""The API for a study's Coloured Trails experiments."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, model_validator
from rest_framework.request import Request
from rest_framework.response import Response

from tomlab.core.schemas import Body, Text, taken_from
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.trails import downloads, simulations
from tomlab.trails.engine.parameters import PRESETS, SETTINGS
from tomlab.trails.models import Experiment
from tomlab.web.api import A_FILE, respond

_TAGS = ["coloured trails"]


class NewSimulation(Body):
    name: Text = Field(default="", max_length=200)
    preset: Text = Field(default="quick", json_schema_extra={"enum": list(PRESETS)})
    parameters: dict[str, Any] = Field(
        default={}, description="Only those that differ from the preset."
    )

    @model_validator(mode="before")
    @classmethod
    def _point_out_stray_parameters(cls, sent: Any) -> Any:
        if isinstance(sent, dict) and (stray := sent.keys() & SETTINGS.keys()):
            raise ValueError(f'parameters such as "{min(stray)}" go inside "parameters"')
        return sent


class Simulation(Body):
    id: int
    name: str
    preset: str
    parameters: dict[str, Any] = taken_from("settings")
    state: str
    games_played: int = taken_from("job.done")
    games_in_all: int = taken_from("job.total")
    message: str = taken_from("job.message")


class SimulationWithSummary(Simulation):
    summary: dict[str, Any] | None


@extend_schema(tags=_TAGS)
class Simulations(StudyListView):
    """The study's experiments, newest first."""

    item = Simulation

    def get_queryset(self) -> QuerySet[Experiment]:
        return simulations.experiments_of(self.study)

    @extend_schema(request=NewSimulation, responses={201: Simulation, 200: Simulation})
    def post(self, request: Request, **route: Any) -> Response:
        """Start an experiment. Settings that the study has already give that one, with 200."""
        sent = self.body(NewSimulation, reply=SimulationWithSummary)
        experiment, is_new = simulations.start_experiment(
            study=self.study,
            preset=sent.preset,
            changes=sent.parameters,
            name=sent.name,
            by=self.actor,
        )
        return respond(Simulation.model_validate(experiment), 201 if is_new else 200)


class _SimulationView(StudyApiView):
    def experiment(self) -> Experiment:
        own = simulations.experiments_of(self.study)
        return get_object_or_404(own, pk=self.kwargs["experiment"])


@extend_schema(tags=_TAGS)
class OneSimulation(_SimulationView):
    @extend_schema(responses=SimulationWithSummary)
    def get(self, request: Request, **route: Any) -> Response:
        """Its progress and, once it is done, its summary."""
        return respond(SimulationWithSummary.model_validate(self.experiment()))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **route: Any) -> Response:
        """Delete it with its results and checkpoints."""
        simulations.delete_experiment(self.experiment(), by=self.actor)
        return Response(status=204)


@extend_schema(tags=_TAGS, request=None, responses=Simulation)
class CancelSimulation(_SimulationView):
    """Stop playing, and keep the checkpoints."""

    def post(self, request: Request, **route: Any) -> Response:
        simulations.cancel_experiment(experiment := self.experiment(), by=self.actor)
        return respond(Simulation.model_validate(experiment))


@extend_schema(tags=_TAGS, request=None, responses=Simulation)
class ResumeSimulation(_SimulationView):
    """Go on from the last checkpoint."""

    def post(self, request: Request, **route: Any) -> Response:
        simulations.resume_experiment(experiment := self.experiment(), by=self.actor)
        return respond(Simulation.model_validate(experiment))


@extend_schema(tags=_TAGS, responses=A_FILE)
class SimulationFile(_SimulationView):
    """A table or figure, such as summary.csv or belief.svg.

    Tables (csv, xlsx, json, sav): summary, comparisons, runs, games, self-play-games.
    Figures (svg, png, pdf): self-play, scores, control-scores, belief.
    """

    def get(self, request: Request, file: str, **route: Any) -> FileResponse:
        return downloads.file_response(self.experiment(), file)


_PLACE = {"board": str, "condition": str, "run": int, "game": int}


@extend_schema(
    tags=_TAGS,
    parameters=[OpenApiParameter(name, kind) for name, kind in _PLACE.items()],
    responses=OpenApiTypes.OBJECT,
)
class GameReplay(_SimulationView):
    """One game, offer by offer, with the responder's belief. Runs and games count from 1."""

    def get(self, request: Request, **route: Any) -> Response:
        place = {name: request.query_params.get(name, "") for name in _PLACE}
        return Response(simulations.replay(self.experiment(), **place))
