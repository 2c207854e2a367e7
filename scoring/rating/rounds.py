"""Opening a round, for responses that wait or for a question that is rated afresh.

`cards` drafts a round's cards, `assignment` chooses their raters, and `deals` stores both.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min, QuerySet
from pydantic import Field

from runs.models import Question
from runs.models.tests import wordings_of
from scoring.blinding.masks import Display, awaiting_a_round, giveaways, mask_imported
from scoring.models import (
    Assistance,
    Card,
    Holding,
    Proposal,
    Round,
    Sample,
    Slot,
    SplitCheck,
)
from scoring.rating import assistance
from scoring.rating.assignment import check_team
from scoring.rating.cards import (
    DraftCard,
    Drafter,
    DraftRound,
    KeyVerdict,
    Pick,
    display_of,
)
from scoring.rating.deals import Deal
from scoring.rating.fillers import fillers_for
from scoring.rating.fingerprints import DraftSlot
from scoring.rating.guesses import LARGEST_SAMPLE, draw_samples
from scoring.rating.samples import store_sample
from scoring.scores.key_matching import matching_of
from scoring.scores.rules import Rules
from tomlab.core.database import batches, insert_rows
from tomlab.core.memory import empty_in_steps
from tomlab.core.precedence import giving_way
from tomlab.core.schemas import Body, Text
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.steps import write_in_steps
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_MOST_MASKS, _LONGEST_MASK = 200, 200
LEAST_TOLERANCE, MOST_TOLERANCE = 0.001, 0.2


class RoundOptions(Body):
    """How a round is dealt and shown. The form and the API both fill this in."""

    overlap: float = Field(default=1.0, description="The share of cards rated twice, 0 to 1.")
    merge_identical: bool = Field(default=True, description="Rate identical cards once.")
    with_scored: bool = Field(
        default=False,
        description="Also take responses with a score from a file, and replace that score.",
    )
    masks: list[Text] = Field(
        default=[], description="Phrases to hide from raters, besides those under `giveaways/`."
    )
    unmasked: list[Text] = Field(
        default=[], description="Phrases under `giveaways/` that raters are to see all the same."
    )
    levelled: bool | None = Field(
        default=None,
        description="Hide Markdown marks, capitals and final punctuation. Default: if the round "
        "mixes sources.",
    )
    guesses: int = Field(
        default=20, description='Cards of each test on which a rater guesses "person or model".'
    )
    fillers: bool = Field(
        default=True, description="Mix other sources' rated cards into a round of one source."
    )
    assisted: bool = Field(
        default=False,
        description="After a random start, a card gets a second rater only if the first differs "
        "from a machine's proposal. An audit bounds what that changes.",
    )
    machine_scores: bool = Field(
        default=False,
        description="In an assisted round, a card with a sure proposal gets no rater.",
    )
    tolerance: float = Field(
        default=0.02,
        description="In an assisted round, the share of scores that may differ from full double "
        "rating, 0.001 to 0.2.",
    )


DEFAULTS = RoundOptions()


def open_round(
    *,
    study: Study,
    picks: Sequence[Pick],
    raters: Sequence[User],
    options: RoundOptions = DEFAULTS,
    by: Actor,
) -> Round:
    """Deal the picked responses that no round holds yet to raters, mixed across runs."""
    check_team(raters, options.overlap)
    _check_assistance(options)
    if not 0 <= options.guesses <= LARGEST_SAMPLE:
        raise InputError(f"A rater can be asked to guess about 0 to {LARGEST_SAMPLE} cards.")
    display = display_of(
        picks,
        _masks(study, options),
        options.levelled,
        fillers=options.fillers,
        with_scored=options.with_scored,
    )
    split_checks = SplitCheck.objects.filter(sitting__run__test__study=study)
    rounds_before, checks_before = study.rounds.count(), split_checks.count()
    # This is slow, so it is not done under the lock.
    drafter = Drafter(with_scored=options.with_scored)
    drafted = drafter.draft(picks, display, merge_identical=options.merge_identical)
    if not drafted.cards and drafted.spared:
        raise InputError("There is nothing to rate: every picked response is matched to its key.")
    if not drafted.cards:
        raise InputError("There is nothing to rate: no picked response is waiting for a round.")
    cards, seeds = drafted.new_cards, {}
    for test in drafted.tests_among(picks):
        if options.assisted:
            has_saving = assistance.forecast(drafter.pool(test), cards, options.tolerance).saving
            own = [card for card in cards if card.test_id == test.pk]
            start = assistance.choose_start
            seeds[test] = start(own, machine_scores=options.machine_scores) if has_saving else None
        cards += fillers_for(test, cards, display) if options.fillers else []
    del drafter  # it holds every answer once more
    twins = [draft for draft in drafted.cards if draft.existing_id]
    deal = Deal(study, cards, raters, options.overlap)
    with deal.staged(_settings(picks, options, display, drafted), rounds_before, by):
        round = deal.round
        deal.hold(dict(_holdings(deal, twins)), with_scored=options.with_scored)
        deal.require_all_held(twins)
        if split_checks.count() != checks_before:
            raise ConflictError("A generated story has just been corrected. Try again.")
        _note_key_audits(deal, picks)
        draw_samples(round, round.raters.all())
        with deal.shown():
            chosen = {"tolerance": options.tolerance, "machine_scores": options.machine_scores}
            for test, seed in seeds.items():
                assistance.begin(Assistance(round=round, test=test, **chosen), seed, by=by)
            record(by, "opened a round", study, round=round.number, cards=len(cards))
    return round


def rate_afresh(
    study: Study,
    questions: Collection[Question],
    *,
    raters: Sequence[User],
    overlap: float = DEFAULTS.overlap,
    by: Actor,
) -> Round:
    """Deal new cards for all answers to these questions, whose scores then come from those."""
    check_team(raters, overlap)
    if not questions:
        raise InputError("Choose at least one question.")
    rounds_before = study.rounds.count()
    asked = Slot.objects.filter(
        card__test__study=study, wording__question__in=questions, is_rated=True, successor=None
    ).exclude(card__route=Card.Route.FILLER)
    if assistance.under_way().filter(test__in={q.story.test_id for q in questions}).exists():
        raise ConflictError(
            "An assisted round of this test is under way. Let it finish first, or have all of its "
            "cards rated twice."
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
    old_cards = Card.objects.filter(pk__in=asked.values("card")).prefetch_related("test")
    for batch in batches(old_cards.filter(is_verbatim=True), 100):
        with transaction.atomic():
            mask_imported(batch)
    ids = [question.pk for question in questions]
    drafted = _drafts(list(old_cards), asked, set(ids))
    named = (f"{q.story.test}, {q.story.blind_code}, question {q.code}" for q in questions)
    settings = {"overlap": overlap, "afresh": list(dict.fromkeys(named)), "warnings": []}
    deal = Deal(study, [draft for draft, _ in drafted], raters, overlap)
    replaced = {id(draft): slots for draft, slots in drafted}
    successors = {
        slot.pk: deal.slots[card][place]
        for card, draft in deal.drafts.items()
        for place, slot in replaced[id(draft)].items()
    }
    empty_in_steps(drafted, replaced)
    with deal.staged(settings, rounds_before, by):
        deal.succeed(successors)
        deal.require_all_held()
        with deal.shown():
            record(by, "had questions rated afresh", study, round=deal.round.number, questions=ids)
    return deal.round


def _check_assistance(options: RoundOptions) -> None:
    if options.machine_scores and not options.assisted:
        raise InputError("Only an assisted round can let a machine score. Choose that too.")
    if options.assisted and options.overlap < 1:
        raise InputError(
            "An assisted round decides for itself which cards are rated twice. Leave that share at "
            "100%."
        )
    if not LEAST_TOLERANCE <= options.tolerance <= MOST_TOLERANCE:
        raise InputError(
            f"The tolerance is a share from {LEAST_TOLERANCE} to {MOST_TOLERANCE}: 0.02 is 2%."
        )


def _masks(study: Study, options: RoundOptions) -> list[str]:
    """Each phrase that names an author and is not `unmasked`, and the lead's own."""
    kept = {phrase.lower() for phrase in _checked_masks(options.unmasked)}
    among = awaiting_a_round(with_scored=options.with_scored)
    found = [one.phrase for one in giveaways(study, None, among) if one.phrase.lower() not in kept]
    return [*found, *_checked_masks(options.masks)]


def _checked_masks(masks: Sequence[str]) -> set[str]:
    phrases = {" ".join(mask.split()) for mask in masks} - {""}
    if len(phrases) > _MOST_MASKS or any(len(phrase) > _LONGEST_MASK for phrase in phrases):
        raise InputError(
            f"A round can mask {_MOST_MASKS} phrases of up to {_LONGEST_MASK} characters each."
        )
    return phrases


def _settings(
    picks: Sequence[Pick], options: RoundOptions, display: Display, drafted: DraftRound
) -> dict[str, object]:
    """What a round keeps of how it was opened, for the methods paragraph."""
    masked: Counter[str] = Counter()
    for draft in drafted.new_cards:
        masked[str(draft.test_id)] += draft.masked
    return {
        "overlap": options.overlap,
        "merge_identical": options.merge_identical,
        "with_scored": options.with_scored,
        "picks": [
            {
                "test": pick.test.pk,
                "runs": [run.pk for run in pick.runs],
                "kinds": None if pick.kinds is None else sorted(pick.kinds),
                "questions": None if pick.questions is None else sorted(pick.questions),
            }
            for pick in picks
        ],
        "warnings": drafted.warnings,
        "masks": list(display.masks),
        "masked": masked,
        "levelled": display.levelled,
        "guesses": options.guesses,
    }


def _holdings(deal: Deal, twins: list[DraftCard]) -> Iterator[tuple[int, int]]:
    """Each response with its slot. A twin's is on an earlier card, or on what replaced that."""
    for card, draft in deal.drafts.items():
        for slot, responses in zip(deal.slots[card], draft.responses, strict=True):
            yield from ((response, slot) for response in responses)
    replaced = Slot.objects.filter(successor__card__test__study=deal.round.study)
    successors = dict(replaced.values_list("pk", "successor")) if twins else {}
    for batch in batches(twins):
        drafts = {draft.existing_id: draft for draft in batch}
        rated = Slot.objects.filter(card__in=drafts, is_rated=True)
        for slot, card, position in list(rated.values_list("pk", "card", "position")):
            while later := successors.get(slot):
                slot = later
            yield from ((response, slot) for response in drafts[card].responses[position])


def _note_key_audits(deal: Deal, picks: Sequence[Pick]) -> None:
    drawn: dict[int, list[tuple[int, KeyVerdict]]] = defaultdict(list)
    for card, draft in deal.drafts.items():
        for position, verdict in () if draft.is_repeat else draft.audited.items():
            drawn[draft.test_id].append((deal.slots[card][position], verdict))
    for test in {pick.test for pick in picks if pick.test.pk in drawn}:
        sample = Sample(round=deal.round, test=test, purpose=Sample.Purpose.KEY_AUDIT)
        sample.seed, sample.size = matching_of(test).seed, len(drawn[test.pk])
        write_in_steps(deal.lease, drawn[test.pk], partial(_store_verdicts, sample))


def _store_verdicts(sample: Sample, verdicts: list[tuple[int, KeyVerdict]]) -> None:
    store_sample(sample, ((slot, None, verdict.probability) for slot, verdict in verdicts))
    insert_rows(
        Proposal,
        ["slot", "producer", "value", "manual_revision"],
        ((slot, v.mode, v.value, v.manual_revision) for slot, v in verdicts),
        same={"test": sample.test_id, "criterion": sample.test.scheme.main_criterion.name},
    )


class _OldSlot(NamedTuple):
    pk: int
    wording: int
    text: str
    is_rated: bool
    follows_up: bool
    is_withheld: bool
    successor: int | None


def _drafts(
    cards: list[Card], asked: QuerySet[Slot], questions: set[int]
) -> list[tuple[DraftCard, dict[int, _OldSlot]]]:
    """A copy of each card, with the slots that it replaces by place. The others become context."""
    slots = Slot.objects.filter(card__in=asked.values("card"))
    on_card, responses = defaultdict(list), defaultdict(list)
    for card_id, *row in giving_way(slots.values_list("card", *_OldSlot._fields).iterator()):
        on_card[card_id].append(_OldSlot(*row))
    held = Holding.objects.filter(slot__in=slots)
    for slot_id, response in held.values_list("slot", "response"):
        responses[slot_id].append(response)
    sources = dict(held.values_list("slot__card").annotate(Min("response__sitting__run__source")))
    gates, wordings = set(), set()
    for test in {card.test for card in cards}:
        own = wordings_of(test).items()
        gates |= {pk for pk, wording in own if Rules(test.scheme, wording.question).is_gate}
        wordings |= {pk for pk, wording in own if wording.question_id in questions}
    drafts = []
    for card in giving_way(cards):
        all_slots = on_card[card.pk]
        again = _to_replace(all_slots, wordings, gates)
        is_gated = any(slot.wording in gates for slot in again)
        draft = DraftCard(
            test_id=card.test_id,
            story_text_id=card.story_text_id,
            source_id=sources.get(card.pk, 0),
            fingerprint=card.fingerprint,
            slots=[
                DraftSlot(s.wording, s.text, s in again, s.follows_up, s.is_withheld)
                if is_gated
                else DraftSlot(s.wording, s.text, s in again)
                for s in all_slots
            ],
            responses=[responses[s.pk] if s in again else [] for s in all_slots],
            is_repeat=card.is_repeat,
        )
        drafts.append((draft, {place: s for place, s in enumerate(all_slots) if s in again}))
    return drafts


def _to_replace(slots: list[_OldSlot], wordings: set[int], gates: set[int]) -> list[_OldSlot]:
    """Where follow-ups depend on the rating of a gate, they can only be rated together."""
    in_force = [slot for slot in slots if slot.is_rated and slot.successor is None]
    again = [slot for slot in in_force if slot.wording in wordings]
    chain = [slot for slot in in_force if slot.wording in gates or slot.follows_up]
    if any(slot.follows_up for slot in slots) and any(slot in chain for slot in again):
        return [slot for slot in in_force if slot in again or slot in chain]
    return again
