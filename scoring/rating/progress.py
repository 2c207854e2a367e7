"""How far the rating has come. Counts only: nothing here tells a source or a rating."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Exists, Func, IntegerField, OuterRef, QuerySet, Subquery, Sum

from runs.models import Test
from scoring.calibration.models import held_back
from scoring.rating.locks import hidden_cards, revisable
from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from scoring.rating.teams import handed_over, rating_members
from tomlab.labs.models import Study, User
from tomlab.prepared import prepared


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
    raters: list[RaterProgress] = field(default_factory=list)

    @property
    def waiting(self) -> int:
        return sum(progress.waiting for progress in self.raters)

    @property
    def is_deserted(self) -> bool:
        return any(progress.waiting and not progress.is_member for progress in self.raters)


def card_counts(study: Study, reader: User | None = None) -> Counter[str]:
    """How many cards are in each state. Those that are hidden from the reader count as open."""
    counts: Counter[str] = Counter()
    for row in _cards_by_test(study.pk):
        counts.update(dict(zip(Card.State.values, row, strict=True)))
    if reader:
        hidden = hidden_cards(study.pk, reader.pk).values_list("state").annotate(Count("pk"))
        for state, count in hidden:
            counts[state] -= count
            counts[Card.State.OPEN] += count
    return +counts


def _number_of(rows: QuerySet) -> Subquery:
    """Counted along an index; grouping would sort them all, which a live page cannot afford."""
    count = Func(template="COUNT(*)", output_field=IntegerField())
    return Subquery(rows.order_by().values(n=count))


@prepared
def _cards_by_test(study_id: int) -> QuerySet:
    cards = Card.objects.filter(test=OuterRef("pk"))
    counts = [_number_of(cards.filter(state=state)) for state in Card.State.values]
    return Test.objects.filter(study=study_id).values_list(*counts)


def rater_progress(study: Study) -> list[RaterProgress]:
    raters = _raters(study.pk)
    return [RaterProgress(r, r.is_member, r.rated, r.waiting, r.is_practising) for r in raters]


@prepared
def _raters(study_id: int) -> QuerySet[Any]:
    raters = Rater.objects.filter(study=study_id, kind=Rater.Kind.PERSON).select_related("user")
    own = Assignment.objects.filter(rater=OuterRef("pk"))
    members = rating_members().filter(study=study_id)
    return raters.annotate(
        is_member=Exists(members.filter(user=OuterRef("user"))),
        is_practising=Exists(held_back().filter(rater=OuterRef("pk"))),
        rated=_number_of(own.filter(state=Assignment.State.RATED)),
        waiting=_number_of(own.filter(state=Assignment.State.WAITING)),
    )


def progress_of_rounds(study: Study, rounds: Iterable[Round]) -> list[RoundProgress]:
    found = {round.pk: RoundProgress(round) for round in rounds}
    cards = Card.objects.filter(round__in=found).values_list("round", "ratings_due")
    for pk, due, count in cards.annotate(Count("pk")):
        progress = found[pk]
        progress.cards += count
        progress.once += count * (due == 1)
        progress.twice += count * (due > 1)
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
    for rater in _raters(study.pk):
        for pk in (pk for pk in found if (pk, rater.pk) in teams):
            rated, waiting = counts[pk, rater.pk, "rated"], counts[pk, rater.pk, "waiting"]
            entry = RaterProgress(rater, rater.is_member, rated, waiting, rater.is_practising)
            found[pk].raters.append(entry)
    leavers = handed_over(list(found))
    for pk, progress in found.items():
        stay = [p.rater for p in progress.raters if p.is_member and (pk, p.rater.pk) not in leavers]
        for entry in progress.raters:
            entry.sharers = [rater for rater in stay if rater != entry.rater]
    return list(found.values())
