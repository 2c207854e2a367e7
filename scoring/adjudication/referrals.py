"""Disputed cards that go to a third rater, or back to their two raters to discuss."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from pydantic import Field

from scoring.adjudication import decisions
from scoring.adjudication.cases import open_proposal, revision_of, under_way, visible_in
from scoring.blinding.locks import lock_cards
from scoring.models import Assignment, Card, Post, Referral, Way
from scoring.rating.assignment import Team, rater_for, raters_of, reads
from scoring.rating.desk import Judgement, Judgements, own_assignments, user_behind
from tomlab.core.database import batches
from tomlab.core.schemas import Body, Remark
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, Study, User

_GONE = "This card is no longer with you: it was settled, or went back to the leads."


class NewPost(Body):
    id: UUID = Field(description="Made by the client. Sending the same id again changes nothing.")
    kind: Literal["comment", "proposal", "confirmation"] = "comment"
    text: Remark = ""
    values: Judgements = Field(default=[], description="For a proposal.")
    proposal: int | None = Field(
        default=None, description="The case's `proposal`: what this confirms or counters."
    )


@transaction.atomic
def refer(study: Study, cards: QuerySet[Card], *, third_rater: User | None, by: Actor) -> int:
    """Lock the cards and pass them on; without a third rater, for discussion. Returns how many.

    A third rater gets no card that they rated or cannot read. A discussion takes both raters.
    """
    chosen = Card.objects.filter(pk__in=cards.values("pk"), state=Card.State.DISPUTED)
    locked = chosen.select_for_update(of=["self"]).select_related("story_text").order_by("pk")
    disputed = list(locked)
    away = set(under_way().filter(card__in=chosen).values_list("card", flat=True))
    free = [card for card in disputed if card.pk not in away]
    if third_rater:
        team = Team(study, [third_rater])
        third = team.raters[0]
        rated = Assignment.objects.filter(card__in=chosen, state=Assignment.State.RATED)
        own = set(rated.filter(rater__user=third_rater).values_list("card", flat=True))
        free_for_them = (card for card in free if card.pk not in own)
        fit = [card for card in free_for_them if team.readers(card.story_text.language)]
        problem = f"{third_rater} rated these cards, or does not read their language."
    else:
        third, possible = None, set(discussable(study, chosen))
        fit = [card for card in free if card.pk in possible]
        problem = (
            "A discussion takes both of a card's raters, and one is no longer a rater here "
            "or rated in a file."
        )
    if free and not fit:
        raise InputError(f"{problem} Choose another way to settle them.")
    for batch in batches(card.pk for card in fit):
        # One from which a rater has left is still open.
        Referral.objects.filter(card__in=batch, ended_at=None).update(ended_at=timezone.now())
    lock_cards(fit)
    Referral.objects.bulk_create(Referral(card=card, third_rater=third) for card in fit)
    if fit and third_rater:
        record(by, "passed cards to a third rater", study, cards=len(fit), user=third_rater.pk)
    elif fit:
        record(by, "opened cards for discussion", study, cards=len(fit))
    return len(fit)


def discussable(study: Study, cards: QuerySet[Card]) -> "QuerySet[Assignment, int]":
    """The ids of those with two raters who can sign in and rate here, as a file's cannot."""
    # Joined to their raters, SQLite would walk all that those have rated.
    is_present = Exists(study.raters.filter(pk=OuterRef("rater"), user__in=raters_of(study)))
    rated = Assignment.objects.filter(
        is_present, card__in=cards.values("pk"), state=Assignment.State.RATED
    )
    counted = rated.values("card").annotate(present=Count("rater__user", distinct=True))
    return counted.filter(present=2).order_by().values_list("card", flat=True)


@transaction.atomic
def take_back(study: Study, cards: QuerySet[Card], *, by: Actor) -> int:
    """Return cards to the leads' queue. They stay locked, and their threads stay on record."""
    ids = Card.objects.filter(pk__in=cards.values("pk")).select_for_update().order_by("pk")
    list(ids.values_list("pk"))  # waits for a decision that is under way
    away = Referral.objects.filter(card__in=cards.values("pk"), ended_at=None)
    if count := away.update(ended_at=timezone.now()):
        record(by, "took cards back to decide", study, cards=count)
    return count


def open_referrals(*members: Membership) -> QuerySet[Referral]:
    """Story by story. `last_author` is the id of the user who posted last."""
    last = Post.objects.filter(referral=OuterRef("pk")).order_by("-pk").values("author__user")
    still_open = (_referrals_to(*members) & under_way()).annotate(last_author=Subquery(last[:1]))
    return still_open.order_by("card__story_text", "card__public_id")


def awaiting(*members: Membership) -> QuerySet[Referral]:
    """Those in which it is this rater's turn."""
    turn = Q(last_author=None) | ~Q(last_author=user_behind(members))
    return open_referrals(*members).filter(turn).select_related("card")


def third_raters(study: Study, cards: QuerySet[Card]) -> list[User]:
    """Those who can read at least one of these cards that they have not rated."""
    chosen = Card.objects.filter(pk__in=cards.values("pk"))
    by_language = list(chosen.values_list("story_text__language").annotate(Count("pk")))
    rated = Assignment.objects.filter(card__in=chosen, state=Assignment.State.RATED)
    rows = rated.values_list("rater__user", "card__story_text__language")
    own = {row[:2]: row[2] for row in rows.annotate(Count("card", distinct=True))}
    languages = dict(study.memberships.filter(left_at=None).values_list("user", "languages"))
    return [
        user
        for user in raters_of(study)
        if any(
            reads(languages[user.pk], language) and own.get((user.pk, language), 0) < count
            for language, count in by_language
        )
    ]


def find_referral(member: Membership, card: UUID) -> Referral:
    """The latest, whether or not it has ended."""
    found = _referrals_to(member).filter(card__public_id=card).select_related("card").last()
    if found is None:
        raise InputError("This card was not passed to you.")
    return found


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
    decisions.decide(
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


def _referrals_to(*members: Membership) -> QuerySet[Referral]:
    """All that were ever made to this rater, but none whose twin they have yet to rate."""
    user_id, studies = user_behind(members), [member.study_id for member in members]
    rated = own_assignments(*members).filter(state=Assignment.State.RATED)
    theirs = Q(third_rater__user=user_id) | Q(third_rater=None, card__in=rated.values("card"))
    return Referral.objects.filter(theirs, card__in=visible_in(studies, user_id))


def _locked_referral(member: Membership, card: UUID, way: Way) -> Referral:
    # By way of its referrals, since not every card's id has an index.
    referred = Referral.objects.filter(card__public_id=card).values("card")
    list(Card.objects.select_for_update().filter(pk__in=referred))
    referral = find_referral(member, card)
    if referral.way != way:
        raise InputError(f'This card is settled in another way: "{referral.way}".')
    return referral


def _proposed(card: Card, values: Sequence[Judgement]) -> list[dict[str, object]]:
    changed = decisions.changing(card, values)
    return [j.model_dump() for j in sorted(changed, key=lambda j: (j.answer, j.criterion))]


def _settle(card: Card, proposal: Post, by: Actor) -> None:
    decisions.decide(
        card,
        values=[Judgement(**value) for value in proposal.values],
        reason=proposal.text or "Agreed in discussion.",
        based_on=revision_of(card),
        way=Way.DISCUSSION,
        by=by,
    )
