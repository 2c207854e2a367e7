"""Drafting the cards of a round: what it takes, how it is shown, and what the key spares raters.

Nothing here is stored, so the preview of a round and the round itself come from the same code.
"""

import hashlib
import json
import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from runs.models import Question, Response, Run, Sitting, Test
from runs.models.schemes import SkipRule
from runs.models.vocabulary import says_yes
from scoring.blinding.masks import (
    AS_WRITTEN,
    Display,
    awaiting_a_round,
    is_a_no,
    levelled,
    opening_of,
)
from scoring.models import Card, Holding, Round, Sample, Slot
from scoring.models.generation import unchecked_calls
from scoring.rating.fingerprints import DraftSlot, fingerprint_of
from scoring.scores.key_matching import Matcher, Mode, matching_of
from scoring.scores.versions import shared_wordings
from tomlab.core.memory import remembering
from tomlab.core.precedence import giving_way
from tomlab.core.text import counted, digest

_Words = tuple[tuple[int, str], ...]  # of a card: each wording's id, and the answer as shown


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


class KeyVerdict(NamedTuple):
    """What the key said of an answer that is drawn for the audit."""

    manual_revision: int
    mode: str
    value: int
    probability: float  # of its being drawn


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
    audited: dict[int, KeyVerdict] = field(default_factory=dict)  # by position
    route: str = Card.Route.USUAL
    ratings_due: int | None = None  # None leaves it to the round's share rated twice
    is_pending: bool = False
    original_id: int | None = None  # of a filler


@dataclass
class DraftRound:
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

    def tests_among(self, picks: Sequence[Pick]) -> list[Test]:
        """Those that get new cards."""
        ids = {card.test_id for card in self.new_cards}
        return list(dict.fromkeys(pick.test for pick in picks if pick.test.pk in ids))

    @property
    def response_count(self) -> int:
        return sum(len(ids) for card in self.cards for ids in card.responses)


def display_of(
    picks: Sequence[Pick],
    masks: Iterable[str],
    levelled: bool | None,
    *,
    fillers: bool = False,
    with_scored: bool = False,
) -> Display:
    """Unless the lead has chosen, the style is levelled where it could tell sources apart."""
    if levelled is None:
        picked = [run.pk for pick in picks for run in pick.runs]
        waiting = awaiting_a_round(with_scored=with_scored).filter(sitting__run=OuterRef("pk"))
        sources = Run.objects.filter(Exists(waiting), pk__in=picked).values("source").distinct()
        levelled = sources.count() > 1 or (
            fillers and any(originals(pick.test, sources).exists() for pick in picks)
        )
    return Display(tuple(sorted(set(masks))), levelled)


def originals(test: Test, sources: Iterable[Any]) -> QuerySet[Card]:
    """What fillers are made from: cards settled here that hold no answer of these sources."""
    held = Holding.objects.filter(slot__card=OuterRef("pk"))
    theirs = held.filter(response__sitting__run__source__in=sources)
    rated = test.cards.filter(state=Card.State.SETTLED, ratings_due__gt=0, is_repeat=False)
    return rated.filter(Exists(held), ~Exists(theirs), response=None)


def draft_round(
    picks: Sequence[Pick],
    display: Display = AS_WRITTEN,
    *,
    merge_identical: bool = True,
    with_scored: bool = False,
) -> DraftRound:
    """The cards for the picked responses that no round holds yet."""
    return Drafter(with_scored=with_scored).draft(picks, display, merge_identical=merge_identical)


class PoolAnswer(NamedTuple):
    id: int
    sitting_id: int
    run_id: int
    wording_id: int
    text: str  # without outer spaces
    status: str
    is_held: bool
    is_scored: bool = False  # by a file

    @property
    def is_waiting(self) -> bool:
        return bool(self.text) and not self.is_held


class _EarlierCard(NamedTuple):
    id: int
    fingerprint: str
    rated: set[int]  # positions


class Pool:
    """What a round could take from one test, and the cards that earlier rounds made of it."""

    def __init__(self, test: Test, with_scored: bool = False) -> None:
        self._with_scored = with_scored
        self.test, self.matching, self.wordings = test, matching_of(test), shared_wordings(test)
        self._matchers: dict[str, Matcher] = {}
        self._shown = remembering(self._show)
        self._levelled = cache(levelled)  # rounds differ in their masks, but few answers have one

    @cached_property
    def answers(self) -> list[PoolAnswer]:
        """Of the sittings that have ended, oldest first. Held ones only where they are context."""
        scored = Q(holding__slot__card__response__isnull=False) if self._with_scored else Q()
        unheld = self._ended.filter(Q(holding=None) | scored)
        if self.test.scheme.card == "answer":
            return self._read(unheld)
        return self._read(self._ended.filter(sitting__in=unheld.values("sitting")))

    @cached_property
    def answers_beside_skips(self) -> list[PoolAnswer]:
        """Of every sitting with a skip, even one that earlier rounds hold."""
        skipped = self._ended.filter(status=Response.Status.SKIPPED)
        return self._read(self._ended.filter(sitting__in=skipped.values("sitting")))

    @property
    def _ended(self) -> QuerySet[Response]:
        ended = Sitting.State.ENDED
        return Response.objects.filter(sitting__run__test=self.test, sitting__state=ended)

    def _read(self, responses: QuerySet[Response]) -> list[PoolAnswer]:
        own = "pk", "sitting", "sitting__run", "wording", "text", "status"
        answers = []
        rows = responses.values_list(*own, "holding", "holding__slot__card__response")
        for *ids, text, status, holding, imported in giving_way(rows.iterator()):
            is_held = holding is not None and not (imported and self._with_scored)
            answers.append(PoolAnswer._make((*ids, text.strip(), status, is_held, bool(imported))))
        return sorted(answers)

    @cached_property
    def earlier(self) -> dict[str, list[_EarlierCard]]:
        """The cards whose scores a later twin may take, by a digest of their words.

        Not those that an assisted round spares a rater: its audit cannot speak for later answers.
        """
        assisted = Card.Route.ASSISTED, Card.Route.VOUCHED
        has_two = Q(card__route__in=assisted, card__ratings_due__gt=1)
        own = Slot.objects.filter(
            Q(card__route=Card.Route.USUAL) | has_two, card__test=self.test, card__response=None
        )
        columns = "card", "card__fingerprint", "wording", "text", "is_rated"
        rows = own.order_by("card", "position").values_list(*columns).iterator()
        cards = defaultdict(list)
        for (card, fingerprint), group in giving_way(groupby(rows, itemgetter(0, 1))):
            on_card = list(group)
            rated = {position for position, (*_, is_rated) in enumerate(on_card) if is_rated}
            words = digest([row[2:4] for row in on_card])
            cards[words].append(_EarlierCard(card, fingerprint, rated))
        return cards

    @cached_property
    def fingerprints(self) -> set[str]:
        return {card.fingerprint for cards in self.earlier.values() for card in cards}

    @cached_property
    def earlier_displays(self) -> set[Display]:
        if not self.earlier:
            return set()
        rounds = Round.objects.filter(study=self.test.study_id).values_list("settings", flat=True)
        return {Display(tuple(s.get("masks", ())), s.get("levelled", False)) for s in rounds}

    def words(self, answers: Sequence[PoolAnswer], display: Display) -> _Words:
        """What raters would read on a card of these."""
        return tuple((a.wording_id, self._shown(a.wording_id, a.text, display)) for a in answers)

    def _show(self, wording_id: int, text: str, display: Display) -> str:
        masked = display.masked(text, self.wordings[wording_id].story_text.text)
        return self._levelled(masked) if display.levelled else masked

    def matcher(self, mode: str) -> Matcher | None:
        if mode != Mode.OFF and mode not in self._matchers:
            self._matchers[mode] = Matcher(self.test, mode)
        return self._matchers.get(mode)


class Drafter:
    """Tries rounds on the responses as they were when it first read them."""

    def __init__(self, *, with_scored: bool = False) -> None:
        """`with_scored`: responses that have a score from a file wait for a round too."""
        self.with_scored = with_scored
        self._pools: dict[int, Pool] = {}
        self._parts: dict[object, DraftRound] = {}

    def pool(self, test: Test) -> Pool:
        if test.pk not in self._pools:
            self._pools[test.pk] = Pool(test, self.with_scored)
        return self._pools[test.pk]

    def draft(
        self,
        picks: Sequence[Pick],
        display: Display = AS_WRITTEN,
        *,
        merge_identical: bool = True,
        mode: str | None = None,
    ) -> DraftRound:
        """`mode` tries a way of key matching, in place of each test's own."""
        drafted = DraftRound()
        for pick in picks:
            pool, runs = self.pool(pick.test), frozenset(run.pk for run in pick.runs)
            asked = frozenset(pk for pk, w in pool.wordings.items() if pick.takes(w.question))
            used = mode or pool.matching.mode
            if (tried := (pool, runs, asked, display, merge_identical, used)) not in self._parts:
                answers = [a for a in pool.answers if a.run_id in runs and a.wording_id in asked]
                self._parts[tried] = _draft_test(
                    pick, pool, answers, display, merge_identical, used
                )
            part = self._parts[tried]
            drafted.cards += part.cards
            drafted.warnings += part.warnings
            drafted.runs |= part.runs
            drafted.matched |= part.matched
        return drafted


class _Matched(NamedTuple):
    """The waiting responses that the key scores, by id: raters get only the audited ones."""

    spared: set[int]
    audited: dict[int, KeyVerdict]


def _draft_test(
    pick: Pick, pool: Pool, answers: list[PoolAnswer], display: Display, merge: bool, mode: str
) -> DraftRound:
    test, groups = pool.test, _groups(pool, answers)
    sources = {run.pk: run.source_id for run in pick.runs}
    matched = _match(pool, mode, groups)
    rule = test.scheme.skip if _has_skips(pool, answers, matched.spared) else None
    drafting = _Drafting(pool, sources, display, rule, matched, merge)
    for group in giving_way(groups):
        drafting.add(group)
    dealt = {pk for draft in drafting.cards for ids in draft.responses for pk in ids}
    due = [answer for answer in answers if answer.id in dealt]
    counts = Counter((answer.wording_id, answer.run_id, answer.status) for answer in due)
    has_gate = any(slot.follows_up for draft in drafting.cards for slot in draft.slots)
    return DraftRound(
        cards=drafting.cards,
        warnings=list(warnings_about(pick, pool, counts, shows_gaps=bool(rule) and not has_gate)),
        runs={answer.id: answer.run_id for answer in due},
        matched=matched.spared | matched.audited.keys(),
    )


def _has_skips(pool: Pool, answers: list[PoolAnswer], spared: set[int]) -> bool:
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
    pool: Pool, groups: Iterable[list[PoolAnswer]], rule: SkipRule
) -> Iterator[tuple[str, list[PoolAnswer]]]:
    """Of each story's answers, the gate's text and the follow-ups."""
    for group in groups:
        roles = [(answer, pool.wordings[answer.wording_id].question.role) for answer in group]
        gate = next((answer.text for answer, role in roles if role == rule.after), "")
        yield gate, [answer for answer, role in roles if role in rule.roles]


def _marks_a_skip(follow_ups: list[PoolAnswer]) -> bool:
    return any(answer.status == Response.Status.SKIPPED for answer in follow_ups)


def _are_empty(follow_ups: list[PoolAnswer]) -> bool:
    return bool(follow_ups) and not any(answer.text for answer in follow_ups)


def _groups(pool: Pool, answers: list[PoolAnswer]) -> list[list[PoolAnswer]]:
    """The answers that share a card, where no round holds one of them yet."""
    if pool.test.scheme.card == "answer":
        return [[answer] for answer in answers if answer.is_waiting]
    return [group for group in _by_story(pool, answers) if any(a.is_waiting for a in group)]


def _by_story(pool: Pool, answers: list[PoolAnswer]) -> list[list[PoolAnswer]]:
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
        matched: _Matched,
        merge: bool,
    ) -> None:
        self.cards: list[DraftCard] = []
        self._pool, self._sources, self._display, self._rule = pool, sources, display, rule
        self._matched, self._merge = matched, merge
        self._roles = {pk: wording.question.role for pk, wording in pool.wordings.items()}
        self._firsts: dict[tuple[int | None, tuple[DraftSlot, ...]], DraftCard] = {}
        self._fingerprints: set[str] = set()

    def add(self, group: list[PoolAnswer]) -> None:
        """Answers that are matched to the key stay on a story's card as context."""
        waiting = {answer.id for answer in group if answer.is_waiting}
        due = waiting - self._matched.spared
        twin = self._earlier_twin(group, due)
        if twin and self._merge:  # its raters' scores are to be had for nothing
            due = waiting & {group[position].id for position in twin.rated}
        elif self._rule:
            due |= waiting & self._chain(group, self._rule)
        if not due:
            return
        card, drawn = self._card(group, self._slots(group, due), twin), self._matched.audited
        for place, answer in enumerate(group):
            if answer.id in due:
                card.responses[place].append(answer.id)
            if answer.id in drawn:
                card.audited[place] = drawn[answer.id]

    def _earlier_twin(self, group: list[PoolAnswer], due: set[int]) -> _EarlierCard | None:
        """A card on which raters read these very answers, however its round showed them."""
        needed = {position for position, answer in enumerate(group) if answer.id in due}
        twins = (
            card
            for display in self._pool.earlier_displays
            for card in self._pool.earlier.get(digest(self._pool.words(group, display)), ())
            if needed <= card.rated
        )
        return min(twins, default=None)

    def _chain(self, group: list[PoolAnswer], rule: SkipRule) -> set[int]:
        """A gate hides the gaps after a "no" only if raters get it, with all its follow-ups."""
        if any(answer.is_held for answer in group):
            return set()
        return {a.id for a in group if self._roles[a.wording_id] in (rule.after, *rule.roles)}

    @cached_property
    def _known_noes(self) -> set[str]:
        """The openings of the answers, other than a "yes", after which somebody skipped all."""
        assert self._rule
        groups = _by_story(self._pool, self._pool.answers_beside_skips)
        chains = _chains(self._pool, groups, self._rule)
        gates = (gate for gate, later in chains if _marks_a_skip(later) and _are_empty(later))
        return {opening_of(gate) for gate in gates if gate and not says_yes(gate)}

    def _slots(self, group: list[PoolAnswer], due: set[int]) -> tuple[DraftSlot, ...]:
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
        self, group: list[PoolAnswer], slots: tuple[DraftSlot, ...], twin: _EarlierCard | None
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


def _match(pool: Pool, mode: str, cards: Iterable[Sequence[PoolAnswer]]) -> _Matched:
    """`cards` are the answers that would be shown together."""
    if not (matcher := pool.matcher(mode)):
        return _Matched(set(), {})
    share, drawing = pool.matching.audit_share, _Drawing(pool)
    matched: list[tuple[float, PoolAnswer, int]] = []
    for card in giving_way(cards):
        lots: list[float] = []
        for place, answer in enumerate(card):
            if not answer.is_waiting:
                continue
            value = matcher.value(answer.wording_id, answer.text, answer.status)
            if value is None or answer.is_scored:  # if it were spared, the file's score would stand
                continue
            lots = lots or drawing.lots(card)
            matched.append((lots[place], answer, value))
    drawn = [one for one in matched if one[0] < share]
    audited_before = pool.test.samples.filter(purpose=Sample.Purpose.KEY_AUDIT, draws__isnull=False)
    if matched and share and not drawn and not audited_before.exists():
        lowest = min(lot for lot, _, _ in matched)
        drawn = [one for one in matched if one[0] == lowest]
        share = max(share, 1 / len({lot for lot, _, _ in matched}))
    audited = {
        answer.id: KeyVerdict(matcher.manuals[answer.wording_id].revision, mode, value, share)
        for _, answer, value in drawn
    }
    return _Matched({answer.id for _, answer, _ in matched} - audited.keys(), audited)


class _Drawing:
    def __init__(self, pool: Pool) -> None:
        self._seed = pool.matching.seed
        # Not ids: a study that moves to another installation keeps its draw.
        self._names = {
            pk: f"{w.question.story.code} {w.question.code} {w.story_text.language} {w.revision}"
            for pk, w in pool.wordings.items()
        }
        self._drawn: dict[object, list[float]] = {}

    def lots(self, card: Sequence[PoolAnswer]) -> list[float]:
        """One for each answer, uniform from 0 to 1. Twins draw the same, in any round."""
        words = tuple([(self._names[answer.wording_id], answer.text) for answer in card])
        if words not in self._drawn:
            digest = hashlib.shake_128(json.dumps([self._seed, words]).encode())
            numbers = struct.unpack(f">{len(card)}Q", digest.digest(8 * len(card)))
            self._drawn[words] = [(number >> 11) / 2**53 for number in numbers]
        return self._drawn[words]


def warnings_about(
    pick: Pick, pool: Pool, due: Counter[tuple[int, int, str]], *, shows_gaps: bool
) -> Iterator[str]:
    """`due` counts the answers that raters would get, by wording, run and status."""
    name, sources = f'"{pool.test}"', {run.pk: run.source_id for run in pick.runs}
    answered = {(wording, sources[run]) for wording, run, _ in due}
    if len({source for _, source in answered}) == 1:
        yield (
            f"All the responses to {name} come from one source, so raters who know that are not "
            "blind. If more sources are to come, wait and rate them together."
        )
    for status, what in (("truncated", "cut off"), ("refused", "refused or filtered")):
        if count := sum(number for (*_, own), number in due.items() if own == status):
            yield f"Responses to {name} that were {what}: {count:,}. They are rated as they stand."
    if Sitting.objects.filter(run__in=sources, state=Sitting.State.OPEN).exists():
        yield f"Some sittings of {name} are still being collected. They wait for a later round."
    if shows_gaps:
        yield (
            f"Some people skipped follow-up questions of {name}. Without the question that leads "
            "to them on the card, those gaps show raters which answers are people's."
        )
    if count := unchecked_calls().filter(sitting__run__in=sources).count():
        yield (
            f"Nobody has checked how {counted(count, 'reply was,replies were')} split into the "
            f"stories of {name}. Do that first, under Tests: a story cannot change once a round "
            "holds it."
        )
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
