"""Keeping a process that runs for weeks small, and the pauses of its collector short."""

import ctypes
import gc
import platform
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import MethodType
from typing import Any, TypeVar, cast

import psutil

_Result = TypeVar("_Result")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_BLOCK, _GROWTH = 1_000_000, 1.04  # bytes, and a factor
_LONG_PAUSE, _LOOK_SECONDS = 0.04, 0.25
_MOST_BLOCKS = 700_000  # more than a report's figures and document take
_MANY_ROWS = 50_000
_QUIET_SECONDS, _QUIET_SHARE = 60, 0.02  # of a processor

_making_cycles: list[None] = []
_making_rows: list[None] = []
_reusing: list[None] = []
_has_frozen = threading.Event()


def share_one_heap() -> None:
    """Otherwise each thread keeps the most that it ever used: half as much again in all."""
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)
        _give_back_from(_BLOCK)


@contextmanager
def reusing_large_blocks() -> Iterator[None]:
    """Around work on large arrays, which takes twice as long on new pages for each."""
    _reusing.append(None)
    _give_back_from(8 * _BLOCK)
    try:
        yield
    finally:
        _reusing.pop()
        if not _reusing:
            _give_back_from(_BLOCK)


def _give_back_from(size: int) -> None:
    if libc := _glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, size)
        libc.mallopt(_M_TRIM_THRESHOLD, 4 * size)


def keep_pauses_short() -> None:
    """Once all is loaded. Nobody is served while the collector walks a large study's rows.

    So whatever a long walk finds alive is left out of later ones. It is still freed when its last
    reference goes; only cycles among it wait for a quiet minute.
    """
    _begin_afresh()
    gc.set_threshold(4_000, 10, 2)  # often, since figures and requests leave cycles behind
    gc.callbacks.append(collector := _Collector())
    threading.Thread(target=collector.tidy_up, name="collector", daemon=True).start()


@contextmanager
def making_cycles() -> Iterator[None]:
    """Around figures and documents, which would stay until that quiet minute."""
    _making_cycles.append(None)
    try:
        yield
    finally:
        _making_cycles.pop()


@contextmanager
def making_rows() -> Iterator[None]:
    """Around a large file's rows. They make no cycles, yet the collector would walk each thrice."""
    _making_rows.append(None)
    gc.disable()
    try:
        yield
    finally:
        _making_rows.pop()
        if gc.get_count()[0] > _MANY_ROWS:
            _freeze()
        if not _making_rows:
            gc.enable()


def empty_in_steps(*holders: list[Any] | dict[Any, Any]) -> None:
    """A large round's drafts take a quarter of a second to free, in which no other thread runs."""
    for holder in holders:
        while holder:
            _ = holder.popitem() if isinstance(holder, dict) else holder.pop()


def release_unused() -> None:
    """After long work. glibc keeps what is freed."""
    gc.collect()
    if libc := _glibc():
        libc.malloc_trim(0)


def remembering(method: Callable[..., _Result]) -> Callable[..., _Result]:
    """For its own object to keep. `cache` alone makes a cycle, which holds all of that object."""
    bound = cast(MethodType, method)
    return cache(partial(bound.__func__, weakref.proxy(bound.__self__)))


def _freeze() -> None:
    gc.freeze()
    _has_frozen.set()


def _begin_afresh() -> None:
    _has_frozen.clear()
    gc.unfreeze()
    release_unused()
    gc.freeze()


class _Collector:
    def __init__(self) -> None:
        self._began, self._blocks = 0.0, sys.getallocatedblocks()

    def __call__(self, phase: str, details: dict[str, int]) -> None:
        if phase == "start":
            self._began = time.thread_time()
        elif details["generation"] == 2:
            self._blocks = min(self._blocks, blocks := sys.getallocatedblocks())
            is_slow = time.thread_time() - self._began > _LONG_PAUSE
            if is_slow and (not _making_cycles or blocks > self._blocks + _MOST_BLOCKS):
                _freeze()
                self._blocks = blocks

    def tidy_up(self) -> None:
        """Python collects by the number of objects, so a few that hold large arrays stay long."""
        process, least = psutil.Process(), 0
        while True:
            before = time.process_time()
            for _ in range(round(_QUIET_SECONDS / _LOOK_SECONDS)):
                time.sleep(_LOOK_SECONDS)
                if (used := process.memory_info().rss) > least * _GROWTH and not _making_rows:
                    release_unused()
                    least = process.memory_info().rss
                least = min(least, used)
            is_quiet = time.process_time() - before < _QUIET_SHARE * _QUIET_SECONDS
            if is_quiet and _has_frozen.is_set():
                _begin_afresh()


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
