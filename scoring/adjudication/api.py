"""The API for deciding, discussing and judging again."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.adjudication import cases, decisions, rechecks, referrals
from scoring.adjudication.cases import Case, case_of, disputes, next_dispute, referred
from scoring.adjudication.decisions import add_example
from scoring.adjudication.forms import NewValue, Reasoned
from scoring.blinding.locks import lock_own_ratings
from scoring.models import Assignment, Card, Recheck
from scoring.rating.assignment import raters_named
from scoring.rating.desk import Judgements
from tomlab.core.schemas import Body
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import user_of
from tomlab.web.api import respond


class NewDecision(Reasoned):
    values: Judgements


class NewExample(Body):
    answer: int = Field(description="The answer's position on the card.")


class NewReferral(Body):
    cards: list[UUID] | None = Field(default=None, max_length=500, description="Default: all.")
    third_rater: str | None = Field(
        default=None, description="A username. Without one, the cards' raters discuss them."
    )


class OpenRechecks(Body):
    count: int
    next: rechecks.RecheckCase | None


class CardCount(Body):
    cards: int


class OpenCases(Body):
    results: list[UUID]


class Dismissal(Body):
    dismissed: bool


def _shown(card: Card, *, with_notes: bool = True) -> Response:
    return respond(case_of(card, with_notes=with_notes))


class NextCase(StudyApiView):
    @extend_schema(tags=["adjudication"], request=None, responses={200: Case, 204: None})
    def post(self, request: Request, **route: Any) -> Response:
        """Open the first disagreement in the queue. 204 if none waits.

        That locks its ratings, and all your own so far.
        """
        lock_own_ratings(self.study, by=self.actor)
        card = next_dispute(self.study, self.actor.user)
        if card is None:
            return Response(status=204)
        return _shown(decisions.open_card(card, by=self.actor))


class Decisions(StudyApiView):
    @extend_schema(tags=["adjudication"], request=NewDecision, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Decide an opened card. 409 if someone else decided it first."""
        sent = self.body(NewDecision)
        opened = decisions.find_card(self.study, card, by=self.actor)
        decisions.decide(
            opened, values=sent.values, reason=sent.reason, based_on=sent.based_on, by=self.actor
        )
        return _shown(opened)


class CaseDetail(StudyApiView):
    @extend_schema(tags=["adjudication"], responses=Case)
    def get(self, request: Request, card: UUID, **route: Any) -> Response:
        """A card that has been opened, with its decisions and its thread."""
        found = decisions.find_card(self.study, card, by=self.actor)
        if found.locked_at is None:
            raise InputError("This card has not been opened, so its ratings are not shown.")
        return _shown(found)


class Reopening(StudyApiView):
    @extend_schema(tags=["adjudication"], request=Reasoned, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Set a card's decisions aside. They stay on record."""
        sent = self.body(Reasoned)
        decided = decisions.find_card(self.study, card, by=self.actor)
        decisions.reopen(decided, reason=sent.reason, based_on=sent.based_on, by=self.actor)
        return _shown(decided)


class Examples(StudyApiView):
    @extend_schema(tags=["adjudication"], request=NewExample, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Add a decided answer to its question's manual, as an example of its score."""
        sent = self.body(NewExample)
        decided = decisions.find_card(self.study, card, by=self.actor)
        add_example(decided, sent.answer, by=self.actor)
        return _shown(decided)


class Referrals(StudyApiView):
    @extend_schema(tags=["adjudication"], request=NewReferral, responses=CardCount)
    def post(self, request: Request, **route: Any) -> Response:
        """Pass disputed cards to a third rater or to discussion, which locks their ratings.

        Your own so far are locked too.
        """
        sent = self.body(NewReferral)
        lock_own_ratings(self.study, by=self.actor)
        cards = disputes(self.study, self.actor.user)
        if sent.cards is not None:
            cards = cards.filter(public_id__in=sent.cards)
        third = None
        if sent.third_rater is not None:
            (third,) = raters_named(self.study, [sent.third_rater], "third_rater")
        count = referrals.refer(self.study, cards, third_rater=third, by=self.actor)
        return Response({"cards": count})

    @extend_schema(tags=["adjudication"], responses={200: CardCount})
    def delete(self, request: Request, **route: Any) -> Response:
        """Take back all cards that are not settled yet."""
        cards = referred(self.study, self.actor.user)
        return Response({"cards": referrals.take_back(self.study, cards, by=self.actor)})


class FlagQuery(Body):
    dismissed: bool = False


@extend_schema(tags=["adjudication"], parameters=[OpenApiParameter("dismissed", bool)])
class Flags(StudyListView):
    """Raters' flags, newest first: those that stand, or those that were dismissed."""

    item = cases.RaterFlag

    def get_queryset(self) -> QuerySet[Assignment]:
        dismissed = self.query(FlagQuery).dismissed
        return cases.flagged(self.study, user_of(self.request), dismissed=dismissed)

    def completed(self, rows: Sequence[Assignment]) -> list[cases.RaterFlag]:
        return cases.flags_of(rows)


class FlagDismissal(StudyApiView):
    @extend_schema(tags=["adjudication"], request=Dismissal, responses=Dismissal)
    def put(self, request: Request, flag: UUID, **route: Any) -> Response:
        """Dismiss a flag, or bring it back. 409 if its rater has changed it since you read it."""
        sent = self.body(Dismissal)
        cases.set_dismissed(self.study, flag, dismissed=sent.dismissed, by=self.actor)
        return respond(sent)


class Rechecks(StudyApiView):
    @extend_schema(tags=["adjudication"], responses=OpenRechecks)
    def get(self, request: Request, **route: Any) -> Response:
        """The scores that were sent for a second look: how many wait, and the next one's card."""
        first = rechecks.next_recheck(self.study, self.actor.user)
        found = OpenRechecks(
            count=rechecks.count_of(rechecks.queue_of(self.study, self.actor.user)),
            next=rechecks.recheck_case(self.study, first, by=self.actor) if first else None,
        )
        return respond(found)


class RecheckValues(StudyApiView):
    @extend_schema(
        tags=["adjudication"], request=NewValue, responses={200: rechecks.RecheckCase, 204: None}
    )
    def post(self, request: Request, recheck: UUID, **route: Any) -> Response:
        """Judge the answer. A value that differs from the score, without a reason, only shows it.

        204 if the answer has no score any more.
        """
        sent = self.body(NewValue)
        rechecks.judge_again(self.study, recheck, **dict(sent), by=self.actor)
        if not Recheck.objects.filter(public_id=recheck).exists():
            return Response(status=204)
        return respond(rechecks.recheck_case(self.study, recheck, by=self.actor))


class OwnReferrals(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=OpenCases)
    def get(self, request: Request, **route: Any) -> Response:
        """The cards that you are to discuss, or to decide as a third rater."""
        cards = referrals.open_referrals(self.membership).values_list("card__public_id", flat=True)
        return respond(OpenCases(results=list(cards)))


class OwnReferral(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], operation_id="desk_difference", responses=Case)
    def get(self, request: Request, card: UUID, **route: Any) -> Response:
        """One of those cards, with both ratings and its thread."""
        return _shown(referrals.find_referral(self.membership, card).card, with_notes=False)


class Posts(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], request=referrals.NewPost, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Comment, propose scores, or confirm your partner's proposal, which decides the card."""
        sent = self.body(referrals.NewPost)
        referrals.post(self.membership, card, sent, by=self.actor)
        return _shown(referrals.find_referral(self.membership, card).card, with_notes=False)


class ThirdDecisions(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], request=NewDecision, responses=Case)
    def post(self, request: Request, card: UUID, **route: Any) -> Response:
        """Decide a card that was passed to you as its third rater."""
        sent = self.body(NewDecision)
        referrals.decide_as_third(self.membership, card, **dict(sent), by=self.actor)
        return _shown(referrals.find_referral(self.membership, card).card, with_notes=False)
