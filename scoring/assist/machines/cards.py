"""The cards that a judge gets: the raters' own, and those that a round would make of the rest."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from runs.definitions.wordings import wordings_of
from runs.models import Response, Sitting, Test
from runs.removing import people_among
from scoring.adjudication.examples import without_own_examples
from scoring.adjudication.masking import masker_of
from scoring.rating.faces import CardFace, faces_of_slots
from scoring.rating.models import Holding, Slot
from scoring.rating.stacking import DraftSlot, Pick, stack_cards
from tomlab.bulk import batches


@dataclass
class JudgeCard:
    key: str  # equal for identical cards
    slots: list[DraftSlot]
    responses: list[list[int]]  # per slot

    @property
    def all_responses(self) -> set[int]:
        return {pk for ids in self.responses for pk in ids}


def cards_of(test: Test) -> list[JudgeCard]:
    """Identical ones once, in an order that is as good as random and always the same."""
    cards: dict[str, JudgeCard] = {}
    for slots, responses in (*_dealt(test), *_undealt(test)):
        stated = json.dumps([(s.wording_id, s.text, s.is_rated, s.follows_up) for s in slots])
        key = hashlib.blake2b(stated.encode(), digest_size=16).hexdigest()
        card = cards.setdefault(key, JudgeCard(key, slots, [[] for _ in slots]))
        for held, twins in zip(card.responses, responses, strict=True):
            held += twins
    return [cards[key] for key in sorted(cards)]


def _dealt(test: Test) -> Iterator[tuple[list[DraftSlot], list[list[int]]]]:
    held, on_card = defaultdict(list), defaultdict(list)
    holdings = Holding.objects.filter(slot__card__test=test)
    for slot, response in holdings.values_list("slot", "response"):
        held[slot].append(response)
    rows = Slot.objects.filter(card__test=test).order_by("position")
    for pk, card, wording, text in rows.values_list("pk", "card", "wording", "text"):
        # The judge rates each follow-up: a reply cannot be asked to leave some out reliably.
        on_card[card].append((DraftSlot(wording, text, pk in held), held.get(pk, [])))
    for slots in on_card.values():
        if any(ids for _, ids in slots):
            yield [slot for slot, _ in slots], [ids for _, ids in slots]


def _undealt(test: Test) -> Iterator[tuple[list[DraftSlot], list[list[int]]]]:
    drafts = stack_cards([Pick(test, list(test.runs.all()))]).cards
    wordings, masked = wordings_of(test), masker_of(test)
    for draft in drafts:
        shown = ((slot, masked(wordings[slot.wording_id], slot.text)) for slot in draft.slots)
        yield [DraftSlot(s.wording_id, text, s.is_rated) for s, text in shown], draft.responses


def by_models(test: Test, cards: list[JudgeCard]) -> list[JudgeCard]:
    """If a model wrote the same, a card gives nobody's own words away."""
    people = people_among(Sitting.objects.filter(run__test=test))
    of_models = Response.objects.filter(sitting__run__test=test).exclude(sitting__in=people)
    ids = set(of_models.values_list("pk", flat=True))
    return [card for card in cards if card.all_responses & ids]


def _words_of_people(test: Test) -> set[str]:
    """As written and as raters saw them. A test's copy brings its manual along."""
    people = people_among(Sitting.objects.filter(run__test__study=test.study_id))
    held = Holding.objects.filter(response__sitting__in=people)
    return {text for both in held.values_list("slot__text", "response__text") for text in both}


def _without_examples(face: CardFace, private: Collection[str]) -> CardFace:
    answers = []
    for answer in face.answers:
        examples = {
            level: [text for text in texts if text not in private]
            for level, texts in answer.manual.examples.items()
        }
        manual = answer.manual.model_copy(update={"examples": examples})
        answers.append(answer.model_copy(update={"manual": manual}))
    return face.model_copy(update={"answers": answers})


def with_faces(
    test: Test, cards: Sequence[JudgeCard], *, quotes_people: bool
) -> Iterator[tuple[JudgeCard, CardFace]]:
    """A few at a time, each with the manual as it then stands."""
    private = set() if quotes_people else _words_of_people(test)
    wordings = wordings_of(test)
    for wording in wordings.values():
        wording.question.story.test = test
    for batch in batches(cards, 100):
        slots = [
            [
                Slot(
                    position=position,
                    wording=wordings[slot.wording_id],
                    text=slot.text,
                    is_rated=slot.is_rated,
                    follows_up=False,
                )
                for position, slot in enumerate(card.slots)
            ]
            for card in batch
        ]
        for card, face in zip(batch, faces_of_slots(slots), strict=True):
            yield card, _without_examples(without_own_examples(face), private)
