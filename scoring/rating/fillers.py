"""Copies of other sources' rated cards, mixed into a round of one source so that it is blind."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import QuerySet

from runs.models import Test
from runs.models.tests import wordings_of
from scoring.blinding.masks import Display
from scoring.models import Card, Slot
from scoring.rating.cards import DraftCard, originals
from scoring.rating.fingerprints import DraftSlot

CARDS_PER_FILLER = 4

_chance = random.SystemRandom()


def fillers_for(test: Test, cards: Sequence[DraftCard], display: Display) -> list[DraftCard]:
    """Each is dealt and laid out like one of the test's new cards, so that nothing marks it."""
    dealt = [card for card in cards if card.test_id == test.pk and card.ratings_due != 0]
    if len(sources := {card.source_id for card in dealt}) != 1:
        return []
    earlier = originals(test, sources)
    if not display.levelled:  # what was levelled cannot be shown as it was written
        rounds = test.study.rounds.all()
        earlier = earlier.filter(round__in=[r for r in rounds if not r.settings.get("levelled")])
    alike = defaultdict(list)
    for original in _with_slots(earlier):
        alike[_layout(original[2])].append(original)
    wordings = wordings_of(test)
    fillers: list[DraftCard] = []
    for model in _chance.sample(dealt, len(dealt)):
        if len(fillers) < len(dealt) // CARDS_PER_FILLER and (left := alike[_layout(model.slots)]):
            pk, fingerprint, slots = left.pop()
            story = wordings[slots[0].wording_id].story_text.text
            filler = DraftCard(
                test_id=test.pk,
                story_text_id=model.story_text_id,
                source_id=0,
                fingerprint=fingerprint,
                slots=[
                    like._replace(text=display.shown(slot.text, story))
                    for like, slot in zip(model.slots, slots, strict=True)
                ],
                responses=[[] for _ in slots],
                is_repeat=True,
                route=Card.Route.FILLER,
                ratings_due=model.ratings_due,
                original_id=pk,
            )
            fillers.append(filler)
    return fillers


def _with_slots(cards: QuerySet[Card]) -> Iterator[tuple[int, str, list[DraftSlot]]]:
    """In random order: each one's id, fingerprint and slots."""
    slots = defaultdict(list)
    rows = Slot.objects.filter(card__in=cards).values_list(
        "card", "card__fingerprint", *DraftSlot._fields
    )
    for card, fingerprint, *slot in rows:
        slots[card, fingerprint].append(DraftSlot(*slot))
    return ((*card, slots[card]) for card in _chance.sample(list(slots), len(slots)))


def _layout(slots: Iterable[DraftSlot]) -> tuple:
    return tuple(
        (slot.wording_id, slot.is_rated, slot.is_withheld, not slot.text) for slot in slots
    )
