"""How far two raters agree on sittings' totals."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from runs.models import Test
from runs.models.schemes import MAIN_SCALE
from scoring.blinding.locks import hidden_ids
from scoring.scores.final import Reply, ScoredTest
from scoring.scores.rules import UNRATED, Rules, Scores, Span, shared, slot_scores
from scoring.scores.totals import added, totaller_of
from scoring.scores.versions import CARDS_IN_A_BLOCK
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
    read = partial(_seats, scored.slots.rules, hidden)
    blocks = scored.slots.by_block("seats", read, dict[int, _Seats]())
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
    for sitting in scored.sittings.values():
        given = [seats.get(slot, _UNPAIRED) if slot else None for slot in sitting.slots]
        if any(given):
            key = "totals by seat", *map(id, given)
            rows.append(sitting.derived(key, partial(totals, sitting.replies, given)))
    icc = icc_2_1(rows)
    return Kappa(None, n=icc.n, undefined=_TOO_FEW) if icc.n < 2 else icc


def _seats(
    rules: Mapping[int, Rules], hidden: Collection[int], span: Span
) -> dict[int, dict[int, _Seats]]:
    """By block and slot."""
    by_slot = {slot: scores for _, slot, scores in slot_scores(span, rules, seat=1)}
    blocks: dict[int, dict[int, _Seats]] = defaultdict(dict)
    for card, slot, scores in slot_scores(span, rules, seat=0):
        if card not in hidden and slot in by_slot:
            pair = scores, by_slot[slot]
            blocks[card // CARDS_IN_A_BLOCK][slot] = _PAIRS.setdefault((*map(id, pair),), pair)
    return blocks
