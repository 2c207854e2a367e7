"""On SQLite, the writers of one process wait in line.

Left to itself SQLite has each of them poll, ever more rarely, so that in a crowd the one who has
waited longest is the least likely to get in, and in the end gets an error. Here only the first in
line polls, and it need only outwait the one transaction before it.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
_SHORT_SECONDS = 0.1
_lines: dict[str, threading.Lock] = {}  # by file
_last_in: dict[str, BaseDatabaseWrapper] = {}


def line_up_writers(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)  # a temporary one is taken off the end


def _in_turn(execute: Callable, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    database = context["connection"]
    if database.connection.in_transaction or not sql.startswith(_WRITES):
        return execute(sql, params, many, context)
    file = str(database.settings_dict["NAME"])
    with _lines.setdefault(file, threading.Lock()):
        _watch(_last_in.get(file, database))
        _last_in[file] = database
        return execute(sql, params, many, context)


def _watch(writer: BaseDatabaseWrapper) -> None:
    """SQLite would sleep well past the end of a short transaction."""
    patience = time.monotonic() + _SHORT_SECONDS
    while writer.in_atomic_block and time.monotonic() < patience:
        time.sleep(0.001)
