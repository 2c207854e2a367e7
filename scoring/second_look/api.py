"""The API for the second look."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Test
from scoring.adjudication import rechecks
from scoring.blinding.locks import hidden_ids
from scoring.machine_help.api import PAGING, ListingPage, OfTestView
from scoring.models.machines import finished_look
from scoring.scores.finals import Finals
from scoring.scores.rules import waiting_rechecks
from scoring.second_look import doubts, looks
from tomlab.core.schemas import Body
from tomlab.labs.audit import user_of
from tomlab.web.api import respond

_TAGS = ["machine raters"]


class LookState(Body):
    state: str = Field(description='"off", or the state of the latest training.')
    done: int
    total: int
    message: str
    finished_at: datetime | None = Field(description="Of the training whose results stand.")
    is_stale: bool = Field(description="Scores have changed since then.")
    waiting: int = Field(description="Answers that were sent to be judged again.")


class DoubtfulScores(ListingPage):
    results: list[doubts.DoubtfulScore]


class NewRechecks(Body):
    count: int = Field(strict=True, description="How many are to wait, counting those that do.")


class AnswerCount(Body):
    answers: int


class SecondLook(OfTestView):
    def _state(self, test: Test) -> LookState:
        latest, look = test.looks.select_related("job").last(), finished_look(test)
        job, user = latest.job if latest else None, user_of(self.request)
        return LookState(
            state=job.state if job else "off",
            done=job.done if job else 0,
            total=job.total if job else 0,
            message=job.message if job else "",
            finished_at=look.finished_at if look else None,
            is_stale=bool(
                look and looks.is_stale(look, test, Finals(test, hidden_ids(test, user)), user)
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


class Doubts(OfTestView):
    @extend_schema(tags=_TAGS, parameters=PAGING, responses=DoubtfulScores)
    def get(self, request: Request, **route: Any) -> Response:
        """The scores that the classifier would change, most doubtful first, without sources."""
        return self.listed(doubts.doubtful_scores(self.test(), self.actor.user))


class DoubtSending(OfTestView):
    @extend_schema(tags=_TAGS, request=NewRechecks, responses=AnswerCount)
    def post(self, request: Request, **route: Any) -> Response:
        """Send the most doubtful scores to be judged again, which locks their ratings."""
        test, count = self.test(), self.body(NewRechecks).count
        return Response({"answers": doubts.send_most_doubtful(test, count, by=self.actor)})

    @extend_schema(tags=_TAGS, responses={200: AnswerCount})
    def delete(self, request: Request, **route: Any) -> Response:
        """Take back those that still wait."""
        return Response({"answers": rechecks.take_back(self.test(), by=self.actor)})
