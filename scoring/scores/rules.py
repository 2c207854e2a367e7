"""What a card's ratings and decisions add up to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from runs.models import Question, Test
from runs.models.schemes import Criterion, Scheme
from scoring.models import Assignment, Card, Decision, Rating, Recheck, Slot
from tomlab.core.prepared import prepared
from tomlab.core.together import is_alone, rows_per

Item = tuple[int, str]  # a slot's id and a criterion's name
_Decided = tuple[int, str, int | None]  # and the value, or None where it was reopened
_MOST_NAMED = 10_000  # ids in one query


class Origin(StrEnum):
    DECIDED = "decided"
    AGREED = "agreed"
    SINGLE = "single rating"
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


class RatedSlot(NamedTuple):
    id: int
    follows_up: bool
    rules: Rules


def judge(
    slots: Sequence[RatedSlot],
    ratings: Mapping[Item, Sequence[int]],
    decisions: Mapping[Item, int],
) -> dict[Item, Score]:
    """The scores of a card that all its raters have rated. Slots come in their order."""
    scores: dict[Item, Score] = {}
    gate = UNRATED
    for slot in slots:
        for criterion in slot.rules.criteria:
            item = slot.id, criterion.name
            if slot.follows_up and gate.value == slot.rules.value_of_no:
                scores[item] = slot.rules.skipped(criterion)
            elif slot.follows_up and gate.value is None:
                scores[item] = UNRATED
            else:
                scores[item] = _settle(ratings.get(item, ()), decisions.get(item))
        if slot.rules.is_gate:
            gate = scores[slot.id, slot.rules.criteria[0].name]
    return scores


def _settle(values: Sequence[int], decision: int | None) -> Score:
    if decision is not None:
        return Score(decision, Origin.DECIDED)
    if len(set(values)) != 1:  # also where a decision reopens follow-ups that nobody rated
        return DISPUTED
    return Score(values[0], Origin.AGREED if len(values) > 1 else Origin.SINGLE)


def rated_slots(card: Card) -> list[Slot]:
    return _rated_slots(card.pk)


@prepared
def _rated_slots(card_id: int) -> QuerySet[Slot]:
    slots = Slot.objects.filter(card=card_id, is_rated=True)
    return slots.select_related("wording__question__story")


def in_force(slots: Sequence[Slot]) -> list[Slot]:
    """Without those that a later round rates afresh."""
    return [slot for slot in slots if slot.successor_id is None]


def card_scores(card: Card, slots: Sequence[Slot] | None = None) -> dict[Item, Score]:
    scheme = card.test.scheme
    slots = in_force(rated_slots(card) if slots is None else slots)
    judged = [RatedSlot(s.pk, s.follows_up, Rules(scheme, s.wording.question)) for s in slots]
    ids = [slot.pk for slot in slots]
    decisions = _standing(_decided(Q(slot__in=ids))) if card.locked_at else {}
    return judge(judged, _by_item(_counted_in_slots(ids)), decisions)


def slot_scores(
    test: Test,
    rules: Mapping[int, Rules],
    *,
    among: Collection[int] | None = None,
    hidden: Collection[int] = (),
) -> dict[Item, Score]:
    """The scores of a test's fully rated cards: all, or at least those with these slots.

    `rules` are by wording. The `hidden` cards get no scores.
    """
    is_few = among is not None and len(among) <= _MOST_NAMED and is_alone(test)
    named = frozenset(among or ()) if is_few else None
    ratings, decisions = _by_item(_counted_in(test, named)), _standing(_decided_in(test, named))
    cards = defaultdict(list)
    for pk, card, wording, follows_up in _slots_in(test, named):
        if card not in hidden:
            cards[card].append(RatedSlot(pk, follows_up, rules[wording]))
    scores = {}
    for judged in cards.values():
        scores.update(judge(judged, ratings, decisions))
    return scores


def _on_cards_with(slot_ids: Collection[int] | None, card: str) -> Q:
    if slot_ids is None:
        return Q()
    return Q(**{f"{card}__in": Card.objects.filter(slots__in=slot_ids)})


@rows_per("card__test")
def _slots_in(named: Collection[int] | None) -> QuerySet[Slot, tuple[int, int, int, bool]]:
    slots = Slot.objects.filter(_on_cards_with(named, "card"), is_rated=True, successor=None)
    slots = slots.exclude(card__state=Card.State.OPEN)
    return slots.values_list("pk", "card", "wording", "follows_up")


@rows_per("slot__card__test")
def _counted_in(named: Collection[int] | None) -> QuerySet[Rating, tuple[int, str, int]]:
    return _counted(_on_cards_with(named, "slot__card"))


@rows_per("slot__card__test")
def _decided_in(named: Collection[int] | None) -> QuerySet[Decision, _Decided]:
    return _decided(_on_cards_with(named, "slot__card"))


def _counted(where: Q) -> QuerySet[Rating, tuple[int, str, int]]:
    counted = Rating.objects.filter(where, submission__counted_for__isnull=False)
    return counted.values_list("slot", "criterion", "value")


@prepared
def _counted_in_slots(slot_ids: Collection[int]) -> QuerySet[Rating, tuple[int, str, int]]:
    return _counted(Q(slot__in=slot_ids))


def _by_item(ratings: Iterable[tuple[int, str, int]]) -> dict[Item, list[int]]:
    values = defaultdict(list)
    for slot, criterion, value in ratings:
        values[slot, criterion].append(value)
    return values


def _decided(where: Q) -> QuerySet[Decision, _Decided]:
    return Decision.objects.filter(where).order_by("pk").values_list("slot", "criterion", "value")


def _standing(decisions: Iterable[_Decided]) -> dict[Item, int]:
    last = {(slot, criterion): value for slot, criterion, value in decisions}
    return {item: value for item, value in last.items() if value is not None}


@prepared
def _assignment_states(card_id: int) -> QuerySet[Assignment, str]:
    held = Assignment.objects.filter(card=card_id).exclude(state=Assignment.State.RELEASED)
    return held.values_list("state", flat=True)


def restate(card: Card, slots: Sequence[Slot] | None = None) -> None:
    """Bring a card's state up to date. Call it holding the card's row lock."""
    states = _assignment_states(card.pk)
    if Assignment.State.WAITING in states:
        state = Card.State.OPEN
    elif DISPUTED in card_scores(card, slots).values():
        state = Card.State.DISPUTED
    else:
        state = Card.State.SETTLED
    if (card.state, card.ratings_due) != (state, len(states)):
        card.state, card.ratings_due = state, len(states)
        card.save(update_fields=["state", "ratings_due"])


def waiting_rechecks() -> QuerySet[Recheck]:
    """Without those whose answer is back with the raters or among the differences."""
    from_raters = Q(slot__card__state=Card.State.SETTLED, slot__successor=None)
    from_file = Q(slot=None, response__holding=None)
    return Recheck.objects.filter(from_raters | from_file, value=None)


def corrections(test: Test) -> QuerySet[Recheck]:
    """Oldest first."""
    return _corrections().filter(test=test)


def _corrections() -> QuerySet[Recheck]:
    return Recheck.objects.filter(slot=None, value__isnull=False).exclude(value=F("before"))


@rows_per("test")
def corrected_rows(*fields: str) -> QuerySet[Recheck, tuple]:
    """These fields of a test's `corrections`."""
    return _corrections().values_list(*fields)


def corrected_values(test: Test) -> dict[tuple[int, str], int]:
    """By response and criterion: the decided value that stands in place of the file's."""
    rows = corrected_rows(test, "response", "criterion", "value")
    return {(response, name): value for response, name, value in rows if value is not None}
