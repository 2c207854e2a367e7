from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.llm.connections import find_connection
from runs.models import Connection, Test
from scoring.adjudication import rechecks
from scoring.blinding.locks import hidden_ids
from scoring.machine_raters import verdicts
from scoring.machine_raters.comparison import Line, comparison_of
from scoring.machine_raters.raters import (
    Action,
    Estimate,
    JudgeSettings,
    calls_of,
    estimate,
    judges_of,
    remove_judge,
    start_judge,
    steer_judge,
    unfinished_judge,
    with_calls,
)
from scoring.models import Judge
from scoring.scores.final import finals_of
from scoring.scores.rules import waiting_rechecks
from scoring.second_look import looks
from tomlab.core.schemas import Body, Remark, parse
from tomlab.errors import ConflictError
from tomlab.labs.access import StudyApiView
from tomlab.labs.audit import user_of
from tomlab.stats.agreement import Kappa
from tomlab.web.api import respond

_TAGS = ["machine raters"]
_PAGING = [OpenApiParameter("page", int), OpenApiParameter("page_size", int)]


class LookState(Body):
    state: str = Field(description='"off", or the state of the latest training.')
    done: int
    total: int
    message: str
    finished_at: datetime | None = Field(description="Of the training whose results stand.")
    is_stale: bool = Field(description="Scores have changed since then.")
    waiting: int = Field(description="Answers that were sent to be judged again.")


class _Page(Body):
    count: int
    next: str | None
    previous: str | None
    withheld: int = Field(description="Left out: to be decided, or you can revise your rating.")


class DoubtfulScores(_Page):
    results: list[verdicts.DoubtfulScore]


class Verdicts(_Page):
    results: list[verdicts.ListedVerdict]


class NewRechecks(Body):
    count: int = Field(strict=True, description="How many are to wait, counting those that do.")


class AnswerCount(Body):
    answers: int


class NewJudge(JudgeSettings):
    connection: Remark = Field(description="Its name.")


class JudgeState(Body):
    id: int
    test: int
    label: str
    settings: JudgeSettings
    state: str
    message: str
    done: int
    total: int
    unrated: int = Field(description="Calls that left a rating out.")
    tokens: int


class Judges(Body):
    results: list[JudgeState]


class JudgeAction(Body):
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


def _judge_state(judge: Judge) -> JudgeState:
    job = judge.job
    return JudgeState(
        **{name: getattr(job, name) for name in ("state", "message", "done", "total")},
        id=judge.pk,
        test=judge.test_id,
        label=judge.label,
        settings=judge.settings,
        unrated=calls_of(judge).unrated,
        tokens=judge.tokens,
    )


class _MachineView(StudyApiView):
    def test(self) -> Test:
        return get_object_or_404(self.study.tests, pk=self.kwargs["test"])

    def judge(self) -> Judge:
        return get_object_or_404(judges_of(self.study), pk=self.kwargs["judge"])

    def choice(self) -> tuple[Test, Connection, JudgeSettings]:
        test, sent = self.test(), parse(NewJudge, self.request.data)
        settings = JudgeSettings(**sent.model_dump(exclude={"connection"}))
        return test, find_connection(sent.connection), settings

    def listed(self, found: verdicts.Listing[Any]) -> Response:
        if found.has_cards_left:
            raise ConflictError("You can see this once no card of the test is waiting for you.")
        page: Sequence[Body] = self.paginate_queryset(cast(Any, found.rows)) or []
        reply = self.get_paginated_response([row.model_dump(mode="json") for row in page])
        reply.data["withheld"] = found.withheld
        return reply


class SecondLook(_MachineView):
    def _state(self, test: Test) -> LookState:
        latest, look = test.looks.select_related("job").last(), looks.finished_look(test)
        job, user = latest.job if latest else None, user_of(self.request)
        return LookState(
            state=job.state if job else "off",
            done=job.done if job else 0,
            total=job.total if job else 0,
            message=job.message if job else "",
            finished_at=look.finished_at if look else None,
            is_stale=bool(
                look and looks.is_stale(look, test, finals_of(test, hidden_ids(test, user)), user)
            ),
            waiting=rechecks.count_of(waiting_rechecks().filter(test=test)),
        )

    @extend_schema(tags=_TAGS, responses=LookState)
    def get(self, request: Request, **route: Any) -> Response:
        """Where a test's second look stands."""
        return respond(self._state(self.test()))

    @extend_schema(tags=_TAGS, request=None, responses={202: LookState})
    def post(self, request: Request, **route: Any) -> Response:
        """Train the classifier on the test's scores, as a job. 400 if there are too few."""
        looks.start_look(test := self.test(), by=self.actor)
        return respond(self._state(test), 202)

    @extend_schema(tags=_TAGS, responses={200: LookState})
    def delete(self, request: Request, **route: Any) -> Response:
        """Cancel a training that is under way. Earlier results stand."""
        looks.cancel_look(test := self.test(), by=self.actor)
        return respond(self._state(test))


class Doubts(_MachineView):
    @extend_schema(tags=_TAGS, parameters=_PAGING, responses=DoubtfulScores)
    def get(self, request: Request, **route: Any) -> Response:
        """The scores that the classifier would change, most doubtful first, without sources."""
        return self.listed(verdicts.doubtful_scores(self.test(), self.actor.user))


class Sending(_MachineView):
    @extend_schema(tags=_TAGS, request=NewRechecks, responses=AnswerCount)
    def post(self, request: Request, **route: Any) -> Response:
        """Send the most doubtful scores to be judged again, which locks their ratings."""
        test, count = self.test(), parse(NewRechecks, request.data).count
        return Response({"answers": verdicts.send_most_doubtful(test, count, by=self.actor)})

    @extend_schema(tags=_TAGS, responses={200: AnswerCount})
    def delete(self, request: Request, **route: Any) -> Response:
        """Take back those that still wait."""
        return Response({"answers": rechecks.take_back(self.test(), by=self.actor)})


class Estimates(_MachineView):
    @extend_schema(tags=_TAGS, request=NewJudge, responses=Estimate)
    def post(self, request: Request, **route: Any) -> Response:
        """What a model as extra rater would cost. It makes no call."""
        choice = self.choice()
        return respond(estimate(*choice, unfinished_judge(*choice)))


class JudgeList(_MachineView):
    @extend_schema(tags=_TAGS, operation_id="machine_raters_list", responses=Judges)
    def get(self, request: Request, **route: Any) -> Response:
        """A test's models as extra raters."""
        judges = with_calls(judges_of(self.study).filter(test=self.test()))
        return respond(Judges(results=[_judge_state(judge) for judge in judges]))

    @extend_schema(tags=_TAGS, request=NewJudge, responses={202: JudgeState})
    def post(self, request: Request, **route: Any) -> Response:
        """Have a model rate the test's cards. The same request again resumes an unfinished one."""
        return respond(_judge_state(start_judge(*self.choice(), by=self.actor)), 202)


class JudgeDetail(_MachineView):
    @extend_schema(tags=_TAGS, responses=JudgeState)
    def get(self, request: Request, **route: Any) -> Response:
        """A machine rater's progress."""
        return respond(_judge_state(self.judge()))

    @extend_schema(tags=_TAGS, request=JudgeAction, responses=JudgeState)
    def post(self, request: Request, **route: Any) -> Response:
        """Pause, resume or cancel it; or retry the calls that gave no rating."""
        judge = self.judge()
        steer_judge(judge, parse(JudgeAction, request.data).action, by=self.actor)
        return respond(_judge_state(judge))

    @extend_schema(tags=_TAGS, responses={204: None})
    def delete(self, request: Request, **route: Any) -> Response:
        """Remove one that has given no rating."""
        remove_judge(self.judge(), by=self.actor)
        return Response(status=204)


class JudgeVerdicts(_MachineView):
    @extend_schema(
        tags=_TAGS,
        parameters=[OpenApiParameter("show", str, enum=list(verdicts.SHOWS)), *_PAGING],
        responses=Verdicts,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """Its ratings with their reasons, without sources."""
        show = request.query_params.get("show", "all")
        return self.listed(verdicts.verdicts(self.judge(), self.actor.user, show))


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
                    machine.label: kappa for machine, kappa in pairs if machine.judge
                },
                "classifier": next((kappa for machine, kappa in pairs if not machine.judge), None),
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
