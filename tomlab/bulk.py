"""Writing many rows without keeping other writers waiting."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from django.db import connection, transaction
from django.db.models import Model

_Item = TypeVar("_Item")
_PAUSE_SECONDS = 0.02


def batches(items: Iterable[_Item], size: int = 500) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def let_others_write() -> None:
    """Call between a bulk job's transactions. SQLite's waiting writers poll; they do not queue."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE_SECONDS)


def insert_rows(
    model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Like `bulk_create`, but several times as fast: no instances, defaults or returned ids.

    Values go to the database as they are, so they must be text, numbers, booleans or None.
    """
    quote = connection.ops.quote_name
    columns = {field.name: field.column for field in model._meta.fields}
    names = ", ".join(quote(str(columns[name])) for name in fields)
    marks = ", ".join(["%s"] * len(fields))
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})"
        cursor.executemany(statement, list(rows))  # type: ignore[arg-type]
