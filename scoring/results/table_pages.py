"""A page of a table's rows. The long tables are counted in parts, and only a page's are read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from runs.models import Response, Test
from scoring.machine_raters.verdicts import standing_verdicts
from scoring.models import Assignment, Rater, Rating, Submission
from scoring.models.machines import finished_look
from scoring.results import tables
from scoring.results.snapshots import SITTING_TABLES, LiveResults, ResultsOfTest, SnapshotResults
from scoring.results.tables import QUESTION_COLUMNS, SITTING_COLUMNS, TABLES, Row
from scoring.scores.final import ScoredTest
from scoring.scores.finals import Finals
from scoring.scores.versions import shared_wordings
from scoring.second_look.ranking import doubts_of
from tomlab.core.cache import cached

_MOST_KEPT = 30_000  # rows, of a table that has to be read to be counted
_OF_A_RESPONSE = (*SITTING_COLUMNS, *QUESTION_COLUMNS)


class _Part(NamedTuple):
    """One test's rows."""

    size: int
    between: Callable[[int, int], Iterable[Row]]


class _Filters:
    def __init__(self, table: str, asked: Mapping[str, Sequence[str]]) -> None:
        self.table, self.asked = table, {column: set(given) for column, given in asked.items()}

    def passing(self, columns: Sequence[str]) -> Callable[[Row], bool]:
        """Tests these cells alone."""
        wanted = [(at, self.asked[name]) for at, name in enumerate(columns) if name in self.asked]
        return lambda cells: all(_spelled(cells[at]) in values for at, values in wanted)

    def rows(self, rows: Iterator[Row]) -> Iterator[Row]:
        return filter(self.passing(TABLES[self.table].columns), rows) if self.asked else rows

    def sittings(self, test: Test) -> list[int]:
        passes = self.passing(SITTING_COLUMNS)
        return [pk for pk, cells in tables.cells_by_sitting(test).items() if passes(cells)]

    def wordings(self, test: Test) -> set[int] | None:
        if self.asked.keys().isdisjoint(QUESTION_COLUMNS):
            return None
        passes, wordings = self.passing(QUESTION_COLUMNS), shared_wordings(test).values()
        return {one.pk for one in wordings if passes(tables.question_cells(test, one))}

    def responses(self, test: Test) -> QuerySet[Response]:
        found = Response.objects.filter(sitting__in=self.sittings(test))
        return found if (some := self.wordings(test)) is None else found.filter(wording__in=some)

    def lookup(self, column: str, field: str) -> Q:
        if column not in self.asked:
            return Q()
        # PostgreSQL refuses a null character, which no stored text has.
        return Q(**{f"{field}__in": [text for text in self.asked[column] if "\0" not in text]})


class TableRows:
    """All that a paginator needs. A filter lets through the cells that are spelled as it is."""

    def __init__(
        self, all_results: Sequence[ResultsOfTest], table: str, asked: Mapping[str, Sequence[str]]
    ) -> None:
        self._parts = [_part(results, _Filters(table, asked)) for results in all_results]

    def __len__(self) -> int:
        return sum(part.size for part in self._parts)

    def __getitem__(self, page: slice) -> list[Row]:
        start, stop, _ = page.indices(len(self))
        rows: list[Row] = []
        for size, between in self._parts:
            if max(start, 0) < min(stop, size):
                rows += between(max(start, 0), min(stop, size))
            start, stop = start - size, stop - size
        return rows


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def _part(results: ResultsOfTest, filters: _Filters) -> _Part:
    counted, columns = _COUNTED.get(filters.table, (None, ()))
    if counted and isinstance(results, LiveResults) and filters.asked.keys() <= set(columns):
        return counted(results.test, filters)
    if isinstance(results, SnapshotResults) and filters.table in SITTING_TABLES:
        return _frozen(results, filters)

    def rows() -> Iterator[Row]:
        return filters.rows(results.rows(filters.table))

    kept = list(islice(remaining := rows(), _MOST_KEPT))
    return _Part(
        len(kept) + sum(1 for _ in remaining),
        lambda start, stop: kept[start:stop] if stop <= len(kept) else islice(rows(), start, stop),
    )


def _in_groups(
    sizes: Mapping[int, int], read: Callable[[list[int]], Iterator[Row]], filters: _Filters
) -> _Part:
    """`sizes` has the number of rows of each sitting or submission, whose ids give their order."""

    def between(start: int, stop: int) -> Iterator[Row]:
        due, before, reached = [], 0, 0
        for pk in sorted(sizes):
            reached += sizes[pk]
            if reached <= start:
                before = reached
            elif sizes[pk]:
                due.append(pk)
            if reached >= stop:
                break
        return islice(filters.rows(read(due)), start - before, stop - before)

    return _Part(sum(sizes.values()), between)


def _frozen(results: SnapshotResults, filters: _Filters) -> _Part:
    """With a filter, its first page reads them all."""
    stored, table = results.stored, filters.table
    if not filters.asked:
        return _in_groups(results.sizes(table), partial(results.rows, table), filters)
    ids = list(stored.sittings.values_list("pk", flat=True))
    sizes = cached(
        ("frozen rows", stored.pk, stored.snapshot.at, table),
        (ids, filters.asked),
        lambda: {pk: sum(1 for _ in filters.rows(rows)) for pk, rows in results.by_sitting(table)},
    )
    return _in_groups(sizes, partial(results.rows, table), filters)


def _by_sitting(rows: QuerySet, sitting: str, counted: str = "pk") -> Counter[int]:
    return Counter(dict(rows.order_by().values_list(sitting).annotate(Count(counted))))


def _responses(test: Test, filters: _Filters) -> _Part:
    sizes = _by_sitting(filters.responses(test), "sitting")
    return _in_groups(sizes, partial(tables.response_rows, test), filters)


def _scores(test: Test, filters: _Filters) -> _Part:
    scored, wordings, sizes = ScoredTest(test), filters.wordings(test), {}
    names = filters.asked.get("criterion")
    for pk in scored.sittings.keys() & filters.sittings(test):
        replies = scored.sittings[pk].replies
        own = (reply.scores for reply in replies if wordings is None or reply.wording in wordings)
        sizes[pk] = sum(map(len, map(names.intersection, own) if names else own))
    return _in_groups(sizes, partial(tables.score_rows, test, scored=scored), filters)


def _ratings(test: Test, filters: _Filters) -> _Part:
    responses, criterion = filters.responses(test), filters.lookup("criterion", "criterion")
    rater = filters.lookup("rater", "counted_for__rater__label")
    # All on their slots, less the few that do not count: to ask that of each takes thrice as long.
    on_slots = responses.filter(filters.lookup("criterion", "holding__slot__ratings__criterion"))
    sizes = _by_sitting(on_slots, "sitting", "holding__slot__ratings")
    counts = Q(
        counted_for__state=Assignment.State.RATED, counted_for__rater__kind=Rater.Kind.PERSON
    )
    others = Submission.objects.filter(assignment__card__test=test).exclude(counts & rater)
    if others.exists():
        held = Rating.objects.filter(
            criterion, submission__in=others, slot__holdings__response__in=responses
        )
        sizes -= _by_sitting(held, "slot__holdings__response__sitting")
    if test.cards.exclude(response=None).exists():
        imported = tables.imported_ratings(test.cards.filter(response__in=responses)).filter(
            criterion, filters.lookup("rater", "submission__counted_for__rater__label")
        )
        sizes += _by_sitting(imported, "slot__card__response__sitting")
    if test.judges.exists():
        verdicts = standing_verdicts(test).filter(
            criterion, filters.lookup("rater", "judge__label"), response__in=responses
        )
        sizes += _by_sitting(verdicts.exclude(value=None), "response__sitting")
    return _in_groups(sizes, partial(tables.rating_rows, test), filters)


def _history(test: Test, filters: _Filters) -> _Part:
    sent = tables.submissions_of(test).filter(filters.lookup("rater", "assignment__rater__label"))
    counts = sent.order_by().values_list("pk").annotate(Count("ratings"))
    sizes = {pk: count or 1 for pk, count in counts}
    return _in_groups(sizes, partial(tables.history_rows, test), filters)


def _second_look(test: Test, filters: _Filters) -> _Part:
    if not finished_look(test):
        return _Part(0, lambda start, stop: ())
    ranking = doubts_of(test, Finals(test))
    return _Part(len(ranking), lambda *ends: tables.doubt_rows(test, ranking.between(*ends)))


# How each is counted, and the filters which that can follow. With any other, all rows are read.
_COUNTED: dict[str, tuple[Callable[[Test, _Filters], _Part], Sequence[str]]] = {
    "responses": (_responses, _OF_A_RESPONSE),
    "scores": (_scores, (*_OF_A_RESPONSE, "criterion")),
    "ratings": (_ratings, (*_OF_A_RESPONSE, "criterion", "rater")),
    "rating-history": (_history, ("rater",)),
    "second-look": (_second_look, ()),
}
