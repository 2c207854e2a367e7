"""How a judge's calls have ended so far."""

from functools import partial
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from scoring.assist.machines.models import Judge


class Calls(NamedTuple):
    made: int
    unrated: int  # those that left at least one rating out
    rated: int  # those that gave at least one

    @property
    def retriable(self) -> int:
        return self.made - self.rated


def calls_of(judge: Judge) -> Calls:
    counted: Any = judge
    if not hasattr(judge, "unrated"):
        counted = with_calls(Judge.objects.filter(pk=judge.pk)).get()
    return Calls(counted.made, counted.unrated, counted.rated)


def with_calls(judges: QuerySet[Judge]) -> QuerySet[Judge]:
    """Each with the fields of `Calls`, so that a list needs no query for each."""
    cards = partial(Count, "verdicts__card", distinct=True)
    return judges.annotate(
        made=cards(),
        unrated=cards(filter=Q(verdicts__value=None)),
        rated=cards(filter=Q(verdicts__value__isnull=False)),
    ).order_by("pk")


def problems_of(judge: Judge) -> list[tuple[str, int]]:
    """The commonest reasons for no rating, each with its number of calls."""
    unrated = judge.verdicts.filter(value=None).values_list("problem")
    return list(unrated.annotate(calls=Count("card", distinct=True)).order_by("-calls")[:5])
