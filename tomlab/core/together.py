"""Reading for many tests, or studies, in the queries that one of them takes.

A rule is written for one test, and gets its rows from the readers that are made here. A page that
lists tests passes them through `together`: the first to need some rows then reads those of all.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from django.db.models import F, Model, QuerySet

from tomlab.core.prepared import prepared

_Owner = TypeVar("_Owner", bound=Model)
_Found = TypeVar("_Found")
_Row = TypeVar("_Row")
_More = ParamSpec("_More")


class _Group(NamedTuple):
    owners: tuple[Any, ...]
    found: dict[Hashable, Any]


def together(owners: Iterable[_Owner]) -> list[_Owner]:
    """Copies that share and keep what readers find. They see no later write, so only read."""
    group = _Group(tuple(owners), {})
    copies = [copy(owner) for owner in group.owners]
    for one in copies:
        vars(one)["_group"] = group
    return copies


def remembering(owner: _Owner) -> _Owner:
    """For work that asks for the same rows many times over: they are read once."""
    return owner if "_group" in vars(owner) else together([owner])[0]


def _group_of(owner: Model) -> _Group:
    return vars(owner).get("_group") or _Group((owner,), {})


def is_alone(owner: Model) -> bool:
    return len(_group_of(owner).owners) == 1


def shared(
    owner: Model, read: Callable[_More, _Found], /, *more: _More.args, **named: _More.kwargs
) -> _Found:
    """Call `read` once for all that are together with the owner. Its arguments must be hashable."""
    found, key = _group_of(owner).found, (read, more, *named.items())
    if key not in found:
        found[key] = read(*more, **named)
    result: _Found = found[key]
    return result


def for_all(
    read: Callable[Concatenate[Sequence[_Owner], _More], _Found],
) -> Callable[Concatenate[_Owner, _More], _Found]:
    """Turn a function of several owners into one of any of them, with the same result for each."""

    @wraps(read)
    def reader(owner: _Owner, /, *more: _More.args, **named: _More.kwargs) -> _Found:
        return shared(owner, read, _group_of(owner).owners, *more, **named)

    return reader


def rows_per(
    path: str,
) -> Callable[
    [Callable[_More, QuerySet[Any, _Row]]], Callable[Concatenate[Model, _More], Sequence[_Row]]
]:
    """Turn a function that builds a queryset into one that takes an owner and returns its rows.

    `path` leads from a row to its owner. Rows are instances or tuples. The SQL may be built only
    once, so it must depend on nothing but the function's arguments.
    """

    def decorate(
        build: Callable[_More, QuerySet[Any, _Row]],
    ) -> Callable[Concatenate[Model, _More], Sequence[_Row]]:
        @prepared
        def of_one(pk: int, *, more: Any) -> QuerySet[Any, _Row]:
            return build(*more).filter(**{path: pk})  # type: ignore[call-arg]

        @for_all
        def read(
            owners: Sequence[Model], /, *more: _More.args, **named: _More.kwargs
        ) -> Mapping[int, list[_Row]]:
            if len(owners) == 1 and not (any(more) or named):  # the usual case, and the same SQL
                return {owners[0].pk: of_one(owners[0].pk, more=more)}
            return by_owner(owners, path, build(*more, **named))

        @wraps(build)
        def reader(owner: Model, /, *more: _More.args, **named: _More.kwargs) -> Sequence[_Row]:
            return read(owner, *more, **named)[owner.pk]

        return reader

    return decorate


def stream_per(
    path: str,
) -> Callable[[Callable[[], QuerySet[Any, _Row]]], Callable[[Model], Iterable[_Row]]]:
    """As `rows_per`, but the rows of an owner that is alone are never all in memory."""

    def decorate(build: Callable[[], QuerySet[Any, _Row]]) -> Callable[[Model], Iterable[_Row]]:
        kept = rows_per(path)(build)

        @wraps(build)
        def reader(owner: Model) -> Iterable[_Row]:
            return build().filter(**{path: owner.pk}).iterator() if is_alone(owner) else kept(owner)

        return reader

    return decorate


def by_owner(
    owners: Sequence[Model], path: str, rows: QuerySet[Any, _Row]
) -> defaultdict[int, list[_Row]]:
    """The rows of each of these, by its id, in one query."""
    ids = [owner.pk for owner in owners]
    if len(ids) == 1:
        return defaultdict(list, {ids[0]: list(rows.filter(**{path: ids[0]}))})
    found: defaultdict[int, list[Any]] = defaultdict(list)
    row: Any
    for row in rows.annotate(owner_id=F(path)).filter(owner_id__in=ids):
        if isinstance(row, tuple):
            found[row[-1]].append(row[:-1])
        else:
            found[row.owner_id].append(row)
    return found
