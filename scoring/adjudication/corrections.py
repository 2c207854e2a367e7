"""Which rechecks wait, and which have changed a score from a file."""

from django.db.models import F, Q, QuerySet

from runs.models import Test
from scoring.adjudication.models import Recheck
from scoring.rating.models import Card
from tomlab.together import rows_per


def waiting_rechecks() -> QuerySet[Recheck]:
    """Without those whose answer is back with the raters or among the differences."""
    from_raters = Q(slot__card__state=Card.State.SETTLED, slot__successor=None)
    from_file = Q(slot=None, response__holding=None)
    return Recheck.objects.filter(from_raters | from_file, value=None)


def corrections(test: Test) -> QuerySet[Recheck]:
    """Oldest first."""
    return _corrections().filter(test=test)


def _corrections() -> QuerySet[Recheck]:
    return Recheck.objects.filter(slot=None, value__isnull=False).exclude(value=F("before"))


@rows_per("test")
def corrected_rows(*fields: str) -> QuerySet[Recheck, tuple]:
    """These fields of a test's `corrections`."""
    return _corrections().values_list(*fields)


def corrected_values(test: Test) -> dict[tuple[int, str], int]:
    """By response and criterion: the decided value that stands in place of the file's."""
    rows = corrected_rows(test, "response", "criterion", "value")
    return {(response, name): value for response, name, value in rows if value is not None}
