"""Until a round holds it, an answer or its scale can still change. Its verdict then lapses."""

from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet
from django.db.models.functions import MD5

from runs.models import Response, Test
from scoring.assist.machines.models import Verdict


def answer_digests(test: Test) -> dict[int, str]:
    """By response."""
    return dict(Response.objects.filter(sitting__run__test=test).values_list("pk", MD5("text")))


def scales_of(test: Test) -> dict[str, str]:
    """By criterion."""
    return {c.name: " ".join(map(str, c.values)) for c in test.scheme.criteria}


def _holds(test: Test) -> Q:
    holds = Q(answer_digest=MD5("response__text"))
    for name, scale in scales_of(test).items():
        holds &= ~Q(criterion=name) | Q(scale=scale)
    return holds


def standing_verdicts(*tests: Test) -> QuerySet[Verdict]:
    """Oldest first."""
    standing = reduce(or_, (_holds(test) & Q(judge__test=test) for test in tests))
    return Verdict.objects.filter(standing).order_by("pk")


def lapsed_verdicts(test: Test) -> QuerySet[Verdict]:
    return Verdict.objects.filter(~_holds(test), judge__test=test)
