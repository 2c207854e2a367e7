"""Turning responses into the cards of a round that is still to be opened."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet

from runs.definitions.schemes import SkipRule
from runs.models import Question, Response, Run, Sitting, Test, Wording
from scoring.assist.matching import matcher_of
from scoring.assist.sparing import Sparing, Verdict, spare
from scoring.generation.checking import split_warnings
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


def fingerprint_of(slots: Sequence[DraftSlot]) -> str:
    return hashlib.blake2b(json.dumps(slots).encode(), digest_size=16).hexdigest()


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
    audited: dict[int, Verdict] = field(default_factory=dict)  # by position


@dataclass
class Stack:
    cards: list[DraftCard] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    runs: dict[int, int] = field(default_factory=dict)  # of the responses on the cards, by id
    matched: set[int] = field(default_factory=set)  # responses that the key has scored
    matched_in: dict[int, int] = field(default_factory=dict)  # how many of them, by test

    @property
    def spared(self) -> int:
        """How many responses are on no card, because the key has scored them."""
        return len(self.matched - self.runs.keys())

    @property
    def new_cards(self) -> list[DraftCard]:
        return [card for card in self.cards if card.existing_id is None]

    @property
    def response_count(self) -> int:
        return sum(len(ids) for card in self.cards for ids in card.responses)


class _Answer(NamedTuple):
    id: int
    sitting_id: int
    run_id: int
    source_id: int
    wording_id: int
    text: str
    status: str
    holding_id: int | None

    @property
    def is_unheld(self) -> bool:
        return self.holding_id is None and bool(self.text.strip())


def awaiting_a_round() -> QuerySet[Response]:
    ended = Response.objects.filter(sitting__state=Sitting.State.ENDED)
    return ended.filter(holding=None).exclude(text="").exclude(status=Response.Status.BLANK)


def stack_cards(
    picks: Sequence[Pick], *, merge_identical: bool = True, mode: str | None = None
) -> Stack:
    """The cards for the picked responses that no round holds yet. Stores nothing.

    `mode` tries a way of key matching, in place of each test's own.
    """
    stack = Stack()
    for pick in picks:
        test, wordings = pick.test, _picked_wordings(pick)
        answers, earlier = _answers(pick, wordings), _earlier_cards(test)
        groups = _groups(test, answers, wordings)
        sparing = spare(matcher_of(test, mode=mode), groups)
        skipping = _has_skips(test, answers, wordings, sparing.spared)
        rule = test.scheme.skip if skipping else None
        drafting = _Drafting(test, wordings, rule, sparing, earlier if merge_identical else ())
        drafts = [draft for group in groups if (draft := drafting.draft(group))]
        dealt = {pk for draft in drafts for ids in draft.responses for pk in ids}
        due = [answer for answer in answers if answer.id in dealt]
        stack.cards += _match_twins(drafts, earlier, merge_identical)
        stack.warnings += _warnings(pick, due, drafts, skipping)
        stack.warnings += split_warnings(test, pick.runs)
        stack.warnings += _telling_revisions(test, due, wordings)
        stack.runs |= {answer.id: answer.run_id for answer in due}
        stack.matched |= sparing.spared | sparing.audited.keys()
        stack.matched_in[test.pk] = len(sparing.spared) + len(sparing.audited)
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
        *("pk", "sitting", "sitting__run", "sitting__run__source"),
        *("wording", "text", "status", "holding"),
    )
    return [answer for answer in map(_Answer._make, rows) if answer.wording_id in wordings]


def _has_skips(
    test: Test, answers: list[_Answer], wordings: dict[int, Wording], spared: set[int]
) -> bool:
    rule = test.scheme.skip
    if rule is None:
        return False
    unfinished = {a.sitting_id for a in answers if a.is_unheld and a.id not in spared}
    return any(
        answer.status == Response.Status.SKIPPED
        and answer.sitting_id in unfinished
        and wordings[answer.wording_id].question.role in rule.roles
        for answer in answers
    )


def _groups(
    test: Test, answers: list[_Answer], wordings: dict[int, Wording]
) -> list[list[_Answer]]:
    """The answers that share a card, where no round holds one of them yet."""
    if test.scheme.card == "answer":
        return [[answer] for answer in answers if answer.is_unheld]
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.sitting_id, wordings[answer.wording_id].story_text_id].append(answer)
    return [
        sorted(group, key=lambda answer: wordings[answer.wording_id].question.position)
        for group in groups.values()
        if any(answer.is_unheld for answer in group)
    ]


@dataclass
class _Drafting:
    test: Test
    wordings: dict[int, Wording]
    rule: SkipRule | None  # in a round with skips
    sparing: Sparing
    earlier: Collection[str]  # the fingerprints of cards that a twin can link to

    def draft(self, group: list[_Answer]) -> DraftCard | None:
        """Answers that are matched to the key stay on a story's card as context."""
        unheld = {answer.id for answer in group if answer.is_unheld}
        due = (unheld - self.sparing.spared) | (unheld & self._chain(group))
        if due != unheld and self.earlier:
            whole = self._card(group, unheld)
            if whole.fingerprint in self.earlier:  # its raters' scores are to be had for nothing
                return whole
        return self._card(group, due) if due else None

    def _chain(self, group: list[_Answer]) -> set[int]:
        """A gate hides the gaps after a "no" only if raters get it, with all its follow-ups."""
        if self.rule is None or any(answer.holding_id for answer in group):
            return set()
        roles = (self.rule.after, *self.rule.roles)
        return {a.id for a in group if self.wordings[a.wording_id].question.role in roles}

    def _card(self, group: list[_Answer], due: set[int]) -> DraftCard:
        slots, after_gate, rule = [], False, self.rule
        for answer in group:
            role, is_rated = self.wordings[answer.wording_id].question.role, answer.id in due
            follows_up = bool(rule and after_gate and role in rule.roles)
            after_gate |= bool(rule and role == rule.after and is_rated)
            slots.append(DraftSlot(answer.wording_id, answer.text.strip(), is_rated, follows_up))
        drawn = self.sparing.audited
        return DraftCard(
            test_id=self.test.pk,
            story_text_id=self.wordings[group[0].wording_id].story_text_id,
            source_id=group[0].source_id,
            fingerprint=fingerprint_of(slots),
            slots=slots,
            responses=[[answer.id] if answer.id in due else [] for answer in group],
            audited={at: drawn[a.id] for at, a in enumerate(group) if a.id in drawn},
        )


def _earlier_cards(test: Test) -> dict[str, int]:
    # The oldest wins: a card that is rated afresh shares its fingerprint with the copy.
    cards = Card.objects.filter(test=test, is_repeat=False).order_by("-pk")
    return dict(cards.values_list("fingerprint", "pk"))


def _match_twins(drafts: list[DraftCard], earlier: dict[str, int], merge: bool) -> list[DraftCard]:
    firsts: dict[str, DraftCard] = {}
    for draft in drafts:
        first = firsts.setdefault(draft.fingerprint, draft)
        if not merge:
            draft.is_repeat = first is not draft or draft.fingerprint in earlier
        elif first is draft:
            draft.existing_id = earlier.get(draft.fingerprint)
        else:
            first.audited |= draft.audited
            for held, twins in zip(first.responses, draft.responses, strict=True):
                held += twins
    return list(firsts.values()) if merge else drafts


def _warnings(
    pick: Pick, due: list[_Answer], drafts: list[DraftCard], skipping: bool
) -> Iterator[str]:
    name = f'"{pick.test}"'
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
