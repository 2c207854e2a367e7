"""What a card's ratings and decisions add up to, once all its raters have rated it.

A decision holds. Without one, the raters' value does if they agree; otherwise it is disputed.
A card that an assisted round gave no rater takes its proposal.
After a "no" to the gate, follow-ups count as skipped, whatever they were rated.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import (
    BigIntegerField,
    Case,
    Count,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Value,
    When,
)
from django.db.models.functions import Cast

from runs.models import Question, Story, Wording
from runs.models.schemes import Criterion, Scheme
from scoring.models import Assignment, Card, Decision, Proposal, Rating, Recheck, Slot
from tomlab.core.database import Joined
from tomlab.core.queries import save_fields, written_once

Item = tuple[int, str]  # a slot's id and a criterion's name
Span = tuple[int, int, int]  # a test's id, and the first and last id of some cards
_Pairs = tuple[tuple[str, int], ...]  # criteria's names with values
_VALUES = 1024  # more than a level's highest


@written_once
def _rated_rows(card: int) -> QuerySet:
    """One for each slot and manual revision."""
    question = [f"wording__question__{name}" for name in ("role", "type", "tags")]
    story = [f"wording__question__story__{name}" for name in ("kind", "tags")]
    own = "pk", "follows_up", "position", "is_withheld", "successor"
    manual = "wording__manuals__revision", "wording__manuals"
    return Slot.objects.filter(card=card, is_rated=True).values_list(
        *own, *question, *story, *manual
    )


@written_once
def _dealt_rows(card: int) -> QuerySet:
    dealt = Assignment.objects.filter(card=card).exclude(state=Assignment.State.RELEASED)
    rating = (f"counted__ratings__{name}" for name in ("slot", "criterion", "value"))
    return dealt.values_list("pk", "state", *rating)


class Origin(StrEnum):
    DECIDED = "decided"
    AGREED = "agreed"
    SINGLE = "single rating"
    MACHINE = "machine"
    IMPORTED = "imported"
    MATCHED = "matched to the key"
    BLANK = "blank"
    SKIPPED = "skipped"
    # These two come without a value.
    DISPUTED = "disputed"
    UNRATED = "unrated"


class Score(NamedTuple):
    value: int | None
    origin: Origin


UNRATED = Score(None, Origin.UNRATED)
DISPUTED = Score(None, Origin.DISPUTED)
Scores = dict[str, Score]  # by criterion


@cache
def shared(*scores: tuple[str, Score]) -> Scores:
    """A test has few combinations of scores, so each is in memory once. Never change one."""
    return dict(scores)


class Rules:
    """A test's scheme, as it applies to one of its questions."""

    def __init__(self, scheme: Scheme, question: Question) -> None:
        self.criteria = question.criteria(scheme)
        self._main = scheme.main_criterion
        self.is_gate = bool(scheme.skip and question.role == scheme.skip.after)
        self.can_be_skipped = bool(scheme.skip and question.role in scheme.skip.roles)
        self._no_is_right = bool(scheme.skip and question.story.kind in scheme.skip.right_in)

    @property
    def value_of_no(self) -> int:
        """The score that a "no" to the gate gets in this story, as does what it skips."""
        return self._main.values[-1 if self._no_is_right else 0]

    def skipped(self, criterion: Criterion) -> Score:
        is_main = criterion.name == self._main.name
        return Score(self.value_of_no if is_main else criterion.values[0], Origin.SKIPPED)


def rules_by_wording(scheme: Scheme, wordings: Mapping[int, Wording]) -> dict[int, Rules]:
    """Equal rules are one object, so that what follows from them is worked out once."""
    distinct: dict[object, Rules] = {}
    found = {}
    for pk, wording in wordings.items():
        rules = Rules(scheme, wording.question)
        names = tuple(criterion.name for criterion in rules.criteria)
        key = names, rules.is_gate, rules.can_be_skipped, rules.value_of_no
        found[pk] = distinct.setdefault(key, rules)
    return found


@dataclass(slots=True)
class RatedSlot:
    id: int
    follows_up: bool
    rules: Rules


@dataclass(slots=True)
class CardSlot(RatedSlot):
    position: int
    is_withheld: bool
    is_in_force: bool  # no later round rates it afresh
    manuals: dict[int, int]  # the id of each revision of its manual


def combine(
    slots: Sequence[RatedSlot],
    ratings: Mapping[Item, Sequence[int]],
    decisions: Mapping[Item, int],
    proposed: Mapping[Item, int] | None = None,
) -> dict[Item, Score]:
    """The scores of a card that all its raters have rated. Slots come in their order."""

    def scores_of(slot: int, rules: Rules, follows_up: bool, gate: int | None) -> Scores:
        return {
            one.name: _score(
                rules,
                one,
                follows_up,
                gate,
                ratings.get((slot, one.name), ()),
                decisions.get((slot, one.name)),
                (proposed or {}).get((slot, one.name)),
            )
            for one in rules.criteria
        }

    found = _past_gates(((slot.id, slot.rules, slot.follows_up) for slot in slots), scores_of)
    return {(slot, name): score for slot, scores in found for name, score in scores.items()}


def _past_gates(
    slots: Iterable[tuple[int, Rules, bool]],
    scores_of: Callable[[int, Rules, bool, int | None], Scores],
) -> Iterator[tuple[int, Scores]]:
    """Scores one card's slots in order, giving each follow-up the value of the gate before it."""
    gate = None
    for slot, rules, follows_up in slots:
        scores = scores_of(slot, rules, follows_up, gate if follows_up else None)
        if rules.is_gate:
            gate = scores[rules.criteria[0].name].value
        yield slot, scores


def _score(
    rules: Rules,
    criterion: Criterion,
    follows_up: bool,
    gate: int | None,
    ratings: Sequence[int],
    decided: int | None,
    proposed: int | None,
) -> Score:
    if follows_up and gate == rules.value_of_no:
        return rules.skipped(criterion)
    if follows_up and gate is None:
        return UNRATED
    if decided is not None:
        return Score(decided, Origin.DECIDED)
    if proposed is not None:
        return Score(proposed, Origin.MACHINE)
    if not (follows_up or ratings):
        return UNRATED  # a file need not have every criterion
    if len(set(ratings)) != 1:  # also where a decision reopens follow-ups that nobody rated
        return DISPUTED
    return Score(ratings[0], Origin.AGREED if len(ratings) > 1 else Origin.SINGLE)


def rated_slots(card: Card) -> list[CardSlot]:
    """Without those that are only context."""
    slots: dict[int, CardSlot] = {}
    for pk, follows_up, position, is_withheld, successor, *rest in _rated_rows(card.pk):
        role, type, tags, story_kind, story_tags, revision, manual = rest
        story = Story(kind=story_kind, tags=json.loads(story_tags))
        question = Question(story=story, role=role, type=type, tags=json.loads(tags))
        slot = CardSlot(
            id=pk,
            follows_up=bool(follows_up),
            rules=Rules(card.test.scheme, question),
            position=position,
            is_withheld=bool(is_withheld),
            is_in_force=successor is None,
            manuals={},
        )
        slots.setdefault(pk, slot).manuals[revision] = manual
    return list(slots.values())


def card_scores(card: Card, slots: Sequence[CardSlot] | None = None) -> dict[Item, Score]:
    """Pass its `rated_slots` if you have them."""
    _, ratings = _states_and_ratings(card)
    return _scores_from(card, slots, ratings)


def slot_scores(
    span: Span, rules: Mapping[int, Rules], *, replaced: bool = False, seat: int | None = None
) -> Iterator[tuple[int, int, Scores]]:
    """Each slot of the fully rated cards: its card's id, its own, and its scores.

    `rules` are by wording. With `replaced`, the slots are those that a later round has taken over.
    With `seat`, the scores are those of the first (0) or second (1) of two raters alone.
    """
    names = tuple(sorted({one.name for own in set(rules.values()) for one in own.criteria}))
    ratings = _coded_ratings(span, names, seat)
    decisions = _by_slot(_last_values(_decision_rows(*span)) if seat is None else {})
    proposals = _by_slot(_last_values(_proposal_rows(*span)) if seat is None else {})

    @cache
    def outcome(
        rules: Rules,
        follows_up: bool,
        gate: int | None,
        codes: tuple[int, ...],
        decided: _Pairs,
        proposed: _Pairs,
    ) -> Scores:
        scores = []
        for one in rules.criteria:
            given = [code % _VALUES for code in codes if names[code // _VALUES] == one.name]
            others = dict(decided).get(one.name), dict(proposed).get(one.name)
            scores.append((one.name, _score(rules, one, follows_up, gate, given, *others)))
        return shared(*scores)

    def scores_of(slot: int, rules: Rules, follows_up: bool, gate: int | None) -> Scores:
        decided, proposed = decisions.get(slot, ()), proposals.get(slot, ())
        return outcome(rules, follows_up, gate, ratings.get(slot, ()), decided, proposed)

    rows = _slot_rows(*span, replaced=replaced, is_paired=seat is not None)
    for card, own in groupby(rows, key=itemgetter(0)):
        on_card = [(pk, rules[wording], follows_up) for _, pk, wording, follows_up in own]
        for slot, scores in _past_gates(on_card, scores_of):
            yield card, slot, scores


def rated_cards(test: int, first: int, last: int) -> QuerySet[Card]:
    """Those of a `Span` for which no rating is due."""
    # Given the plain column, SQLite would walk all the test's cards rather than these few.
    cards = Card._base_manager.alias(whose=Cast(F("test") + 0, BigIntegerField()))
    return cards.filter(pk__range=(first, last), whose=test).exclude(state=Card.State.OPEN)


@written_once
def _slot_rows(*span: int, replaced: bool, is_paired: bool) -> QuerySet:
    cards = rated_cards(*span)
    if is_paired:
        usual = cards.filter(route=Card.Route.USUAL)
        counted = Assignment.objects.filter(card__in=usual, counted__isnull=False)
        twice = counted.values("card").annotate(raters=Count("pk")).filter(raters=2)
        cards = Card._base_manager.filter(pk__in=twice.values("card"))
    slots = Slot.objects.filter(card__in=cards, is_rated=True, successor__isnull=not replaced)
    return slots.order_by("card", "position").values_list("card", "pk", "wording", "follows_up")


@written_once
def _decision_rows(*span: int) -> QuerySet:
    return _decisions(Q(slot__card__in=rated_cards(*span)))


@written_once
def _proposal_rows(*span: int) -> QuerySet:
    return _standing_in(rated_cards(*span))


@written_once
def _rating_codes(*span: int, names: tuple[str, ...], seat: int | None) -> QuerySet:
    dealt = Assignment.objects.filter(card__in=rated_cards(*span))
    if seat is not None:
        later = Q(card=OuterRef("card"), rater__gt=OuterRef("rater"), counted__isnull=False)
        is_first = Exists(Assignment.objects.filter(later))
        dealt = dealt.filter(~is_first if seat else is_first)
    start = Case(*(When(criterion=name, then=at * _VALUES) for at, name in enumerate(names)))
    code = F("slot") * len(names) * _VALUES + start + F("value")
    given = Rating.objects.filter(submission__in=dealt.values("counted"))
    all_in_one: QuerySet = given.values(group=Value(0)).annotate(codes=Joined(code))
    return all_in_one


def _coded_ratings(
    span: Span, names: tuple[str, ...], seat: int | None
) -> dict[int, tuple[int, ...]]:
    """By slot, each as one number for its criterion and value: rows take three times as long."""
    size, ((_, text),) = len(names) * _VALUES, _rating_codes(*span, names=names, seat=seat)
    found: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for code in map(int, text.split(",") if text else ()):
        found[code // size] += (code % size,)
    return found


def _by_slot(values: Mapping[Item, int]) -> dict[int, _Pairs]:
    found: dict[int, _Pairs] = defaultdict(tuple)
    for (slot, name), value in values.items():
        found[slot] += ((name, value),)
    return found


def restate(card: Card, slots: Sequence[CardSlot] | None = None) -> None:
    """Bring a card's state up to date. Call it holding the card's row lock."""
    states, ratings = _states_and_ratings(card)
    if Assignment.State.WAITING in states or card.is_pending:
        state = Card.State.OPEN
    elif card.original_id is None and DISPUTED in _scores_from(card, slots, ratings).values():
        state = Card.State.DISPUTED
    else:
        state = Card.State.SETTLED
    if (card.state, card.ratings_due) != (state, len(states)):
        card.state, card.ratings_due = state, len(states)
        save_fields(card, "state", "ratings_due")


def waiting_rechecks() -> QuerySet[Recheck]:
    """Without those whose answer is back with the raters or among the differences."""
    standing = Q(slot__card__state=Card.State.SETTLED, slot__successor=None)
    return Recheck.objects.filter(standing, value=None)


def _states_and_ratings(card: Card) -> tuple[list[str], dict[Item, list[int]]]:
    """The state of each of its assignments, and each rater's last independent values."""
    rows = _dealt_rows(card.pk)
    states = {pk: state for pk, state, *_ in rows}
    return list(states.values()), by_item(row[2:] for row in rows if row[2] is not None)


def _scores_from(
    card: Card, slots: Sequence[CardSlot] | None, ratings: Mapping[Item, Sequence[int]]
) -> dict[Item, Score]:
    in_force = [slot for slot in slots or rated_slots(card) if slot.is_in_force]
    decisions = decided_values(Q(slot__card=card)) if card.locked_at else {}
    has_no_rater = card.route == Card.Route.VOUCHED and not ratings
    proposed = _last_values(_standing_in(Card.objects.filter(pk=card.pk))) if has_no_rater else None
    return combine(in_force, ratings, decisions, proposed)


def _standing_in(cards: QuerySet[Card]) -> QuerySet:
    """The proposals of those that were given no rater."""
    unrated = cards.filter(route=Card.Route.VOUCHED, ratings_due=0)
    proposals = Proposal.objects.filter(slot__card__in=unrated, value__isnull=False)
    return proposals.values_list("slot", "criterion", "value")


def by_item(ratings: Iterable[tuple[int, str, int]]) -> dict[Item, list[int]]:
    values = defaultdict(list)
    for slot, criterion, value in ratings:
        values[slot, criterion].append(value)
    return values


def decided_values(where: Q) -> dict[Item, int]:
    """The last decision holds. One without a value has reopened the one before it."""
    return _last_values(_decisions(where))


def _decisions(where: Q) -> QuerySet:
    return Decision.objects.filter(where).order_by("pk").values_list("slot", "criterion", "value")


def _last_values(rows: Iterable[tuple[Any, ...]]) -> dict[Item, int]:
    last = {(slot, criterion): value for slot, criterion, value in rows}
    return {item: value for item, value in last.items() if value is not None}
