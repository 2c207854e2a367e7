"""The API behind the rater's desk."""

from typing import Annotated, Any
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


class _Look(_Window):
    card: UUID | None = None


_Edition = Annotated[
    int, Field(description="When it changes, fetch your cards anew: the study has been changed.")
]


class NextStep(Body):
    summary: str
    action: str
    url: str


class Desk(Body):
    progress: Progress
    cards: list[DeskCard]
    next_steps: list[NextStep] = Field(description="What else waits for you, once no card does.")
    card: DeskCard | None = Field(
        description="The one that you named, unless it is no longer yours to rate or to change."
    )
    archived: bool = Field(description="While the study is archived, submissions get a 409.")
    edition: _Edition


class DeskSubmission(Sending):
    want: int = Field(default=1, ge=0, le=_MOST_CARDS, description="How many next cards to return.")
    have: list[UUID] = Field(default=[], max_length=500, description="Cards not to return.")
    user: str | None = Field(default=None, description="Refuse it unless this user is signed in.")


class DeskReceipt(Body):
    outcome: Outcome = Field(
        description="`locked` and `stale` submissions are kept, but the earlier rating stands."
    )
    cards: list[DeskCard]
    edition: _Edition


class _DeskView(StudyApiView):
    role = "rater"
    edition: int

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Whatever a lead does is logged. Read before the cards, so that no change falls between.
        self.edition = self.study.audit.values_list("pk", flat=True).first() or 0

    def desk(self, cards: list[DeskCard], card: DeskCard | None = None) -> Response:
        progress = queueing.progress_of(self.membership)
        tasks = [] if progress.waiting else tasks_of(self.membership)
        desk = Desk(
            progress=progress,
            cards=cards,
            next_steps=[NextStep(summary=t.summary, action=t.action, url=t.url) for t in tasks],
            card=card,
            archived=self.study.archived_at is not None,
            edition=self.edition,
        )
        return respond(desk)


class Waiting(_DeskView):
    @extend_schema(
        tags=["desk"],
        parameters=[OpenApiParameter("count", int), OpenApiParameter("card", UUID)],
        responses=Desk,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """Your progress, the next cards in your queue, and how one `card` of yours stands now."""
        look = parse(_Look, request.query_params.dict())
        card = queueing.own_card(self.membership, look.card) if look.card else None
        return self.desk(queueing.next_cards(self.membership, look.count), card)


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
        return respond(DeskReceipt(outcome=outcome, cards=cards, edition=self.edition))
