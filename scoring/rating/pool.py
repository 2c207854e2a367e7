"""What a round could take from a test, and which of it key matching spares the raters."""

import hashlib
import json
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from runs.models import Response, Sitting, Test, Wording
from runs.models.tests import wordings_of
from scoring.blinding.masks import Display, levelled
from scoring.models import AuditedAnswer, ImportedRating, Round, Slot
from scoring.scores.key_matching import Matcher, Mode, matching_of

Words = tuple[tuple[int, str], ...]  # of a card: each wording's id, and the answer as shown


class Answer(NamedTuple):
    id: int
    sitting_id: int
    run_id: int
    wording_id: int
    text: str  # without outer spaces
    status: str
    is_held: bool

    @property
    def is_waiting(self) -> bool:
        return bool(self.text) and not self.is_held


class EarlierCard(NamedTuple):
    id: int
    fingerprint: str
    rated: set[int]  # positions


class Pool:
    def __init__(self, test: Test) -> None:
        self.test, self.matching = test, matching_of(test)
        self._matchers: dict[str, Matcher] = {}
        self._shown = cache(self._show)
        self._levelled = cache(levelled)  # rounds differ in their masks, but few answers have one

    @cached_property
    def wordings(self) -> dict[int, Wording]:
        return wordings_of(self.test)

    @cached_property
    def answers(self) -> list[Answer]:
        """Of the sittings that have ended, oldest first. Held ones only where they are context."""
        responses = Response.objects.filter(
            sitting__run__test=self.test, sitting__state=Sitting.State.ENDED
        )
        if self.test.scheme.card == "answer":
            responses = responses.filter(holding=None)
        rows = responses.values_list(
            "pk", "sitting", "sitting__run", "wording", "text", "status", "holding"
        )
        return sorted(
            Answer(pk, sitting, run, wording, text.strip(), status, is_held=holding is not None)
            for pk, sitting, run, wording, text, status, holding in rows
        )

    @cached_property
    def earlier(self) -> dict[Words, list[EarlierCard]]:
        """The cards that there are."""
        slots = defaultdict(list)
        rows = Slot.objects.filter(card__test=self.test).values_list(
            "card", "card__fingerprint", "wording", "text", "is_rated"
        )
        for card, fingerprint, wording, text, is_rated in rows:
            slots[card, fingerprint].append((wording, text, is_rated))
        cards = defaultdict(list)
        for (card, fingerprint), on_card in slots.items():
            words = tuple((wording, text) for wording, text, _ in on_card)
            rated = {position for position, (*_, is_rated) in enumerate(on_card) if is_rated}
            cards[words].append(EarlierCard(card, fingerprint, rated))
        return cards

    @cached_property
    def fingerprints(self) -> set[str]:
        return {card.fingerprint for cards in self.earlier.values() for card in cards}

    @cached_property
    def earlier_displays(self) -> set[Display]:
        if not self.earlier:
            return set()
        rounds = Round.objects.filter(study=self.test.study_id).values_list("settings", flat=True)
        return {Display(tuple(s.get("masks", ())), s.get("levelled", False)) for s in rounds}

    def words(self, answers: Sequence[Answer], display: Display) -> Words:
        """What raters would read on a card of these."""
        return tuple((a.wording_id, self._shown(a.wording_id, a.text, display)) for a in answers)

    def _show(self, wording_id: int, text: str, display: Display) -> str:
        masked = display.masked(text, self.wordings[wording_id].story_text.text)
        return self._levelled(masked) if display.levelled else masked

    @cached_property
    def imported(self) -> dict[int, set[int]]:
        """The scores that files gave on the main criterion, by response."""
        given = ImportedRating.objects.filter(
            response__sitting__run__test=self.test, criterion=self.test.scheme.main_criterion.name
        )
        values: dict[int, set[int]] = {}
        for response, value in given.values_list("response", "value"):
            values.setdefault(response, set()).add(value)
        return values

    def matcher(self, mode: str) -> Matcher | None:
        if mode != Mode.OFF and mode not in self._matchers:
            self._matchers[mode] = Matcher(self.test, mode)
        return self._matchers.get(mode)


class Verdict(NamedTuple):
    manual_id: int
    mode: str
    value: int


class Sparing(NamedTuple):
    """Of responses that no round holds, by id."""

    spared: set[int]
    audited: dict[int, Verdict]


def spare(pool: Pool, mode: str, cards: Iterable[Sequence[Answer]]) -> Sparing:
    """`cards` are the answers that would be shown together."""
    if not (matcher := pool.matcher(mode)):
        return Sparing(set(), {})
    share, imported, drawing = pool.matching.audit_share, pool.imported, _Drawing(pool)
    matched: list[tuple[float, Answer, int]] = []
    for card in cards:
        lots: list[float] = []
        for place, answer in enumerate(card):
            if not answer.is_waiting:
                continue
            value = matcher.value(answer.wording_id, answer.text, answer.status)
            # A file's score would stand, so one that contradicts the key is for raters to settle.
            if value is None or (answer.id in imported and imported[answer.id] != {value}):
                continue
            lots = lots or drawing.lots(card)
            matched.append((lots[place], answer, value))
    drawn = [one for one in matched if one[0] < share]
    audited_before = AuditedAnswer.objects.filter(slot__card__test=pool.test)
    if matched and share and not drawn and not audited_before.exists():
        lowest = min(lot for lot, _, _ in matched)
        drawn = [one for one in matched if one[0] == lowest]
    audited = {a.id: Verdict(matcher.manuals[a.wording_id].pk, mode, v) for _, a, v in drawn}
    return Sparing({answer.id for _, answer, _ in matched} - audited.keys(), audited)


class _Drawing:
    def __init__(self, pool: Pool) -> None:
        self._seed = pool.matching.seed
        # Not ids: a study that moves to another installation keeps its draw.
        self._names = {
            pk: f"{w.question.story.code} {w.question.code} {w.story_text.language} {w.revision}"
            for pk, w in pool.wordings.items()
        }
        self._drawn: dict[object, list[float]] = {}

    def lots(self, card: Sequence[Answer]) -> list[float]:
        """One for each answer, uniform from 0 to 1. Twins draw the same, in any round."""
        words = tuple([(self._names[answer.wording_id], answer.text) for answer in card])
        if words not in self._drawn:
            digest = hashlib.shake_128(json.dumps([self._seed, words]).encode())
            numbers = struct.unpack(f">{len(card)}Q", digest.digest(8 * len(card)))
            self._drawn[words] = [(number >> 11) / 2**53 for number in numbers]
        return self._drawn[words]
