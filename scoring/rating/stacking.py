"""Turning responses into the cards of a round that is still to be opened."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet

from runs.models import Question, Response, Run, Sitting, Test, Wording
from scoring.rating.models import Card


@dataclass(frozen=True)
class Pick:
    """What a round takes from one test. None takes every story kind, or every question."""

    test: Test
    runs: Sequence[Run]
    kinds: Collection[str] | None = None
    questions: Collection[str] | None = None  # roles, or ids where a question has no role

    def takes(self, question: Question) -> bool:
        return (self.kinds is None or question.story.kind in self.kinds) and (
            self.questions is None or question_label(question) in self.questions
        )


def question_label(question: Question) -> str:
    return question.role or question.code


class DraftSlot(NamedTuple):
    wording_id: int
    text: str
    is_rated: bool
    follows_up: bool


@dataclass
class DraftCard:
    test_id: int
    story_text_id: int
    source_id: int  # of its first response; the double-rated share is spread over sources
    fingerprint: str
    slots: list[DraftSlot]
    responses: list[list[int]]  # per slot, the ids of those that take its score
    existing_id: int | None = None  # an earlier round's identical card
    is_repeat: bool = False


@dataclass
class Stack:
    cards: list[DraftCard] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def new_cards(self) -> list[DraftCard]:
        return [card for card in self.cards if card.existing_id is None]

    @property
    def response_count(self) -> int:
        return sum(len(ids) for card in self.cards for ids in card.responses)


class _Answer(NamedTuple):
    id: int
    sitting_id: int
    source_id: int
    wording_id: int
    text: str
    status: str
    holding_id: int | None

    @property
    def needs_rating(self) -> bool:
        return self.holding_id is None and bool(self.text.strip())


def awaiting_a_round() -> QuerySet[Response]:
    ended = Response.objects.filter(sitting__state=Sitting.State.ENDED)
    return ended.filter(holding=None).exclude(text="").exclude(status=Response.Status.BLANK)


def stack_cards(picks: Sequence[Pick], *, merge_identical: bool = True) -> Stack:
    """The cards for the picked responses that no round holds yet. Stores nothing."""
    stack = Stack()
    for pick in picks:
        wordings = _picked_wordings(pick)
        answers = _answers(pick, wordings)
        skipping = _has_skips(pick.test, answers, wordings)
        drafts = list(_drafts(pick.test, answers, wordings, skipping))
        stack.cards += _match_twins(pick.test, drafts, merge_identical)
        stack.warnings += _warnings(pick, answers, drafts, skipping)
        stack.warnings += _telling_revisions(pick.test, answers, wordings)
    return stack


def _picked_wordings(pick: Pick) -> dict[int, Wording]:
    wordings = Wording.objects.filter(question__story__test=pick.test)
    wordings = wordings.select_related("question__story", "story_text")
    return {wording.pk: wording for wording in wordings if pick.takes(wording.question)}


def _answers(pick: Pick, wordings: dict[int, Wording]) -> list[_Answer]:
    responses = Response.objects.filter(
        sitting__run__in=pick.runs, sitting__state=Sitting.State.ENDED
    )
    rows = responses.order_by("pk").values_list(
        "pk", "sitting", "sitting__run__source", "wording", "text", "status", "holding"
    )
    return [answer for answer in map(_Answer._make, rows) if answer.wording_id in wordings]


def _has_skips(test: Test, answers: list[_Answer], wordings: dict[int, Wording]) -> bool:
    rule = test.scheme.skip
    if rule is None:
        return False
    unfinished = {answer.sitting_id for answer in answers if answer.needs_rating}
    return any(
        answer.status == Response.Status.SKIPPED
        and answer.sitting_id in unfinished
        and wordings[answer.wording_id].question.role in rule.roles
        for answer in answers
    )


def _drafts(
    test: Test, answers: list[_Answer], wordings: dict[int, Wording], skipping: bool
) -> Iterator[DraftCard]:
    by_story = test.scheme.card == "story"
    rule = test.scheme.skip if skipping else None
    groups = defaultdict(list)
    for answer in answers:
        unit = wordings[answer.wording_id].story_text_id if by_story else answer.wording_id
        groups[answer.sitting_id, unit].append(answer)
    for group in groups.values():
        if not any(answer.needs_rating for answer in group):
            continue
        group.sort(key=lambda answer: wordings[answer.wording_id].question.position)
        slots, after_gate = [], False
        for answer in group:
            role = wordings[answer.wording_id].question.role
            follows_up = bool(rule and after_gate and role in rule.roles)
            after_gate |= bool(rule and role == rule.after and answer.needs_rating)
            slots.append(
                DraftSlot(answer.wording_id, answer.text.strip(), answer.needs_rating, follows_up)
            )
        yield DraftCard(
            test_id=test.pk,
            story_text_id=wordings[group[0].wording_id].story_text_id,
            source_id=group[0].source_id,
            fingerprint=hashlib.blake2b(json.dumps(slots).encode(), digest_size=16).hexdigest(),
            slots=slots,
            responses=[[answer.id] if answer.needs_rating else [] for answer in group],
        )


def _match_twins(test: Test, drafts: list[DraftCard], merge: bool) -> list[DraftCard]:
    # The oldest wins: a card that is rated afresh shares its fingerprint with the copy.
    cards = Card.objects.filter(test=test, is_repeat=False).order_by("-pk")
    earlier = dict(cards.values_list("fingerprint", "pk"))
    firsts: dict[str, DraftCard] = {}
    for draft in drafts:
        first = firsts.setdefault(draft.fingerprint, draft)
        if not merge:
            draft.is_repeat = first is not draft or draft.fingerprint in earlier
        elif first is draft:
            draft.existing_id = earlier.get(draft.fingerprint)
        else:
            for held, twins in zip(first.responses, draft.responses, strict=True):
                held += twins
    return list(firsts.values()) if merge else drafts


def _warnings(
    pick: Pick, answers: list[_Answer], drafts: list[DraftCard], skipping: bool
) -> Iterator[str]:
    name = f'"{pick.test}"'
    due = [answer for answer in answers if answer.needs_rating]
    if len({answer.source_id for answer in due}) == 1:
        yield (
            f"All the responses to {name} come from one source, so raters who know that are not "
            "blind. If more sources are to come, wait and rate them together."
        )
    for status, what in (("truncated", "cut off"), ("refused", "refused or filtered")):
        if count := sum(answer.status == status for answer in due):
            yield f"Responses to {name} that were {what}: {count:,}. They are rated as they stand."
    if Sitting.objects.filter(run__in=pick.runs, state=Sitting.State.OPEN).exists():
        yield f"Some sittings of {name} are still being collected. They wait for a later round."
    if skipping and not any(slot.follows_up for draft in drafts for slot in draft.slots):
        yield (
            f"Some people skipped follow-up questions of {name}. Without the question that leads "
            "to them on the card, those gaps show raters which answers are people's."
        )


def _telling_revisions(
    test: Test, answers: list[_Answer], wordings: dict[int, Wording]
) -> Iterator[str]:
    """An edit between two collections leaves each source with a wording of its own."""
    sources: dict[tuple[int, str], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for answer in answers:
        if answer.needs_rating:
            wording = wordings[answer.wording_id]
            asked = wording.question_id, wording.story_text.language
            sources[asked][wording.pk].add(answer.source_id)
    stories = {
        wordings[next(iter(by_wording))].question.story.code
        for by_wording in sources.values()
        if len({frozenset(found) for found in by_wording.values()}) > 1
    }
    if stories:
        yield (
            f'In "{test}", sources answered different revisions of {", ".join(sorted(stories))}. '
            "A rater who notices the changed wording can tell them apart."
        )
