"""The two independent ratings of each answer, paired and counted. Every kappa starts here.

Only two things change a test's pairs: a rater's submission, and an act that writes to the study's
log in the same transaction. After the second kind, all is counted anew. Reports, exports and the
API never rely on this; they always count anew.
"""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from threading import Lock
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import (
    Aggregate,
    Case,
    Count,
    Exists,
    F,
    Max,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    When,
)

from runs.models import Test, Wording
from runs.models.schemes import Criterion
from scoring.blinding.leads import story_codes
from scoring.blinding.locks import hidden_ids
from scoring.models import Assignment, Card, Rater, Rating, Slot, Submission
from tomlab.core.prepared import prepared
from tomlab.core.together import for_all, rows_per, shared
from tomlab.labs.models import Audit, User

FIRST, SECOND = "submission__counted_for__rater", "slot__ratings__submission__counted_for__rater"
VALUES = ("value", "slot__ratings__value")

Cells = Counter[tuple[int, int]]  # (first rater's value, second rater's value) -> how often

Array = Any  # NumPy's, which is imported only once there is something to count

_MOST_TESTS = 12  # remembered by one process, at 88 bytes a pair
_MOST_NEWS = 2000  # beyond so many submissions, counting anew is as quick
_MOST_SECONDS = 300  # an erasure elsewhere could hide a late commit from the count
_remembering = Lock()


def paired(test: Test, where: Q | None = None) -> QuerySet[Rating]:
    """The first rater's rating of each complete pair; `SECOND` and `VALUES` reach the other's.

    By default, without the answers that were later rated afresh.
    """
    # Conditions in one filter() call share their join, and values() reuses it.
    return Rating.objects.filter(
        Q(slot__successor=None) if where is None else where,
        slot__card__test=test,
        slot__ratings__criterion=F("criterion"),
        **{f"{SECOND}__gt": F(FIRST)},
    )


class Asked(NamedTuple):
    question: int
    question_code: str
    role: str
    story: int
    story_code: str
    language: str


def asked_by_wording(test: Test, reader: User | None = None) -> dict[int, Asked]:
    """To a blind reader, the versions of an experiment's scenario are one story."""
    asked = {pk: Asked(*rest) for pk, *rest in _asked(test)}
    if test.experiment_definition is None:
        return asked
    codes = story_codes(test, reader)
    stories: dict[str, int] = {}
    questions: dict[tuple[str, str], int] = {}
    for pk, one in sorted(asked.items()):
        code = codes[one.story]
        story = stories.setdefault(code, one.story)
        question = questions.setdefault((code, one.question_code), one.question)
        asked[pk] = one._replace(question=question, story=story, story_code=code)
    return asked


@rows_per("question__story__test")
def _asked() -> QuerySet[Wording, tuple]:
    return Wording.objects.values_list(
        *("pk", "question", "question__code", "question__role"),
        *("question__story", "question__story__code", "story_text__language"),
    )


@prepared
def raters_of(study_id: int) -> QuerySet[Rater]:
    return Rater.objects.filter(study=study_id).select_related("user")


def rater_names(test: Test) -> dict[int, str]:
    return {rater.pk: str(rater) for rater in shared(test, raters_of, test.study_id)}


class Tally(NamedTuple):
    """The pairs that are alike in all of these."""

    asked: Asked
    criterion: str
    is_repeat: bool
    raters: tuple[int, int]
    cell: tuple[int, int]
    answers: int
    responses: int
    # Each rater's submission ids, which give their order of rating and tell cards apart.
    submissions: tuple[list[int], list[int]]


def distinct_cells(tallies: Iterable[Tally]) -> Cells:
    cells: Cells = Counter()
    for tally in tallies:
        cells[tally.cell] += 0 if tally.is_repeat else tally.answers
    return cells


def table_of(cells: Cells, criterion: Criterion) -> list[list[int]]:
    values = criterion.values
    return [[cells[first, second] for second in values] for first in values]


class Counted(NamedTuple):
    """Ratings that count, as an array for each of their properties."""

    card: Array
    slot: Array
    wording: Array
    is_repeat: Array
    weight: Array
    criterion: Array  # its place in the scheme
    rater: Array
    submission: Array
    value: Array


def tallies_of(test: Test, slots: Q | None = None, reader: User | None = None) -> list[Tally]:
    """The pairs of `paired`, counted. By default, on the slots that were not rated afresh."""
    pairs = pairs_of(test, slots)
    return [] if pairs is None else tallied(test, pairs, reader)


def pairs_of(test: Test, slots: Q | None = None) -> Array | None:
    """As `paired_up` gives them; None if no card goes to two raters."""
    return _pairs(test, slots)[test.pk] if test.pk in _rated_twice(test) else None


@for_all
def _rated_twice(tests: Sequence[Test]) -> set[int]:
    twice = Card.objects.filter(test=OuterRef("pk"), ratings_due__gt=1)
    found = Test.objects.filter(Exists(twice), pk__in=[test.pk for test in tests])
    return set(found.values_list("pk", flat=True))


@for_all
def _pairs(tests: Sequence[Test], slots: Q | None) -> dict[int, Array]:
    import numpy as np

    # Read before the ratings, which are append-only: a revision meanwhile cannot split a pair.
    # The whole study's, because they lie in order by rater and scattered by card.
    studies = {test.study_id for test in tests}
    rated = Assignment.objects.filter(rater__study__in=studies, state=Assignment.State.RATED)
    counted, rater = _columns(rated, "counted", "rater")
    chosen = Slot.objects.filter(
        Q(successor=None) if slots is None else slots, card__test__in=tests
    )
    is_repeat = Case(When(card__is_repeat=True, then=1), default=0)
    of_test, *of_slots = _columns(
        chosen, "card__test", "card", "pk", "wording", is_repeat, "weight"
    )
    names = sorted({criterion.name for test in tests for criterion in test.scheme.criteria})
    number = Case(*(When(criterion=name, then=n) for n, name in enumerate(names)), default=-1)
    ratings = Rating.objects.filter(slot__card__test__in=tests)
    sent, on, named, value = _columns(ratings, "submission", "slot", number, "value")
    by, slot = _find(counted, sent), _find(of_slots[1], on)
    usable = np.flatnonzero((by >= 0) & (slot >= 0) & (named >= 0))
    pairs = {}
    for test in tests:
        places = {criterion.name: place for place, criterion in enumerate(test.scheme.criteria)}
        criterion = np.array([places.get(name, -1) for name in names])[named[usable]]
        is_own = (of_test[slot[usable]] == test.pk) & (criterion >= 0)
        kept = usable[is_own]
        about = [column[slot[kept]] for column in of_slots]
        pairs[test.pk] = paired_up(
            Counted._make([*about, criterion[is_own], rater[by[kept]], sent[kept], value[kept]])
        )
    return pairs


def paired_up(ratings: Counted) -> Array:
    """A column for each complete pair. Its first row is the card; `tallied` reads the rest."""
    import numpy as np

    order = np.lexsort((ratings.rater, ratings.criterion, ratings.slot))
    alike = (np.diff(ratings.slot[order]) == 0) & (np.diff(ratings.criterion[order]) == 0)
    first, second = order[:-1][alike], order[1:][alike]
    shared = ratings.card, ratings.weight, ratings.wording, ratings.criterion, ratings.is_repeat
    own = ratings.rater, ratings.value, ratings.submission
    rows = [row[first] for row in shared] + [row[seat] for row in own for seat in (first, second)]
    return in_order(np.array(rows))


def in_order(pairs: Array) -> Array:
    """So that the pairs of one tally lie together, as `tallied` needs them."""
    import numpy as np

    return pairs[:, np.lexsort(pairs[2:-2])]


def tallied(test: Test, pairs: Array, reader: User | None) -> list[Tally]:
    """Without the cards that are hidden from the reader."""
    import numpy as np

    if hidden := hidden_ids(test, reader):
        pairs = pairs[:, ~np.isin(pairs[0], list(hidden))]
    if not pairs.size:
        return []
    asked = asked_by_wording(test, reader)
    names = [criterion.name for criterion in test.scheme.criteria]
    weights, keys, (ids_a, ids_b) = pairs[1], pairs[2:-2], pairs[-2:].tolist()
    starts = [0, *(np.flatnonzero((keys[:, 1:] != keys[:, :-1]).any(axis=0)) + 1).tolist()]
    return [
        Tally(
            *(asked[wording], names[number], bool(again), (first, second), (x, y)),
            *(end - start, responses, (ids_a[start:end], ids_b[start:end])),
        )
        for (wording, number, again, first, second, x, y), responses, (start, end) in zip(
            keys[:, starts].T.tolist(),
            np.add.reduceat(weights, starts).tolist(),
            pairwise([*starts, len(weights)]),
            strict=True,
        )
    ]


class _Joined(Aggregate):
    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")


def _columns(rows: QuerySet, *fields: Any) -> list[Array]:
    """Whole-number columns as arrays. Joined into text, they arrive much faster than rows do."""
    import numpy as np

    joined = rows.aggregate(**{f"column_{n}": _Joined(field) for n, field in enumerate(fields)})
    return [np.fromstring(text or "", dtype=np.int64, sep=",") for text in joined.values()]


def _find(keys: Array, wanted: Array) -> Array:
    """Where each wanted id stands among the keys; -1 where it does not."""
    import numpy as np

    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys)
    places = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[places] == wanted, places, -1)


class _Look(NamedTuple):
    log: object  # how the study's log stood
    submissions: int  # how many the whole site had
    last_submission: int
    pairs: Array
    counted_at: float


_looks: dict[int, _Look] = {}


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
