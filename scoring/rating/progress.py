"""How far the rating has come, what waits for a round, and what key matching saves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.db.models import Count, Exists, Func, IntegerField, OuterRef, QuerySet, Subquery, Sum

from runs.models import Question, Test
from scoring.blinding.locks import hidden_cards, revisable
from scoring.blinding.masks import Display, awaiting_a_round
from scoring.models import (
    Assignment,
    Assistance,
    Card,
    Holding,
    Matching,
    Rater,
    Round,
    Slot,
)
from scoring.models.calibration import held_back
from scoring.rating.assignment import handed_over, rating_members
from scoring.rating.cards import Drafter, DraftRound, Pick, display_of
from scoring.scores.key_matching import Matcher, Mode, can_match
from tomlab.core.queries import written_once
from tomlab.labs.models import Study, User


@dataclass
class RaterProgress:
    rater: Rater
    is_member: bool
    rated: int = 0
    waiting: int = 0
    is_practising: bool = False  # has yet to reach a pass mark
    sharers: list[Rater] = field(default_factory=list)  # who could share their cards of a round

    @property
    def total(self) -> int:
        return self.rated + self.waiting


@dataclass
class RoundProgress:
    round: Round
    responses: int = 0
    cards: int = 0
    once: int = 0
    twice: int = 0
    is_closed: bool = True  # none of its ratings can change
    fillers: int = 0  # besides its cards
    raters: list[RaterProgress] = field(default_factory=list)
    assistances: list[Assistance] = field(default_factory=list)

    @property
    def is_under_way(self) -> bool:
        return bool(self.waiting) or any(one.is_under_way for one in self.assistances)

    @property
    def waiting(self) -> int:
        return sum(progress.waiting for progress in self.raters)

    @property
    def is_deserted(self) -> bool:
        return any(progress.waiting and not progress.is_member for progress in self.raters)


class Backlog(NamedTuple):
    by_run: Counter[int]  # all that a round would deal
    audit: int  # of those, matched and drawn for the audit
    spared: int  # matched, so that no round takes them

    @property
    def total(self) -> int:
        return self.by_run.total()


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


def card_counts(study: Study, reader: User | None = None) -> Counter[str]:
    """How many cards are in each state. Those that are hidden from the reader count as open."""
    counts: Counter[str] = Counter()
    for row in _cards_by_state(study.pk):
        counts.update(dict(zip(Card.State.values, row, strict=True)))
    if reader:
        hidden = hidden_cards(study.pk, reader.pk).values_list("state").annotate(Count("pk"))
        for state, count in hidden:
            counts[state] -= count
            counts[Card.State.OPEN] += count
    return +counts


@written_once
def _cards_by_state(study: int) -> QuerySet:
    cards = Card.objects.filter(test=OuterRef("pk"))
    by_state = [_number_of(cards.filter(state=state)) for state in Card.State.values]
    return Test.objects.filter(study=study).values_list(*by_state)


def rater_progress(study: Study) -> list[RaterProgress]:
    rows = _raters_counts(study.pk)
    raters = study.raters.select_related("user").in_bulk()
    return [
        RaterProgress(raters[pk], bool(is_member), rated, waiting, bool(is_practising))
        for pk, is_member, rated, waiting, is_practising in rows
        if pk in raters
    ]


@written_once
def _raters_counts(study: int) -> QuerySet:
    own = Assignment.objects.filter(rater=OuterRef("pk"))
    return Rater.objects.filter(study=study).values_list(
        "pk",
        Exists(rating_members().filter(study=study, user=OuterRef("user"))),
        _number_of(own.filter(state=Assignment.State.RATED)),
        _number_of(own.filter(state=Assignment.State.WAITING, card__round__is_staged=False)),
        Exists(held_back().filter(rater=OuterRef("pk"))),
    )


def progress_of_rounds(study: Study, rounds: Iterable[Round]) -> list[RoundProgress]:
    found = {round.pk: RoundProgress(round) for round in rounds}
    cards = Card.objects.filter(round__in=found).values_list("round", "route", "ratings_due")
    for pk, route, due, count in cards.annotate(Count("pk")):
        progress = found[pk]
        if route == Card.Route.FILLER:
            progress.fillers += count
            continue
        progress.cards += count
        if due == 1:
            progress.once += count
        elif due > 1:
            progress.twice += count
    assisted = Assistance.objects.filter(round__in=found).select_related("test", "job", "round")
    for assistance in assisted.prefetch_related("round__samples"):
        found[assistance.round_id].assistances.append(assistance)
    for pk in (
        revisable().filter(card__round__in=found).values_list("card__round", flat=True).distinct()
    ):
        found[pk].is_closed = False
    held = Holding.objects.filter(round__in=found).values_list("round").annotate(Count("pk"))
    # Where answers are rated afresh, their responses belong to the rounds that first held them.
    afresh = [pk for pk, progress in found.items() if "afresh" in progress.round.settings]
    slots = Slot.objects.filter(card__round__in=afresh).order_by().values_list("card__round")
    for pk, responses in (*held, *slots.annotate(Sum("weight"))):
        found[pk].responses = responses
    dealt = Assignment.objects.filter(card__round__in=found)
    rows = dealt.values_list("card__round", "rater", "state").annotate(Count("pk"))
    counts = Counter({row[:3]: row[3] for row in rows})
    teams = set(Round.raters.through.objects.filter(round__in=found).values_list("round", "rater"))
    for overall in rater_progress(study):
        rater = overall.rater
        for pk in (pk for pk in found if (pk, rater.pk) in teams):
            rated, waiting = counts[pk, rater.pk, "rated"], counts[pk, rater.pk, "waiting"]
            entry = replace(overall, rated=rated, waiting=waiting, sharers=[])
            found[pk].raters.append(entry)
    leavers = handed_over(list(found))
    for pk, progress in found.items():
        stay = [p.rater for p in progress.raters if p.is_member and (pk, p.rater.pk) not in leavers]
        for entry in progress.raters:
            entry.sharers = [rater for rater in stay if rater != entry.rater]
    return list(found.values())


def unscored_in(study: Study) -> int:
    """How many responses wait for a round without a score from the key."""
    unheld = awaiting_a_round().filter(sitting__run__test__study=study)
    tests = _matched_tests(study)
    count = unheld.exclude(sitting__run__test__in=list(tests)).count()
    for test, mode in tests.items():
        matcher = Matcher(test, mode)
        answers = unheld.filter(sitting__run__test=test).values_list("wording", "text", "status")
        for wording, text, status, twins in answers.order_by().annotate(Count("pk")):
            if text.strip() and matcher.value(wording, text, status) is None:
                count += twins
    return count


def waiting_in(study: Study, drafter: Drafter | None = None) -> Backlog:
    drafter = drafter or Drafter()
    tests = _matched_tests(study, drafter.with_scored)
    unheld = awaiting_a_round(with_scored=drafter.with_scored)
    unheld = unheld.filter(sitting__run__test__study=study).exclude(
        sitting__run__test__in=list(tests)
    )
    by_run = Counter(dict(unheld.values_list("sitting__run").annotate(Count("pk"))))
    drafted = drafter.draft([Pick(test, list(test.runs.all())) for test in tests])
    audit = {pk for card in drafted.new_cards for at in card.audited for pk in card.responses[at]}
    # A matched twin of an earlier card has a score, and adds nothing to the audit.
    twins = {
        pk for card in drafted.cards if card.existing_id for ids in card.responses for pk in ids
    }
    idle = twins & drafted.matched
    by_run.update(run for pk, run in drafted.runs.items() if pk not in idle)
    return Backlog(by_run, len(audit), drafted.spared + len(idle))


def is_matchable(test: Test) -> bool:
    """Whether some question has a key, under a scheme that a key can score."""
    return test.pk in matchable_among([test])


def matchable_among(tests: Iterable[Test]) -> set[int]:
    """The ids of those for which `is_matchable` holds."""
    schemes = {test.pk: test.scheme for test in tests}
    keyed = Question.objects.filter(
        story__test__in=schemes, wordings__is_current=True, wordings__manuals__key__gt=""
    )
    return {
        question.story.test_id
        for question in keyed.select_related("story")
        if can_match(schemes[question.story.test_id], question)
    }


def loads_of(test: Test, drafter: Drafter | None = None) -> list[Load]:
    """For all the responses that no round holds, mode by mode."""
    pick, drafter = Pick(test, list(test.runs.all())), drafter or Drafter()
    display = display_of([pick], (), None)
    return [_load(drafter.draft([pick], display, mode=mode), mode) for mode in Mode.values]


def savings_in(
    drafter: Drafter, picks: Sequence[Pick], display: Display, *, merge_identical: bool
) -> list[Saving]:
    """For each test of a prepared round in which matching finds anything."""
    savings, matchable = [], matchable_among(pick.test for pick in picks)
    for pick in picks:
        if pick.test.pk not in matchable:
            continue
        own = drafter.pool(pick.test).matching.mode
        without, matched = (
            _load(drafter.draft([pick], display, merge_identical=merge_identical, mode=mode), mode)
            for mode in (Mode.OFF, Mode.TOLERANT if own == Mode.OFF else own)
        )
        saving = Saving(pick.test, own != Mode.OFF, without, matched)
        if saving.answers > 0 or (saving.is_on and matched.matched):
            savings.append(saving)
    return savings


def _number_of(rows: QuerySet) -> Subquery:
    """Counted along an index; grouping would sort them all, which a live page cannot afford."""
    count = Func(template="COUNT(*)", output_field=IntegerField())
    return Subquery(rows.order_by().values(n=count))


def _matched_tests(study: Study, with_scored: bool = False) -> dict[Test, str]:
    """The mode of each test in which key matching is on, and some response waits."""
    waiting = awaiting_a_round(with_scored=with_scored).filter(sitting__run__test=OuterRef("test"))
    matchings = Matching.objects.filter(Exists(waiting), test__study=study).exclude(mode=Mode.OFF)
    return {matching.test: matching.mode for matching in matchings.select_related("test")}


def _load(drafted: DraftRound, mode: str) -> Load:
    cards = drafted.new_cards
    answers = sum(slot.is_rated for card in cards for slot in card.slots)
    audit = sum(len(card.audited) for card in cards if not card.is_repeat)
    return Load(mode, len(cards), answers, audit, len(drafted.matched))
