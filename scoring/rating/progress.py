"""How far the rating has come. Counts only: nothing here tells a source or a rating."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Exists, Func, IntegerField, OuterRef, QuerySet, Subquery, Sum

from runs.models import Test
from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from tomlab.labs.models import Membership, Study
from tomlab.prepared import prepared


@dataclass
class RaterProgress:
    rater: Rater
    is_member: bool
    rated: int = 0
    waiting: int = 0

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
    raters: list[RaterProgress] = field(default_factory=list)

    @property
    def is_closed(self) -> bool:
        return not self.round.cards.filter(locked_at=None).exists()

    @property
    def waiting(self) -> int:
        return sum(progress.waiting for progress in self.raters)

    @property
    def is_deserted(self) -> bool:
        return any(progress.waiting and not progress.is_member for progress in self.raters)


def card_counts(study: Study) -> Counter[str]:
    """How many cards are in each state."""
    counts: Counter[str] = Counter()
    for row in _cards_by_test(study.pk):
        counts.update(dict(zip(Card.State.values, row, strict=True)))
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


def rater_progress(study: Study, round: Round | None = None) -> list[RaterProgress]:
    raters = _raters(study.pk, round.pk) if round else _raters(study.pk)
    return [RaterProgress(r, r.is_member, r.rated, r.waiting) for r in raters]


@prepared
def _raters(study_id: int, round_id: int | None = None) -> QuerySet[Any]:
    raters = Rater.objects.filter(study=study_id, kind=Rater.Kind.PERSON).select_related("user")
    own = Assignment.objects.filter(rater=OuterRef("pk"))
    if round_id:
        raters, own = raters.filter(rounds=round_id), own.filter(card__round=round_id)
    members = Membership.objects.current().filter(study=study_id, is_rater=True)
    return raters.annotate(
        is_member=Exists(members.filter(user=OuterRef("user"))),
        rated=_number_of(own.filter(state=Assignment.State.RATED)),
        waiting=_number_of(own.filter(state=Assignment.State.WAITING)),
    )


def round_progress(round: Round) -> RoundProgress:
    due = dict(round.cards.values_list("ratings_due").annotate(Count("pk")))
    responses = Holding.objects.filter(round=round).count()
    if "afresh" in round.settings:  # its responses belong to the rounds that first held them
        responses = Slot.objects.filter(card__round=round).aggregate(n=Sum("weight"))["n"] or 0
    return RoundProgress(
        round=round,
        responses=responses,
        cards=sum(due.values()),
        once=due.get(1, 0),
        twice=sum(count for raters, count in due.items() if raters > 1),
        raters=rater_progress(round.study, round),
    )
