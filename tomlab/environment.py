"""Reading settings from the environment. A value that cannot be used stops tomlab with a reason."""

import math
import os
import zoneinfo
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from tomlab.errors import InputError

_MAIL_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


def text(name: str, default: str = "") -> str:
    # Compose and systemd pass on a line that was left empty, which is no choice.
    return os.environ.get(name, "").strip() or default


def number(name: str, default: float, *, least: float = 0) -> float:
    try:
        value = float(text(name, str(default)))
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        raise InputError(f"{name} is {text(name)}. Give a number of at least {least:g}.")
    return value


def choice(name: str, choices: Sequence[str], default: str) -> str:
    if (value := text(name, default).lower()) not in choices:
        raise InputError(f"{name} is {text(name)}. Give one of: {', '.join(choices)}.")
    return value


def time_zone(name: str) -> str:
    if zone := text(name):
        try:
            zoneinfo.ZoneInfo(zone)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"{name} is {zone}. Give a time zone such as Europe/Berlin.") from None
    return zone or "UTC"


def public_url(name: str) -> str:
    if not (url := text(name).rstrip("/")):
        return ""
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{name} is {url}. Begin it with https:// or http://.")
    parts = urlsplit(url)
    if not parts.hostname or url != f"{parts.scheme}://{parts.netloc}":
        raise InputError(
            f"{name} is {url}. tomlab needs a host name of its own, with nothing after it, "
            "such as https://tom.example.org."
        )
    return url.lower()


def mail_server(name: str) -> dict[str, Any]:
    """The arguments of Django's SMTP backend; none if the lab sends no e-mail."""
    if not (url := text(name)):
        return {}
    try:
        parts = urlsplit(url)
        port = parts.port or _MAIL_PORTS[parts.scheme]
        is_sound = parts.scheme in _MAIL_PORTS and parts.hostname and parts.path in ("", "/")
    except (KeyError, ValueError):
        is_sound = False
    if not is_sound:  # the value is not shown: it may hold a password
        raise InputError(
            f"{name} must look like smtp://user:password@host:587, or begin with smtps:// or "
            "smtp+plain://. In the password, write / as %2F, # as %23 and ? as %3F."
        )
    return {
        "host": parts.hostname,
        "port": port,
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "use_tls": parts.scheme == "smtp",
        "use_ssl": parts.scheme == "smtps",
    }
