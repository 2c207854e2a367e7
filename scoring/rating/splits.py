"""Which replies of a story generation have had their split checked."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from runs.models import Call, Response, Sitting, Test
from scoring.models import SplitCheck
from tomlab.core.text import counted
from tomlab.labs.models import Study


def reply_calls() -> QuerySet[Call]:
    return Call.objects.filter(failure="").exclude(sitting__state=Sitting.State.STAGED)


def unchecked_calls() -> QuerySet[Call]:
    checks = SplitCheck.objects.filter(sitting=OuterRef("sitting"))
    held = Response.objects.filter(sitting=OuterRef("sitting"), holding__isnull=False)
    generated = reply_calls().filter(sitting__run__test__generation__isnull=False)
    return generated.filter(~Exists(checks), ~Exists(held))


def split_warnings(test: Test, runs: Sequence[int]) -> list[str]:
    """For a round that is about to take these runs."""
    count = unchecked_calls().filter(sitting__run__in=runs).count()
    warning = (
        f"Nobody has checked how {counted(count, 'reply was,replies were')} split into the stories "
        f'of "{test}". Do that first, under Tests: a story cannot change once a round holds it.'
    )
    return [warning] if count else []


def check_count(study: Study) -> int:
    """Rises with every correction, so that a round can tell that its cards have gone stale."""
    return SplitCheck.objects.filter(sitting__run__test__study=study).count()
