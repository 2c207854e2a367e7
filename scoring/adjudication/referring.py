"""Passing disputed cards to a third rater, or back to their two raters to discuss."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from scoring.adjudication.cases import under_way, visible_in
from scoring.adjudication.models import Post, Referral
from scoring.rating.locks import lock_cards
from scoring.rating.models import Assignment, Card
from scoring.rating.queueing import own_assignments, user_behind
from scoring.rating.teams import Team, raters_of
from tomlab.bulk import batches
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, Study, User
from tomlab.together import by_owner, for_all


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
    users = defaultdict(set)
    rated = Assignment.objects.filter(card__in=chosen, state=Assignment.State.RATED)
    for card_id, user in rated.values_list("card", "rater__user"):
        users[card_id].add(user)
    if third_rater:
        team = Team(study, [third_rater])
        third = team.raters[0]
        free_for_them = (card for card in free if third_rater.pk not in users[card.pk])
        fit = [card for card in free_for_them if team.readers(card.story_text.language)]
        problem = f"{third_rater} rated these cards, or does not read their language."
    else:
        third, present = None, {user.pk for user in raters_of(study)}
        fit = [card for card in free if len(users[card.pk] & present) == 2]
        problem = "A discussion takes both of a card's raters, and one is no longer a rater here."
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


@transaction.atomic
def take_back(study: Study, cards: QuerySet[Card], *, by: Actor) -> int:
    """Return cards to the leads' queue. They stay locked, and their threads stay on record."""
    ids = Card.objects.filter(pk__in=cards.values("pk")).select_for_update().order_by("pk")
    list(ids.values_list("pk"))  # waits for a decision that is under way
    away = Referral.objects.filter(card__in=cards.values("pk"), ended_at=None)
    if count := away.update(ended_at=timezone.now()):
        record(by, "took cards back to decide", study, cards=count)
    return count


def referrals_to(*members: Membership) -> QuerySet[Referral]:
    """All that were ever made to this rater, but none whose twin they have yet to rate."""
    user_id, studies = user_behind(members), [member.study_id for member in members]
    rated = own_assignments(*members).filter(state=Assignment.State.RATED)
    theirs = Q(third_rater__user=user_id) | Q(third_rater=None, card__in=rated.values("card"))
    return Referral.objects.filter(theirs, card__in=visible_in(studies, user_id))


def open_referrals(*members: Membership) -> QuerySet[Referral]:
    """Story by story. `last_author` is the id of the user who posted last."""
    last = Post.objects.filter(referral=OuterRef("pk")).order_by("-pk").values("author__user")
    still_open = (referrals_to(*members) & under_way()).annotate(last_author=Subquery(last[:1]))
    return still_open.order_by("card__story_text", "card__public_id")


def awaiting(member: Membership) -> list[Referral]:
    """Those in which it is this rater's turn."""
    referrals = _open_by_study(member)[member.study_id]
    return [r for r in referrals if r.last_author != member.user_id]  # type: ignore[attr-defined]


@for_all
def _open_by_study(members: Sequence[Membership]) -> Mapping[int, list[Referral]]:
    referrals = open_referrals(*members).select_related("card")
    return by_owner([member.study for member in members], "card__test__study", referrals)
