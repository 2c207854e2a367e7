"""Which answers matching spares the raters, and which of them the audit takes all the same."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from scoring.assist.matching import Matcher
from scoring.assist.models import AuditedAnswer
from scoring.rating.models import ImportedRating


class Answer(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def wording_id(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def is_unheld(self) -> bool: ...


class Verdict(NamedTuple):
    manual_id: int
    mode: str
    value: int


class Sparing(NamedTuple):
    """Of responses that no round holds, by id."""

    spared: set[int]
    audited: dict[int, Verdict]


def spare(matcher: Matcher | None, cards: Iterable[Sequence[Answer]]) -> Sparing:
    """`cards` are the answers that would be shown together."""
    if matcher is None:
        return Sparing(set(), {})
    matching, imported = matcher.matching, _imported(matcher)
    # Not ids: a study that moves to another installation keeps its draw.
    names = {
        pk: f"{w.question.story.code} {w.question.code} {w.story_text.language} {w.revision}"
        for pk, w in matcher.wordings.items()
    }
    lots: dict[int, float] = {}
    verdicts, draw = {}, cache(_lot)
    for card in cards:
        words: tuple[tuple[str, str], ...] = ()
        for place, answer in enumerate(card):
            if not answer.is_unheld:
                continue
            value = matcher.value(answer.wording_id, answer.text, answer.status)
            # A file's score would stand, so one that contradicts the key is for raters to settle.
            if value is None or not imported.get(answer.id, set()) <= {value}:
                continue
            words = words or tuple((names[a.wording_id], a.text.strip()) for a in card)
            lots[answer.id] = draw(matching.seed, place, words)
            verdicts[answer.id] = matcher.manuals[answer.wording_id].pk, matching.mode, value
    drawn = {pk for pk, lot in lots.items() if lot < matching.audit_share}
    earlier = AuditedAnswer.objects.filter(slot__card__test=matcher.test)
    if lots and matching.audit_share and not drawn and not earlier.exists():
        lowest = min(lots.values())
        drawn = {pk for pk, lot in lots.items() if lot == lowest}
    return Sparing(lots.keys() - drawn, {pk: Verdict(*verdicts[pk]) for pk in drawn})


def _lot(*facts: object) -> float:
    """Uniform from 0 to 1. Twins draw one lot, and draw it again in each later round."""
    digest = hashlib.blake2b(json.dumps(facts).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 256**6


def _imported(matcher: Matcher) -> dict[int, set[int]]:
    main = matcher.test.scheme.main_criterion.name
    scores = ImportedRating.objects.filter(
        response__sitting__run__test=matcher.test, criterion=main
    )
    values = defaultdict(set)
    for response, value in scores.values_list("response", "value"):
        values[response].add(value)
    return values
