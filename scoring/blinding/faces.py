"""All that a rater or an adjudicator may know of a card and its manual.

Their pages and API are built from these value objects alone. A field that is not listed here
cannot reach them, so add none that depends on the run, source, sitting or time of an answer.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from string import ascii_uppercase
from typing import Any, Literal

from django.db.models import Model, QuerySet
from pydantic import Field

from runs.models import Manual, Question, Story, StoryText, Test, Wording
from runs.models.schemes import Criterion, Scheme
from scoring.blinding.masks import without_gaps
from scoring.models import Slot
from scoring.scores.rules import Rules
from tomlab.core.queries import part_in, written_once
from tomlab.core.schemas import Body

# The columns that a stored card's face is made of, and the way to them from a slot.
_SHOWN: dict[type[Model], tuple[str, list[str]]] = {
    Slot: ("", ["position", "text", "is_rated", "follows_up", "is_withheld"]),
    Wording: ("wording__", ["id", "text", "options"]),
    StoryText: ("wording__story_text__", ["text", "language"]),
    Question: ("wording__question__", ["code", "role", "type", "tags"]),
    Story: ("wording__question__story__", ["code", "kind", "tags"]),
    Test: ("wording__question__story__test__", ["name", "scheme_definition", "optional_criteria"]),
    Manual: (
        "wording__manuals__",
        ["wording_id", "revision", "key", "alternatives", "guidance", "examples"],
    ),
}


@written_once
def _shown_rows(*cards: int) -> QuerySet:
    """One for each slot and manual revision."""
    columns = (path + name for path, names in _SHOWN.values() for name in names)
    slots = Slot.objects.filter(card__in=cards).order_by("position", "wording__manuals__revision")
    return slots.values_list("card", *columns)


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


class Piece(Body):
    change: Literal["kept", "removed", "added"]
    text: str


class ManualChange(Body):
    revision: int
    part: str
    pieces: list[Piece]


class ManualFace(Body):
    wording: int = Field(description="Equal for all revisions of one manual.")
    revision: int
    key: str
    alternatives: list[str]
    guidance: str
    examples: dict[str, list[str]]
    changes: list[ManualChange] = Field(description="Against the revision before, oldest first.")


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

    @property
    def is_withheld(self) -> bool:
        """Pages leave it out: "No answer" would be untrue of a model, which answers them all."""
        return self.follows_up and not (self.text or self.criteria)


class CardFace(Body):
    test: str
    story_id: str = Field(description="In a SCALPEL experiment, the scenario's id.")
    story: str
    language: str
    criteria: list[CriterionFace]
    answers: list[AnswerFace]


def faces_of(card_ids: Collection[int], *, said_yes: bool | None = None) -> dict[int, CardFace]:
    """`said_yes` is what the gate was settled as. Without it, a gate's own words decide."""
    cards: dict[int, dict[int, Slot]] = defaultdict(dict)
    revisions: dict[int, dict[int, Manual]] = defaultdict(dict)
    for card, *row in _shown_rows(*card_ids) if card_ids else ():
        slot, manual = _slot_and_manual_in(iter(row))
        cards[card].setdefault(slot.position, slot)
        revisions[manual.wording_id][manual.revision] = manual
    manuals = {pk: _manual_face(list(found.values())) for pk, found in revisions.items()}
    return {
        card_id: _face(without_gaps(list(on_card.values())), manuals, said_yes)
        for card_id, on_card in cards.items()
    }


def sample_faces(test: Test, text: StoryText) -> list[CardFace]:
    """A story's cards with its keys as the answers, to preview the desk."""
    wordings = test.current_wordings().filter(story_text=text)
    manuals = _manual_faces([wording.pk for wording in wordings])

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
    return faces_of_slots([[slot]])[0]


def faces_of_slots(cards: Sequence[Sequence[Slot]]) -> list[CardFace]:
    """Of cards that need not be stored, each given as its slots."""
    manuals = _manual_faces({slot.wording_id for card in cards for slot in card})
    return [_face(card, manuals) for card in cards]


def manual_revisions(wording_ids: Collection[int]) -> dict[int, list[Manual]]:
    """By the wording's id, oldest first."""
    revisions = defaultdict(list)
    for manual in Manual.objects.filter(wording__in=wording_ids).order_by("revision"):
        revisions[manual.wording_id].append(manual)
    return revisions


def changes(before: Manual, after: Manual) -> list[ManualChange]:
    parts = [
        ("Key", _words(before.key), _words(after.key)),
        ("Also right", _items(before.alternatives), _items(after.alternatives)),
        ("Guidance", _words(before.guidance), _words(after.guidance)),
    ]
    for level in sorted({*before.examples, *after.examples}, key=int, reverse=True):
        old, new = (_items(manual.examples.get(level, [])) for manual in (before, after))
        parts.append((f"Examples of {level}", old, new))
    return [
        ManualChange(revision=after.revision, part=part, pieces=_pieces(old, new))
        for part, old, new in parts
        if old != new
    ]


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


def _slot_and_manual_in(cells: Iterator[Any]) -> tuple[Slot, Manual]:
    parts: list[Any] = [part_in(cells, model, names) for model, (_, names) in _SHOWN.items()]
    slot, wording, text, question, story, test, manual = parts
    story.test, question.story = test, story
    wording.question, wording.story_text = question, text
    slot.wording = wording
    return slot, manual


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


def _manual_faces(wording_ids: Collection[int]) -> dict[int, ManualFace]:
    """The manual in force for each wording, by the wording's id."""
    return {
        wording: _manual_face(found) for wording, found in manual_revisions(wording_ids).items()
    }


def _manual_face(revisions: Sequence[Manual]) -> ManualFace:
    last = revisions[-1]
    return ManualFace(
        wording=last.wording_id,
        revision=last.revision,
        key=last.key,
        alternatives=last.alternatives,
        guidance=last.guidance,
        examples=last.examples,
        changes=[c for before, after in pairwise(revisions) for c in changes(before, after)],
    )


def _words(text: str) -> list[str]:
    return [f"{word} " for word in re.findall(r"\S+", text)]


def _items(texts: list[str]) -> list[str]:
    return [f"“{text}” " for text in texts]


def _pieces(old: list[str], new: list[str]) -> list[Piece]:
    pieces = []
    for action, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        if i < j:
            change: Literal["kept", "removed"] = "kept" if action == "equal" else "removed"
            pieces.append(Piece(change=change, text="".join(old[i:j]).strip()))
        if k < m and action != "equal":
            pieces.append(Piece(change="added", text="".join(new[k:m]).strip()))
    return pieces
