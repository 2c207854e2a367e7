"""How long work tells a job how far it is, without knowing whether there is one."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, connection

from tomlab.jobs.leases import Lease, LeaseLost

# Hears what is being done, and how many of how many steps are over. It may raise to stop the work.
Progress = Callable[[str, int, int], None]
_REPORT_SECONDS = 0.5


def unheard(doing: str, done: int, total: int) -> None:
    pass


@contextmanager
def reporting(lease: Lease) -> Iterator[Callable[..., None]]:
    """`lease.report` from another thread, for work that streams rows. It also stops that work.

    SQLite refuses a write on a connection whose open query began before somebody else's write.
    """
    finished, latest = threading.Event(), dict[str, Any]()

    def note(done: int, total: int, **details: object) -> None:
        nonlocal latest
        if lease.should_stop():
            raise LeaseLost
        latest = {"done": done, "total": total, **details}

    def report() -> None:
        stored: dict[str, Any] = {}
        while not finished.wait(_REPORT_SECONDS):
            if (now := latest) != stored:
                with suppress(Error):  # the work itself meets any outage, and says so
                    lease.report(**now)
                    stored = now
        connection.close()

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield note
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # which closes the queries that they hold
        raise
    finally:
        finished.set()
        reporter.join()
