"""Opening a round: storing its cards and dealing them to raters."""

import random
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Count, OuterRef, Subquery

from runs.models import Response, StoryText
from scoring.assist.models import AuditedAnswer
from scoring.blinding.giveaways import giveaways
from scoring.blinding.guessing import LARGEST_SAMPLE, USUAL_SAMPLE, draw_samples
from scoring.blinding.showing import Display
from scoring.calibration.preparing import enrol_newcomer
from scoring.generation.checking import check_count
from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from scoring.rating.queueing import end_of_queue
from scoring.rating.stacking import DraftCard, Pick, mixes_sources, stack_cards
from scoring.rating.teams import Team
from scoring.rating.teams import rater_for as rater_for
from tomlab.bulk import batches, insert_rows
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_chance = random.SystemRandom()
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


def check_share(overlap: float) -> None:
    if not 0 <= overlap <= 1:
        raise InputError("The share rated twice lies between none and all of the cards.")


def check_team(raters: Sequence[User], overlap: float) -> None:
    check_share(overlap)
    if not raters:
        raise InputError("Choose at least one rater.")
    if overlap > 0 and len(set(raters)) < 2:
        raise InputError("Rating cards twice takes two raters. Add one, or set that share to 0.")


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
    drafts = _chance.sample(drafts, len(drafts))  # not even the order of rows follows the source
    texts = StoryText.objects.filter(story__test__study=round.study)
    hands = _choose_raters(drafts, team, overlap, dict(texts.values_list("pk", "language")))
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


def _choose_raters(
    drafts: list[DraftCard], team: Team, overlap: float, languages: dict[int, str]
) -> list[tuple[int, ...]]:
    """Each card's raters. Every nth of the shuffled cards of a source and story is rated twice."""
    count = len(drafts)
    spoken = [languages[draft.story_text_id] for draft in drafts]
    for language in sorted(set(spoken)):
        team.require_readers(language, 2 if overlap else 1)
    twice = max(round(count * overlap), 1) if overlap else 0
    strata = sorted(
        range(count),
        key=lambda i: (drafts[i].test_id, drafts[i].source_id, drafts[i].story_text_id),
    )
    offset = _chance.randrange(count or 1)
    sizes = {i: 1 + ((place * twice + offset) % count < twice) for place, i in enumerate(strata)}
    readers = {language: len(team.readers(language)) for language in set(spoken)}
    hands: list[tuple[int, ...]] = [()] * count
    # The cards with the least choice go first, so that the others can even out the load.
    for index in sorted(strata, key=lambda i: (readers[spoken[i]], -sizes[i])):
        hands[index] = team.hand(spoken[index], sizes[index])
    return hands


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


def give_cards(hands: Mapping[Rater, Sequence[Card]]) -> None:
    for rater, cards in hands.items():  # first, or all but one would seem to join later
        enrol_newcomer(rater, cards)
    for rater, cards in hands.items():
        _enqueue(rater, cards)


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
    # Whoever takes over a card whose twin was opened rates it once, as its first rater would have.
    unrated = Assignment.objects.filter(
        rater__study=rater.study_id, state=Assignment.State.RELEASED
    )
    locked = set(unrated.filter(is_locked=True).values_list("card", flat=True))
    waiting = Assignment.State.WAITING.value
    insert_rows(
        Assignment,
        ["public_id", "card", "rater", "position", "state", "is_locked", "revision"],
        (
            (uuid.uuid4().hex, card_id, rater.pk, position, waiting, card_id in locked, 0)
            for position, card_id in enumerate(ordered, start)
        ),
    )
