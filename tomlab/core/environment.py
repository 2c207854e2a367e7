"""An installation's settings from the environment, and its data folder."""

import math
import os
import secrets
import zoneinfo
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from filelock import FileLock
from platformdirs import user_data_path

from tomlab.core.files import atomic_write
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


def data_dir() -> Path:
    chosen = os.environ.get("TOMLAB_DATA_DIR")
    folder = Path(chosen).expanduser().resolve() if chosen else user_data_path("tomlab", False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from error
    return folder


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    path = folder / "secret-key"
    try:
        if _is_empty(path):
            with FileLock(folder / "secret-key.lock"):
                if _is_empty(path):
                    with atomic_write(path, private=True) as file:
                        file.write(secrets.token_urlsafe(50).encode())
        return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error) from error


def _is_empty(path: Path) -> bool:
    return not path.exists() or not path.read_text().strip()


def _unusable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"tomlab cannot keep its data in {folder}: {error.strerror}. "
        "Set TOMLAB_DATA_DIR to a folder that you may write to."
    )
