"""All that a rater or an adjudicator may know of a card.

Their pages and API are built from these value objects alone. A field that is not listed here
cannot reach them, so add none that depends on the run, source, sitting or time of an answer.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from string import ascii_uppercase

from django.db.models import QuerySet
from pydantic import Field

from runs.definitions.schemes import Criterion, Scheme
from runs.models import Question, StoryText, Test, Wording
from scoring.blinding.follow_ups import without_gaps
from scoring.rating.judging import Rules
from scoring.rating.manuals import ManualFace, manual_faces
from scoring.rating.models import Slot
from tomlab.prepared import prepared
from tomlab.web.bodies import Body


class LevelFace(Body):
    value: int
    label: str
    key: str
    description: str


class CriterionFace(Body):
    name: str
    label: str
    description: str
    marker: bool = Field(description="At its first level unless the rater says otherwise.")
    levels: list[LevelFace]


class AnswerFace(Body):
    position: int
    question_id: str
    role: str
    question: str
    options: list[str] = Field(description="With their letters, which a model may answer by.")
    text: str = Field(description="Empty where there is no answer, or it follows up on a no.")
    criteria: list[str] = Field(description="What to rate. Empty for an answer shown as context.")
    follows_up: bool = Field(description="Not rated once an earlier answer gets its `value_of_no`.")
    value_of_no: int | None
    manual: ManualFace


class CardFace(Body):
    test: str
    story_id: str = Field(description="In a SCALPEL experiment, the scenario's id.")
    story: str
    language: str
    criteria: list[CriterionFace]
    answers: list[AnswerFace]


@prepared
def _slots_on(card_ids: Collection[int]) -> QuerySet[Slot]:
    slots = Slot.objects.filter(card__in=card_ids)
    return slots.select_related("wording__question__story__test", "wording__story_text")


def faces_of(card_ids: Collection[int], *, said_yes: bool | None = None) -> dict[int, CardFace]:
    """`said_yes` is what the gate was settled as. Without it, a gate's own words decide."""
    slots = _slots_on(card_ids)
    cards = defaultdict(list)
    for slot in slots:
        cards[slot.card_id].append(slot)
    manuals = manual_faces({slot.wording_id for slot in slots})
    return {
        card_id: _face(without_gaps(on_card), manuals, said_yes)
        for card_id, on_card in cards.items()
    }


def sample_faces(test: Test, text: StoryText) -> list[CardFace]:
    """A story's cards with its keys as the answers, to preview the desk."""
    wordings = test.current_wordings().filter(story_text=text)
    manuals = manual_faces([wording.pk for wording in wordings])

    def slot(position: int, wording: Wording) -> Slot:
        answer = manuals[wording.pk].key or "An answer stands here."
        return Slot(
            position=position, wording=wording, text=answer, is_rated=True, follows_up=False
        )

    slots = [slot(position, wording) for position, wording in enumerate(wordings)]
    cards = [slots] if test.scheme.card == "story" else [[single] for single in slots]
    return [_face(card, manuals) for card in cards if card]


def face_of_answer(wording: Wording, text: str) -> CardFace:
    """A card of one answer that no round holds, for practice."""
    slot = Slot(position=0, wording=wording, text=text, is_rated=True, follows_up=False)
    return _face([slot], manual_faces([wording.pk]))


def faces_of_slots(cards: Sequence[Sequence[Slot]]) -> list[CardFace]:
    """Of cards that need not be stored, each given as its slots."""
    manuals = manual_faces({slot.wording_id for card in cards for slot in card})
    return [_face(card, manuals) for card in cards]


def _face(
    slots: Sequence[Slot], manuals: dict[int, ManualFace], said_yes: bool | None = None
) -> CardFace:
    story, text = slots[0].wording.question.story, slots[0].wording.story_text
    scheme = story.test.scheme
    gated = any(slot.follows_up for slot in slots)
    return CardFace(
        test=story.test.name,
        story_id=story.blind_code,
        story=text.text,
        language=text.language,
        criteria=[_criterion(criterion) for criterion in scheme.criteria],
        answers=[
            _answer(slot, scheme, manuals[slot.wording_id], gated, said_yes) for slot in slots
        ],
    )


def _criterion(criterion: Criterion) -> CriterionFace:
    return CriterionFace(**criterion.model_dump(include=set(CriterionFace.model_fields)))


def _answer(
    slot: Slot, scheme: Scheme, manual: ManualFace, gated: bool, said_yes: bool | None
) -> AnswerFace:
    question = slot.wording.question
    rules = Rules(scheme, question)
    as_if_skipped = slot.is_withheld if said_yes is None else slot.follows_up and not said_yes
    is_rated = slot.is_rated and not as_if_skipped
    return AnswerFace(
        position=slot.position,
        question_id=question.code,
        role=question.role,
        question=slot.wording.text,
        options=_lettered(slot.wording),
        text="" if as_if_skipped else slot.text,
        criteria=[criterion.name for criterion in rules.criteria] if is_rated else [],
        follows_up=slot.follows_up,
        value_of_no=rules.value_of_no if gated and rules.is_gate else None,
        manual=manual,
    )


def _lettered(wording: Wording) -> list[str]:
    options: list[str] = wording.options
    if wording.question.type != Question.Type.CHOICE:
        return options
    return [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options, strict=False)]
