"""Writing many rows without keeping other writers waiting."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model

_Item = TypeVar("_Item")
_PAUSE_SECONDS = 0.02
_VALUES_PER_STATEMENT = 999  # what every build of SQLite allows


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
    start = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES "
    marks = f"({', '.join(['%s'] * len(fields))})"
    # Not `executemany`: it takes twice as long, and waits for the interpreter after every row.
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        for batch in batches(list(rows), _VALUES_PER_STATEMENT // len(fields)):
            values: list[Any] = list(chain.from_iterable(batch))
            cursor.execute(start + ", ".join([marks] * len(batch)), values)
