"""A field's value as a file spells it, which is the same for every database."""

import base64
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BinaryField, Field, JSONField, Model
from django.utils.duration import duration_iso_string

from tomlab.bulk import batches, insert_rows

_ROWS_PER_INSERT = 200


def fields_of(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.concrete_fields if not field.generated]


def columns_of(model: type[Model]) -> list[str]:
    return [field.attname for field in fields_of(model)]


def plain_type(field: Field) -> type | None:
    """The type of a field whose values need no conversion."""
    if field.is_relation:
        return plain_type(field.target_field)  # type: ignore[attr-defined]
    kind = field.get_internal_type()
    if kind.endswith(("IntegerField", "AutoField")):
        return int
    if kind in ("CharField", "TextField", "SlugField"):
        return str
    return {"BooleanField": bool, "FloatField": float}.get(kind)


def spelled(value: object) -> str:
    """A value that JSON has no type for. The field's `to_python` reads it back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID | Decimal):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def _converter(field: Field) -> Callable[[Any], Any]:
    database = connections[
        DEFAULT_DB_ALIAS
    ]  # past the proxy, which would be looked up for every cell

    def convert(value: Any) -> Any:
        if value is None and isinstance(field, JSONField) and not field.null:
            return database.ops.adapt_json_value(None, None)
        if value is not None and isinstance(field, BinaryField):
            return bytes(field.to_python(value))  # unlike a memoryview, these can be pickled
        return field.get_db_prep_save(field.to_python(value), database)

    return convert


def for_database(model: type[Model], rows: Iterable[Iterable[Any]]) -> Iterator[list[Any]]:
    special = [(at, _converter(f)) for at, f in enumerate(fields_of(model)) if not plain_type(f)]
    for row in map(list, rows):
        for at, convert in special:
            row[at] = convert(row[at])
        yield row


def insert_converted(model: type[Model], rows: list[list[Any]]) -> None:
    insert_rows(model, [field.name for field in fields_of(model)], rows)


def store_rows(model: type[Model], rows: Iterable[Iterable[Any]]) -> None:
    """Insert rows as they are, ids and times included."""
    for batch in batches(for_database(model, rows), _ROWS_PER_INSERT):
        insert_converted(model, batch)


def update_column(model: type[Model], column: str, values: Iterable[tuple[Any, int]]) -> None:
    """Each value comes with its row's id. Many times as fast as `bulk_update`."""
    database = connections[DEFAULT_DB_ALIAS]
    names = (model._meta.db_table, column, str(model._meta.pk.column))
    statement = "UPDATE {} SET {} = %s WHERE {} = %s".format(*map(database.ops.quote_name, names))
    with database.cursor() as cursor:
        cursor.executemany(statement, list(values))
