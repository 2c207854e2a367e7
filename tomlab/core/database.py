"""Writing many rows, and taking SQLite's one write lock in turn."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from django.db import Error, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Aggregate, Model, TextField
from filelock import FileLock

from tomlab.core.precedence import give_way, going_first

_Item = TypeVar("_Item")
_PAUSE_SECONDS = 0.002
_FEW_ROWS = 50
_VALUES_PER_STATEMENT = 999  # what every build of SQLite allows

# The count of changes lags by a second, and a vacuum resets that of pages.
_GROWN_TABLES = """
SELECT oid::regclass::text FROM pg_class
WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
AND (pg_relation_size(oid) / current_setting('block_size')::int > 1.1 * relpages + 2
  OR pg_stat_get_mod_since_analyze(oid) > 0.1 * reltuples + 500)
"""
# Each cursor is read to its end, and the other processors are for saves.
_PLANNING = "SET cursor_tuple_fraction = 1; SET jit = off; SET max_parallel_workers_per_gather = 0"

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
_SHORT_SECONDS = 0.1
_lines: dict[str, threading.Lock] = {}  # by file
_last_in: dict[str, BaseDatabaseWrapper] = {}


class Joined(Aggregate):
    """Values as one text, with commas. So they arrive much faster than rows do."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "STRING_AGG(%(expressions)s::text, ',')"
        return self.as_sql(compiler, connection, template=template)


def batches(items: Iterable[_Item], size: int = 500) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        give_way()
        yield batch


def let_others_write() -> None:
    """Call between a bulk job's transactions. A thread that waits needs a moment to get in line."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE_SECONDS)
    give_way()


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Do it on a connection of its own while the block runs, and wait for it at the end."""

    def apart() -> None:
        try:
            with going_first(is_save=False):
                work()
        finally:
            connection.close()

    if connection.in_atomic_block:  # whose rows and lock another connection would not have
        work()
        yield
        return
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(apart)
        yield
        done.result()


def insert_rows(
    model: type[Model],
    fields: Sequence[str],
    rows: Iterable[Sequence[object]],
    same: Mapping[str, object] | None = None,
) -> None:
    """Like `bulk_create`, but several times as fast: no instances, defaults or returned ids.

    Values go to the database as they are, so they must be text, numbers, booleans or None.
    `same` has the fields in which all rows are alike.
    """
    same, rows, quote = same or {}, list(rows), connection.ops.quote_name
    columns = {field.name: field.column for field in model._meta.fields}
    names = ", ".join(quote(str(columns[name])) for name in [*same, *fields])
    table, shared = f"{quote(model._meta.db_table)} ({names})", list(same.values())
    if not rows:
        return
    with transaction.atomic(savepoint=False), connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            _insert_values(table, shared, rows)
            return
        with connection.cursor() as cursor:
            if len(rows) < _FEW_ROWS:  # COPY waits for the server three times
                marks = [f"({', '.join(['%s'] * (len(same) + len(fields)))})"] * len(rows)
                values: list[Any] = [value for row in rows for value in (*shared, *row)]
                cursor.execute(f"INSERT INTO {table} VALUES {', '.join(marks)}", values)
                return
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row([*shared, *row])


def _insert_values(table: str, shared: list[object], rows: list[Sequence[object]]) -> None:
    """Not by `executemany`, which takes twice as long, and waits for the interpreter at every row.

    The driver's own marks spare Django rewriting each; OR FAIL spares SQLite a second journal.
    """
    start = f"INSERT OR FAIL INTO {table} SELECT {'?, ' * len(shared)}* FROM (VALUES "
    marks = f"({','.join('?' * len(rows[0]))})"
    for batch in batches(rows, (_VALUES_PER_STATEMENT - len(shared)) // len(rows[0])):
        values = [*shared, *chain.from_iterable(batch)]
        connection.connection.execute(f"{start}{','.join([marks] * len(batch))})", values)


@contextmanager
def tuned_for_bulk() -> Iterator[None]:
    """Around long writes.

    As it comes, SQLite would spill a step's pages from 2 MB of cache, and copy them out of its log
    after each step. PostgreSQL would plan for the tables as they were, which can take hours.

    Leave that copying to the writer. Before SQLite 3.51.3, a connection that does it over and over
    beside a writer can damage the file.
    """
    _set_pragmas(cache_size=-20_000, wal_autocheckpoint=5000)
    try:
        yield
    finally:
        with suppress(Error):
            _set_pragmas(cache_size=-2000, wal_autocheckpoint=1000)
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute(_GROWN_TABLES)
            for (table,) in cursor.fetchall():
                cursor.execute(f"ANALYZE {table}")


def _set_pragmas(**values: object) -> None:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors:
            for name, value in values.items():
                connection.connection.execute(f"PRAGMA {name}={value}")


def set_planning(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute(_PLANNING)


def line_up_writers(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Have all writers wait in line: in each process, and then at a file that the processes share.

    Left to itself SQLite has each of them poll, ever more rarely, so that in a crowd the one who
    has waited longest is the least likely to get in, and in the end gets an error. Here only the
    first in line polls, and it need only outwait the one transaction before it.
    """
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)  # a temporary one is taken off the end


def _in_turn(execute: Callable, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    database = context["connection"]
    if database.connection.in_transaction or not sql.startswith(_WRITES):
        return execute(sql, params, many, context)
    file = str(database.settings_dict["NAME"])
    with _lines.setdefault(file, threading.Lock()), _turnstile(file):
        _watch(_last_in.get(file, database))
        _last_in[file] = database
        return execute(sql, params, many, context)


@cache
def _turnstile(file: str) -> FileLock:
    return FileLock(Path(file).with_suffix(".turn"), thread_local=False, poll_interval=0.005)


def _watch(writer: BaseDatabaseWrapper) -> None:
    """SQLite would sleep well past the end of a short transaction."""
    patience = time.monotonic() + _SHORT_SECONDS
    while writer.in_atomic_block and time.monotonic() < patience:
        time.sleep(0.001)
