"""Counting pairs in arrays: neither their join nor an object for each rating is fast enough."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import Aggregate, Case, Exists, OuterRef, Q, QuerySet, TextField, When

from runs.models import Test
from scoring.agreement.pairing import Tally, asked_by_wording
from scoring.rating.locks import hidden_ids
from scoring.rating.models import Assignment, Card, Rating, Slot
from tomlab.labs.models import User
from tomlab.together import for_all

Array = Any  # NumPy's, which is imported only once there is something to count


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
