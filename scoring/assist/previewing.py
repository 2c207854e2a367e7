"""What key matching saves, or would save. Counts only: nothing here tells a source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from runs.models import Question, Test
from scoring.assist.auditing import errs_often
from scoring.assist.final import FROM_RATERS
from scoring.assist.matching import Mode, can_match
from scoring.blinding.showing import Display
from scoring.rating.dealing import display_of
from scoring.rating.judging import Origin
from scoring.rating.models import Card
from scoring.rating.stacking import Pick, Stack, Stacker
from scoring.results.scores import scored_responses
from tomlab.labs.models import User
from tomlab.together import rows_per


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
    return any(can_match(test.scheme, question) for question in _keyed_questions(test))


@rows_per("story__test")
def _keyed_questions() -> QuerySet[Question]:
    keyed = Question.objects.filter(wordings__is_current=True, wordings__manuals__key__gt="")
    return keyed.select_related("story")


def loads_of(test: Test, stacker: Stacker | None = None) -> list[Load]:
    """For all the responses that no round holds, mode by mode."""
    pick, stacker = Pick(test, list(test.runs.all())), stacker or Stacker()
    display = display_of([pick], (), None)
    return [_load(stacker.stack([pick], display, mode=mode), mode) for mode in Mode.values]


def savings_in(
    stacker: Stacker, picks: Sequence[Pick], display: Display, *, merge_identical: bool
) -> list[Saving]:
    """For each test of a prepared round in which matching finds anything."""
    savings = []
    for pick in (pick for pick in picks if is_matchable(stacker.pool(pick.test).test)):
        own = stacker.pool(pick.test).matching.mode
        without, matched = (
            _load(stacker.stack([pick], display, merge_identical=merge_identical, mode=mode), mode)
            for mode in (Mode.OFF, Mode.TOLERANT if own == Mode.OFF else own)
        )
        saving = Saving(pick.test, own != Mode.OFF, without, matched)
        if saving.answers > 0 or (saving.is_on and matched.matched):
            savings.append(saving)
    return savings


def _load(stack: Stack, mode: str) -> Load:
    cards = stack.new_cards
    answers = sum(slot.is_rated for card in cards for slot in card.slots)
    audit = sum(len(card.audited) for card in cards if not card.is_repeat)
    return Load(mode, len(cards), answers, audit, len(stack.matched))


@dataclass(frozen=True)
class Trial:
    """One mode, tried on the responses that raters or a file have scored."""

    mode: str
    scored: int
    decided: int
    contradicted: int

    @property
    def is_poor(self) -> bool:
        return errs_often(self.contradicted, self.decided)


def trials_of(
    test: Test, stacker: Stacker | None = None, reader: User | None = None
) -> list[Trial]:
    main, pool = test.scheme.main_criterion.name, (stacker or Stacker()).pool(test)
    if not (pool.imported or test.cards.exclude(state=Card.State.OPEN).exists()):
        return []
    known = Counter(
        (response.wording.pk, response.text, response.status, score.value)
        for response in scored_responses(test, reader=reader)
        if (score := response.scores.get(main)) and score.origin in (*FROM_RATERS, Origin.IMPORTED)
    )
    trials = []
    for matcher in filter(None, map(pool.matcher, Mode.values if known else ())):
        same: Counter[bool] = Counter()
        for (wording, text, status, value), count in known.items():
            if (read := matcher.reading(wording, text, status)) is not None:
                same[read == value] += count
        trials.append(Trial(matcher.mode, known.total(), same.total(), same[False]))
    return trials


def lost_to_strictness(test: Test, stacker: Stacker) -> int:
    """How many waiting responses tolerant matching reads as right, and strict scores wrong."""
    pool, (wrong, *_, right) = stacker.pool(test), test.scheme.main_criterion.values
    strict, tolerant = pool.matcher(Mode.STRICT), pool.matcher(Mode.TOLERANT)
    assert strict and tolerant
    answers = Counter((a.wording_id, a.text, a.status) for a in pool.answers if a.is_waiting)
    return sum(
        count
        for answer, count in answers.items()
        if (tolerant.reading(*answer), strict.reading(*answer)) == (right, wrong)
    )
