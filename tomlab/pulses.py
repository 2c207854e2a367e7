"""Signs of life from processes that answer no requests. Each is a file, touched now and then."""

import socket
import time
from pathlib import Path

from django.conf import settings

CHORES = "chores"


def of_this_host(process: str) -> str:
    # Containers share the data folder, and one worker must not vouch for another.
    return f"{process}@{socket.gethostname()}"


def _file(name: str) -> Path:
    return Path(settings.DATA_DIR, "pulses", name)


def beat(name: str) -> None:
    _file(name).parent.mkdir(exist_ok=True)
    _file(name).touch()


def is_recent(name: str, seconds: float) -> bool:
    try:
        return time.time() - _file(name).stat().st_mtime < seconds
    except FileNotFoundError:
        return False


def forget(name: str) -> None:
    _file(name).unlink(missing_ok=True)
