"""Each response's final scores. They are derived, and never stored in the database.

On each criterion, the first of these that applies gives the score:

1. its card, once that is fully rated (`rules` says what ratings and decisions add up to);
2. its imported card, while a round that has taken it over is still to rate it;
3. the scheme's value for a follow-up that was skipped, or the lowest for a blank answer;
4. the key, if matching is on and no rater was dealt the response.

Otherwise it is unrated, which is never counted as zero.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from runs.models import Response, Sitting, Test, Wording
from runs.models.responses import NOT_OBTAINED
from runs.models.schemes import Criterion
from scoring.models import Slot
from scoring.scores.key_matching import matcher_of
from scoring.scores.rules import UNRATED, Origin, Rules, Score, Scores, shared
from scoring.scores.slots import SlotScores
from scoring.scores.versions import identity_of, shared_wordings, sitting_versions
from tomlab.core.cache import cached_parts, kept_parts
from tomlab.core.precedence import give_way, giving_way

_Result = TypeVar("_Result")
_Row = tuple[int, int, str, str, int | None]  # a response's id, wording, text, status and slot
_MOST_NAMED, _MOST_DERIVED = 10_000, 100
_SKIPPED = Response.Status.SKIPPED.value

FROM_RATERS = (Origin.DECIDED, Origin.AGREED, Origin.SINGLE)
BY_PEOPLE = (*FROM_RATERS, Origin.IMPORTED)


class ScoredResponse(NamedTuple):
    id: int
    sitting_id: int
    wording: Wording
    text: str
    status: str
    scores: dict[str, Score]  # by criterion; empty for a question that was not asked


class Reply(NamedTuple):
    item: int  # its question's id
    wording: int
    text: str
    status: str
    scores: dict[str, Score]


class ScoredSitting:
    """Cached until one of its scores changes, and so is what is derived from it."""

    def __init__(self, replies: list[Reply], rows: Sequence[_Row] = ()) -> None:
        self.replies = replies  # in the test's order
        self.ids, self.slots = [row[0] for row in rows], [row[4] for row in rows]
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.replies)

    def counted(self, uncounted: frozenset[int] = frozenset()) -> "ScoredSitting":
        """Without the questions that it was not asked, and without these wordings."""

        def compute() -> ScoredSitting:
            replies = [r for r in self.replies if r.scores and r.wording not in uncounted]
            return ScoredSitting(replies)

        return self.derived(("counted", uncounted), compute)

    def derived(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        """`key` holds all that the result depends on, beyond the replies and the test's rules."""
        if (result := self._derived.get(key)) is None:
            if len(self._derived) > _MOST_DERIVED:
                self._derived = {}
            result = self._derived[key] = compute()
        return result


class ScoredTest:
    """A test's responses with their scores, as they are now.

    Without `with_stand_ins`, steps 2 and 4 are left out: agreement takes neither.
    Wherever a blind lead may look, pass the cards that are `hidden` from them, to count as unrated.
    """

    def __init__(
        self, test: Test, *, with_stand_ins: bool = True, hidden: Collection[int] = ()
    ) -> None:
        self._rows = rows = _rows_of(test)
        self.wordings = shared_wordings(test)  # after the rows, so that none lacks its wording
        self.slots = slots = SlotScores(test, self.wordings, hidden)
        self._replaced = slots.replaced if with_stand_ins else {}
        matcher = matcher_of(test, slots.by_slot) if with_stand_ins else None
        self._matched = {
            pk: matcher.value(wording, text, status)
            for own in (rows.values() if matcher else ())
            for pk, wording, text, status, slot in own
            # A dealt one is its raters'.
            if matcher and (slot is None or _is_partial(slots.by_slot.get(slot)))
        }
        versions = {pk: (slots.rules_version, own, *self._given(own)) for pk, own in rows.items()}
        name = "scores", identity_of(test), bool(self._replaced or self._matched), bool(hidden)
        self.sittings = cached_parts(name, versions, lambda due: {s: self._score(s) for s in due})

    def responses(self, sitting: int) -> Iterator[ScoredResponse]:
        own = self.sittings[sitting]
        for pk, (_, wording, text, status, scores) in zip(own.ids, own.replies, strict=True):
            yield ScoredResponse(pk, sitting, self.wordings[wording], text, status, scores)

    def __iter__(self) -> Iterator[ScoredResponse]:
        """Sitting by sitting, in the test's order."""
        for sitting in self.sittings:
            yield from self.responses(sitting)

    def _given(self, rows: list[_Row]) -> list[list[Any]]:
        """For each of them: what its card, a file and the key make of it, or None."""
        sources: Any = (self.slots.by_slot, 4), (self._replaced, 0), (self._matched, 0)
        return [list(map(s.get, map(itemgetter(at), rows))) if s else [] for s, at in sources]

    @cached_property
    def _places(self) -> dict[int, int]:
        return {pk: place for place, pk in enumerate(self.wordings)}

    @cached_property
    def _items(self) -> dict[int, int]:
        return {pk: wording.question_id for pk, wording in self.wordings.items()}

    def _score(self, sitting: int) -> ScoredSitting:
        give_way()
        replies, places, items, by_slot = [], self._places, self._items, self.slots.by_slot
        rows = sorted(self._rows[sitting], key=lambda row: places[row[1]])
        for pk, wording, text, status, slot in rows:
            scores = by_slot.get(slot or 0)
            if not scores or UNRATED in scores.values() or status == _SKIPPED:
                stand_ins = self._replaced.get(pk, {}), self._matched.get(pk)
                scores = _final(self.slots.rules[wording], text, status, scores or {}, *stand_ins)
            replies.append(Reply(items[wording], wording, text, status, scores))
        return ScoredSitting(replies, rows)


def scored_responses(
    test: Test, *, with_stand_ins: bool = True, hidden: Collection[int] = ()
) -> list[ScoredResponse]:
    return list(ScoredTest(test, with_stand_ins=with_stand_ins, hidden=hidden))


def sittings_in_memory(test: Test) -> dict[int, ScoredSitting]:
    """As they were last scored for results, if at all. Only to spare an equal copy."""
    names = (("scores", identity_of(test), stands_in, False) for stands_in in (False, True))
    return {pk: own for name in names for pk, own in kept_parts(name).items()}


def _is_partial(scores: Scores | None) -> bool:
    """Only a file leaves some of an answer's criteria unrated."""
    return scores is not None and 0 < [*scores.values()].count(UNRATED) < len(scores)


def _rows_of(test: Test) -> dict[int, list[_Row]]:
    """By sitting. An answer that no card holds may change in place, so it is read every time."""

    def read(due: list[int]) -> dict[int, list[_Row]]:
        whose = due if len(due) <= _MOST_NAMED else Sitting.objects.filter(run__test=test)
        responses = Response.objects.filter(sitting__in=whose).order_by("sitting", "wording")
        rows = responses.values_list("sitting", "pk", "wording", "text", "status", "holding__slot")
        once = cache(lambda value: value)  # so that equal ids and statuses are in memory once
        return {pk: [] for pk in due} | {
            sitting: [(pk, once(w), text, once(how), slot) for _, pk, w, text, how, slot in own]
            for sitting, own in giving_way(groupby(rows.iterator(), key=itemgetter(0)))
        }

    def is_held(rows: list[_Row]) -> bool:
        return all(slot and status not in NOT_OBTAINED for _, _, _, status, slot in rows)

    return cached_parts(("rows", identity_of(test)), sitting_versions(test), read, keep=is_held)


def _final(
    rules: Rules, text: str, status: str, rated: Scores, replaced: Scores, matched: int | None
) -> Scores:
    if status == _SKIPPED and not rules.can_be_skipped:
        return shared()
    scores = []
    for criterion in rules.criteria:
        score = rated.get(criterion.name, UNRATED)
        if score == UNRATED:
            score = replaced.get(criterion.name, UNRATED)
        if score == UNRATED:
            score = _without_raters(rules, criterion, text, status)
        if score == UNRATED:
            score = _matched(rules, criterion, matched)
        scores.append((criterion.name, score))
    return shared(*scores)


def raters_values(
    test: Test, criterion: Criterion, hidden: Collection[int] = ()
) -> tuple[dict[int, Wording], dict[int, int]]:
    """The test's wordings by id, and the settled values by slot. A skipped answer has none."""
    wordings = shared_wordings(test)
    staged = Sitting.objects.filter(run__test=test, state=Sitting.State.STAGED)
    unseen = Slot.objects.filter(card__response__sitting__in=staged).order_by()
    of_uploads = set(unseen.values_list("pk", flat=True))
    return wordings, {
        slot: score.value
        for slot, scores in SlotScores(test, wordings, hidden).by_slot.items()
        if (score := scores.get(criterion.name, UNRATED)).origin in BY_PEOPLE
        and score.value is not None
        and slot not in of_uploads
    }


def _matched(rules: Rules, criterion: Criterion, value: int | None) -> Score:
    if value is None:
        return UNRATED
    # The only other criterion that matching allows is the marker, which such an answer lacks.
    return Score(value if criterion is rules.criteria[0] else criterion.values[0], Origin.MATCHED)


def _without_raters(rules: Rules, criterion: Criterion, text: str, status: str) -> Score:
    if status == _SKIPPED:
        return rules.skipped(criterion)
    if status in (Response.Status.BLANK, Response.Status.ANSWERED) and not text.strip():
        return Score(criterion.values[0], Origin.BLANK)
    return UNRATED
