"""People skip the follow-ups after a "no", and models answer them. Raters must not see that."""

import re
from collections.abc import Collection, Sequence

from scoring.blinding.showing import levelled
from scoring.rating.models import Slot

_PAUSE = re.compile(r"\s*[,.;:!?\n–—]")
_NO = re.compile(
    r"""(?:no|nope|nobody|none|nothing|not\s+(?:really|that|at\s+all)|probably\s+not
      |i\s+(?:don['’]?t|do\s+not)\s+think|there\s+(?:is|was)\s+no(?:thing)?
      |nein|niemand|nichts|keiner|eher\s+nicht|ich\s+(?:glaube|denke)\s+nicht)\b""",
    re.VERBOSE,
)


def opening_of(answer: str) -> str:
    """Its words up to the first pause."""
    return _PAUSE.split(levelled(answer).lstrip("\"'“„("), maxsplit=1)[0]


def is_a_no(answer: str, known: Collection[str]) -> bool:
    """`known` has the openings after which people did skip, so any language will do."""
    opening = opening_of(answer)
    return opening in known or bool(_NO.match(opening))


def without_gaps(slots: Sequence[Slot]) -> list[Slot]:
    """Follow-ups are context only for each other. Elsewhere they would just show who skipped."""
    rule = slots[0].wording.question.story.test.scheme.skip
    roles = rule.roles if rule else ()
    follow_ups = (slot for slot in slots if slot.wording.question.role in roles)
    if any(slot.is_rated or slot.follows_up for slot in follow_ups):
        return list(slots)
    return [slot for slot in slots if slot.wording.question.role not in roles]
