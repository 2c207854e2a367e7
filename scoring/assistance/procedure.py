"""The job behind an assisted round. Each time that it is woken, it takes the steps that are due.

1. First ratings. With machine scores, only the least sure cards go out, a part at a time.
2. A card whose first rating differs from its proposal gets a second rater. The others are vouched
   for, and a sample of them goes out in the same deal, so that a rater cannot tell the two apart.
3. If the sample passes, the vouched cards get their scores. If not, it grows, in the end to all.

Cards change a few at a time, and a step that was cut off is taken up again from how they stand.
"""

import math
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction

from scoring.assistance.audits import draw_audit, due_twice, strata_of, units_of
from scoring.assistance.proposals import Offer, fix_proposals, offers_for
from scoring.assistance.records import RoundRecord
from scoring.blinding.locks import lock_assignments, revisable
from scoring.models import Assistance, Card, Sample
from scoring.rating.assignment import add_raters, current_raters
from scoring.rating.assistance import (
    FEW_CARDS,
    cards_of,
    is_due,
    rated_count,
    running_out,
    waiting_by_user,
)
from scoring.rating.samples import store_sample
from scoring.scores.rules import Item
from tomlab.jobs.leases import Lease, LeaseLost, PauseJob
from tomlab.jobs.steps import write_in_steps
from tomlab.labs.audit import AUTOMATIC, record
from tomlab.labs.models import Study
from tomlab.stats import sampling

Stage, Route = Assistance.Stage, Card.Route
_PARTS = 25  # the least sure cards go out in parts of a 25th, and each teaches the next choice
# Of the tolerance: the most doubt about a card that gets no rater, and about all of those together.
# The raters' own slips take about as much again, and beyond half the audit's cost rises steeply.
_MOST_DOUBT, _MOST_DOUBT_IN_ALL = 3, 0.22
_TOO_FEW_RATERS = (
    "Too few of this round's raters are left to go on. Choose raters under “Have all cards rated "
    "twice”."
)


class _Ended(Exception):
    """A lead ended the assistance while a step was worked out."""


def assist(lease: Lease) -> None:
    own = Assistance.objects.filter(job=lease.job).select_related("test", "round__study")
    while not lease.should_stop() and (assistance := own.first()) and is_due(assistance):
        try:
            if assistance.stage == Stage.AUDIT:
                _judge_audit(assistance, lease)
            else:
                _follow_first_ratings(assistance, lease)
        except _Ended:
            return


def _follow_first_ratings(assistance: Assistance, lease: Lease) -> None:
    round, waiting = assistance.round, waiting_by_user(assistance)
    if not waiting and len(current_raters(round)) < 2:
        raise PauseJob(_TOO_FEW_RATERS)
    assistance.learnt_from = rated_count(assistance)
    read = RoundRecord(assistance)
    offers = offers_for(read, lease.should_stop)
    unsure = _unsure(read, offers)
    part = unsure[: max(len(read.cards) // _PARTS, 2 * FEW_CARDS)]
    if len(part) < FEW_CARDS:  # not worth another wait: they get their raters with the audit
        part = []
    with _step(assistance, lease):
        assistance.save(update_fields=["learnt_from"])
    raters = running_out(round, waiting_by_user(assistance))
    is_dealt = len(add_raters(round, part, 1, raters, lease)) < len(part)
    if not (waiting or is_dealt) and _hold_still(assistance, lease):
        _check_first_ratings(assistance, lease, offers, {card.pk for card in unsure})


def _unsure(read: RoundRecord, offers: Mapping[Item, Offer]) -> list[Card]:
    """The cards without a rater that need one, the least sure first."""
    given = {item: [offer.value] for item, offer in offers.items()}

    def errors_on(card: Card) -> float:
        if None in read.outcome(card.pk, given).values():
            return math.inf
        return sum(
            offer.doubt * len(read.holders[slot.id])
            for slot in read.slots[card.pk]
            for criterion in slot.rules.criteria
            if (offer := offers.get((slot.id, criterion.name)))
        )

    undealt = [card for card in read.cards if card.ratings_due == 0]
    errors = {card.pk: errors_on(card) for card in undealt}
    undealt.sort(key=lambda card: errors[card.pk] / len(read.slots[card.pk]))
    tolerance = read.assistance.tolerance
    room = _MOST_DOUBT_IN_ALL * tolerance * sum(map(len, read.holders.values()))
    for place, card in enumerate(undealt):
        room -= errors[card.pk]
        if room < 0 or errors[card.pk] > _MOST_DOUBT * tolerance * len(read.slots[card.pk]):
            return undealt[place:][::-1]
    return []


def _check_first_ratings(
    assistance: Assistance, lease: Lease, offers: Mapping[Item, Offer], unsure: set[int]
) -> None:
    read, given = RoundRecord(assistance), {item: [offer.value] for item, offer in offers.items()}
    fix_proposals(read, offers, lease)
    moved: dict[Card.Route, list[Card]] = {Route.VOUCHED: [], Route.ASSISTED: []}
    for card in (card for card in read.cards if card.is_pending):
        proposed = read.outcome(card.pk, given)
        rated = read.outcome(card.pk, read.ratings) if card.ratings_due else proposed
        is_vouched = rated == proposed and None not in proposed.values() and card.pk not in unsure
        if (route := Route.VOUCHED if is_vouched else Route.ASSISTED) != card.route:
            card.route = route
            moved[route].append(card)
    for route, cards in moved.items():
        _update(assistance, lease, cards, route=route)
    allowed = assistance.tolerance * sum(map(len, read.holders.values()))
    sizes = sampling.sample_sizes(sum(map(len, units_of(read).values())), allowed)
    audit = {"round": assistance.round, "test": read.test, "purpose": Sample.Purpose.AUDIT}
    samples = [Sample(size=n, seed=secrets.token_hex(16), is_drawn=False, **audit) for n in sizes]
    _grow_audit(read, lease, samples)


def _judge_audit(assistance: Assistance, lease: Lease) -> None:
    if not _hold_still(assistance, lease):
        return
    read, samples = RoundRecord(assistance), assistance.audits()
    # A hand-over, or a deal that was cut off, may have left cards short of a rater.
    lone = due_twice(read)
    if _deal_twice(assistance, lease, lone):
        return
    unchecked = sum(read.responses_on(card.pk) for card in lone if card.route != Route.VOUCHED)
    by_source, look = strata_of(read), sum(sample.is_drawn for sample in samples) - 1
    strata, scores = [s for s, _ in by_source.values()], [n for _, n in by_source.values()]
    sample = samples[look]
    sample.scores, sample.changed = sum(scores), sum(stratum.total for stratum in strata)
    sample.bound = sampling.most_changed(strata, look) + unchecked
    with _step(assistance, lease):
        sample.save()
    if sampling.passes(strata, scores, assistance.tolerance, look, unchecked):
        pending = (card for card in read.cards if card.is_pending)
        _update(assistance, lease, pending, is_pending=False, state=Card.State.SETTLED)
        with _step(assistance, lease):
            _reach(assistance, Stage.PASSED, "found an assisted round within its tolerance")
    else:
        _grow_audit(read, lease, samples[look + 1 :])


def _grow_audit(read: RoundRecord, lease: Lease, samples: list[Sample]) -> None:
    """Deal the first of these samples with the other cards that need two raters; or else all."""
    assistance = read.assistance
    if samples:
        draws = draw_audit(read, samples[0])
        with _step(assistance, lease):
            for sample in samples:
                sample.save()
            store_sample(samples[0], draws)
            _reach(assistance, Stage.AUDIT, "drew an audit")
        _deal_twice(assistance, lease, due_twice(read))
    else:
        _deal_twice(assistance, lease, [card for card in read.cards if card.ratings_due < 2])
        with _step(assistance, lease):
            _reach(assistance, Stage.ALL_TWICE, "had the rest of a round rated twice")


def _deal_twice(assistance: Assistance, lease: Lease, cards: list[Card]) -> bool:
    """Whether any of them got all its raters. One that has its score can do without."""
    free = [card for card in cards if card.is_pending or card.locked_at is None]
    short = add_raters(assistance.round, free, 2, current_raters(assistance.round), lease)
    if any(card.is_pending for card in short):
        raise PauseJob(_TOO_FEW_RATERS)
    return len(short) < len(free)


def _hold_still(assistance: Assistance, lease: Lease) -> bool:
    """Lock all ratings, so that no lock tells on which a step rests. False if one is due again."""

    def lock(ids: list[int]) -> None:
        lock_assignments(revisable().filter(pk__in=ids))

    ratings = revisable().filter(card__in=cards_of(assistance))
    while ids := sorted(ratings.values_list("pk", flat=True)):
        write_in_steps(lease, ids, lock)
        _log(assistance, "locked the ratings of an assisted round")
    return not waiting_by_user(assistance) and is_due(assistance)


def _update(assistance: Assistance, lease: Lease, cards: Iterable[Card], **values: object) -> None:
    def write(ids: list[int]) -> None:
        with _step(assistance, lease):
            Card.objects.filter(pk__in=ids).update(**values)

    write_in_steps(lease, [card.pk for card in cards], write)


@contextmanager
def _step(assistance: Assistance, lease: Lease) -> Iterator[None]:
    with transaction.atomic():
        # Erasure and a lead who ends the assistance take this lock too.
        Study.objects.select_for_update(no_key=True).get(pk=assistance.round.study_id)
        if lease.should_stop() or not lease.is_held():
            raise LeaseLost
        if not Assistance.objects.filter(pk=assistance.pk, stage=assistance.stage).exists():
            raise _Ended
        yield


def _reach(assistance: Assistance, stage: str, action: str) -> None:
    assistance.stage = stage
    assistance.save(update_fields=["stage"])
    _log(assistance, action)


def _log(assistance: Assistance, action: str) -> None:
    round = assistance.round
    record(AUTOMATIC, action, round.study, round=round.number, test=assistance.test_id)
