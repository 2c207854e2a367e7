"""Turning a decision into an example in the manual."""

from django.db import transaction

from runs.definitions.outlining import wording_outline
from runs.definitions.revising import change_manual
from scoring.rating.judging import Origin, card_scores, rated_slots
from scoring.rating.models import Card
from tomlab.errors import InputError
from tomlab.labs.audit import Actor


@transaction.atomic
def add_example(card: Card, answer: int, *, by: Actor) -> None:
    """List a decided answer, as raters saw it, under its score and under no other."""
    slot = next((slot for slot in rated_slots(card) if slot.position == answer), None)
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
