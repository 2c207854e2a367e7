"""What a test's cached scores depend on, in a form that is quick to read and to compare.

It rests on the rule that nothing is overwritten: an id is never used again, a submission's id
stands for its ratings, and an answer stays as it is while a card holds it.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping

from django.db.models import Count, F, Q, QuerySet, Sum, Value

from runs.models import Sitting, Test, Upload, Wording
from runs.models.tests import wordings_of
from scoring.models import Assignment, Assistance, Card, Decision, Holding, Proposal, Slot
from scoring.scores.rules import Span
from tomlab.core.cache import as_read
from tomlab.core.database import Joined
from tomlab.core.queries import written_once

CARDS_IN_A_BLOCK = 128  # by id; a new rating costs one block's scores
_BLOCKS_AT_ONCE, _WIDEST_GAP = 100, 3  # their ratings are in memory together


def identity_of(test: Test) -> Hashable:
    """For a cache's name. After a restore, the id alone may be another test's."""
    return test.pk, test.created_at


def rules_version(test: Test, wordings: Mapping[int, Wording]) -> str:
    """Of the scheme, and of the questions' order and all that the scheme can select them by."""
    questions = [
        (pk, q.pk, q.role, q.type, q.all_tags, q.story_id, q.story.code, q.story.kind)
        for pk, wording in wordings.items()
        for q in [wording.question]
    ]
    return hashlib.sha256(repr([test.scheme.model_dump_json(), questions]).encode()).hexdigest()


def block_versions(test: Test) -> dict[int, list[object]]:
    """Of each block of cards: their states, ratings, decisions and proposals."""
    versions: dict[int, list[object]] = defaultdict(list)
    for of in ("cards", "assignments", "decisions", "replaced slots", "proposals"):
        for block, *values in _by_block(test.pk, of=of, size=CARDS_IN_A_BLOCK):
            if of == "cards" or block in versions:
                versions[block].append((of, values))
    return versions


@written_once
def _by_block(test: int, *, of: str, size: int) -> QuerySet:
    cards = Card.objects.filter(test=test)
    # Revisions and positions only grow. Without them, an earlier version could come back.
    dealt = Joined("counted"), Sum("revision"), Sum("position")
    assisted = Assistance.objects.filter(test=test).values("test")  # or it reads a second look's
    vouched = Q(test__in=assisted, slot__card__route=Card.Route.VOUCHED, slot__card__ratings_due=0)
    # Of any test: they are few, and given this one, SQLite would walk all its slots.
    replaced = Slot.objects.filter(successor__isnull=False)
    aggregated: dict[str, tuple[QuerySet, str, tuple]] = {
        "cards": (cards, "pk", (Joined("pk"), Joined("state"), Joined("ratings_due"))),
        "assignments": (Assignment.objects.filter(card__test=test), "card", dealt),
        "decisions": (
            Decision.objects.filter(slot__card__test=test),
            "slot__card",
            (Joined("pk"),),
        ),
        "replaced slots": (replaced, "card", (Joined("pk"),)),
        "proposals": (
            Proposal.objects.filter(vouched),
            "slot__card",
            (Joined("pk"), Joined("value")),
        ),
    }
    rows, card, aggregates = aggregated[of]
    named = {f"v{n}": aggregate for n, aggregate in enumerate(aggregates)}
    blocks: QuerySet = rows.order_by().values_list(F(card) / size).annotate(**named)
    return blocks


def spans_of(test: Test, blocks: Collection[int]) -> Iterator[Span]:
    """They cover these blocks, and the few between them that cost less than a query."""
    runs: list[list[int]] = []
    for block in sorted(blocks):
        if runs and block - runs[-1][-1] <= _WIDEST_GAP and block - runs[-1][0] < _BLOCKS_AT_ONCE:
            runs[-1].append(block)
        else:
            runs.append([block])
    for run in runs:
        yield test.pk, run[0] * CARDS_IN_A_BLOCK, (run[-1] + 1) * CARDS_IN_A_BLOCK - 1


def sitting_versions(test: Test) -> dict[int, object]:
    """Of each sitting's responses and their slots, as long as cards hold all of them.

    A holding only ever moves to a later slot, so any change shows in the sums.
    """
    holdings = _holdings(test.study_id)
    uploads = list(Upload.objects.filter(test=test).order_by("pk").values_list("pk", "state"))
    return {pk: (own, holdings, uploads) for pk, *own in _by_sitting(test.pk)}


@written_once
def _holdings(study: int) -> QuerySet:
    held = Holding.objects.filter(round__study=study).values(group=Value(0))
    sums: QuerySet = held.annotate(Count("pk"), Sum("pk"), Sum("slot"))
    return sums


@written_once
def _by_sitting(test: int) -> QuerySet:
    sittings = Sitting.objects.visible().filter(run__test=test).order_by("pk")
    return sittings.values_list("pk").annotate(Count("responses"), Sum("responses"))


def shared_wordings(test: Test) -> dict[int, Wording]:
    """`wordings_of`, made anew only when their rows change. Never change one."""
    return as_read(("wordings", identity_of(test)), lambda: wordings_of(test))
