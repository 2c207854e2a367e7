"""Parsers run in a child process, which is ended if it takes too much memory or time.

A workbook or a YAML file of a few kilobytes can ask for all of a machine's memory, and calamine
aborts its process when there is none. The parent watches, since only Linux enforces such limits.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, TypeVar

import psutil

from tomlab.errors import InputError
from tomlab.tables import limits

_T = TypeVar("_T")

_SECONDS_BETWEEN_LOOKS = 0.02
# A child that is no larger than this waits for the next file, which saves starting one.
_IDLE_BYTES = 80 * limits.MEGABYTE
# By the parent's process id, so that a forked worker never talks to another's child.
_idle: dict[int, "_Child"] = {}


def parse_in_child(parse: Callable[..., _T], content: bytes, filename: str, *more: Any) -> _T:
    """What `parse(content, filename, *more)` returns or raises."""
    child = _idle.pop(os.getpid(), None)
    if child is None or child.popen.poll() is not None:
        child = _Child()
    is_kept = False
    try:
        result: _T | Exception = child.call(parse, (content, filename, *more))
        is_kept = child.is_small() and _idle.setdefault(os.getpid(), child) is child
    finally:
        if not is_kept:
            child.stop()
    if not isinstance(result, Exception):
        return result
    try:
        raise _too_costly(filename) if isinstance(result, MemoryError) else result
    finally:
        del result  # a cycle through its traceback would keep the file in memory


def _too_costly(filename: str) -> InputError:
    return InputError(
        f"{filename} is damaged or too large: tomlab gives a file "
        f"{limits.MAX_PARSER_BYTES // limits.MEGABYTE} MB of memory and "
        f"{limits.MAX_PARSER_SECONDS} seconds. Delete any stray cells far below or to the right of "
        "the table, and save it as CSV or split it into smaller files."
    )


class _Child:
    def __init__(self) -> None:
        # Not multiprocessing, which would run the caller's script again and fails in a worker.
        self.popen = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's last words may quote the file
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self.popen.stdin and self.popen.stdout
        self.requests, self.replies = self.popen.stdin, self.popen.stdout
        # On Windows, what was started is only a launcher.
        self.process = psutil.Process(pickle.load(self.replies))

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Its result or its exception; a MemoryError if the child died or had to be ended."""
        deadline = self._seconds() + limits.MAX_PARSER_SECONDS
        with ThreadPoolExecutor(1) as thread:
            reply = thread.submit(self._exchange, (function, arguments))
            try:
                while not wait([reply], _SECONDS_BETWEEN_LOOKS).done:
                    if self._memory() > limits.MAX_PARSER_BYTES or self._seconds() > deadline:
                        break
            except psutil.NoSuchProcess:
                pass
            finally:
                if not reply.done():
                    self._end()
        return reply.result()

    def _exchange(self, request: object) -> Any:
        try:
            _send(request, self.requests)
            return pickle.load(self.replies)
        except (EOFError, OSError, MemoryError, pickle.UnpicklingError):
            self._end()
            return MemoryError()

    def is_small(self) -> bool:
        return self.popen.poll() is None and self._memory() < _IDLE_BYTES

    def _memory(self) -> int:
        return self.process.memory_info().rss

    def _seconds(self) -> float:
        """Processor time, so that a busy machine refuses nothing more."""
        times = self.process.cpu_times()
        return times.user + times.system

    def _end(self) -> None:
        self.popen.kill()
        self.popen.wait()

    def stop(self) -> None:
        self._end()
        self.replies.close()
        with suppress(OSError):  # part of a request may be left
            self.requests.close()


@atexit.register
def _stop_idle_child() -> None:
    if child := _idle.pop(os.getpid(), None):
        child.stop()


def serve(parent_id: int) -> None:
    """The child's life."""
    threading.Thread(target=_end_with, args=[psutil.Process(parent_id)], daemon=True).start()
    gc.disable()  # it would go through every row again and again
    _send(os.getpid(), sys.stdout.buffer)
    while True:
        _answer(*pickle.load(sys.stdin.buffer))


def _end_with(parent: psutil.Process) -> None:
    """A parent that is killed in mid-file leaves nobody to enforce the limits."""
    parent.wait()
    os._exit(1)


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    try:
        result = function(*arguments)
    except Exception as error:
        result = error
    _send(result, sys.stdout.buffer)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
