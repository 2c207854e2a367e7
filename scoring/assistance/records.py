"""An assisted test's cards with their answers, ratings and fixed proposals, read once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from runs.models.tests import wordings_of
from scoring.models import Assistance, Holding, Proposal, Rating
from scoring.rating.assistance import cards_of, scoring_slots
from scoring.scores.rules import Item, RatedSlot, Rules, Score, by_item, combine
from scoring.scores.slots import SlotScores


class Holder(NamedTuple):
    response: int
    sitting: int
    source: int


class RoundRecord:
    def __init__(self, assistance: Assistance) -> None:
        self.assistance, self.test = assistance, assistance.test
        self.wordings = wordings_of(self.test)
        self.rules = {pk: Rules(self.test.scheme, w.question) for pk, w in self.wordings.items()}
        self.slots: dict[int, list[RatedSlot]] = defaultdict(list)  # by card, in their order
        self.card_of: dict[int, int] = {}  # by slot
        own = scoring_slots(self.test).filter(card__round=assistance.round_id)
        rows = own.order_by("card", "position").values_list("pk", "card", "wording", "follows_up")
        for pk, card, wording, follows_up in rows:
            self.slots[card].append(RatedSlot(pk, follows_up, self.rules[wording]))
            self.card_of[pk] = card
        self.cards = [card for card in cards_of(assistance).order_by("pk") if card.pk in self.slots]
        self._own = {"slot__card__round": assistance.round_id, "slot__card__test": self.test.pk}

    @cached_property
    def holders(self) -> dict[int, list[Holder]]:
        """By slot. Without the twins that later rounds brought: the audit could not draw those."""
        held = Holding.objects.filter(**self._own, round=self.assistance.round_id)
        whose = "response", "response__sitting", "response__sitting__run__source"
        holders = defaultdict(list)
        for slot, *holder in held.order_by("response").values_list("slot", *whose):
            holders[slot].append(Holder(*holder))
        return holders

    def responses_on(self, card: int) -> int:
        return sum(len(self.holders[slot.id]) for slot in self.slots[card])

    @cached_property
    def ratings(self) -> dict[Item, list[int]]:
        """In the order of the raters' ids."""
        counted = Rating.objects.filter(**self._own, submission__counted_for__isnull=False)
        counted = counted.order_by("submission__counted_for__rater")
        return by_item(counted.values_list("slot", "criterion", "value"))

    @cached_property
    def proposed(self) -> dict[Item, list[int]]:
        fixed = Proposal.objects.filter(**self._own).values_list("slot", "criterion", "value")
        return {(slot, name): [value] for slot, name, value in fixed if value is not None}

    @cached_property
    def scores(self) -> dict[Item, Score]:
        """Of all the test's cards that are fully rated."""
        found = SlotScores(self.test, self.wordings).by_slot.items()
        return {(slot, name): score for slot, own in found for name, score in own.items()}

    def outcome(self, card: int, given: Mapping[Item, Sequence[int]]) -> dict[Item, int | None]:
        """The scores that the card would have from these values alone."""
        return {item: score.value for item, score in combine(self.slots[card], given, {}).items()}
