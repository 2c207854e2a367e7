"""Whether the things that tomlab stands on answer."""

import logging
import tempfile
from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from tomlab.labs.models import User

_log = logging.getLogger(__name__)


def _database() -> None:
    try:
        User.objects.exists()
    except Exception:
        connection.close()  # so that the next try starts afresh
        raise


def _data_folder() -> None:
    with tempfile.TemporaryFile(dir=settings.DATA_DIR, buffering=0) as file:
        file.write(b"A full disk fails here.")


def _queue() -> None:
    import redis

    patience = {"socket_connect_timeout": 2, "socket_timeout": 2}
    with redis.Redis.from_url(settings.REDIS_URL, **patience) as client:
        client.ping()


def check_health() -> dict[str, bool]:
    probes: dict[str, Callable[[], None]] = {"database": _database, "data_folder": _data_folder}
    if settings.REDIS_URL:
        probes["queue"] = _queue
    return {name: _passes(name, probe) for name, probe in probes.items()}


def _passes(name: str, probe: Callable[[], None]) -> bool:
    try:
        probe()
    except Exception as error:  # whatever it is, it is the answer
        _log.warning("The %s fails its health check: %s", name.replace("_", " "), error)
        return False
    return True


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """For monitors, which do not sign in. The reasons are in the log, not here."""
    found = check_health()
    is_well = all(found.values())
    return JsonResponse({"healthy": is_well, **found}, status=200 if is_well else 503)
