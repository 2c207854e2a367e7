"""Which answers matching spares the raters, and which of them the audit takes all the same."""

import hashlib
import json
import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from runs.models import Test
from scoring.assist.models import AuditedAnswer
from scoring.rating.pooling import Answer, Pool
from tomlab.together import for_all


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
    if matched and share and not drawn and pool.test.pk not in _audited_before(pool.test):
        lowest = min(lot for lot, _, _ in matched)
        drawn = [one for one in matched if one[0] == lowest]
    audited = {a.id: Verdict(matcher.manuals[a.wording_id].pk, mode, v) for _, a, v in drawn}
    return Sparing({answer.id for _, answer, _ in matched} - audited.keys(), audited)


@for_all
def _audited_before(tests: Sequence[Test]) -> set[int]:
    drawn = AuditedAnswer.objects.filter(slot__card__test__in=tests)
    return set(drawn.values_list("slot__card__test", flat=True).distinct())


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
