"""Giving memory back to the system, which glibc does only when it is told to."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def share_one_heap() -> None:
    """Otherwise each thread keeps the most that it ever used: half as much again in all."""
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 1_000_000)
        libc.mallopt(_M_TRIM_THRESHOLD, 4_000_000)


def release_unused() -> None:
    """After long work. Figures and documents are full of cycles."""
    gc.collect()
    if libc := _glibc():
        libc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
