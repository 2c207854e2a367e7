"""The API for machine raters."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.llm.connections import find_connection
from runs.models import Connection, Test
from scoring.machine_help.api import PAGING, ListingPage, OfTestView
from scoring.machine_raters import verdicts
from scoring.machine_raters.comparison import Line, comparison_of
from scoring.machine_raters.raters import (
    Action,
    MachineRaterSettings,
    RatingEstimate,
    calls_of,
    estimate,
    machine_raters_of,
    remove_machine_rater,
    start_machine_rater,
    steer_machine_rater,
    unfinished_machine_rater,
    with_calls,
)
from scoring.models import Judge
from tomlab.core.schemas import Body, Remark
from tomlab.stats.agreement import Kappa
from tomlab.web.api import respond

_TAGS = ["machine raters"]


class Verdicts(ListingPage):
    results: list[verdicts.ListedVerdict]


class NewMachineRater(MachineRaterSettings):
    connection: Remark = Field(description="Its name.")


class MachineRaterState(Body):
    id: int
    test: int
    label: str
    settings: MachineRaterSettings
    state: str
    message: str
    done: int
    total: int
    unrated: int = Field(description="Calls that left a rating out.")
    tokens: int


class MachineRaterStates(Body):
    results: list[MachineRaterState]


class MachineRaterAction(Body):
    action: Action


class MachineKappa(Body):
    criterion: str
    controls: bool
    story_id: str = Field(description="Empty where the questions are pooled.")
    question_id: str
    by_response: bool = Field(description="Otherwise each distinct answer counts once.")
    raters: Kappa = Field(description="The human raters against each other.")
    machine_raters: dict[str, Kappa] = Field(
        description="By label, against the final human scores."
    )
    classifier: Kappa | None = Field(description="Cross-validated, against the same.")


class MachineKappas(Body):
    results: list[MachineKappa]


def _state_of(rater: Judge) -> MachineRaterState:
    job = rater.job
    return MachineRaterState(
        **{name: getattr(job, name) for name in ("state", "message", "done", "total")},
        id=rater.pk,
        test=rater.test_id,
        label=rater.label,
        settings=rater.settings,
        unrated=calls_of(rater).unrated,
        tokens=rater.tokens,
    )


class _MachineView(OfTestView):
    def rater(self) -> Judge:
        return get_object_or_404(machine_raters_of(self.study), pk=self.kwargs["machine_rater"])

    def choice(self) -> tuple[Test, Connection, MachineRaterSettings]:
        test, sent = self.test(), self.body(NewMachineRater)
        settings = MachineRaterSettings(**sent.model_dump(exclude={"connection"}))
        return test, find_connection(sent.connection), settings


class Estimates(_MachineView):
    @extend_schema(tags=_TAGS, request=NewMachineRater, responses=RatingEstimate)
    def post(self, request: Request, **route: Any) -> Response:
        """What a model as extra rater would cost. It makes no call."""
        choice = self.choice()
        return respond(estimate(*choice, unfinished_machine_rater(*choice)))


class MachineRaters(_MachineView):
    @extend_schema(tags=_TAGS, operation_id="machine_raters_list", responses=MachineRaterStates)
    def get(self, request: Request, **route: Any) -> Response:
        """A test's models as extra raters."""
        raters = with_calls(machine_raters_of(self.study).filter(test=self.test()))
        return respond(MachineRaterStates(results=[_state_of(rater) for rater in raters]))

    @extend_schema(tags=_TAGS, request=NewMachineRater, responses={202: MachineRaterState})
    def post(self, request: Request, **route: Any) -> Response:
        """Have a model rate the test's cards. The same request again resumes an unfinished one."""
        return respond(_state_of(start_machine_rater(*self.choice(), by=self.actor)), 202)


class OneMachineRater(_MachineView):
    @extend_schema(tags=_TAGS, responses=MachineRaterState)
    def get(self, request: Request, **route: Any) -> Response:
        """A machine rater's progress."""
        return respond(_state_of(self.rater()))

    @extend_schema(tags=_TAGS, request=MachineRaterAction, responses=MachineRaterState)
    def post(self, request: Request, **route: Any) -> Response:
        """Pause, resume or cancel it; or retry the calls that gave no rating."""
        rater = self.rater()
        steer_machine_rater(rater, self.body(MachineRaterAction).action, by=self.actor)
        return respond(_state_of(rater))

    @extend_schema(tags=_TAGS, responses={204: None})
    def delete(self, request: Request, **route: Any) -> Response:
        """Remove one that has given no rating."""
        remove_machine_rater(self.rater(), by=self.actor)
        return Response(status=204)


class MachineRaterVerdicts(_MachineView):
    @extend_schema(
        tags=_TAGS,
        parameters=[OpenApiParameter("show", str, enum=list(verdicts.SHOWS)), *PAGING],
        responses=Verdicts,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """Its ratings with their reasons, without sources."""
        show = request.query_params.get("show", "all")
        return self.listed(verdicts.verdicts(self.rater(), self.actor.user, show))


class Kappas(_MachineView):
    @extend_schema(tags=_TAGS, responses=MachineKappas)
    def get(self, request: Request, **route: Any) -> Response:
        """Each machine's kappa against the final human scores, pooled and by question."""
        comparison = comparison_of(self.test(), self.actor.user)

        def sides(line: Line) -> dict[str, Any]:
            pairs = list(zip(comparison.machines, line.machines, strict=True))
            return {
                "raters": line.raters,
                "machine_raters": {
                    machine.label: kappa for machine, kappa in pairs if machine.rater_id
                },
                "classifier": next(
                    (kappa for machine, kappa in pairs if not machine.rater_id), None
                ),
            }

        rows = [
            MachineKappa(
                criterion=sheet.criterion.name,
                controls=sheet.controls,
                story_id=line.story_id,
                question_id=line.question_id,
                by_response=line is sheet.by_response,
                **sides(line),
            )
            for sheet in comparison.sheets
            for line in (sheet.pooled, sheet.by_response, *sheet.questions)
        ]
        return respond(MachineKappas(results=rows))
