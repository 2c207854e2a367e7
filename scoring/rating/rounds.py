"""Opening a round, for responses that wait or for a question that is rated afresh."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import Count, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from runs.models import Question, Response, StoryText
from scoring.blinding.masks import Display, giveaways
from scoring.models import Assignment, AuditedAnswer, Card, Holding, Referral, Round, Slot
from scoring.rating.assignment import Team, check_team, choose_raters, give_cards
from scoring.rating.cards import DraftCard, DraftSlot, Pick, mixes_sources, stack_cards
from scoring.rating.guesses import LARGEST_SAMPLE, USUAL_SAMPLE, draw_samples
from scoring.rating.splits import check_count
from scoring.scores.rules import Rules, restate
from tomlab.core.database import batches, insert_rows
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_MOST_MASKS, _LONGEST_MASK = 200, 200


def open_round(
    *,
    study: Study,
    picks: Sequence[Pick],
    raters: Sequence[User],
    overlap: float = 1.0,
    merge_identical: bool = True,
    masks: Sequence[str] = (),
    unmasked: Sequence[str] = (),
    levelled: bool | None = None,
    guesses: int = USUAL_SAMPLE,
    by: Actor,
) -> Round:
    """Deal the picked responses that no round holds yet to raters, mixed across runs.

    `overlap` is the share of cards that two raters get. Phrases that name an author are masked,
    with `masks` besides and `unmasked` apart. `guesses` is how many cards of a test each rater is
    asked "person or model" about afterwards.
    """
    check_team(raters, overlap)
    kept = {phrase.lower() for phrase in _checked_masks(unmasked)}
    found = [one.phrase for one in giveaways(study, None) if one.phrase.lower() not in kept]
    display = display_of(picks, [*found, *_checked_masks(masks)], levelled)
    if not 0 <= guesses <= LARGEST_SAMPLE:
        raise InputError(f"A rater can be asked to guess about 0 to {LARGEST_SAMPLE} cards.")
    rounds_before, checks_before = study.rounds.count(), check_count(study)
    stack = stack_cards(picks, display, merge_identical=merge_identical)  # slow: not under the lock
    if not stack.cards and stack.spared:
        raise InputError("There is nothing to rate: every picked response is matched to its key.")
    if not stack.cards:
        raise InputError("There is nothing to rate: no picked response is waiting for a round.")
    drafts = stack.new_cards
    settings = {
        "overlap": overlap,
        "merge_identical": merge_identical,
        "picks": [_described(pick) for pick in picks],
        "warnings": stack.warnings,
        "masks": list(display.masks),
        "masked": _masked_by_test(drafts),
        "levelled": display.levelled,
        "guesses": guesses,
    }
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if study.rounds.count() != rounds_before:
            raise ConflictError("Another round has just been opened. Look at it, then try again.")
        if check_count(study) != checks_before:
            raise ConflictError("A generated story has just been corrected. Try again.")
        stacked = (pk for draft in stack.cards for ids in draft.responses for pk in ids)
        if any(Response.objects.filter(pk__in=ids).count() < len(ids) for ids in batches(stacked)):
            raise ConflictError("Some of these responses have just been deleted. Try again.")
        round = start_round(study, settings)
        placed = deal_cards(round, drafts, raters, overlap)
        slots = Slot.objects.filter(card__round=round)
        places = list(slots.values_list("pk", "card", "position"))
        _hold(round, placed, places)
        _note_audit(placed, places)
        _link_twins(round, [draft for draft in stack.cards if draft.existing_id])
        draw_samples(round, round.raters.all())
        record(by, "opened a round", study, round=round.number, cards=len(placed))
    return round


def display_of(picks: Sequence[Pick], masks: Sequence[str], levelled: bool | None) -> Display:
    """Unless the lead has chosen, the style is levelled where it could tell sources apart."""
    return Display(
        tuple(sorted(set(masks))), mixes_sources(picks) if levelled is None else levelled
    )


def _checked_masks(masks: Sequence[str]) -> tuple[str, ...]:
    phrases = {" ".join(mask.replace("\0", "").split()) for mask in masks} - {""}
    if len(phrases) > _MOST_MASKS or any(len(phrase) > _LONGEST_MASK for phrase in phrases):
        raise InputError(
            f"A round can mask {_MOST_MASKS} phrases of up to {_LONGEST_MASK} characters each."
        )
    return tuple(sorted(phrases))


def _masked_by_test(drafts: list[DraftCard]) -> dict[str, int]:
    masked: Counter[str] = Counter()
    for draft in drafts:
        masked[str(draft.test_id)] += draft.masked
    return masked


def start_round(study: Study, settings: dict[str, object]) -> Round:
    """Call it holding the study's row lock."""
    return Round.objects.create(study=study, number=study.rounds.count() + 1, settings=settings)


def deal_cards(
    round: Round, drafts: list[DraftCard], raters: Sequence[User], overlap: float
) -> dict[int, DraftCard]:
    """Store the cards and put them in the raters' queues. Returns the drafts by card id."""
    team = Team(round.study, raters)
    round.raters.set(team.raters)
    drafts = random.SystemRandom().sample(
        drafts, len(drafts)
    )  # not even the order of rows follows the source
    texts = StoryText.objects.filter(story__test__study=round.study)
    hands = choose_raters(drafts, team, overlap, dict(texts.values_list("pk", "language")))
    cards = _store_cards(round, drafts, hands)
    dealt = list(zip(cards, hands, strict=True))
    give_cards({r: [card for card, hand in dealt if r.pk in hand] for r in team.raters})
    return {card.pk: draft for card, draft in zip(cards, drafts, strict=True)}


def _described(pick: Pick) -> dict[str, object]:
    return {
        "test": pick.test.pk,
        "runs": [run.pk for run in pick.runs],
        "kinds": None if pick.kinds is None else sorted(pick.kinds),
        "questions": None if pick.questions is None else sorted(pick.questions),
    }


def _store_cards(round: Round, drafts: list[DraftCard], hands: list[tuple[int, ...]]) -> list[Card]:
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
        ["card", "position", "wording", "text", "is_rated", "follows_up", "is_withheld", "weight"],
        (
            (card_id, position, *slot, len(draft.responses[position]))
            for card_id, draft in placed.items()
            for position, slot in enumerate(draft.slots)
        ),
    )
    return cards


def _link_twins(round: Round, twins: list[DraftCard]) -> None:
    held = Holding.objects.filter(slot=OuterRef("pk")).values("slot").annotate(count=Count("pk"))
    replaced = Slot.objects.filter(successor__card__test__study=round.study)
    successors = dict(replaced.values_list("pk", "successor")) if twins else {}
    for batch in batches(twins):
        placed = {draft.existing_id or 0: draft for draft in batch}
        rated = Slot.objects.filter(card__in=placed, is_rated=True)
        slots = []
        for pk, card, position in rated.values_list("pk", "card", "position"):
            while later := successors.get(pk):
                pk = later
            slots.append((pk, card, position))
        _hold(round, placed, slots)
        in_force = Slot.objects.filter(pk__in=[pk for pk, _, _ in slots])
        in_force.update(weight=Subquery(held.values("count")))


def _hold(
    round: Round, drafts: dict[int, DraftCard], slots: Iterable[tuple[int, int, int]]
) -> None:
    rows = (
        (response_id, slot_id, round.pk)
        for slot_id, card_id, position in slots
        for response_id in drafts[card_id].responses[position]
    )
    insert_rows(Holding, ["response", "slot", "round"], rows)


def _note_audit(drafts: dict[int, DraftCard], slots: Iterable[tuple[int, int, int]]) -> None:
    rows = (
        (slot_id, *verdict)
        for slot_id, card_id, position in slots
        if (verdict := drafts[card_id].audited.get(position)) and not drafts[card_id].is_repeat
    )
    insert_rows(AuditedAnswer, ["slot", "manual", "mode", "value"], rows)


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
