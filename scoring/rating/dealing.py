"""Opening a round: storing its cards and dealing them to raters."""

import random
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, cycle

from django.db import transaction
from django.db.models import Count, OuterRef, Subquery

from scoring.rating.judging import restate
from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from scoring.rating.queueing import end_of_queue
from scoring.rating.stacking import DraftCard, Pick, stack_cards
from tomlab.bulk import batches, insert_rows
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, Study, User

_chance = random.SystemRandom()


def open_round(
    *,
    study: Study,
    picks: Sequence[Pick],
    raters: Sequence[User],
    overlap: float = 1.0,
    merge_identical: bool = True,
    by: Actor,
) -> Round:
    """Deal the picked responses that no round holds yet to raters, mixed across runs.

    `overlap` is the share of cards that two raters get.
    """
    raters = list(dict.fromkeys(raters))
    _check_team(study, raters, overlap)
    rounds_before = study.rounds.count()
    stack = stack_cards(picks, merge_identical=merge_identical)  # slow, so outside the transaction
    if not stack.cards:
        raise InputError("There is nothing to rate: no picked response is waiting for a round.")
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=study.pk)
        if study.rounds.count() != rounds_before:
            raise ConflictError("Another round has just been opened. Look at it, then try again.")
        settings = {
            "overlap": overlap,
            "merge_identical": merge_identical,
            "picks": [_described(pick) for pick in picks],
            "warnings": stack.warnings,
        }
        round = Round.objects.create(study=study, number=rounds_before + 1, settings=settings)
        team = [rater_for(study, user) for user in raters]
        round.raters.set(team)
        drafts = stack.new_cards
        _chance.shuffle(drafts)  # not even the order of rows follows the source
        hands = _choose_raters(drafts, team, overlap)
        cards = _store_cards(round, drafts, hands)
        _link_twins(round, [draft for draft in stack.cards if draft.existing_id])
        for rater in team:
            _enqueue(
                rater, (card for card, hand in zip(cards, hands, strict=True) if rater in hand)
            )
        record(by, "opened a round", study, round=round.number, cards=len(cards))
    return round


def _check_team(study: Study, raters: Sequence[User], overlap: float) -> None:
    if not 0 <= overlap <= 1:
        raise InputError("The share rated twice lies between none and all of the cards.")
    if not raters:
        raise InputError("Choose at least one rater.")
    if overlap > 0 and len(raters) < 2:
        raise InputError("Rating cards twice takes two raters. Add one, or set that share to 0.")
    eligible = Membership.objects.current().filter(study=study, is_rater=True)
    members = set(eligible.values_list("user", flat=True))
    if strangers := [user for user in raters if user.pk not in members]:
        raise InputError(*(f"{user} is not a rater in this study." for user in strangers))


def _described(pick: Pick) -> dict[str, object]:
    return {
        "test": pick.test.pk,
        "runs": [run.pk for run in pick.runs],
        "kinds": None if pick.kinds is None else sorted(pick.kinds),
        "questions": None if pick.questions is None else sorted(pick.questions),
    }


def rater_for(study: Study, user: User) -> Rater:
    defaults = {"kind": Rater.Kind.PERSON, "label": user.username}
    return Rater.objects.get_or_create(study=study, user=user, defaults=defaults)[0]


def _choose_raters(
    drafts: list[DraftCard], team: list[Rater], overlap: float
) -> list[tuple[Rater, ...]]:
    """Each card's raters. Every nth of the shuffled cards of a source and story is rated twice."""
    count = len(drafts)
    twice = max(round(count * overlap), 1) if overlap else 0
    pairs, singles = cycle(combinations(team, 2)), cycle(combinations(team[::-1], 1))
    strata = sorted(
        range(count),
        key=lambda i: (drafts[i].test_id, drafts[i].source_id, drafts[i].story_text_id),
    )
    offset = _chance.randrange(count or 1)
    hands: list[tuple[Rater, ...]] = [()] * count
    for place, index in enumerate(strata):
        hands[index] = next(pairs) if (place * twice + offset) % count < twice else next(singles)
    return hands


def _store_cards(
    round: Round, drafts: list[DraftCard], hands: list[tuple[Rater, ...]]
) -> list[Card]:
    cards = Card.objects.bulk_create(
        Card(
            round_id=round.pk,
            test_id=draft.test_id,
            story_text_id=draft.story_text_id,
            fingerprint=draft.fingerprint,
            is_repeat=draft.is_repeat,
            ratings_due=len(hand),
        )
        for draft, hand in zip(drafts, hands, strict=True)
    )
    placed = {card.pk: draft for card, draft in zip(cards, drafts, strict=True)}
    insert_rows(
        Slot,
        ["card", "position", "wording", "text", "is_rated", "follows_up", "weight"],
        (
            (card_id, position, *slot, len(draft.responses[position]))
            for card_id, draft in placed.items()
            for position, slot in enumerate(draft.slots)
        ),
    )
    _hold(
        round, placed, Slot.objects.filter(card__round=round).values_list("pk", "card", "position")
    )
    return cards


def _link_twins(round: Round, twins: list[DraftCard]) -> None:
    held = Holding.objects.filter(slot=OuterRef("pk")).values("slot").annotate(count=Count("pk"))
    for batch in batches(twins):
        placed = {draft.existing_id or 0: draft for draft in batch}
        slots = Slot.objects.filter(card__in=placed, is_rated=True)
        _hold(round, placed, slots.values_list("pk", "card", "position"))
        slots.update(weight=Subquery(held.values("count")))


def _hold(
    round: Round, drafts: dict[int, DraftCard], slots: Iterable[tuple[int, int, int]]
) -> None:
    rows = (
        (response_id, slot_id, round.pk)
        for slot_id, card_id, position in slots
        for response_id in drafts[card_id].responses[position]
    )
    insert_rows(Holding, ["response", "slot", "round"], rows)


def _enqueue(rater: Rater, cards: Iterable[Card]) -> None:
    """Add cards to a rater's queue: test by test, story by story, in an order of their own."""
    stories = defaultdict(list)
    for card in cards:
        stories[card.test_id, card.story_text_id].append(card.pk)
    ordered = []
    for story in sorted(stories, key=lambda story: (story[0], _chance.random())):
        _chance.shuffle(stories[story])
        ordered += stories[story]
    start = end_of_queue(rater.pk)
    insert_rows(
        Assignment,
        ["public_id", "card", "rater", "position", "state", "revision"],
        (
            (uuid.uuid4().hex, card_id, rater.pk, position, Assignment.State.WAITING.value, 0)
            for position, card_id in enumerate(ordered, start)
        ),
    )


@transaction.atomic
def hand_over(round: Round, *, leaver: Rater, successor: User | None, by: Actor) -> int:
    """Give a rater's waiting cards to a successor, or let the partner's rating stand alone.

    A card stays where it is if the successor has had it, or if nobody else would rate it.
    Returns how many cards left the rater's queue.
    """
    waiting = leaver.assignments.filter(card__round=round, state=Assignment.State.WAITING)
    cards = Card.objects.select_for_update(of=["self"]).filter(pk__in=waiting.values("card"))
    if successor:
        _check_team(round.study, [successor], overlap=0)
        heir = rater_for(round.study, successor)
        cards = cards.exclude(assignments__rater=heir)
    else:
        cards = cards.filter(ratings_due__gt=1)
    locked = list(cards.prefetch_related("test"))
    still_waiting = set(waiting.values_list("card", flat=True))  # read again, now under the locks
    moved = [card for card in locked if card.pk in still_waiting]
    for batch in batches(moved):
        waiting.filter(card__in=batch).update(state=Assignment.State.RELEASED)
    if not moved:
        return 0
    if successor:
        round.raters.add(heir)
        _enqueue(heir, moved)
    else:
        for card in moved:
            restate(card)
    details = {"round": round.number, "from_user": leaver.user_id, "cards": len(moved)}
    record(by, "handed cards over", round.study, **details, to_user=successor and successor.pk)
    return len(moved)
