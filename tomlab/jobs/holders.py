"""Noticing at once that a worker on this machine has died, without waiting for its lease to end.

A worker locks a file for each lease, and the system frees that lock however the process ends.
Workers on other machines leave no file here, so their leases simply run out.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from tomlab.jobs.models import Job


def _mark(lease: uuid.UUID) -> Path:
    return Path(settings.DATA_DIR, "leases", lease.hex)


def _lock(lease: uuid.UUID) -> FileLock:
    return FileLock(_mark(lease).with_suffix(".lock"), timeout=0)


def _forget(lease: uuid.UUID) -> None:
    for path in (_mark(lease), _mark(lease).with_suffix(".lock")):
        with suppress(OSError):
            path.unlink()


@contextmanager
def holding(lease: uuid.UUID) -> Iterator[None]:
    _mark(lease).parent.mkdir(exist_ok=True)
    try:
        with _lock(lease):
            _mark(lease).touch()
            yield
    finally:
        _forget(lease)


def free_leases_of_the_dead() -> None:
    for lease in Job.objects.exclude(lease=None).values_list("lease", flat=True):
        if lease and _mark(lease).exists():
            with suppress(Timeout):
                with _lock(lease):
                    Job.objects.filter(lease=lease).update(lease=None, lease_until=None)
                _forget(lease)
