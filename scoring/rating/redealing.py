"""Changing who rates the cards of a round that is open."""

import heapq
import random
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Min, QuerySet

from scoring.blinding.guessing import draw_samples
from scoring.rating.dealing import check_share, give_cards
from scoring.rating.judging import restate
from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from scoring.rating.teams import Team, handed_over, raters_of
from tomlab.bulk import batches
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User

_chance = random.SystemRandom()


class _Dealer:
    """Finds further raters for cards: never one who has, or has had, that card."""

    def __init__(self, round: Round, users: Sequence[User], leaver: Rater | None = None) -> None:
        self._round, self._team = round, Team(round.study, users)
        self._team.carry_on(round)
        self._language = dict(round.cards.values_list("pk", "story_text__language"))
        self._had, self._holding = defaultdict(set), defaultdict(set)
        dealt = Assignment.objects.filter(card__round=round).values_list("card", "rater", "state")
        for card, rater, state in dealt:
            self._had[card].add(rater)
            if state != Assignment.State.RELEASED and not (leaver and rater == leaver.pk):
                self._holding[card].add(rater)
        self._given: dict[int, list[Card]] = defaultdict(list)

    def give(self, card: Card) -> bool:
        beside, never = self._holding[card.pk], self._had[card.pk]
        if rater := self._team.another(self._language[card.pk], beside=beside, never=never):
            self._given[rater].append(card)
        return bool(rater)

    def store(self) -> None:
        heirs = [rater for rater in self._team.raters if rater.pk in self._given]
        self._round.raters.add(*heirs)
        give_cards({heir: self._given[heir.pk] for heir in heirs})
        draw_samples(self._round, heirs)


def current_raters(round: Round) -> list[User]:
    """Those of the round's raters who have neither left the study nor handed their cards over."""
    leavers = [rater for _, rater in handed_over([round.pk])]
    dealt = set(round.raters.exclude(pk__in=leavers).values_list("user", flat=True))
    return [user for user in raters_of(round.study) if user.pk in dealt]


def hand_over(round: Round, *, leaver: Rater, successor: User | None, by: Actor) -> int:
    """Give a rater's waiting cards to a successor, or let the partner's rating stand alone."""
    return share_out(round, leaver=leaver, successors=[successor] if successor else [], by=by)


@transaction.atomic
def share_out(round: Round, *, leaver: Rater, successors: Sequence[User], by: Actor) -> int:
    """Spread a rater's waiting cards over successors. With none, the partner's rating stands alone.

    A card stays where it is if no successor may have it, or if nobody else would rate it.
    Returns how many cards left the rater's queue.
    """
    waiting = leaver.assignments.filter(card__round=round, state=Assignment.State.WAITING)
    locked = _locked(round.cards.filter(pk__in=waiting.values("card")))
    still_waiting = set(waiting.values_list("card", flat=True))  # read again, now under the locks
    dealer = _Dealer(round, successors, leaver)
    moved = [
        card
        for card in locked
        if card.pk in still_waiting and (dealer.give(card) if successors else card.ratings_due > 1)
    ]
    if not moved:
        return 0
    for batch in batches(moved):
        waiting.filter(card__in=batch).update(state=Assignment.State.RELEASED)
    dealer.store()
    for card in () if successors else moved:
        restate(card)
    details = {"round": round.number, "from_user": leaver.user_id, "cards": len(moved)}
    record(by, "handed cards over", round.study, **details, to_users=[u.pk for u in successors])
    return len(moved)


def _locked(cards: QuerySet[Card]) -> list[Card]:
    return list(cards.select_for_update(of=["self"]).prefetch_related("test").order_by("pk"))


@transaction.atomic
def raise_overlap(round: Round, *, overlap: float, raters: Sequence[User], by: Actor) -> int:
    """Have more of a round's cards rated twice, evenly over sources and stories.

    A locked card is passed over: no rating of it could be independent. Returns how many cards
    got a second rater.
    """
    check_share(overlap)
    in_force = Slot.objects.filter(card__round=round, is_rated=True, successor=None)
    cards = _locked(round.cards.filter(pk__in=in_force.values("card")))
    missing = max(int(len(cards) * overlap + 0.5), overlap > 0)
    missing -= sum(card.ratings_due > 1 for card in cards)
    if missing <= 0:
        return 0
    dealer = _Dealer(round, raters)
    added = _spread(_strata(round, cards), missing, dealer)
    if not added:
        raise InputError(
            "No card could get a second rater. It takes one who reads the card's language and has "
            "not had the card; choose more raters."
        )
    dealer.store()
    for batch in batches(card.pk for card in added):
        Card.objects.filter(pk__in=batch).update(ratings_due=2, state=Card.State.OPEN)
    round.settings["raised_to"] = overlap
    round.save(update_fields=["settings"])
    record(by, "raised the share rated twice", round.study, round=round.number, cards=len(added))
    return len(added)


def _strata(round: Round, cards: list[Card]) -> list[list[Card]]:
    held = Holding.objects.filter(slot__card__round=round).values_list("slot__card")
    sources = dict(held.annotate(Min("response__sitting__run__source")))
    strata = defaultdict(list)
    for card in _chance.sample(cards, len(cards)):
        strata[sources.get(card.pk), card.story_text_id].append(card)
    return list(strata.values())


def _spread(strata: list[list[Card]], count: int, dealer: _Dealer) -> list[Card]:
    """Each next card comes from the stratum with the lowest share rated twice."""
    heap = []
    for place, stratum in enumerate(strata):
        twice = sum(card.ratings_due > 1 for card in stratum)
        free = (card for card in stratum if card.ratings_due == 1 and card.locked_at is None)
        heap.append(((twice + 0.5) / len(stratum), _chance.random(), place, free))
    heapq.heapify(heap)
    added: list[Card] = []
    while heap and len(added) < count:
        share, tie, place, free = heapq.heappop(heap)
        if card := next(filter(dealer.give, free), None):
            added.append(card)
            heapq.heappush(heap, (share + 1 / len(strata[place]), tie, place, free))
    return added
