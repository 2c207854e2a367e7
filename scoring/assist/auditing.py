"""How often raters gave an audited answer the score that the matcher had given it."""

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from runs.definitions.wordings import manuals_in_force
from runs.models import Test, Wording
from scoring.assist.final import raters_values
from scoring.assist.models import AuditedAnswer
from scoring.rating.locks import hidden_ids
from scoring.rating.models import Card, Slot
from tomlab.labs.models import User
from tomlab.stats.halves import Share, against_a_half
from tomlab.together import rows_per


class Mismatch(NamedTuple):
    card: UUID
    wording: Wording
    text: str  # as the raters saw it
    key: str  # as it was at the draw
    matched: int
    rated: int


@dataclass
class Audit:
    """Of one mode. The matcher's side is fixed at the draw, so no later key can flatter it."""

    mode: str
    agreed: int = 0
    differed: int = 0
    waiting: int = 0  # for a rating or a decision
    rekeyed: int = 0  # of those checked: their key has changed since
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def checked(self) -> int:
        return self.agreed + self.differed

    @property
    def share(self) -> Share | None:
        return against_a_half(self.agreed, self.checked)

    @property
    def is_poor(self) -> bool:
        return errs_often(self.differed, self.checked)


def errs_often(mismatches: int, checked: int) -> bool:
    """More than one in twenty, and not a single slip."""
    return mismatches > max(checked / 20, 1)


def audits_of(test: Test, reader: User | None = None) -> list[Audit]:
    """One for each mode that answers were drawn under. A blind lead may see only the counts."""
    if not (answers := _drawn(test)):
        return []
    wordings, values = raters_values(test, test.scheme.main_criterion, reader)
    manuals, slots = manuals_in_force(test), {row[0]: row for row in _rated_slots(test)}
    hidden = hidden_ids(test, reader)
    audits: dict[str, Audit] = {}
    for answer in answers:
        audit = audits.setdefault(answer.mode, Audit(answer.mode))
        slot, then = answer.slot_id, answer.manual
        while successor := slots[slot][1]:  # it was rated afresh
            slot = successor
        _, _, card_id, card, state, text = slots[slot]
        if slot not in values:
            # On a settled card, a "no" skipped it.
            audit.waiting += state != Card.State.SETTLED or card_id in hidden
            continue
        now, wording = manuals[then.wording_id], wordings[then.wording_id]
        audit.rekeyed += (now.key, now.alternatives) != (then.key, then.alternatives)
        audit.agreed += values[slot] == answer.value
        audit.differed += values[slot] != answer.value
        if values[slot] != answer.value:
            found = Mismatch(card, wording, text, then.key, answer.value, values[slot])
            audit.mismatches.append(found)
    return list(audits.values())


@rows_per("slot__card__test")
def _drawn() -> QuerySet[AuditedAnswer]:
    return AuditedAnswer.objects.select_related("manual").order_by("pk")


@rows_per("card__test")
def _rated_slots() -> QuerySet[Slot, tuple[int, int | None, int, UUID, str, str]]:
    rated = Slot.objects.filter(is_rated=True)
    return rated.values_list("pk", "successor", "card", "card__public_id", "card__state", "text")
