"""Having a question rated afresh, in a round of its own. The earlier round stays on record."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from runs.models import Question
from scoring.adjudication.models import Referral
from scoring.rating.dealing import check_team, deal_cards, start_round
from scoring.rating.judging import Rules, restate
from scoring.rating.models import Assignment, Card, Holding, Round, Slot
from scoring.rating.stacking import DraftCard, DraftSlot
from tomlab.bulk import batches
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User


@transaction.atomic
def rate_afresh(
    study: Study,
    questions: Collection[Question],
    *,
    raters: Sequence[User],
    overlap: float = 1.0,
    by: Actor,
) -> Round:
    """Deal new cards for all answers to these questions, whose scores then come from those."""
    check_team(raters, overlap)
    if not questions:
        raise InputError("Choose at least one question.")
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    asked = Slot.objects.filter(
        card__test__study=study, wording__question__in=questions, is_rated=True, successor=None
    )
    if not asked.exists():
        raise InputError(
            "No round holds an answer to these questions, so none can be rated afresh."
        )
    if not asked.filter(ratings__isnull=False).exists():
        raise ConflictError(
            "Nobody has rated the latest cards of these questions yet. Raters get the current "
            "manual with them, so there is nothing to rate afresh."
        )
    cards = Card.objects.select_for_update().filter(pk__in=asked.values("card")).order_by("pk")
    old_cards = list(cards.prefetch_related("test"))
    drafted = _drafts(old_cards, asked, {question.pk for question in questions})
    named = (f"{q.story.test}, {q.story.blind_code}, question {q.code}" for q in questions)
    names = list(dict.fromkeys(named))
    round = start_round(study, {"overlap": overlap, "afresh": names, "warnings": []})
    placed = deal_cards(round, [draft for draft, _ in drafted], raters, overlap)
    _succeed(round, placed, {id(draft): replaced for draft, replaced in drafted})
    for card in old_cards:
        _retire(card)
    ids = [question.pk for question in questions]
    record(by, "had questions rated afresh", study, round=round.number, questions=ids)
    return round


def _drafts(
    cards: list[Card], asked: QuerySet[Slot], questions: set[int]
) -> list[tuple[DraftCard, list[Slot]]]:
    """A copy of each card, with the slots that it replaces. The other answers become context."""
    slots = Slot.objects.filter(card__in=asked.values("card"))
    on_card, responses = defaultdict(list), defaultdict(list)
    for slot in slots.select_related("wording__question__story"):
        on_card[slot.card_id].append(slot)
    held = Holding.objects.filter(slot__in=slots)
    for slot_id, response in held.values_list("slot", "response"):
        responses[slot_id].append(response)
    sources = dict(held.values_list("slot__card").annotate(Min("response__sitting__run__source")))
    drafts = []
    for card in cards:
        all_slots = on_card[card.pk]
        again = _to_replace(card, all_slots, questions)
        is_gated = any(Rules(card.test.scheme, s.wording.question).is_gate for s in again)
        draft = DraftCard(
            test_id=card.test_id,
            story_text_id=card.story_text_id,
            source_id=sources.get(card.pk, 0),
            fingerprint=card.fingerprint,
            slots=[
                DraftSlot(s.wording_id, s.text, s in again, s.follows_up, s.is_withheld)
                if is_gated
                else DraftSlot(s.wording_id, s.text, s in again)
                for s in all_slots
            ],
            responses=[responses[s.pk] if s in again else [] for s in all_slots],
            is_repeat=card.is_repeat,
        )
        drafts.append((draft, again))
    return drafts


def _to_replace(card: Card, slots: list[Slot], questions: set[int]) -> list[Slot]:
    """Where follow-ups depend on the rating of a gate, they can only be rated together."""
    in_force = [slot for slot in slots if slot.is_rated and slot.successor_id is None]
    again = [slot for slot in in_force if slot.wording.question_id in questions]
    gates = [slot for slot in in_force if Rules(card.test.scheme, slot.wording.question).is_gate]
    chain = gates + [slot for slot in in_force if slot.follows_up]
    if any(slot.follows_up for slot in slots) and any(slot in chain for slot in again):
        return [slot for slot in in_force if slot in again or slot in chain]
    return again


def _succeed(round: Round, placed: dict[int, DraftCard], replaced: dict[int, list[Slot]]) -> None:
    fresh = Slot.objects.filter(card__round=round).values_list("card", "position", "pk")
    successors = {(card, position): pk for card, position, pk in fresh}
    old = []
    for card_id, draft in placed.items():
        for slot in replaced[id(draft)]:
            slot.successor_id = successors[card_id, slot.position]
            old.append(slot)
    Slot.objects.bulk_update(old, ["successor"], batch_size=200)
    successor = Slot.objects.filter(pk=OuterRef("slot")).values("successor")
    for batch in batches(old):
        Holding.objects.filter(slot__in=batch).update(slot=Subquery(successor))


def _retire(card: Card) -> None:
    """A card that gives no score any more leaves the queues, and its ratings are fixed."""
    if not card.slots.filter(is_rated=True, successor=None).exists():
        waiting = card.assignments.filter(state=Assignment.State.WAITING)
        waiting.update(state=Assignment.State.RELEASED)
        card.assignments.update(is_locked=True)
        card.locked_at = card.locked_at or timezone.now()
        card.save(update_fields=["locked_at"])
    restate(card)
    if card.state != Card.State.DISPUTED:
        Referral.objects.filter(card=card, ended_at=None).update(ended_at=timezone.now())
