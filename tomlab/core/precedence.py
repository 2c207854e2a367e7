"""Requests that have just begun go ahead of long work in the same process.

A save gives up the interpreter at each of its queries. Behind a busy thread it would take ten
times as long, much of that with the database's lock.
"""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from django.db import connection

_Item = TypeVar("_Item")
_YOUNG, _LONGEST_WAIT, _LOOK = 0.3, 0.1, 0.001  # seconds
_LEAST_SHARE = 0.2  # of the time, which long work keeps in any crowd
_NICENESS = 5  # a third of the usual share. With less, it would hold a lock for too long.

_began: dict[int, float] = {}  # by thread, of the requests under way
_own = threading.local()
_last_save = 0.0


def take_short_turns() -> None:
    """Or a save would wait 5 ms for the interpreter after each query."""
    sys.setswitchinterval(0.0003)


@contextmanager
def going_first(*, is_save: bool) -> Iterator[None]:
    global _last_save
    now = _began[threading.get_ident()] = time.monotonic()
    if is_save:
        _last_save = now
    try:
        yield
    finally:
        _began.pop(threading.get_ident(), None)


def give_way() -> None:
    """Call it every few milliseconds of long work. With no request under way it costs nothing."""
    if not _began or (start := time.monotonic()) < getattr(_own, "until", 0):
        return
    if _began.get(threading.get_ident(), 0) > start - _YOUNG or connection.in_atomic_block:
        return
    while (now := time.monotonic()) < start + _LONGEST_WAIT and _youngest() > now - _YOUNG:
        time.sleep(0.002)
    _own.until = now + (now - start) * _LEAST_SHARE / (1 - _LEAST_SHARE)


def giving_way(items: Iterable[_Item]) -> Iterator[_Item]:
    due = 0.0
    for item in items:
        if _began and (now := time.monotonic()) > due:
            due = now + _LOOK
            give_way()
        yield item


def stand_back() -> None:
    """For a process that serves nobody, where it shares its processors with those that do."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
        # Linux shares time among sessions first, and heeds that only within each.
        if os.getsid(0) == os.getpid():
            with suppress(OSError):
                Path("/proc/self/autogroup").write_text(str(_NICENESS))


def has_anybody_saved(*, since: float) -> bool:
    return _last_save > since


def _youngest() -> float:
    return max(_began.copy().values(), default=0)
