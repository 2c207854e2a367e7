"""Log lines that say what went wrong and where, but hold no answer, key or secret link.

An exception's message often quotes the value that caused it, so most messages are left out. The
type and the stack remain.
"""

import logging
import re
import threading
import traceback
from collections.abc import Mapping
from typing import Any

from tomlab.errors import InputError

_SECRETS = [
    (re.compile(r"/(link|take-part|p)/[^/\s]+"), r"/\1/[hidden]"),
    # Panels put their people's ids there. Tried once a word, or a long one would take minutes.
    (re.compile(r"(?<!\S)([^\s/]*+/[^\s?]*+)\?\S+"), r"\1?[hidden]"),
    (re.compile(r"://[^/\s]*@"), "://[hidden]@"),
    (re.compile(r"\b(tomlab_(?=[\w-]{40})|sk-|Bearer |ip=)[^\s'\"]+"), r"\1[hidden]"),
    (re.compile(r"(?<= with text ).*"), "[hidden]"),  # SQLite, on a cell that it cannot decode
]
# Their messages are about the machine or the code, and an administrator needs them.
_TELLING = {
    *("OperationalError", "InterfaceError", "RedisError", "SSLError", "DisallowedHost"),
    *("ImportError", "NameError", "TemplateDoesNotExist", "TemplateSyntaxError"),
}


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A copy, since other handlers get the same record.
        own = logging.makeLogRecord({**vars(record), "exc_info": None, "exc_text": None})
        own.msg, own.args = _tamed(record.msg), _tamed_arguments(record.args)
        line = super().format(own)
        if record.exc_info and (error := record.exc_info[1]):
            line += "\n" + _stack(error, record.exc_info[2])
        for pattern, replacement in _SECRETS:
            line = pattern.sub(replacement, line)
        return line


def describe(error: BaseException) -> str:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if _TELLING & {parent.__name__ for parent in kind.__mro__}:
        return f"{name}: {next(iter(str(error).splitlines()), '')}"
    if isinstance(error, OSError) and isinstance(error.strerror, str):
        return f"{name}: {error.strerror}"
    if isinstance(error, InputError) and isinstance(error.__cause__, BaseException):
        return f"{name}, from {describe(error.__cause__)}"
    return name


def _tamed(value: object) -> object:
    return describe(value) if isinstance(value, BaseException) else value


def _tamed_arguments(arguments: Any) -> Any:
    if isinstance(arguments, Mapping):
        # Celery passes a failed task's exception as text, under this name.
        return {name: "…" if name == "exc" else _tamed(value) for name, value in arguments.items()}
    return tuple(map(_tamed, arguments or ()))


def _stack(error: BaseException, frames: Any) -> str:
    parts, seen = [], set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        lines = traceback.format_tb(cause.__traceback__ or (frames if cause is error else None))
        parts.append("".join(["Traceback (most recent call last):\n", *lines, describe(cause)]))
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)
    return "\n\nWhich led to:\n\n".join(reversed(parts))


def log_failed_threads() -> None:
    """Python would print a dying thread's exception whole, past the log."""

    def log(failure: threading.ExceptHookArgs) -> None:
        if not isinstance(failure.exc_value, SystemExit):
            name = failure.thread.name if failure.thread else "?"
            logging.getLogger(__name__).error("Thread %s failed.", name, exc_info=failure.exc_value)

    threading.excepthook = log


def configuration(level: str, *, is_debugging: bool = False) -> dict[str, Any]:
    line = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    formatter = {"()": logging.Formatter if is_debugging else Discreet, "fmt": line}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": formatter},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
        # Libraries stay at WARNING: below it, they log addresses, requests and replies.
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {
            **{package: {"level": level.upper()} for package in ("tomlab", "runs", "scoring")},
            "django": {"handlers": [], "level": "ERROR"},
            "waitress.queue": {"level": "ERROR"},
            "gunicorn.error": {"handlers": [], "level": "INFO", "propagate": True},
            # It has addresses and whole links. tomlab.web.middleware logs requests without them.
            "gunicorn.access": {"handlers": [], "level": "ERROR", "propagate": False},
        },
    }
