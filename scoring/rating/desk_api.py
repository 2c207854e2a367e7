"""The API behind the rater's desk."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.rating import queueing
from scoring.rating.queueing import DeskCard, Progress
from scoring.rating.submitting import Outcome, Sending, submit
from tomlab.labs.access import StudyApiView
from tomlab.labs.audit import user_of
from tomlab.labs.sections import tasks_of
from tomlab.web.api import respond
from tomlab.web.bodies import Body, parse

_MOST_CARDS = 100


class _Window(Body):
    count: int = Field(default=20, ge=0, le=_MOST_CARDS)
    offset: int = Field(default=0, ge=0, le=10**9)


class NextStep(Body):
    summary: str
    action: str
    url: str


class Desk(Body):
    progress: Progress
    cards: list[DeskCard]
    next_steps: list[NextStep] = Field(description="What else waits for you, once no card does.")


class DeskSubmission(Sending):
    want: int = Field(default=1, ge=0, le=_MOST_CARDS, description="How many next cards to return.")
    have: list[UUID] = Field(default=[], max_length=500, description="Cards not to return.")
    user: str | None = Field(default=None, description="Refuse it unless this user is signed in.")


class DeskReceipt(Body):
    outcome: Outcome = Field(
        description="`locked` and `stale` submissions are kept, but the earlier rating stands."
    )
    cards: list[DeskCard]


class _DeskView(StudyApiView):
    role = "rater"

    def desk(self, cards: list[DeskCard]) -> Response:
        progress = queueing.progress_of(self.membership)
        tasks = [] if progress.waiting else tasks_of(self.membership)
        steps = [NextStep(summary=t.summary, action=t.action, url=t.url) for t in tasks]
        desk = Desk(progress=progress, cards=cards, next_steps=steps)
        return respond(desk)


class Waiting(_DeskView):
    @extend_schema(tags=["desk"], parameters=[OpenApiParameter("count", int)], responses=Desk)
    def get(self, request: Request, **route: Any) -> Response:
        """Your progress, and the next cards in your queue."""
        window = parse(_Window, request.query_params.dict())
        return self.desk(queueing.next_cards(self.membership, window.count))


class Rated(_DeskView):
    @extend_schema(
        tags=["desk"],
        parameters=[OpenApiParameter("count", int), OpenApiParameter("offset", int)],
        responses=Desk,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """The cards that you have rated, last first."""
        window = parse(_Window, request.query_params.dict())
        return self.desk(queueing.rated_cards(self.membership, window.count, window.offset))


class Submissions(_DeskView):
    @extend_schema(tags=["desk"], request=DeskSubmission, responses=DeskReceipt)
    def post(self, request: Request, **route: Any) -> Response:
        """Rate, skip, flag or take back a card, and get the next one."""
        sent = parse(DeskSubmission, request.data)
        if sent.user not in (None, user_of(request).username):
            raise PermissionDenied("Someone else is signed in now.")
        outcome = submit(self.membership, sent)
        cards = queueing.next_cards(self.membership, sent.want, sent.have)
        return respond(DeskReceipt(outcome=outcome, cards=cards))
