"""An assisted round's audit: drawing it source by source, and counting what it changed."""

import random
from collections import Counter, defaultdict

from scoring.assistance.records import Holder, RoundRecord
from scoring.models import Card, Draw, Sample
from scoring.scores.rules import UNRATED
from tomlab.stats.sampling import Stratum, stratum_size

Unit = tuple[int, Holder]  # a slot, and one of the responses that it stands for


def units_of(record: RoundRecord) -> dict[int, list[Unit]]:
    """By source: the responses on the cards that were vouched for."""
    units = defaultdict(list)
    for card in record.cards:
        for slot in record.slots[card.pk] if card.route == Card.Route.VOUCHED else ():
            for holder in record.holders[slot.id]:
                units[holder.source].append((slot.id, holder))
    return units


def drawn_in(record: RoundRecord) -> set[int]:
    """The ids of the responses that the audit has drawn so far."""
    draws = Draw.objects.filter(sample__in=record.assistance.audits())
    return set(draws.values_list("response", flat=True))


def due_twice(record: RoundRecord) -> list[Card]:
    """The cards that lack a rater, but for those that are vouched for and were not drawn."""
    draws = Draw.objects.filter(sample__in=record.assistance.audits())
    drawn = set(draws.values_list("slot__card", flat=True))
    lacking = (card for card in record.cards if card.ratings_due < 2)
    return [card for card in lacking if card.route != Card.Route.VOUCHED or card.pk in drawn]


def draw_audit(record: RoundRecord, sample: Sample) -> list[tuple[int, int | None, float]]:
    """The draws that bring the audit to this sample's size."""
    by_source, drawn, chance = units_of(record), drawn_in(record), random.Random(sample.seed)
    population = sum(map(len, by_source.values()))
    draws: list[tuple[int, int | None, float]] = []
    for units in by_source.values():
        size = stratum_size(sample.size, len(units), population)
        left = [(slot, holder.response) for slot, holder in units if holder.response not in drawn]
        more = chance.sample(left, max(size - len(units) + len(left), 0))
        draws += [(slot, response, size / len(units)) for slot, response in more]
    return draws


def strata_of(record: RoundRecord) -> dict[int, tuple[Stratum, int]]:
    """By source: the changes that were found, and how many scores it has in the round."""
    units, drawn = units_of(record), drawn_in(record)
    cards = {card.pk: card for card in record.cards}
    scores = Counter(holder.source for holders in record.holders.values() for holder in holders)
    strata = {}
    for source, count in scores.items():
        own = units[source]
        checked = [cards[record.card_of[slot]] for slot, holder in own if holder.response in drawn]
        found = [_share_changed(record, card) for card in checked]
        strata[source] = Stratum(len(own), found), count
    return strata


def _share_changed(record: RoundRecord, card: Card) -> float:
    """Of its answers, on any criterion. One that lost a rater was not checked, so it all counts."""
    if card.ratings_due < 2:
        return 1
    proposed = record.outcome(card.pk, record.proposed).items()
    changed = {
        item[0] for item, value in proposed if record.scores.get(item, UNRATED).value != value
    }
    return len(changed) / len(record.slots[card.pk])
