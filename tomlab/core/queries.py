"""Queries of every save or page of results. Writing their SQL costs more than running it."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import JSONField, Model, QuerySet

_Model = TypeVar("_Model", bound=Model)
_Key = int | str | UUID
_ANY_ID = 2**31 - 1000  # within an integer column, or Django would know that nothing matches


def written_once(query: Callable[..., QuerySet]) -> Callable[..., list[tuple[Any, ...]]]:
    """For a query by ids, UUIDs or slugs. Each set of keyword arguments has SQL of its own.

    Rows come unconverted: JSON as text, true perhaps as 1. The functions below convert them.
    """

    @lru_cache(200)
    def written(
        vendor: str, kinds: tuple[type, ...], **fixed: object
    ) -> tuple[str, list[tuple[Any, Any]]]:
        marks = [UUID(int=n) if kind is UUID else kind(n) for n, kind in enumerate(kinds, _ANY_ID)]
        sql, values = query(*marks, **fixed).query.sql_with_params()
        places = {mark: place for place, mark in enumerate(_as_stored(marks))}
        return sql, [(places.get(value), value) for value in values]

    def rows(*keys: _Key, **fixed: object) -> list[tuple[Any, ...]]:
        sql, values = written(connection.vendor, tuple(map(type, keys)), **fixed)
        given = _as_stored(keys)
        with connection.cursor() as cursor:
            cursor.execute(sql, [value if at is None else given[at] for at, value in values])
            return list(cursor.fetchall())

    return rows


def instances_in(row: Iterable[Any], *models: type[Model]) -> list[Any]:
    """From a row of `select_related`, which has each one's columns in turn. They are not linked."""
    cells, found = iter(row), []
    for model in models:
        fields = {field.attname: field for field in model._meta.concrete_fields}
        values = [_converted(next(cells), field) for field in fields.values()]
        found.append(model.from_db(DEFAULT_DB_ALIAS, list(fields), values))
    return found


def part_in(cells: Iterator[Any], model: type[_Model], names: Sequence[str]) -> _Model:
    """From a row's next cells, which hold these fields. Its other fields have their defaults."""
    return model(**{name: _converted(next(cells), model._meta.get_field(name)) for name in names})


def save_fields(instance: Model, *names: str) -> None:
    """Like `save(update_fields=names)`, in a fifth of the time."""
    fields: list[Any] = [instance._meta.get_field(name) for name in names]
    database = connections[DEFAULT_DB_ALIAS]
    table, *columns = map(
        database.ops.quote_name, [instance._meta.db_table, *(field.column for field in fields)]
    )
    values = [f.get_db_prep_save(getattr(instance, f.attname), database) for f in fields]
    with database.cursor() as cursor:
        changes = ", ".join(f"{column} = %s" for column in columns)
        cursor.execute(f"UPDATE {table} SET {changes} WHERE id = %s", [*values, instance.pk])


def _as_stored(keys: Sequence[_Key]) -> list[Any]:
    is_native = connection.features.has_native_uuid_field
    return [key.hex if isinstance(key, UUID) and not is_native else key for key in keys]


def _converted(value: Any, field: Any) -> Any:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if value is None:
        return None
    return json.loads(value) if isinstance(field, JSONField) else field.to_python(value)
