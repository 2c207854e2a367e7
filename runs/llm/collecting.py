"""The job that collects one run. It finds what is due in the database, so it can be run again."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from django.db import OperationalError, connection, transaction

from runs.llm import sittings
from runs.llm.asking import Errand, Outcome
from runs.llm.configuring import RunSettings
from runs.llm.connections import endpoint_of, endpoint_of_command
from runs.llm.dispatching import Dispatcher
from runs.llm.faults import Fault
from runs.llm.models import Collection
from runs.llm.pacing import OverCap
from runs.llm.prompts import Item
from runs.llm.storing import store_outcomes, turn_to_write
from runs.llm.transport import Endpoint
from runs.responses import Response
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.jobs.working import Lease, PauseJob, shutting_down

_log = logging.getLogger(__name__)
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # for calls in flight when the process is ending
_RATE_SECONDS = 30
_STORED_AT_ONCE = 400
_MOST_STORING_FAILURES = 20
MOST_FAILURES_IN_A_ROW = 20


def collect(lease: Lease) -> None:
    collection = Collection.objects.select_related("run").filter(run__job=lease.job).first()
    if not collection:  # the run was deleted
        return
    run = collection.run
    settings = RunSettings.model_validate(run.settings)
    endpoint = _endpoint(collection, settings, lease.job)
    items = sittings.items_of(run)
    _lay_out(lease, collection, items)
    errands = sittings.due_errands(run, items, settings.asking)
    _Collector(lease, collection, settings, endpoint).work_through(errands)
    with transaction.atomic():
        if lease.state() == Job.State.CANCELLED:
            sittings.end_all(run)


def _lay_out(lease: Lease, collection: Collection, items: dict[str, list[Item]]) -> None:
    run, repetitions = collection.run, collection.repetitions
    while items and not lease.should_stop():
        with turn_to_write(), transaction.atomic():
            if not lease.is_held() or not sittings.lay_out(run, items, repetitions, 2000):
                return


def _endpoint(collection: Collection, settings: RunSettings, job: Job) -> Endpoint:
    try:
        if collection.connection:
            endpoint = endpoint_of(collection.connection)
        elif job.is_attended:
            endpoint = endpoint_of_command(settings.address)
        else:
            raise PauseJob(f'The connection "{settings.connection}" has been removed.')
    except InputError as error:
        raise PauseJob(str(error)) from None
    if collection.concurrency and endpoint.kind != "local":
        return replace(endpoint, concurrency=collection.concurrency)
    return endpoint


class _Collector:
    """Keeps the dispatcher supplied, and is the one writer of what comes back."""

    def __init__(
        self, lease: Lease, collection: Collection, settings: RunSettings, endpoint: Endpoint
    ) -> None:
        self._lease = lease
        self._collection = collection
        self._endpoint = endpoint
        responses = Response.objects.filter(sitting__run=collection.run)
        self._done = responses.exclude(status=Response.Status.MISSING).count()
        self._history: deque[tuple[float, int]] = deque()
        self._waiting: list[Outcome] = []
        self._failures_in_a_row = self._storing_failures = 0
        self._last_failure = ""
        self._is_dismissed = False
        self._dispatcher = Dispatcher(settings, endpoint)

    def work_through(self, errands: Iterator[Errand]) -> None:
        try:
            self._feed(errands)
            self._let_calls_land()
        finally:
            self._dispatcher.close()
            self._store()
            while self._waiting:
                self._store()
        self._explain_halt()

    def _feed(self, errands: Iterator[Errand]) -> None:
        supply = 4 * self._endpoint.concurrency + 100
        self._share_cap()
        while not self._must_halt():
            if not self._waiting:  # ask for nothing more while answers cannot be stored
                unfinished = self._dispatcher.unfinished
                due = list(islice(errands, supply - unfinished))
                if not due and not unfinished:
                    return
                self._dispatcher.give(due)
            time.sleep(_TICK_SECONDS)
            self._store()

    def _must_halt(self) -> bool:
        is_failing = self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW
        is_stopped = self._lease.should_stop() or self._is_dismissed
        return is_stopped or is_failing or self._dispatcher.obstacle is not None

    def _let_calls_land(self) -> None:
        """Calls in flight are paid for: wait for them, unless the run or the process is ending."""
        self._dispatcher.halt()
        grace = _GRACE_SECONDS
        while self._dispatcher.pacer.in_flight and grace > 0 and not self._is_dismissed:
            if self._lease.state() in (Job.State.CANCELLED, None):
                return
            if isinstance(self._dispatcher.obstacle, Fault):
                self._lease.pause(str(self._dispatcher.obstacle))  # the lead need not wait
            time.sleep(_TICK_SECONDS)
            grace -= _TICK_SECONDS if shutting_down.is_set() else 0
            self._store()

    def _store(self) -> None:
        self._dispatcher.take_into(self._waiting)
        try:
            while batch := self._waiting[:_STORED_AT_ONCE]:
                self._store_batch(batch)
                del self._waiting[: len(batch)]
        except OperationalError as error:
            self._storing_failures += 1
            if self._storing_failures >= _MOST_STORING_FAILURES:
                raise
            _log.warning("Could not store answers (%s); trying again.", error)
            connection.close()
            time.sleep(1)

    def _store_batch(self, outcomes: list[Outcome]) -> None:
        with turn_to_write(), transaction.atomic():
            self._is_dismissed = self._lease.state() is None or not self._share_cap()
            if self._is_dismissed:
                return
            done = self._done + store_outcomes(
                self._collection.pk, self._endpoint.address, outcomes
            )
            self._lease.report(done, rate=self._rate(done), at_once=self._dispatcher.pacer.limit)
        self._done, self._storing_failures = done, 0
        for outcome in outcomes:
            if outcome.reply:
                self._failures_in_a_row = 0
            elif outcome.attempts:
                self._failures_in_a_row += 1
                self._last_failure = outcome.failure

    def _share_cap(self) -> bool:
        """Allow what the grid's other runs leave of its cap. Say whether this run still exists."""
        grid = Collection.objects.filter(grid=self._collection.grid_id)
        spent = {pk: (n, cap) for pk, n, cap in grid.values_list("pk", "tokens", "grid__token_cap")}
        if self._collection.pk not in spent:
            return False
        _, cap = spent.pop(self._collection.pk)
        before = self._collection.tokens + sum(tokens for tokens, _ in spent.values())
        self._dispatcher.pacer.token_allowance = None if cap is None else cap - before
        return True

    def _rate(self, done: int) -> float | None:
        """Responses a second, of late."""
        now = time.monotonic()
        self._history.append((now, done))
        while len(self._history) > 10 and now - self._history[0][0] > _RATE_SECONDS:
            self._history.popleft()
        then, done_then = self._history[0]
        return (done - done_then) / (now - then) if now - then >= 1 else None

    def _explain_halt(self) -> None:
        obstacle = self._dispatcher.obstacle
        if isinstance(obstacle, Fault):
            raise PauseJob(str(obstacle))
        if isinstance(obstacle, OverCap):
            raise PauseJob(
                "The next call could pass the cap on tokens. Raise the cap, then resume."
            )
        if obstacle:
            raise obstacle
        is_unfinished = self._done < self._lease.job.total
        if is_unfinished and self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise PauseJob(
                f"{self._failures_in_a_row} calls in a row failed. The last: {self._last_failure}"
            )
