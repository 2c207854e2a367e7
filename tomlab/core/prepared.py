"""Queries whose SQL is built once. For those that cost more to build than to run."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import lru_cache, wraps
from itertools import count
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection, connections
from django.db.models import QuerySet

_Row = TypeVar("_Row")
_Id = int | UUID | str
_FIRST_STAND_IN = 2_000_000_000  # no constant in a query is near it


def prepared(build: Callable[..., QuerySet[Any, _Row]]) -> Callable[..., list[_Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    Positional arguments are ids (whole numbers, UUIDs or text) or collections of them. The
    function is called with stand-ins, so it may only pass them to exact filters. Keyword arguments
    may shape the query. The rows themselves are never cached.
    """

    @lru_cache(maxsize=128)
    def compiled(
        vendor: str, shapes: tuple, **options: object
    ) -> Callable[[list[_Id]], list[_Row]]:
        numbers = count(_FIRST_STAND_IN)
        stand_ins = [_stand_in(shape, numbers) for shape in shapes]
        queryset = build(*stand_ins, **options)
        compiler = queryset.query.get_compiler(queryset.db)
        try:
            sql, template = compiler.as_sql()
        except EmptyResultSet:
            return lambda ids: []
        places: dict[object, int] = {}
        for place, one in enumerate(_flat(stand_ins)):
            places[one] = places[one.hex if isinstance(one, UUID) else one] = place

        converters = compiler.get_converters(
            [part[0] for part in compiler.select[: compiler.col_count]]
        )

        def run(ids: list[_Id]) -> list[_Row]:
            params = [_like(p, ids[places[p]]) if p in places else p for p in template]
            ready: Any = copy(compiler)
            ready.connection = connections[queryset.db]  # each thread has its own
            ready.as_sql = lambda: (sql, params)
            ready.get_converters = lambda fields: converters
            rows: Any = queryset.all()
            rows.query.get_compiler = lambda *_, **__: ready
            return list(rows)

        return run

    @wraps(build)
    def fetch(*ids: _Id | Collection[_Id], **options: object) -> list[_Row]:
        return compiled(connection.vendor, tuple(map(_shape, ids)), **options)(list(_flat(ids)))

    return fetch


def _shape(ids: _Id | Collection[_Id]) -> object:
    if isinstance(ids, str):  # or any of its subclasses
        return str
    return type(ids) if isinstance(ids, _Id) else tuple(map(type, ids))


def _stand_in(shape: object, numbers: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return [_stand_in(kind, numbers) for kind in shape]
    number = next(numbers)
    return UUID(int=number) if shape is UUID else f"#{number}" if shape is str else number


def _flat(arguments: Collection[_Id | Collection[_Id]]) -> Iterator[_Id]:
    for ids in arguments:
        yield from [ids] if isinstance(ids, _Id) else ids


def _like(stand_in: object, value: _Id) -> object:
    """SQLite takes a UUID as text."""
    return value.hex if isinstance(value, UUID) and isinstance(stand_in, str) else value
