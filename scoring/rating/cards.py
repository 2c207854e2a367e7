"""Turning responses into the cards of a round that is still to be opened."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from runs.models import Question, Response, Run, Sitting, Test
from runs.models.schemes import SkipRule
from runs.models.vocabulary import says_yes
from scoring.blinding.masks import AS_WRITTEN, Display, awaiting_a_round, is_a_no, opening_of
from scoring.rating.pool import Answer, EarlierCard, Pool, Sparing, Verdict, spare
from scoring.rating.splits import split_warnings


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
    follows_up: bool = False
    is_withheld: bool = False


def fingerprint_of(slots: Iterable[DraftSlot]) -> str:
    """Equal for cards that raters cannot tell apart."""
    seen = [(slot.wording_id, "", False) if slot.is_withheld else slot[:3] for slot in slots]
    return hashlib.blake2b(json.dumps(seen).encode(), digest_size=16).hexdigest()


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
    masked: int = 0  # answers to rate in which a phrase is masked
    audited: dict[int, Verdict] = field(default_factory=dict)  # by position


@dataclass
class Stack:
    cards: list[DraftCard] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    runs: dict[int, int] = field(default_factory=dict)  # of the responses on the cards, by id
    matched: set[int] = field(default_factory=set)  # responses that the key has scored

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


def mixes_sources(picks: Iterable[Pick]) -> bool:
    waiting = awaiting_a_round().filter(sitting__run=OuterRef("pk"))
    runs = Run.objects.filter(Exists(waiting), pk__in=[r.pk for pick in picks for r in pick.runs])
    return runs.values("source").distinct().count() > 1


class Stacker:
    """Tries rounds on the responses as they were when it first read them. Stores nothing."""

    def __init__(self) -> None:
        self._pools: dict[int, Pool] = {}
        self._parts: dict[object, Stack] = {}

    def pool(self, test: Test) -> Pool:
        if test.pk not in self._pools:
            self._pools[test.pk] = Pool(test)
        return self._pools[test.pk]

    def stack(
        self,
        picks: Sequence[Pick],
        display: Display = AS_WRITTEN,
        *,
        merge_identical: bool = True,
        mode: str | None = None,
    ) -> Stack:
        """`mode` tries a way of key matching, in place of each test's own."""
        stack = Stack()
        for pick in picks:
            pool, runs = self.pool(pick.test), frozenset(run.pk for run in pick.runs)
            asked = frozenset(pk for pk, w in pool.wordings.items() if pick.takes(w.question))
            used = mode or pool.matching.mode
            if (tried := (pool, runs, asked, display, merge_identical, used)) not in self._parts:
                answers = [a for a in pool.answers if a.run_id in runs and a.wording_id in asked]
                self._parts[tried] = _stacked(pick, pool, answers, display, merge_identical, used)
            part = self._parts[tried]
            stack.cards += part.cards
            stack.warnings += part.warnings
            stack.runs |= part.runs
            stack.matched |= part.matched
        return stack


def stack_cards(
    picks: Sequence[Pick], display: Display = AS_WRITTEN, *, merge_identical: bool = True
) -> Stack:
    """The cards for the picked responses that no round holds yet. Stores nothing."""
    return Stacker().stack(picks, display, merge_identical=merge_identical)


def _stacked(
    pick: Pick, pool: Pool, answers: list[Answer], display: Display, merge: bool, mode: str
) -> Stack:
    test, groups = pool.test, _groups(pool, answers)
    sources = {run.pk: run.source_id for run in pick.runs}
    sparing = spare(pool, mode, groups)
    rule = test.scheme.skip if _has_skips(pool, answers, sparing.spared) else None
    drafting = _Drafting(pool, sources, display, rule, sparing, merge)
    for group in groups:
        drafting.add(group)
    dealt = {pk for draft in drafting.cards for ids in draft.responses for pk in ids}
    due = [answer for answer in answers if answer.id in dealt]
    has_gate = any(slot.follows_up for draft in drafting.cards for slot in draft.slots)
    return Stack(
        cards=drafting.cards,
        warnings=list(cautions(pool, sources, due, shows_gaps=bool(rule) and not has_gate)),
        runs={answer.id: answer.run_id for answer in due},
        matched=sparing.spared | sparing.audited.keys(),
    )


def _has_skips(pool: Pool, answers: list[Answer], spared: set[int]) -> bool:
    """A file may mark none: follow-ups that were all left empty after a "no" are a gap as well."""
    rule = pool.test.scheme.skip
    if rule is None:
        return False
    unfinished = {a.sitting_id for a in answers if a.is_waiting and a.id not in spared}
    groups = _by_story(pool, [answer for answer in answers if answer.sitting_id in unfinished])
    return any(
        _marks_a_skip(follow_ups) or (_are_empty(follow_ups) and is_a_no(gate, ()))
        for gate, follow_ups in _chains(pool, groups, rule)
    )


def _chains(
    pool: Pool, groups: Iterable[list[Answer]], rule: SkipRule
) -> Iterator[tuple[str, list[Answer]]]:
    """Of each story's answers, the gate's text and the follow-ups."""
    for group in groups:
        roles = [(answer, pool.wordings[answer.wording_id].question.role) for answer in group]
        gate = next((answer.text for answer, role in roles if role == rule.after), "")
        yield gate, [answer for answer, role in roles if role in rule.roles]


def _marks_a_skip(follow_ups: list[Answer]) -> bool:
    return any(answer.status == Response.Status.SKIPPED for answer in follow_ups)


def _are_empty(follow_ups: list[Answer]) -> bool:
    return bool(follow_ups) and not any(answer.text for answer in follow_ups)


def _groups(pool: Pool, answers: list[Answer]) -> list[list[Answer]]:
    """The answers that share a card, where no round holds one of them yet."""
    if pool.test.scheme.card == "answer":
        return [[answer] for answer in answers if answer.is_waiting]
    return [group for group in _by_story(pool, answers) if any(a.is_waiting for a in group)]


def _by_story(pool: Pool, answers: list[Answer]) -> list[list[Answer]]:
    stories = {pk: wording.story_text_id for pk, wording in pool.wordings.items()}
    places = {pk: wording.question.position for pk, wording in pool.wordings.items()}
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.sitting_id, stories[answer.wording_id]].append(answer)
    return [sorted(group, key=lambda a: places[a.wording_id]) for group in groups.values()]


class _Drafting:
    def __init__(
        self,
        pool: Pool,
        sources: Mapping[int, int],  # by run
        display: Display,
        rule: SkipRule | None,  # in a round with skips
        sparing: Sparing,
        merge: bool,
    ) -> None:
        self.cards: list[DraftCard] = []
        self._pool, self._sources, self._display, self._rule = pool, sources, display, rule
        self._sparing, self._merge = sparing, merge
        self._roles = {pk: wording.question.role for pk, wording in pool.wordings.items()}
        self._firsts: dict[tuple[int | None, tuple[DraftSlot, ...]], DraftCard] = {}
        self._fingerprints: set[str] = set()

    def add(self, group: list[Answer]) -> None:
        """Answers that are matched to the key stay on a story's card as context."""
        waiting = {answer.id for answer in group if answer.is_waiting}
        due = waiting - self._sparing.spared
        twin = self._earlier_twin(group, due)
        if twin and self._merge:  # its raters' scores are to be had for nothing
            due = waiting & {group[position].id for position in twin.rated}
        elif self._rule:
            due |= waiting & self._chain(group, self._rule)
        if not due:
            return
        card, drawn = self._card(group, self._slots(group, due), twin), self._sparing.audited
        for place, answer in enumerate(group):
            if answer.id in due:
                card.responses[place].append(answer.id)
            if answer.id in drawn:
                card.audited[place] = drawn[answer.id]

    def _earlier_twin(self, group: list[Answer], due: set[int]) -> EarlierCard | None:
        """A card on which raters read these very answers, however its round showed them."""
        needed = {position for position, answer in enumerate(group) if answer.id in due}
        twins = (
            card
            for display in self._pool.earlier_displays
            for card in self._pool.earlier.get(self._pool.words(group, display), ())
            if needed <= card.rated
        )
        return min(twins, default=None)

    def _chain(self, group: list[Answer], rule: SkipRule) -> set[int]:
        """A gate hides the gaps after a "no" only if raters get it, with all its follow-ups."""
        if any(answer.is_held for answer in group):
            return set()
        return {a.id for a in group if self._roles[a.wording_id] in (rule.after, *rule.roles)}

    @cached_property
    def _known_noes(self) -> set[str]:
        """The openings of the answers, other than a "yes", after which somebody skipped all."""
        assert self._rule
        chains = _chains(self._pool, _by_story(self._pool, self._pool.answers), self._rule)
        gates = (gate for gate, later in chains if _marks_a_skip(later) and _are_empty(later))
        return {opening_of(gate) for gate in gates if gate and not says_yes(gate)}

    def _slots(self, group: list[Answer], due: set[int]) -> tuple[DraftSlot, ...]:
        slots, after_gate, after_no, rule = [], False, False, self._rule
        words = self._pool.words(group, self._display)
        for answer, (wording, text) in zip(group, words, strict=True):
            is_rated, role = answer.id in due, self._roles[wording]
            follows_up = after_gate and rule is not None and role in rule.roles
            if rule and role == rule.after and is_rated:
                after_gate, after_no = True, is_a_no(text, self._known_noes)
            slots.append(DraftSlot(wording, text, is_rated, follows_up, follows_up and after_no))
        return tuple(slots)

    def _card(
        self, group: list[Answer], slots: tuple[DraftSlot, ...], twin: EarlierCard | None
    ) -> DraftCard:
        """That of a twin in this round, if twins are merged, or a new one."""
        key = twin.id if twin else None, slots
        if (first := self._firsts.get(key)) and self._merge:
            return first
        fingerprint = twin.fingerprint if twin else fingerprint_of(slots)
        story = self._pool.wordings[group[0].wording_id].story_text
        rated = (answer.text for answer, slot in zip(group, slots, strict=True) if slot.is_rated)
        card = DraftCard(
            test_id=self._pool.test.pk,
            story_text_id=story.pk,
            source_id=self._sources[group[0].run_id],
            fingerprint=fingerprint,
            slots=list(slots),
            responses=[[] for _ in group],
            existing_id=twin.id if twin and self._merge else None,
            # Also where cards differ only in what is withheld: kappa counts what raters saw.
            is_repeat=fingerprint in self._fingerprints or fingerprint in self._pool.fingerprints,
            masked=sum(self._display.masked(text, story.text) != text for text in rated),
        )
        self._firsts.setdefault(key, card)
        self._fingerprints.add(fingerprint)
        self.cards.append(card)
        return card


def cautions(
    pool: Pool, sources: Mapping[int, int], due: Sequence[Answer], *, shows_gaps: bool
) -> Iterator[str]:
    """`sources` has the source of each picked run, and `due` the answers that raters would get."""
    name, statuses = f'"{pool.test}"', Counter(answer.status for answer in due)
    answered = {(answer.wording_id, sources[answer.run_id]) for answer in due}
    if len({source for _, source in answered}) == 1:
        yield (
            f"All the responses to {name} come from one source, so raters who know that are not "
            "blind. If more sources are to come, wait and rate them together."
        )
    for status, what in (("truncated", "cut off"), ("refused", "refused or filtered")):
        if count := statuses[status]:
            yield f"Responses to {name} that were {what}: {count:,}. They are rated as they stand."
    if Sitting.objects.filter(run__in=sources, state=Sitting.State.OPEN).exists():
        yield f"Some sittings of {name} are still being collected. They wait for a later round."
    if shows_gaps:
        yield (
            f"Some people skipped follow-up questions of {name}. Without the question that leads "
            "to them on the card, those gaps show raters which answers are people's."
        )
    yield from split_warnings(pool.test, list(sources))
    if stories := _telling_revisions(pool, answered):
        yield (
            f"In {name}, sources answered different revisions of {', '.join(sorted(stories))}. "
            "A rater who notices the changed wording can tell them apart."
        )


def _telling_revisions(pool: Pool, answered: set[tuple[int, int]]) -> set[str]:
    """An edit between two collections leaves each source with a wording of its own."""
    sources: dict[tuple[int, str], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for pk, source in answered:
        wording = pool.wordings[pk]
        sources[wording.question_id, wording.story_text.language][pk].add(source)
    return {
        pool.wordings[next(iter(by_wording))].question.story.code
        for by_wording in sources.values()
        if len({frozenset(found) for found in by_wording.values()}) > 1
    }
