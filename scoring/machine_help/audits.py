"""How often key matching gives the score that raters give: in an audit, and in a trial."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from runs.models import Manual, Test, Wording
from runs.models.tests import manuals_in_force
from scoring.blinding.locks import hidden_ids
from scoring.models import Card, Sample, Slot
from scoring.rating.cards import Drafter
from scoring.scores.final import BY_PEOPLE, Reply, ScoredTest, raters_values
from scoring.scores.key_matching import Mode
from scoring.scores.rules import UNRATED
from tomlab.labs.models import User
from tomlab.stats.proportions import Share, against_a_half

MOST_TRIED = 1_000  # by a page, which cannot wait for every answer to be read


class Mismatch(NamedTuple):
    card: UUID
    wording: Wording
    text: str  # as the raters saw it
    key: str  # as it was at the draw
    matched: int
    rated: int


@dataclass
class MatchingAudit:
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


def audits_of(test: Test, reader: User | None = None) -> list[MatchingAudit]:
    """One for each mode that answers were drawn under. A blind lead may see only the counts."""
    drawn = test.proposals.filter(
        slot__draws__sample__purpose=Sample.Purpose.KEY_AUDIT,
        criterion=test.scheme.main_criterion.name,
    )
    fields = "slot", "slot__wording", "manual_revision", "producer", "value"
    if not (answers := drawn.order_by("pk").values_list(*fields)):
        return []
    hidden = hidden_ids(test, reader)
    wordings, values = raters_values(test, test.scheme.main_criterion, hidden)
    manuals = manuals_in_force(test)
    revisions = Manual.objects.filter(wording__question__story__test=test)
    earlier = {(manual.wording_id, manual.revision): manual for manual in revisions}
    rated = Slot.objects.filter(card__test=test, is_rated=True)
    rows = rated.values_list("pk", "successor", "card", "card__public_id", "card__state", "text")
    slots = {row[0]: row for row in rows}
    audits: dict[str, MatchingAudit] = {}
    for slot, asked, revision, mode, matched in answers:
        audit, then = audits.setdefault(mode, MatchingAudit(mode)), earlier[asked, revision]
        while successor := slots[slot][1]:  # it was rated afresh
            slot = successor
        _, _, card_id, card, state, text = slots[slot]
        if slot not in values:
            # On a settled card, a "no" skipped it.
            audit.waiting += state != Card.State.SETTLED or card_id in hidden
            continue
        now, wording = manuals[asked], wordings[asked]
        audit.rekeyed += (now.key, now.alternatives) != (then.key, then.alternatives)
        audit.agreed += values[slot] == matched
        audit.differed += values[slot] != matched
        if values[slot] != matched:
            found = Mismatch(card, wording, text, then.key, matched, values[slot])
            audit.mismatches.append(found)
    return list(audits.values())


@dataclass(frozen=True)
class MatchingTrial:
    """One mode, tried on the responses that raters or a file have scored, or on a sample."""

    mode: str
    scored: int
    decided: int
    contradicted: int
    among: int  # all that have a score

    @property
    def is_poor(self) -> bool:
        return errs_often(self.contradicted, self.decided)


def trials_of(
    test: Test, drafter: Drafter | None = None, reader: User | None = None, *, whole: bool = False
) -> list[MatchingTrial]:
    import numpy as np

    main, pool = test.scheme.main_criterion.name, (drafter or Drafter()).pool(test)
    if not test.cards.exclude(state=Card.State.OPEN, response=None).exists():
        return []
    sittings = ScoredTest(test, hidden=hidden_ids(test, reader)).sittings.values()
    replies = [reply for sitting in sittings for reply in sitting.replies]

    def scored(some: Iterable[Reply]) -> Iterator[Reply]:
        return (one for one in some if one.scores.get(main, UNRATED).origin in BY_PEOPLE)

    tried = list(scored(replies))
    if (among := len(tried)) > MOST_TRIED and not whole:
        # Of all replies, so that a new score leaves the sample and its readings as they are.
        order = np.random.default_rng(0).permutation(len(replies))
        tried = list(islice(scored(map(replies.__getitem__, order)), MOST_TRIED))
    trials = []
    for matcher in filter(None, map(pool.matcher, Mode.values)) if tried else ():
        same = [
            read == reply.scores[main].value
            for reply in tried
            if (read := matcher.reading(reply.wording, reply.text, reply.status)) is not None
        ]
        counts = len(tried), len(same), same.count(False), among
        trials.append(MatchingTrial(matcher.mode, *counts))
    return trials


def lost_to_strictness(test: Test, drafter: Drafter) -> int:
    """How many waiting responses tolerant matching reads as right, and strict scores wrong."""
    pool, (wrong, *_, right) = drafter.pool(test), test.scheme.main_criterion.values
    strict, tolerant = pool.matcher(Mode.STRICT), pool.matcher(Mode.TOLERANT)
    assert strict and tolerant
    answers = Counter((a.wording_id, a.text, a.status) for a in pool.answers if a.is_waiting)
    return sum(
        count
        for answer, count in answers.items()
        if (tolerant.reading(*answer), strict.reading(*answer)) == (right, wrong)
    )
