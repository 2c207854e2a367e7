"""What SQLite and PostgreSQL do differently, and the bytes that deleted rows leave behind.

`secure_delete` zeroes a row where it lies, but not its older versions in the write-ahead log, nor
the copies left when rows moved between pages. Only a checkpoint and a VACUUM remove those.
"""

import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import (
    DEFAULT_DB_ALIAS,
    DatabaseError,
    OperationalError,
    connection,
    connections,
    transaction,
)
from django.db.models import Model
from django.db.utils import ConnectionHandler

from tomlab.errors import ConflictError

_log = logging.getLogger(__name__)
_SMALL_BYTES = 16 * 1024 * 1024  # rewriting this much keeps writers waiting a quarter of a second
_QUIET_SECONDS = 45
_PATIENCE_MILLISECONDS = 100  # writers wait while a checkpoint waits for readers


def _ask(statement: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"


@contextmanager
def snapshot() -> Iterator[None]:
    """All reading inside sees the database at one moment, and keeps no writer waiting."""
    if connection.in_atomic_block:
        yield
    elif _is_sqlite():
        _ask("BEGIN DEFERRED")  # atomic() would take the lock for writing
        try:
            yield
        finally:
            _ask("ROLLBACK")
    else:
        own = tuple(f"{app.label}_" for app in apps.get_app_configs())
        tables = [name for name in connection.introspection.table_names() if name.startswith(own)]
        with transaction.atomic():
            _ask("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            # Before any query: a table that an upgrade or a restore rewrote later would seem empty.
            if names := ", ".join(map(connection.ops.quote_name, tables)):
                _ask(f"LOCK TABLE {names} IN ACCESS SHARE MODE")
            yield


@contextmanager
def using(database: dict[str, Any]) -> Iterator[None]:
    """Make another database this thread's default, so that a migration can reach no other."""
    usual = connections[DEFAULT_DB_ALIAS]
    other = ConnectionHandler({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = other
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = usual
        other.close()


@contextmanager
def alone() -> Iterator[None]:
    """Refuse if another program has the database open, as every server and worker has."""
    try:
        if _is_shared():
            raise ConflictError(
                "Another program is using tomlab's database. Stop the server and its workers, "
                "then try again. Nothing was changed."
            )
        yield
    finally:
        connection.close()  # which ends SQLite's exclusive mode


def _is_shared() -> bool:
    if not _is_sqlite():
        others = (
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
            "AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
        )
        # The server takes a moment to notice that a program has left.
        return all(_ask(others) and _ask("SELECT pg_sleep(0.2)") for _ in range(5))
    try:
        for statement in ("PRAGMA busy_timeout=1000", "PRAGMA locking_mode=EXCLUSIVE"):
            _ask(statement)
        _ask("BEGIN EXCLUSIVE")
        _ask("COMMIT")
    except DatabaseError as error:
        # Nobody can be using a file that is too damaged to open.
        return isinstance(error, OperationalError) and "locked" in str(error)
    return False


def empty(models: Sequence[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    for statement in connection.ops.sql_flush(no_style(), tables):
        _ask(statement)


def _sequence(model: type[Model]) -> str:
    table = connection.ops.quote_name(model._meta.db_table)
    return str(_ask("SELECT pg_get_serial_sequence(%s, %s)", table, model._meta.pk.column)[0])


def last_id(model: type[Model]) -> int:
    """The highest id ever given out, even if its row is gone."""
    if not model._meta.auto_field:
        return 0
    if _is_sqlite():
        found = _ask("SELECT seq FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
    else:
        found = _ask("SELECT pg_sequence_last_value(%s::regclass)", _sequence(model))
    return int(found[0] or 0) if found else 0


def continue_ids_after(model: type[Model], last: int) -> None:
    if not model._meta.auto_field:
        return
    last = max(last, model._base_manager.order_by("-pk").values_list("pk", flat=True).first() or 0)
    if _is_sqlite():
        _ask("DELETE FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
        _ask("INSERT INTO sqlite_sequence VALUES (%s, %s)", model._meta.db_table, last)
    else:
        _ask("SELECT setval(%s, %s, %s)", _sequence(model), max(last, 1), last > 0)


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Ids in rising order that no other writer will get."""
    if not count:
        return []
    if not _is_sqlite():
        drawn = "SELECT nextval(%s) FROM generate_series(1, %s::bigint)"
        return sorted(_ask(drawn, _sequence(model), count))
    with transaction.atomic(savepoint=False):
        if last := last_id(model):
            raised = "UPDATE sqlite_sequence SET seq = %s WHERE name = %s"
            _ask(raised, last + count, model._meta.db_table)
        else:
            continue_ids_after(model, count)
    return range(last + 1, last + count + 1)


def _reminders() -> Path:
    return Path(settings.DATA_DIR, "remnants")


def note_remnants() -> None:
    """Call it once someone's data is deleted: in that transaction, or after it."""
    if connection.vendor == "sqlite":
        _reminders().mkdir(exist_ok=True)
        (_reminders() / uuid.uuid4().hex).touch()  # outlasts a crash, or a reader in the way
        transaction.on_commit(clear_remnants)


def clear_remnants(*, however_large: bool = False) -> None:
    """Also upkeep. A large database is rewritten only once nobody has written for a while."""
    due = list(_reminders().glob("*"))
    if not due or connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    try:
        may_rewrite = however_large or _keeps_nobody_waiting()
        if _empty_the_log() and may_rewrite:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM")
            if _empty_the_log():
                for reminder in due:
                    reminder.unlink(missing_ok=True)
    except (DatabaseError, OSError) as error:
        _log.warning("Erased data stays in the database's file until the next try: %s", error)


def _keeps_nobody_waiting() -> bool:
    file = Path(connection.settings_dict["NAME"])
    if file.stat().st_size <= _SMALL_BYTES:
        return True
    log = Path(f"{file}-wal")
    return not log.exists() or time.time() - log.stat().st_mtime > _QUIET_SECONDS


def _empty_the_log() -> bool:
    """False if a long reader, such as a backup, still needs it."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={_PATIENCE_MILLISECONDS}")
        try:
            is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    return not is_busy
