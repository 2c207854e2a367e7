"""The tallies of the live pages: those of the last look, with what raters have sent since.

Only two things change a test's pairs: a rater's submission, and an act that writes to the study's
log in the same transaction. After the second kind, all is counted anew. Reports, exports and the
API never rely on this; they always count anew.
"""

import time
from threading import Lock
from typing import NamedTuple

from django.db import connection
from django.db.models import Count, Max, QuerySet

from runs.models import Test
from scoring.agreement.pairing import Tally
from scoring.agreement.tallying import Array, Counted, in_order, paired_up, pairs_of, tallied
from scoring.rating.models import Rating, Submission
from tomlab.labs.models import Audit, User
from tomlab.prepared import prepared
from tomlab.together import shared

_MOST_TESTS = 12  # remembered by one process, at 88 bytes a pair
_MOST_NEWS = 2000  # beyond so many submissions, counting anew is as quick
_MOST_SECONDS = 300  # an erasure elsewhere could hide a late commit from the count


class _Look(NamedTuple):
    log: object  # how the study's log stood
    submissions: int  # how many the whole site had
    last_submission: int
    pairs: Array
    counted_at: float


_looks: dict[int, _Look] = {}
_remembering = Lock()


def live_tallies(test: Test, reader: User | None = None) -> list[Tally]:
    # These are read first: what arrives while we count is then read again, which does no harm.
    log, (submissions, last) = (
        shared(test, _log_standing, test.study_id),
        shared(test, _submissions),
    )
    look, now = _looks.get(test.pk), time.monotonic()
    if look and (look.log != log or now - look.counted_at > _MOST_SECONDS):
        look = None
    if look and (pairs := _caught_up(test, look, submissions, last)) is not None:
        counted_at = look.counted_at
    elif (pairs := pairs_of(test)) is not None:
        counted_at = now
    else:
        return []
    with _remembering:
        _looks.pop(test.pk, None)
        _looks[test.pk] = _Look(log, submissions, last, pairs, counted_at)
        if len(_looks) > _MOST_TESTS:
            del _looks[next(iter(_looks))]
    return tallied(test, pairs, reader)


def _caught_up(test: Test, look: _Look, submissions: int, last: int) -> Array | None:
    import numpy as np

    expected = submissions - look.submissions
    if (expected, last) == (0, look.last_submission):
        return look.pairs
    if not 0 < expected <= _MOST_NEWS:
        return None
    cards = shared(test, _cards_touched, look.last_submission, last)
    if len(cards) != expected:  # PostgreSQL can commit a lower id after a higher one
        return None
    places = {criterion.name: place for place, criterion in enumerate(test.scheme.criteria)}
    rows = [
        (*about, places[criterion], rater, submission, value)
        for of_test, *about, criterion, rater, submission, value in shared(
            test, _ratings_touched, look.last_submission, last
        )
        if of_test == test.pk and criterion in places
    ]
    columns = np.array(rows, dtype=np.int64).reshape(-1, len(Counted._fields)).T
    untouched = look.pairs[:, ~np.isin(look.pairs[0], [*cards, *columns[0]])]
    return in_order(np.concatenate([untouched, paired_up(Counted._make(columns))], axis=1))


@prepared
def _log_standing(study_id: int) -> QuerySet:
    entries = Audit.objects.filter(study=study_id).order_by().values_list("study")
    return entries.annotate(Count("pk"), Max("at"))


def _submissions() -> tuple[int, int]:
    """How many there are, and the last one's id. In this form SQLite reads no row for either."""
    table = Submission._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT (SELECT COUNT(*) FROM {table}), (SELECT MAX(id) FROM {table})")
        count, last = cursor.fetchone()
    return count, last or 0


def _news(after: int, last: int) -> QuerySet[Submission, int]:
    sent = Submission.objects.filter(pk__gt=after, pk__lte=last)
    return sent.values_list("assignment__card", flat=True)


_cards_touched = prepared(_news)


@prepared
def _ratings_touched(after: int, last: int) -> QuerySet[Rating, tuple]:
    return Rating.objects.filter(
        slot__card__in=_news(after, last),
        slot__successor=None,
        submission__counted_for__isnull=False,
    ).values_list(
        *("slot__card__test", "slot__card", "slot", "slot__wording", "slot__card__is_repeat"),
        *("slot__weight", "criterion", "submission__counted_for__rater", "submission", "value"),
    )
