"""How far two raters agree on sittings' totals."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from django.db.models import Count, Exists, OuterRef

from runs.models import Test
from runs.models.schemes import MAIN_SCALE
from scoring.blinding.locks import hidden_ids
from scoring.models import Assignment, Card
from scoring.scores.final import Reply, ScoredTest
from scoring.scores.rules import UNRATED, Rules, Scores, shared, slot_scores
from scoring.scores.totals import added, totaller_of
from scoring.scores.versions import CARDS_IN_A_BLOCK, cards_in
from tomlab.labs.models import User
from tomlab.stats.agreement import Kappa, icc_2_1

_TOO_FEW = "It needs two sittings whose answers have all been rated twice."

_Seats = tuple[Scores, ...]  # a slot's scores from its first rater alone, and from its second
_UNPAIRED: _Seats = shared(), shared()
_PAIRS: dict[tuple[int, ...], _Seats] = {}  # so that equal ones are one object, for good


def icc_of_totals(test: Test, reader: User | None = None) -> Kappa:
    """ICC(2,1) of the main total, once from each card's first rater and once from its second.

    It takes the sittings whose total is complete from both, with no decision applied.
    """
    hidden = hidden_ids(test, reader)
    scored = ScoredTest(test, with_stand_ins=False, hidden=hidden)
    blocks = scored.slots.by_block("seats", partial(_seats, test, scored.slots.rules, hidden))
    seats = {slot: pair for block in blocks.values() for slot, pair in block.items()}
    scale = next(scale for scale in test.scheme.scales if scale.name == MAIN_SCALE)
    totaller = totaller_of(test, scored.wordings)

    def totals(replies: list[Reply], given: list[_Seats | None]) -> list[float | None]:
        found: list[float | None] = []
        for seat in (0, 1):
            own = [
                Reply(*reply[:-1], pair[seat] or dict.fromkeys(reply.scores, UNRATED))
                if pair
                else reply
                for reply, pair in zip(replies, given, strict=True)
                if reply.scores
            ]
            total = added(totaller.parts(own, [scale])[0].values())
            found.append(total.points if total.complete else None)
        return found

    rows = []
    for pk, sitting in scored.sittings.items():
        given = [seats.get(slot, _UNPAIRED) if slot else None for slot in scored.slots_of(pk)]
        if any(given):
            key = "totals by seat", *map(id, given)
            rows.append(sitting.derived(key, partial(totals, sitting.replies, given)))
    icc = icc_2_1(rows)
    return Kappa(None, n=icc.n, undefined=_TOO_FEW) if icc.n < 2 else icc


def _seats(
    test: Test, rules: Mapping[int, Rules], hidden: Collection[int], due: list[int]
) -> dict[int, dict[int, _Seats]]:
    """By block and slot."""
    cards = cards_in(test, due).filter(route=Card.Route.USUAL)
    counted = Assignment.objects.filter(card__in=cards, counted__isnull=False)
    twice = counted.values("card").annotate(raters=Count("pk")).filter(raters=2).values("card")
    cards = Card.objects.filter(pk__in=twice)
    is_first = Exists(
        Assignment.objects.filter(
            card=OuterRef("card"), rater__gt=OuterRef("rater"), counted__isnull=False
        )
    )
    seconds = slot_scores(cards, rules, only=counted.filter(~is_first))
    by_slot = {slot: scores for _, slot, scores in seconds}
    blocks: dict[int, dict[int, _Seats]] = defaultdict(dict, {block: {} for block in due})
    for card, slot, scores in slot_scores(cards, rules, only=counted.filter(is_first)):
        if card not in hidden and slot in by_slot:
            pair = scores, by_slot[slot]
            blocks[card // CARDS_IN_A_BLOCK][slot] = _PAIRS.setdefault((*map(id, pair),), pair)
    return blocks
