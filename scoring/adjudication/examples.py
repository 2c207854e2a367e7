"""Turning a decision into an example in the manual."""

from django.db import transaction

from runs.definitions.outlining import wording_outline
from runs.definitions.revising import change_manual
from scoring.rating.faces import AnswerFace, CardFace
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


def without_own_examples(face: CardFace) -> CardFace:
    """For whoever is to judge a card anew: an answer that became an example shows its score."""
    answers = [_without_own_example(answer) for answer in face.answers]
    return face if answers == face.answers else face.model_copy(update={"answers": answers})


def _without_own_example(answer: AnswerFace) -> AnswerFace:
    """An example that the manual had from the start stays: it is a rule, not an earlier score."""
    manual, quoted = answer.manual, f"“{answer.text}”"
    of_examples = [change for change in manual.changes if change.part.startswith("Examples")]
    pieces = (piece for change in of_examples for piece in change.pieces)
    if not any(piece.change == "added" and quoted in piece.text for piece in pieces):
        return answer
    examples = {
        level: [text for text in texts if text != answer.text]
        for level, texts in manual.examples.items()
    }
    changes = [change for change in manual.changes if change not in of_examples]
    manual = manual.model_copy(update={"examples": examples, "changes": changes})
    return answer.model_copy(update={"manual": manual})
