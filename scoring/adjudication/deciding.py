"""Opening a card for a decision, and deciding it."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from scoring.adjudication.cases import visible_cards
from scoring.adjudication.models import Decision
from scoring.rating.judging import DISPUTED, Item, card_scores, rated_slots, restate
from scoring.rating.models import Card, Slot
from scoring.rating.queueing import Judgement
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study


def find_card(study: Study, public_id: UUID, *, by: Actor) -> Card:
    if card := visible_cards(study, by.user).filter(public_id=public_id).first():
        return card
    raise Http404("There is no such card, or you have yet to rate it.")


def _locked_row(card: Card) -> Card:
    return Card.objects.select_for_update().get(pk=card.pk)


@transaction.atomic
def open_card(card: Card, *, by: Actor) -> Card:
    """Lock a card's independent ratings, so that they may be shown side by side."""
    card = _locked_row(card)
    if card.state == Card.State.OPEN:
        raise ConflictError("A rater is still at work on this card, so it cannot be opened yet.")
    if card.locked_at is None:
        card.locked_at = timezone.now()
        card.save(update_fields=["locked_at"])
        record(by, "opened a card for a decision", card.test.study, card=str(card.public_id))
    return card


@transaction.atomic
def decide(
    card: Card, *, values: Sequence[Judgement], reason: str, based_on: int, by: Actor
) -> None:
    """Settle each of a card's differences. A value may also overrule an earlier score.

    `based_on` is the case's revision as the adjudicator saw it.
    """
    card, reason = _locked_row(card), reason.strip()
    if card.locked_at is None:
        raise InputError("Open the card first: that locks its ratings and shows them.")
    slots = rated_slots(card)
    chosen = _checked(card, slots, values)
    newer = list(Decision.objects.filter(slot__card=card, revision__gt=based_on))
    if newer:
        if all(
            (d.by, d.reason, d.value) == (by.user, reason, chosen.get((d.slot_id, d.criterion)))
            for d in newer
        ):
            return  # the same decision, sent again
        raise ConflictError("Someone decided this card a moment ago. Look at that decision first.")
    scores = card_scores(card, slots)
    changes = {item: value for item, value in chosen.items() if scores[item].value != value}
    if any(score == DISPUTED and item not in changes for item, score in scores.items()):
        raise InputError("Choose a value wherever the raters differ.")
    if not changes:
        return
    if not reason:
        raise InputError("Give a reason for the decision; a few words will do.")
    last = Decision.objects.filter(slot__card=card).last()
    revision = last.revision + 1 if last else 1
    Decision.objects.bulk_create(
        Decision(
            slot_id=slot, criterion=name, value=value, revision=revision, reason=reason, by=by.user
        )
        for (slot, name), value in changes.items()
    )
    restate(card, slots)
    record(by, "decided a card", card.test.study, card=str(card.public_id))


def _checked(card: Card, slots: list[Slot], values: Sequence[Judgement]) -> dict[Item, int]:
    scales = {
        (slot.position, criterion.name): (slot.pk, criterion.values)
        for slot in slots
        for criterion in slot.wording.question.criteria(card.test.scheme)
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
