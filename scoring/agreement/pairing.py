"""Pairing the two independent ratings of each answer. Every kappa starts from here."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import Aggregate, Case, F, Q, QuerySet, TextField, When

from runs.definitions.schemes import Criterion
from runs.models import Test, Wording
from scoring.rating.models import Assignment, Rater, Rating, Slot

FIRST, SECOND = "submission__counted_for__rater", "slot__ratings__submission__counted_for__rater"
VALUES = ("value", "slot__ratings__value")

Cells = Counter[tuple[int, int]]  # (first rater's value, second rater's value) -> how often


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


def asked_by_wording(test: Test) -> dict[int, Asked]:
    rows = Wording.objects.filter(question__story__test=test).values_list(
        *("pk", "question", "question__code", "question__role"),
        *("question__story", "question__story__code", "story_text__language"),
    )
    return {pk: Asked(*rest) for pk, *rest in rows}


def rater_names(test: Test) -> dict[int, str]:
    return {r.pk: str(r) for r in Rater.objects.filter(study=test.study_id).select_related("user")}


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


class _Joined(Aggregate):
    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")


def _columns(rows: QuerySet, *fields: Any) -> list[Any]:
    """Whole-number columns as arrays. Joined into text, they arrive much faster than rows do."""
    import numpy as np

    joined = rows.aggregate(**{f"column_{n}": _Joined(field) for n, field in enumerate(fields)})
    return [np.fromstring(text or "", dtype=np.int64, sep=",") for text in joined.values()]


def _find(keys: Any, wanted: Any) -> Any:
    """Where each wanted id stands among the keys; -1 where it does not."""
    import numpy as np

    order = np.argsort(keys)
    places = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[places] == wanted, places, -1)


def tallies_of(test: Test, slots: Q | None = None) -> list[Tally]:
    """The pairs of `paired`, counted. By default, on the slots that were not rated afresh.

    A live page can afford neither that join nor a Python object for each rating.
    """
    # Read before the ratings, which are append-only: a revision meanwhile cannot split a pair.
    # The whole study's, because they lie in order by rater and scattered by card.
    rated = Assignment.objects.filter(rater__study=test.study_id, state=Assignment.State.RATED)
    if not test.cards.filter(ratings_due__gt=1).exists():
        return []
    import numpy as np

    counted, rater = _columns(rated, "counted", "rater")
    chosen = Slot.objects.filter(Q(successor=None) if slots is None else slots, card__test=test)
    is_repeat = Case(When(card__is_repeat=True, then=1), default=0)
    slot_id, wording, repeat, weight = _columns(chosen, "pk", "wording", is_repeat, "weight")
    if not (len(slot_id) and len(counted)):
        return []
    names = [criterion.name for criterion in test.scheme.criteria]
    number = Case(*(When(criterion=name, then=n) for n, name in enumerate(names)), default=-1)
    ratings = Rating.objects.filter(slot__card__test=test)
    sent, on, criterion, value = _columns(ratings, "submission", "slot", number, "value")
    if not len(sent):
        return []
    by, slot = _find(counted, sent), _find(slot_id, on)
    kept = np.flatnonzero((by >= 0) & (slot >= 0) & (criterion >= 0))
    rater, item = rater[by], slot * len(names) + criterion
    kept = kept[np.lexsort((rater[kept], item[kept]))]
    alike = item[kept[:-1]] == item[kept[1:]]
    a, b = kept[:-1][alike], kept[1:][alike]
    keys = np.array(
        [wording[slot[a]], criterion[a], repeat[slot[a]], rater[a], rater[b], value[a], value[b]]
    )
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
    asked, weights, tallies = asked_by_wording(test), weight[slot[a]], []
    ids_a, ids_b, weights = (column[order].tolist() for column in (sent[a], sent[b], weights))
    for start, end in pairwise([0, *starts.tolist(), len(order)]) if len(order) else ():
        asking, n, again, first, second, x, y = keys[:, order[start]].tolist()
        ids, counts = (ids_a[start:end], ids_b[start:end]), (end - start, sum(weights[start:end]))
        tallies.append(
            Tally(asked[asking], names[n], bool(again), (first, second), (x, y), *counts, ids)
        )
    return tallies


def distinct_cells(tallies: Iterable[Tally]) -> Cells:
    cells: Cells = Counter()
    for tally in tallies:
        cells[tally.cell] += 0 if tally.is_repeat else tally.answers
    return cells


def table_of(cells: Cells, criterion: Criterion) -> list[list[int]]:
    values = criterion.values
    return [[cells[first, second] for second in values] for first in values]
