"""The bytes that deleted rows leave in SQLite's files.

`secure_delete` zeroes a row where it lies, but not its older versions in the write-ahead log, nor
the copies left when rows moved between pages. Only a checkpoint and a VACUUM remove those.
"""

import logging
import time
import uuid
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction

_log = logging.getLogger(__name__)
_SMALL_BYTES = 32 * 1024 * 1024  # rewriting this much keeps writers waiting about half a second
_QUIET_SECONDS = 45
_PATIENCE_MILLISECONDS = 500  # writers wait while a checkpoint waits for readers


def _reminders() -> Path:
    return Path(settings.DATA_DIR, "remnants")


def note_remnants() -> None:
    """Call it once someone's data is deleted: in that transaction, or after it."""
    if connection.vendor == "sqlite":
        _reminders().mkdir(exist_ok=True)
        (_reminders() / uuid.uuid4().hex).touch()  # outlasts a crash, or a reader in the way
        transaction.on_commit(clear_remnants)


def clear_remnants(*, however_large: bool = False) -> None:
    """Also a chore. A large database is rewritten only once nobody has written for a while."""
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
