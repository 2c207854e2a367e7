"""The one loop that asks a model, for runs, trials and machine raters.

A `CallLoop` hands errands to a `Dispatcher`, whose thread makes many calls at once, each with its
retries. The loop's thread does all the database work, so a slow write never holds up a call, and
Ctrl-C never waits for one.
"""

import asyncio
import contextlib
import logging
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, connection, transaction

from runs.llm.asker import MOST_ATTEMPTS, Asker, CallOutcome, Errand
from runs.llm.client import Endpoint, open_transport
from runs.llm.faults import Fault
from runs.llm.pacing import Halted, OverCap, Pacer
from runs.llm.settings import RunSettings
from tomlab.core.precedence import give_way
from tomlab.jobs.leases import Lease, PauseJob, shutting_down
from tomlab.jobs.models import Job

MOST_FAILURES_IN_A_ROW = 20
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # for calls in flight when the process is ending
_RATE_SECONDS = 30
_STORED_AT_ONCE = 400
_MOST_STORING_FAILURES = 20

_log = logging.getLogger(__name__)


class CallLoop(ABC):
    """Keeps a dispatcher supplied under a job's lease, and is the one writer of what comes back."""

    most_attempts = MOST_ATTEMPTS
    failing = "failed"  # as in "20 calls in a row failed"

    def __init__(self, lease: Lease, settings: RunSettings, endpoint: Endpoint, done: int) -> None:
        self.lease, self.settings, self.endpoint = lease, settings, endpoint
        self.supply = 4 * endpoint.concurrency + 100  # errands that the dispatcher holds at most
        self.done = done
        self._history: deque[tuple[float, int]] = deque()
        self._waiting: list[CallOutcome] = []
        self._failures_in_a_row = self._storing_failures = 0
        self._last_failure = ""
        self._is_dismissed = False

    @abstractmethod
    def store(self, outcomes: Sequence[CallOutcome]) -> int:
        """Return how far they advance the job. It runs in a transaction that holds the lease."""

    def token_allowance(self) -> int | None:
        """What the loop may spend in all. Raises `ObjectDoesNotExist` if the work was deleted."""
        return None

    def failure_of(self, outcome: CallOutcome) -> str:
        """Why a call was of no use, if it was not."""
        return outcome.failure

    def work_through(self, errands: Iterator[Errand]) -> None:
        """Return when all are stored or the job should stop. Raise `PauseJob` for an obstacle."""
        self._dispatcher = Dispatcher(self.settings, self.endpoint, self.most_attempts)
        try:
            is_through = self._feed(errands)
            was_failing = self._is_failing()  # a late success must not pass the job off as done
            if not is_through:
                self.let_calls_land()
        finally:
            self._dispatcher.close()
            self._store_arrivals()
            while self._waiting:
                self._store_arrivals()
        self._explain_halt(was_failing)

    def let_calls_land(self) -> None:
        """Calls in flight are paid for: wait for them, unless the job or the process is ending."""
        self._dispatcher.halt()
        grace = _GRACE_SECONDS
        while grace > 0 and not self._is_dismissed:
            if self.lease.state() in (Job.State.CANCELLED, None):
                return
            if isinstance(self._dispatcher.obstacle, Fault):
                self.lease.pause(str(self._dispatcher.obstacle))  # the lead need not wait
            time.sleep(_TICK_SECONDS)
            if not self._dispatcher.pacer.in_flight:
                return
            if shutting_down.is_set():
                grace -= _TICK_SECONDS
            self._store_arrivals()

    def _feed(self, errands: Iterator[Errand]) -> bool:
        """Say whether all errands have ended."""
        self._heed_cap()
        while not self._must_halt():
            if not self._waiting:  # ask for nothing more while answers cannot be stored
                unfinished = self._dispatcher.unfinished
                due = list(islice(errands, self.supply - unfinished))
                if not due and not unfinished:
                    return True
                self._dispatcher.give(due)
            time.sleep(_TICK_SECONDS)
            self._store_arrivals()
        return False

    def _must_halt(self) -> bool:
        is_stopped = self.lease.should_stop() or self._is_dismissed
        return is_stopped or self._is_failing() or self._dispatcher.obstacle is not None

    def _is_failing(self) -> bool:
        return self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW

    def _heed_cap(self) -> None:
        """A cap can change while the job runs."""
        try:
            self._dispatcher.pacer.token_allowance = self.token_allowance()
        except ObjectDoesNotExist:
            self._is_dismissed = True

    def _store_arrivals(self) -> None:
        self._dispatcher.take_into(self._waiting)
        try:
            while batch := self._waiting[:_STORED_AT_ONCE]:
                self._store_batch(batch)
                del self._waiting[: len(batch)]
        except (OperationalError, InterfaceError) as error:
            self._storing_failures += 1
            if self._storing_failures >= _MOST_STORING_FAILURES:
                raise
            _log.warning("Could not store answers (%s); trying again.", error)
            self.lease.sit_out(1)  # they are paid for, and wait in memory

    def _store_batch(self, outcomes: list[CallOutcome]) -> None:
        give_way()
        with turn_to_write(), transaction.atomic():
            self._is_dismissed = self.lease.state() is None
            self._heed_cap()
            if self._is_dismissed:
                return
            done = self.done + self.store(outcomes)
            self.lease.report(done, rate=self._rate(done), at_once=self._dispatcher.pacer.limit)
        self.done, self._storing_failures = done, 0
        for outcome in outcomes:
            if not (failure := self.failure_of(outcome)):
                self._failures_in_a_row = 0
            elif outcome.attempts:
                self._failures_in_a_row += 1
                self._last_failure = failure

    def _rate(self, done: int) -> float | None:
        """The job's progress a second, of late."""
        now = time.monotonic()
        self._history.append((now, done))
        while len(self._history) > 10 and now - self._history[0][0] > _RATE_SECONDS:
            self._history.popleft()
        then, done_then = self._history[0]
        return (done - done_then) / (now - then) if now - then >= 1 else None

    def _explain_halt(self, was_failing: bool) -> None:
        obstacle = self._dispatcher.obstacle
        if isinstance(obstacle, Fault):
            raise PauseJob(str(obstacle))
        if isinstance(obstacle, OverCap):
            raise PauseJob("The next call could pass the cap on tokens. Raise the cap to go on.")
        if obstacle:
            raise obstacle
        if was_failing and self.done < self.lease.job.total:
            raise PauseJob(
                f"{MOST_FAILURES_IN_A_ROW} calls in a row {self.failing}. "
                f"The last: {self._last_failure}"
            )


class Dispatcher:
    """The thread that makes the calls. It never touches the database."""

    def __init__(self, settings: RunSettings, endpoint: Endpoint, most_attempts: int) -> None:
        self._most_attempts = most_attempts
        self.pacer = Pacer(endpoint.concurrency)
        self.obstacle: Exception | None = None  # why it halted by itself
        self._settings = settings
        self._endpoint = endpoint
        self._errands: asyncio.Queue[Errand] = asyncio.Queue()
        self._outcomes: queue.SimpleQueue[CallOutcome] = queue.SimpleQueue()
        self._given = self._ended = 0
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="calls", daemon=True)
        self._thread.start()

    @property
    def unfinished(self) -> int:
        """Errands whose outcomes are not all ready to be taken."""
        return self._given - self._ended

    def give(self, errands: Iterable[Errand]) -> None:
        for errand in errands:
            self._given += 1
            self._tell(self._errands.put_nowait, errand)

    def take_into(self, outcomes: list[CallOutcome]) -> None:
        while not self._outcomes.empty():
            outcomes.append(self._outcomes.get())

    def halt(self) -> None:
        """Let the calls in flight end, and start no others."""
        self._tell(self.pacer.halt)

    def close(self) -> None:
        """Drop the calls in flight."""
        self._tell(self._closing.set)
        self._thread.join(1)

    def _tell(self, function: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended, and `obstacle` says why
            self._loop.call_soon_threadsafe(function, *arguments)

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._serve())
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        except Exception as error:
            self.obstacle = self.obstacle or error
        finally:
            self._loop.close()

    async def _serve(self) -> None:
        transport = open_transport(self._endpoint)
        asker = Asker(self._settings, self._endpoint, transport, self.pacer, self._most_attempts)
        # Twice as many as may be in flight, so that those who wait to retry leave no gap.
        lanes = [asyncio.create_task(self._lane(asker)) for _ in range(2 * self.pacer.limit)]
        try:
            await self._closing.wait()
        finally:
            for lane in lanes:
                lane.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)
            await transport.close()

    async def _lane(self, asker: Asker) -> None:
        try:
            while True:
                async for outcome in asker.ask(await self._errands.get()):
                    self._outcomes.put(outcome)
                    give_way()
                    if self._errands.empty():
                        # The last conversations take turns, or a few would be left to run alone.
                        await asyncio.sleep(0)
                self._ended += 1
        except Halted:
            pass
        except Exception as error:  # a Fault, OverCap or a bug: the owner tells them apart
            self.obstacle = self.obstacle or error
            self.pacer.halt()


class _Turns:
    """On SQLite, this process's loops write one at a time, and at most half of the time.

    SQLite's waiting writers poll rather than queue, so several loops could shut the raters out.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._free_until = 0.0

    @contextlib.contextmanager
    def take(self) -> Iterator[None]:
        if connection.vendor != "sqlite":
            yield
            return
        with self._lock:
            shutting_down.wait(max(0, self._free_until - time.monotonic()))
            began = time.monotonic()
            yield
            ended = time.monotonic()
            self._free_until = ended + min(ended - began, 1)


turn_to_write = _Turns().take
