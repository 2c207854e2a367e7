"""How a judge's calls have ended so far."""

from typing import NamedTuple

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
    return Calls(
        **judge.verdicts.aggregate(
            made=Count("card", distinct=True),
            unrated=Count("card", distinct=True, filter=Q(value=None)),
            rated=Count("card", distinct=True, filter=Q(value__isnull=False)),
        )
    )


def with_unrated(judges: QuerySet[Judge]) -> QuerySet[Judge]:
    """Each with `unrated`, as in `Calls`."""
    unrated = Count("verdicts__card", distinct=True, filter=Q(verdicts__value=None))
    return judges.annotate(unrated=unrated).order_by("pk")


def problems_of(judge: Judge) -> list[tuple[str, int]]:
    """The commonest reasons for no rating, each with its number of calls."""
    unrated = judge.verdicts.filter(value=None).values_list("problem")
    return list(unrated.annotate(calls=Count("card", distinct=True)).order_by("-calls")[:5])
