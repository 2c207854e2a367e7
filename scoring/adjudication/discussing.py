"""What raters do with a card that was passed to them: decide it, or discuss it and both confirm."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from django.db import transaction
from pydantic import Field

from scoring.adjudication import deciding
from scoring.adjudication.cases import open_proposal, revision_of, under_way
from scoring.adjudication.models import Post, Referral, Way
from scoring.adjudication.referring import referrals_to
from scoring.rating.models import Card
from scoring.rating.queueing import Judgement, Judgements
from scoring.rating.teams import rater_for
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import Membership
from tomlab.web.bodies import Body, Remark

_GONE = "This card is no longer with you: it was settled, or went back to the leads."


class NewPost(Body):
    id: UUID = Field(description="Made by the client. Sending the same id again changes nothing.")
    kind: Literal["comment", "proposal", "confirmation"] = "comment"
    text: Remark = ""
    values: Judgements = Field(default=[], description="For a proposal.")
    proposal: int | None = Field(
        default=None, description="The case's `proposal`: what this confirms or counters."
    )


def find_referral(member: Membership, card: UUID) -> Referral:
    """The latest, whether or not it has ended."""
    found = referrals_to(member).filter(card__public_id=card).select_related("card").last()
    if found is None:
        raise InputError("This card was not passed to you.")
    return found


def _locked_referral(member: Membership, card: UUID, way: Way) -> Referral:
    list(Card.objects.select_for_update().filter(public_id=card, test__study=member.study_id))
    referral = find_referral(member, card)
    if referral.way != way:
        raise InputError(f'This card is settled in another way: "{referral.way}".')
    return referral


@transaction.atomic
def decide_as_third(
    member: Membership,
    card: UUID,
    *,
    values: Sequence[Judgement],
    reason: str,
    based_on: int,
    by: Actor,
) -> None:
    referral = _locked_referral(member, card, Way.THIRD_RATER)
    # A decision that is sent again, or a stale one, is for `decide` to tell apart.
    if referral.ended_at and based_on >= revision_of(referral.card):
        raise ConflictError(_GONE)
    deciding.decide(
        referral.card, values=values, reason=reason, based_on=based_on, way=referral.way, by=by
    )


@transaction.atomic
def post(member: Membership, card: UUID, sent: NewPost, *, by: Actor) -> None:
    """Add to a card's thread. A proposal becomes the decision once the partner confirms it."""
    referral = _locked_referral(member, card, Way.DISCUSSION)
    if earlier := Post.objects.filter(client_id=sent.id).select_related("referral").first():
        if earlier.referral.card_id != referral.card_id:
            raise ConflictError("This id was used for another card. Give each post a new one.")
        return
    if not under_way().filter(pk=referral.pk).exists():
        raise ConflictError(_GONE)
    author, proposal = rater_for(member.study, member.user), open_proposal(referral.card)
    kind, text = sent.kind, sent.text.strip()
    values = _proposed(referral.card, sent.values) if kind == "proposal" else []
    if kind == "comment" and not text:
        raise InputError("Write your comment first.")
    if kind == "proposal" and proposal and proposal.author != author and proposal.values == values:
        kind = "confirmation"  # both have proposed the same
    elif kind != "comment" and sent.proposal != (proposal and proposal.number):
        raise ConflictError("There is a newer proposal. Read it, then confirm it or make another.")
    if kind == "confirmation":
        if proposal is None or proposal.author == author:
            raise InputError("A proposal is confirmed by the rater who did not make it.")
        _settle(referral.card, proposal, by)
    number = Post.objects.filter(referral__card=referral.card_id).count() + 1
    referral.posts.create(
        client_id=sent.id, number=number, author=author, kind=kind, text=text, values=values
    )


def _proposed(card: Card, values: Sequence[Judgement]) -> list[dict[str, object]]:
    changed = deciding.changing(card, values)
    return [j.model_dump() for j in sorted(changed, key=lambda j: (j.answer, j.criterion))]


def _settle(card: Card, proposal: Post, by: Actor) -> None:
    deciding.decide(
        card,
        values=[Judgement(**value) for value in proposal.values],
        reason=proposal.text or "Agreed in discussion.",
        based_on=revision_of(card),
        way=Way.DISCUSSION,
        by=by,
    )
