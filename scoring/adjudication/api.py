from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.adjudication import deciding
from scoring.adjudication.cases import Case, case_of, next_dispute
from scoring.rating.queueing import Judgement
from tomlab.labs.access import StudyApiView
from tomlab.web.bodies import Body, Remark, parse


class NewDecision(Body):
    values: list[Judgement] = Field(max_length=2000)
    reason: Remark
    based_on: int = Field(ge=0, le=10**9, description="The case's `revision`.")


class NextCase(StudyApiView):
    @extend_schema(tags=["adjudication"], request=None, responses={200: Case, 204: None})
    def post(self, request: Request, **route: Any) -> Response:
        """Open the first disagreement in the queue, which locks its ratings. 204 if none waits."""
        card = next_dispute(self.study, self.actor.user)
        if card is None:
            return Response(status=204)
        return Response(case_of(deciding.open_card(card, by=self.actor)).model_dump(mode="json"))


class Decisions(StudyApiView):
    @extend_schema(tags=["adjudication"], request=NewDecision, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Decide an opened card. 409 if someone else decided it first."""
        sent = parse(NewDecision, request.data)
        opened = deciding.find_card(self.study, card, by=self.actor)
        deciding.decide(
            opened, values=sent.values, reason=sent.reason, based_on=sent.based_on, by=self.actor
        )
        return Response(case_of(opened).model_dump(mode="json"))
