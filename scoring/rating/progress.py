"""How far the rating has come. Counts only: nothing here tells a source or a rating."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Sum

from scoring.rating.models import Assignment, Card, Holding, Rater, Round, Slot
from tomlab.labs.models import Membership, Study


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
    cards = Card.objects.filter(test__study=study)
    return Counter(dict(cards.values_list("state").annotate(Count("pk"))))


def rater_progress(study: Study, round: Round | None = None) -> list[RaterProgress]:
    members = Membership.objects.current().filter(study=study, is_rater=True)
    present = set(members.values_list("user", flat=True))
    raters = (round or study).raters.filter(kind=Rater.Kind.PERSON).select_related("user")
    assignments = Assignment.objects.filter(rater__study=study)
    if round:
        assignments = assignments.filter(card__round=round)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for rater, state, count in assignments.values_list("rater", "state").annotate(Count("pk")):
        counts[rater][state] = count
    return [
        RaterProgress(r, r.user_id in present, counts[r.pk]["rated"], counts[r.pk]["waiting"])
        for r in raters
    ]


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
