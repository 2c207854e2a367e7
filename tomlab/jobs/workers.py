"""Running a Celery worker and the sweeper in threads of this process."""

import itertools
import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from tomlab.jobs.chores import do_chores
from tomlab.jobs.control import sweep
from tomlab.jobs.working import shutting_down

_log = logging.getLogger(__name__)
_SWEEP_SECONDS = 3
_SWEEPS_PER_REMINDER = 5
_SWEEPS_PER_CHORES = 20
JOBS_AT_ONCE = 8


def start_worker(jobs_at_once: int = JOBS_AT_ONCE) -> None:
    """Jobs mostly wait for a network, so threads will do; heavy ones start their own process."""
    from tomlab.celery import app

    worker = app.WorkController(
        pool_cls="threads",
        concurrency=jobs_at_once,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    threading.Thread(target=worker.start, name="worker", daemon=True).start()


def start_sweeper(chores: Callable[[], None] = do_chores) -> None:
    threading.Thread(target=_keep_sweeping, args=[chores], name="sweeper", daemon=True).start()


def _keep_sweeping(chores: Callable[[], None]) -> None:
    woken: list[int] = []
    for turn in itertools.count():
        if shutting_down.is_set():
            return
        try:
            # While all workers are busy or away, a message every sweep would only fill the queue.
            woken = sweep(spare=woken if turn % _SWEEPS_PER_REMINDER else ())
        except Exception as error:  # whatever it is, the sweeper must outlive it
            _log.warning("Could not look for waiting jobs: %s", error)
            connection.close()
        if turn % _SWEEPS_PER_CHORES == 0:
            chores()
        shutting_down.wait(_SWEEP_SECONDS)


def wind_down(seconds: float = 3) -> None:
    """Give running jobs a moment to store what they have and hand back their leases."""
    shutting_down.set()
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name.startswith("lease-"):
            thread.join(max(0, deadline - time.monotonic()))
