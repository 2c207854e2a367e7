"""Opening a card for a decision, deciding it, and making it an example in the manual."""

from collections.abc import Mapping, Sequence
from functools import partial
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from runs.definitions.outlines import wording_outline
from runs.definitions.revisions import change_manual
from scoring.adjudication.cases import revision_of, visible_cards
from scoring.blinding.locks import lock_cards
from scoring.models import Card, Decision, Way
from scoring.rating.assistance import wake_assistance
from scoring.rating.desk import Judgement
from scoring.scores.rules import DISPUTED, CardSlot, Item, Origin, card_scores, rated_slots, restate
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

_OVERTAKEN = "Someone decided this card a moment ago. Look at that decision first."
_FROM_RATERS = (Origin.AGREED, Origin.SINGLE)


def find_card(study: Study, public_id: UUID, *, by: Actor) -> Card:
    named = visible_cards(study, by.user).filter(public_id=public_id)
    # These two have an index. The last resort walks the study's cards, until this one is shown.
    for cards in (named.filter(is_verbatim=False), named.filter(state=Card.State.DISPUTED), named):
        if card := cards.first():
            return card
    raise Http404("There is no such card, or you have yet to rate it.")


@transaction.atomic
def open_card(card: Card, *, by: Actor) -> Card:
    """Lock a card's independent ratings, so that they may be shown side by side."""
    card = _locked_row(card)
    if card.state == Card.State.OPEN:
        raise ConflictError("A rater is still at work on this card, so it cannot be opened yet.")
    if card.locked_at is None:
        lock_cards([card])
        card.refresh_from_db(fields=["locked_at"])
        record(by, "opened a card for a decision", card.test.study, card=str(card.public_id))
    return card


@transaction.atomic
def decide(
    card: Card,
    *,
    values: Sequence[Judgement],
    reason: str,
    based_on: int,
    way: Way = Way.LEAD,
    by: Actor,
) -> None:
    """Settle each of a card's differences. A value may also overrule an earlier score.

    `based_on` is the case's revision as the adjudicator saw it.
    """
    card, reason = _locked_row(card), reason.strip()
    if card.locked_at is None:
        raise InputError("Open the card first: that locks its ratings and shows them.")
    slots = rated_slots(card)
    chosen = _checked(slots, values)
    if _is_resent(card, chosen, reason, based_on, by):
        scores = card_scores(card, slots)
        # The same person and reason, from a second window, can still bring a further change.
        if any(
            scores[item].value != value and scores[item].origin in _FROM_RATERS
            for item, value in chosen.items()
        ):
            raise ConflictError(_OVERTAKEN)
        return
    changes = _changes(card, slots, chosen)
    if not changes:
        return
    if not reason:
        raise InputError("Give a reason for the decision; a few words will do.")
    _append(card, slots, changes, reason, way, by)
    record(by, "decided a card", card.test.study, card=str(card.public_id), way=way.value)


@transaction.atomic
def reopen(card: Card, *, reason: str, based_on: int, by: Actor) -> None:
    """Set a card's decisions aside, so that its differences are to be settled again."""
    card, reason = _locked_row(card), reason.strip()
    slots = rated_slots(card)
    decisions = Decision.objects.filter(slot__in=[slot.id for slot in slots if slot.is_in_force])
    last = {(d.slot_id, d.criterion): d.value for d in decisions}
    if _is_resent(card, dict.fromkeys(last), reason, based_on, by):
        return
    standing = [item for item, value in last.items() if value is not None]
    if not standing:
        raise InputError("No decision stands on this card, so there is none to reopen.")
    if not reason:
        raise InputError("Give a reason for reopening the card; a few words will do.")
    _append(card, slots, dict.fromkeys(standing), reason, Way.LEAD, by)
    record(by, "reopened a decision", card.test.study, card=str(card.public_id))


def changing(card: Card, values: Sequence[Judgement]) -> list[Judgement]:
    """Those of the values that a decision would store. Together they must settle the card."""
    slots = rated_slots(card)
    positions = {slot.id: slot.position for slot in slots}
    return [
        Judgement(answer=positions[slot], criterion=name, value=value)
        for (slot, name), value in _changes(card, slots, _checked(slots, values)).items()
    ]


@transaction.atomic
def add_example(card: Card, answer: int, *, by: Actor) -> None:
    """List a decided answer, as raters saw it, under its score and under no other."""
    slot = next((slot for slot in card.slots.all() if slot.position == answer), None)
    score = slot and card_scores(card).get((slot.pk, card.test.scheme.main_criterion.name))
    if not (slot and score and score.origin == Origin.DECIDED) or score.value is None:
        raise InputError("Only an answer whose score was decided can become an example.")
    manual = slot.wording.manuals.latest("revision")
    worded = wording_outline(slot.wording, manual)
    if slot.text in worded.examples.get(score.value, ()):
        return
    examples = {
        value: [text for text in texts if text != slot.text]
        for value, texts in worded.examples.items()
    }
    examples.setdefault(score.value, []).append(slot.text)
    changed = worded.model_copy(update={"examples": examples})
    change_manual(slot.wording, changed, revision=manual.revision, by=by)


def _locked_row(card: Card) -> Card:
    return Card.objects.select_for_update().get(pk=card.pk)


def _is_resent(
    card: Card, chosen: Mapping[Item, int | None], reason: str, based_on: int, by: Actor
) -> bool:
    newer = list(Decision._base_manager.filter(slot__card=card, revision__gt=based_on))
    if any(
        (d.by, d.reason, d.value) != (by.user, reason, chosen.get((d.slot_id, d.criterion), -1))
        for d in newer
    ):
        raise ConflictError(_OVERTAKEN)
    return bool(newer)


def _changes(card: Card, slots: list[CardSlot], chosen: dict[Item, int]) -> dict[Item, int]:
    scores = card_scores(card, slots)
    changes = {item: value for item, value in chosen.items() if scores[item].value != value}
    if any(score == DISPUTED and item not in changes for item, score in scores.items()):
        raise InputError("Choose a value wherever the raters differ.")
    return changes


def _append(
    card: Card,
    slots: list[CardSlot],
    values: Mapping[Item, int | None],
    reason: str,
    way: Way,
    by: Actor,
) -> None:
    shared = {"revision": revision_of(card) + 1, "reason": reason, "way": way, "by": by.user}
    Decision.objects.bulk_create(
        Decision(slot_id=slot, criterion=name, value=value, **shared)
        for (slot, name), value in values.items()
    )
    restate(card, slots)
    if card.state != Card.State.DISPUTED:
        card.referrals.filter(ended_at=None).update(ended_at=timezone.now())
        if card.route == Card.Route.VOUCHED:  # its audit may have waited for just this
            transaction.on_commit(partial(wake_assistance, card.test.study_id))


def _checked(slots: list[CardSlot], values: Sequence[Judgement]) -> dict[Item, int]:
    scales = {
        (slot.position, criterion.name): (slot.id, criterion.values)
        for slot in slots
        if slot.is_in_force
        for criterion in slot.rules.criteria
    }
    chosen = {}
    for judgement in values:
        slot_id, scale = scales.get((judgement.answer, judgement.criterion), (0, ()))
        if judgement.value not in scale:
            raise InputError(
                f'Answer {judgement.answer} takes no {judgement.value} on "{judgement.criterion}".'
            )
        chosen[slot_id, judgement.criterion] = judgement.value
    return chosen
