"""Doing a job under a lease.

A handler may be called again after a crash, a pause or a restart, so it must find out from the
database what is left to do, and each of its writes must be safe to repeat.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from pkgutil import resolve_name

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from tomlab.core.hooks import declared
from tomlab.core.outages import outage_behind, present_outage, reaches_database
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import claimable, free_leases_of_the_dead, holding, sweep
from tomlab.jobs.models import Job

_log = logging.getLogger(__name__)
_WATCH_SECONDS = 0.5
_OUTAGE_SECONDS = 2
_RETRY_SECONDS = (1, 5, 15)

shutting_down = threading.Event()
Outcome = tuple[Job.State, str]  # with the message


class PauseJob(Exception):
    """Raised by a handler to wait for a person; the message says what to fix."""


class LeaseLost(ConflictError):
    """The job was paused or cancelled, or another worker has it now."""

    def __init__(self) -> None:
        super().__init__("This work was cut off. Look at how things stand, then try again.")


class Lease:
    """One worker's hold on a job."""

    def __init__(self, job: Job, seconds: float | None = None) -> None:
        self.job, self._seconds = job, seconds
        self._lost = threading.Event()
        self._released = threading.Event()

    def should_stop(self) -> bool:
        """True once the job is paused or cancelled, or the process is ending. Asks no database."""
        return self._lost.is_set() or shutting_down.is_set()

    def is_held(self) -> bool:
        """Ask the database. Inside a transaction, a yes holds until that transaction ends."""
        return bool(self._running().update(lease_until=_lease_end(self._seconds)))

    def state(self) -> str | None:
        """Like `is_held`, whatever the job's state: that state, or None if the lease is lost."""
        self._own().update(lease_until=_lease_end(self._seconds))
        return self._own().values_list("state", flat=True).first()

    def pause(self, message: str) -> None:
        """Show the job as paused now, though the handler has yet to tidy up."""
        self._running().update(state=Job.State.PAUSED, message=message)

    def hand_back(self) -> None:
        """Have the job wait for another worker. Its handler is told to stop, in any process."""
        self._running().update(state=Job.State.PENDING)

    def sit_out(self, seconds: float) -> bool:
        """Wait that long, and then until disk and database work. Say whether to go on."""
        connection.close()
        shutting_down.wait(seconds)
        while not self.should_stop() and present_outage():
            shutting_down.wait(_OUTAGE_SECONDS)
        return not self.should_stop()

    def report(self, done: int, total: int | None = None, **details: object) -> None:
        self.job.done = done
        self.job.total = self.job.total if total is None else total
        self.job.details.update(details)
        given = {} if total is None else {"total": total}  # someone may have added work meanwhile
        self._own().update(done=done, details=self.job.details, **given)

    def _own(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def _running(self) -> QuerySet[Job]:
        return self._own().filter(state=Job.State.RUNNING)

    def _keep(self) -> None:
        renewed = time.monotonic()
        while not self._released.wait(_WATCH_SECONDS):
            try:
                if time.monotonic() - renewed > settings.JOB_LEASE_SECONDS / 6:
                    self._own().update(lease_until=_lease_end(self._seconds))
                    renewed = time.monotonic()
                if not self._running().exists():
                    self._lost.set()
            except Error:
                _log.warning("Could not renew the lease of job %s; trying again.", self.job.pk)
                connection.close()
        connection.close()

    def _release(self, state: Job.State, message: str) -> None:
        ended_at = timezone.now() if state in (Job.State.DONE, Job.State.FAILED) else None
        try:
            self._running().update(state=state, message=message, ended_at=ended_at)
            self._own().update(lease=None, lease_until=None)
        finally:
            self._released.set()


def _lease_end(seconds: float | None = None) -> datetime:
    return timezone.now() + timedelta(seconds=seconds or settings.JOB_LEASE_SECONDS)


def call_handler(lease: Lease) -> Outcome:
    try:
        _persist(handler_of(lease.job.kind), lease)
    except LeaseLost:
        return Job.State.PENDING, ""
    except PauseJob as pause:
        return Job.State.PAUSED, str(pause)
    except InputError as error:
        return Job.State.FAILED, str(error)
    except Exception as error:
        _log.exception("Job %s (%s) failed.", lease.job.pk, lease.job.kind)
        if outage := outage_behind(error):
            return Job.State.FAILED, f"{outage.partition('.')[0]}. What was stored is safe."
        return Job.State.FAILED, (
            f"tomlab met an unexpected error ({type(error).__name__}). What was stored is safe, "
            "and you can try again. The server's log has the details."
        )
    return (Job.State.PENDING if lease.should_stop() else Job.State.DONE), ""


def work(job_id: int, call: Callable[[Lease], Outcome] = call_handler) -> bool:
    """Do a job here and now, unless another worker has it or it is over. Say whether we did."""
    waiting = claimable().filter(pk=job_id)
    if shutting_down.is_set() or not waiting.exists():
        return False
    with holding(token := uuid.uuid4()):
        if not waiting.update(state=Job.State.RUNNING, lease=token, lease_until=_lease_end()):
            return False
        job = Job.objects.select_related("study").get(pk=job_id)
        job.lease = token
        work_under(Lease(job), call)
    return True


def work_under(lease: Lease, call: Callable[[Lease], Outcome] = call_handler) -> None:
    keeper = threading.Thread(target=lease._keep, name=f"lease-{lease.job.pk}", daemon=True)
    keeper.start()
    outcome = Job.State.PENDING, ""  # what Ctrl-C leaves behind
    try:
        outcome = call(lease)
    finally:
        lease._release(*outcome)
        keeper.join()


def handler_of(kind: str) -> Callable[[Lease], None]:
    handler: Callable[[Lease], None] = resolve_name(dict(declared("job_handlers"))[kind])
    return handler


def _persist(handler: Callable[[Lease], None], lease: Lease) -> None:
    """A few tries only, however long each outage lasts: the job itself may be filling the disk."""
    for seconds in _RETRY_SECONDS:
        try:
            return handler(lease)
        except Exception as error:
            if not outage_behind(error):
                raise
            _log.warning("Job %s cannot store (%s); it waits.", lease.job.pk, error)
        if not lease.sit_out(seconds):
            return None
    return handler(lease)


def work_and_disconnect(job_id: int, call: Callable[[Lease], Outcome] = call_handler) -> None:
    """For a server's workers. A message may be from before a restore, when the id was another's."""
    try:
        is_ours = Job.objects.filter(pk=job_id, is_attended=False).exists()
        if is_ours and work(job_id, call) and not shutting_down.is_set():
            sweep()  # the job may have been resumed while we were leaving, or be followed in a lane
    finally:
        connection.close()


def work_and_wait(
    job: Job,
    on_progress: Callable[[Job], object] = lambda job: None,
    call: Callable[[Lease], Outcome] = call_handler,
) -> Job:
    """Do the job, or follow the worker that has it, until it is no longer active."""
    finished = threading.Event()

    def follow() -> None:
        while not finished.wait(_WATCH_SECONDS):
            if reaches_database() and (now := Job.objects.filter(pk=job.pk).first()):
                on_progress(now)
        connection.close()

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        while Job.objects.get(pk=job.pk).is_active:
            free_leases_of_the_dead()
            if not work(job.pk, call):
                time.sleep(_WATCH_SECONDS)
    finally:
        finished.set()
        follower.join()
    job.refresh_from_db()
    on_progress(job)
    return job
