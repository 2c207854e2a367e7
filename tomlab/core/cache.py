"""Results that this process keeps while the rows behind them stay as they are.

A result has parts, and each part a version, which the caller reads from those rows every time. So
no writer has to say that it changed something, and other processes' changes are seen as well.
Django's own cache would unpickle a whole test for each page.
"""

import threading
from collections.abc import Callable, Hashable, Mapping, Sized
from itertools import count
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

from django.db import connection

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")
_Value = TypeVar("_Value", bound=Sized)

MOST_ROWS = 1_500_000  # in all parts together; a study of 200,000 responses takes half


class _Entry(NamedTuple):
    parts: dict[Any, tuple[object, Any]]  # each with its version
    rows: int


class _Turn:
    """Has those who need the same result wait for it, rather than all compute it."""

    def __init__(self) -> None:
        self.lock, self.began = threading.RLock(), 0
        self.result: object = None


_entries: dict[Hashable, _Entry] = {}  # the least recently used first
_lock = threading.Lock()
_turns: WeakValueDictionary[Hashable, _Turn] = WeakValueDictionary()  # while somebody has one
_clock = count(1)


def cached_parts(
    name: Hashable,
    versions: Mapping[_Key, object],
    compute: Callable[[list[_Key]], Mapping[_Key, _Value]],
    *,
    keep: Callable[[_Value], bool] = lambda part: True,
    is_whole: bool = True,
) -> dict[_Key, _Value]:
    """A part for each version. `compute` makes those that are new or changed, unless they
    have gone meanwhile. Parts without a version are dropped, if these are the whole.

    Read the versions first: what changes meanwhile is then computed again, which does no harm.
    Threads share the parts, so nobody may change one.
    """
    turn = _turn(name)
    with turn.lock:
        known = _entries.get(name, _Entry({}, 0)).parts
        parts = {
            key: part
            for key, part in known.items()
            if (part[0] == versions[key] if key in versions else not is_whole)
        }
        changed = [key for key in versions if key not in parts]
        fresh = compute(changed) if changed else {}
        fresh = {key: fresh[key] for key in changed if key in fresh}
        known_now = {key: part for key, (_, part) in parts.items()} | fresh
        found = {key: known_now[key] for key in versions if key in known_now}
        if not may_be_rolled_back():
            parts.update((key, (versions[key], part)) for key, part in fresh.items() if keep(part))
            _store(name, _Entry(parts, 1 + sum(len(part) for _, part in parts.values())))
    return found


def cached(name: Hashable, version: object, compute: Callable[[], _Value]) -> _Value:
    """A result of one part."""
    return cached_parts(name, {0: version}, lambda due: {key: compute() for key in due})[0]


def kept_parts(name: Hashable) -> dict[Any, Any]:
    """Whatever `cached_parts` holds just now. It may be out of date."""
    return {key: part for key, (_, part) in _entries.get(name, _Entry({}, 0)).parts.items()}


def as_read(name: Hashable, read: Callable[[], _Result]) -> _Result:
    """What `read` makes of its queries, for as long as they give the same rows.

    Running their SQL again costs a fraction of writing it and building the objects. The result
    must follow from `name` and those rows alone, and nobody may change it or load more into it.
    """
    if entry := _entries.get(name):
        seen, result = entry.parts[0]
        if all(_rows(sql, values) == rows for sql, values, rows in cast(list, seen)):
            _store(name, entry)
            return cast(_Result, result)
    if may_be_rolled_back():
        return read()
    queries: list[tuple[str, Any, list]] = []

    def noting(execute: Callable, sql: str, values: Any, many: bool, context: dict) -> Any:
        execute(sql, values, many, context)
        queries.append((sql, values, context["cursor"].fetchall()))
        return execute(sql, values, many, context)

    with connection.execute_wrapper(noting):
        result = read()
    _store(name, _Entry({0: (queries, result)}, 1 + sum(len(rows) for _, _, rows in queries)))
    return result


def _rows(sql: str, values: Any) -> list:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def may_be_rolled_back() -> bool:
    """SQLite would give the same ids to other rows, which could then pass for these."""
    return connection.in_atomic_block


def forget_all() -> None:
    with _lock:
        _entries.clear()


def at_once(name: Hashable, compute: Callable[[], _Result]) -> _Result:
    """Callers who come together, as for a page's figures, share a result that none of them
    can be newer than."""
    asked, turn = next(_clock), _turn(name)
    with turn.lock:
        if turn.began < asked:
            began = next(_clock)
            turn.result, turn.began = compute(), began
        return cast(_Result, turn.result)


def _turn(name: Hashable) -> _Turn:
    if may_be_rolled_back():  # it may hold the database's lock, and so must not wait
        return _Turn()
    with _lock:
        return _turns.setdefault(name, _Turn())


def _store(name: Hashable, entry: _Entry) -> None:
    with _lock:
        _entries.pop(name, None)
        if entry.rows <= MOST_ROWS:
            _entries[name] = entry
        while sum(one.rows for one in _entries.values()) > MOST_ROWS:
            del _entries[next(iter(_entries))]
