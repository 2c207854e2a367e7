"""The scores of a test's slots, cached by block of cards."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sized
from typing import TypeVar

from django.db.models import Exists, OuterRef, QuerySet

from runs.models import Test, Wording
from scoring.models import Assignment, Rater, Slot
from scoring.scores.rules import (
    Origin,
    Score,
    Scores,
    Span,
    rated_cards,
    rules_by_wording,
    shared,
    slot_scores,
)
from scoring.scores.versions import (
    CARDS_IN_A_BLOCK,
    block_versions,
    identity_of,
    rules_version,
    spans_of,
)
from tomlab.core.cache import cached, cached_parts
from tomlab.core.precedence import giving_way
from tomlab.core.queries import written_once

_Part = TypeVar("_Part", bound=Sized)


class SlotScores:
    """Of the fully rated cards that are not `hidden`."""

    def __init__(self, test: Test, wordings: Mapping[int, Wording], hidden: Collection[int] = ()):
        self._test, self._hidden = test, hidden
        self.rules_version, name = rules_version(test, wordings), ("rules", identity_of(test))
        self.rules = cached(
            name, self.rules_version, lambda: rules_by_wording(test.scheme, wordings)
        )
        self._versions = block_versions(test)
        for card in sorted(hidden):
            if card // CARDS_IN_A_BLOCK in self._versions:
                self._versions[card // CARDS_IN_A_BLOCK].append(card)
        blocks = self.by_block("slots", self._read, _Block())
        self.by_slot: dict[int, Scores] = {}
        # By response: what files gave those that a round has taken over.
        self.replaced: dict[int, Scores] = {}
        for block in blocks.values():
            self.by_slot.update(block.by_slot)
            self.replaced.update(block.replaced)

    def by_block(
        self, name: str, compute: Callable[[Span], Mapping[int, _Part]], empty: _Part
    ) -> dict[int, _Part]:
        """Caches anything that follows from a block's ratings, decisions and rules."""
        versions = {block: (self.rules_version, own) for block, own in self._versions.items()}

        def in_steps(due: list[int]) -> dict[int, _Part]:
            found = dict.fromkeys(due, empty)
            for span in spans_of(self._test, due):
                found.update(compute(span))
            return found

        return cached_parts((name, identity_of(self._test), bool(self._hidden)), versions, in_steps)

    def _read(self, span: Span) -> Mapping[int, "_Block"]:
        rows = _imported_slots(*span)
        elsewhere = {slot for slot, _, _, is_rated_here in rows if not is_rated_here}
        responses = {slot: response for slot, response, successor, _ in rows if successor}
        blocks: dict[int, _Block] = defaultdict(_Block)
        for card, slot, scores in giving_way(slot_scores(span, self.rules)):
            if card not in self._hidden:
                own = _as_imported(scores) if slot in elsewhere else scores
                blocks[card // CARDS_IN_A_BLOCK].by_slot[slot] = own
        replaced = slot_scores(span, self.rules, replaced=True) if responses else ()
        for card, slot, scores in replaced:
            if slot in responses:
                blocks[card // CARDS_IN_A_BLOCK].replaced[responses[slot]] = _as_imported(scores)
        return blocks


@written_once
def _imported_slots(*span: int) -> QuerySet:
    here = Assignment.objects.filter(
        card=OuterRef("card"), rater__kind=Rater.Kind.PERSON, counted__isnull=False
    )
    imported = rated_cards(*span).filter(response__isnull=False)
    slots = Slot.objects.filter(card__in=imported, is_rated=True).order_by()
    return slots.values_list("pk", "card__response", "successor", Exists(here))


class _Block:
    def __init__(self) -> None:
        self.by_slot: dict[int, Scores] = {}
        self.replaced: dict[int, Scores] = {}

    def __len__(self) -> int:
        return len(self.by_slot) + len(self.replaced)


def _as_imported(scores: Scores) -> Scores:
    ratings = Origin.AGREED, Origin.SINGLE
    return shared(
        *(
            (name, Score(s.value, Origin.IMPORTED) if s.origin in ratings else s)
            for name, s in scores.items()
        )
    )
