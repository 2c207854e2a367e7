"""What key matching saves, or would save. Counts only: nothing here tells a source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from runs.models import Test
from scoring.assist.final import FROM_RATERS
from scoring.assist.matching import Matcher, Mode, can_match, matching_of
from scoring.assist.models import Matching
from scoring.rating.judging import Origin
from scoring.rating.stacking import Pick, Stack, stack_cards
from scoring.results.scores import scored_responses


@dataclass(frozen=True)
class Load:
    """What the next round would hold under one mode."""

    mode: str
    cards: int
    answers: int  # on those cards, to be rated
    audit: int  # of those answers
    matched: int  # responses, audited or not


@dataclass(frozen=True)
class Saving:
    test: Test
    is_on: bool  # otherwise it is what tolerant matching would save
    without: Load
    matched: Load

    @property
    def cards(self) -> int:
        return self.without.cards - self.matched.cards

    @property
    def answers(self) -> int:
        return self.without.answers - self.matched.answers


def is_matchable(test: Test) -> bool:
    """Whether some question has a key, under a scheme that a key can score."""
    keyed = test.current_wordings().filter(manuals__key__gt="")
    return any(can_match(test.scheme, wording.question) for wording in keyed)


def loads_of(test: Test) -> list[Load]:
    """For all the responses that no round holds, mode by mode."""
    picks = [Pick(test, list(test.runs.all()))]
    return [_load(stack_cards(picks, mode=mode), test, mode) for mode in Mode.values]


def savings_in(stack: Stack, picks: Sequence[Pick], *, merge_identical: bool) -> list[Saving]:
    """For each test of a prepared round in which matching finds anything."""
    savings = []
    for pick in (pick for pick in picks if is_matchable(pick.test)):
        mode = matching_of(pick.test).mode
        is_on, other = mode != Mode.OFF, Mode.TOLERANT if mode == Mode.OFF else Mode.OFF
        tried = stack_cards([pick], merge_identical=merge_identical, mode=other)
        own, changed = _load(stack, pick.test, mode), _load(tried, pick.test, other)
        saving = Saving(pick.test, is_on, *((changed, own) if is_on else (own, changed)))
        if saving.answers > 0 or (is_on and own.matched):
            savings.append(saving)
    return savings


def _load(stack: Stack, test: Test, mode: str) -> Load:
    counts: Counter[str] = Counter()
    for card in (card for card in stack.new_cards if card.test_id == test.pk):
        counts["cards"] += 1
        counts["answers"] += sum(slot.is_rated for slot in card.slots)
        counts["audit"] += 0 if card.is_repeat else len(card.audited)
    matched = stack.matched_in.get(test.pk, 0)
    return Load(mode, counts["cards"], counts["answers"], counts["audit"], matched)


@dataclass(frozen=True)
class Trial:
    """One mode, tried on the responses that raters or a file have scored."""

    mode: str
    scored: int
    decided: int
    contradicted: int


def trials_of(test: Test) -> list[Trial]:
    main = test.scheme.main_criterion.name
    known = [
        (response, score.value)
        for response in scored_responses(test)
        if (score := response.scores.get(main)) and score.origin in (*FROM_RATERS, Origin.IMPORTED)
    ]
    trials = []
    for mode in (Mode.STRICT.value, Mode.TOLERANT.value) if known else ():
        matcher = Matcher(test, Matching(mode=mode), rated={})
        pairs = [(matcher.reading(r.wording.pk, r.text, r.status), value) for r, value in known]
        same = [read == value for read, value in pairs if read is not None]
        trials.append(Trial(mode, len(known), len(same), same.count(False)))
    return trials
