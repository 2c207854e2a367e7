"""The job that collects one run. It finds what is due in the database, so it can be run again."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice

from django.db import OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from runs.llm import prompts
from runs.llm.calls import Dispatcher, Errand, Outcome
from runs.llm.client import Endpoint
from runs.llm.connections import endpoint_of, endpoint_of_command
from runs.llm.faults import Fault
from runs.llm.pacing import OverCap
from runs.llm.prompts import Item
from runs.llm.replies import Reply
from runs.llm.settings import RunSettings
from runs.models import Call, Collection, Response, Run, Sitting, Wording
from tomlab.core.database import batches, insert_rows
from tomlab.errors import InputError
from tomlab.jobs.leases import Lease, PauseJob, shutting_down
from tomlab.jobs.models import Job

_MISSING = Response.Status.MISSING

_NO_REPLY = Reply("", Response.Status.FAILED)

_log = logging.getLogger(__name__)
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # for calls in flight when the process is ending
_RATE_SECONDS = 30
_STORED_AT_ONCE = 400
_MOST_STORING_FAILURES = 20
MOST_FAILURES_IN_A_ROW = 20


def items_of(run: Run) -> dict[str, list[Item]]:
    """By language, what the first repetition was asked. Later edits of the test change nothing."""
    wordings = Wording.objects.filter(responses__sitting__run=run, responses__sitting__label="1")
    items: dict[str, list[Item]] = {}
    for wording in wordings.select_related("question__story", "story_text").order_by(
        "responses__pk"
    ):
        items.setdefault(wording.story_text.language, []).append(prompts.item_of(wording))
    return items


def lay_out(run: Run, items: dict[str, list[Item]], repetitions: int, most: int) -> bool:
    """Add about `most` of the responses that are lacking, in whole repetitions. Say if any were."""
    with transaction.atomic():
        first = run.sittings.count() // len(items) + 1
        last = min(repetitions, first + most // sum(map(len, items.values())))
        sittings = Sitting.objects.bulk_create(
            Sitting(run=run, label=str(number), language=language, state=Sitting.State.OPEN)
            for number in range(first, last + 1)
            for language in items
        )
        insert_rows(
            Response,
            ["sitting", "wording", "text", "status"],
            ((s.pk, i.wording_id, "", _MISSING.value) for s in sittings for i in items[s.language]),
        )
    return bool(sittings)


def _has_missing() -> Exists:
    return Exists(Response.objects.filter(sitting=OuterRef("pk"), status=_MISSING))


def end_complete(sittings: QuerySet[Sitting]) -> None:
    sittings.filter(~_has_missing(), state=Sitting.State.OPEN).update(state=Sitting.State.ENDED)


def reopen_incomplete(run: Run) -> None:
    ended = run.sittings.filter(_has_missing(), state=Sitting.State.ENDED)
    ended.update(state=Sitting.State.OPEN)


def end_all(run: Run) -> None:
    run.sittings.filter(state=Sitting.State.OPEN).update(state=Sitting.State.ENDED)


def due_errands(run: Run, items: dict[str, list[Item]], asking: str) -> Iterator[Errand]:
    """Reads a few sittings at a time, so that memory does not grow with the run."""
    groups = {language: prompts.grouped(asked, asking) for language, asked in items.items()}
    at_once = max(1, 500 // max(map(len, items.values())))
    due = run.sittings.filter(_has_missing()).values_list("pk", flat=True)
    for ids in batches(list(due), at_once):
        ended = Response.objects.filter(sitting__in=ids).exclude(status=_MISSING)
        texts = {
            (sitting, wording): None if status == Response.Status.FAILED else text
            for sitting, wording, text, status in ended.values_list(
                "sitting", "wording", "text", "status"
            )
        }
        for sitting in run.sittings.filter(pk__in=ids):
            for group in groups[sitting.language]:
                if errand := _errand(sitting, group, texts):
                    yield errand


def _errand(
    sitting: Sitting, group: Sequence[Item], texts: dict[tuple[int, int], str | None]
) -> Errand | None:
    due: list[Item] = []
    earlier = []
    gap = None
    for item in group:
        if (sitting.pk, item.wording_id) not in texts:
            due.append(item)
        elif (text := texts[sitting.pk, item.wording_id]) is not None:
            earlier.append((item, text))
        elif gap is None:
            gap = len(due)
    return Errand(due, earlier, int(sitting.label), sitting.pk, gap) if due else None


class _Turns:
    """On SQLite, this process's runs write one at a time, and at most half of the time.

    SQLite's waiting writers poll rather than queue, so several runs could shut the raters out.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._free_until = 0.0

    @contextmanager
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


def store_outcomes(run_id: int, address: str, outcomes: Sequence[Outcome]) -> int:
    """Call inside a transaction that holds the job's lease. Return how many responses it filled."""
    sittings = {outcome.sitting_id for outcome in outcomes}
    missing = Response.objects.visible().filter(
        sitting__in=sittings,
        wording__in={item.wording_id for outcome in outcomes for item in outcome.items},
        status=Response.Status.MISSING,
    )
    due = {(s, w): pk for s, w, pk in missing.values_list("sitting", "wording", "pk")}
    fresh, calls, links, fills = [], [], [], []
    for outcome in outcomes:
        ids = [due.pop((outcome.sitting_id, item.wording_id), None) for item in outcome.items]
        if None in ids:
            continue
        answers, is_unsplit = outcome.answers()
        fresh.append(outcome)
        calls.append(call := _call(outcome, address, is_unsplit))
        links += [(call, pk) for pk in ids]
        fills += [(text, str(status), pk) for (text, status), pk in zip(answers, ids, strict=True)]
    if not fresh:
        return 0
    Call.objects.bulk_create(calls)
    insert_rows(Call.responses.through, ["call", "response"], ((c.pk, pk) for c, pk in links))
    _fill(fills)
    end_complete(Sitting.objects.filter(pk__in=sittings))
    _count(run_id, fresh)
    return len(fills)


def _call(outcome: Outcome, address: str, is_unsplit: bool) -> Call:
    reply = outcome.reply or _NO_REPLY
    return Call(
        sitting_id=outcome.sitting_id,
        wording_id=outcome.items[0].wording_id,
        address=address,
        request=outcome.request,
        raw_reply=outcome.raw_reply,
        reasoning=reply.reasoning,
        served_model=reply.served_model,
        finish_reason=reply.finish_reason,
        usage=reply.usage,
        probabilities=outcome.probabilities(),
        is_unsplit=is_unsplit,
        seconds=outcome.seconds,
        attempts=outcome.attempts,
        setbacks=outcome.setbacks,
        failure=outcome.failure,
    )


def _fill(rows: Sequence[tuple[str, str, int | None]]) -> None:
    # `bulk_update` takes longer to build this than the calls take, and `executemany` would wait
    # for the interpreter after each row, with the write lock held.
    table = connection.ops.quote_name(Response._meta.db_table)
    with connection.cursor() as cursor:
        for batch in batches(rows, 100):
            texts, statuses, ids = zip(*batch, strict=True)
            by_id = "CASE id " + "WHEN %s THEN %s " * len(batch) + "END"
            cursor.execute(
                f"UPDATE {table} SET text = {by_id}, status = {by_id} "
                f"WHERE id IN ({', '.join(['%s'] * len(batch))}) AND status = 'missing'",
                [*chain(*zip(ids, texts, strict=True), *zip(ids, statuses, strict=True)), *ids],
            )


def _count(run_id: int, outcomes: Sequence[Outcome]) -> None:
    is_estimate = not all(outcome.is_counted_by_server for outcome in outcomes)
    Collection.objects.filter(pk=run_id).update(
        tokens=F("tokens") + sum(outcome.tokens for outcome in outcomes),
        setbacks=F("setbacks") + sum(len(outcome.setbacks) for outcome in outcomes),
        **({"tokens_are_estimated": True} if is_estimate else {}),
    )


def collect(lease: Lease) -> None:
    collection = Collection.objects.select_related("run").filter(run__job=lease.job).first()
    if not collection:  # the run was deleted
        return
    run = collection.run
    settings = RunSettings.model_validate(run.settings)
    endpoint = _endpoint(collection, settings, lease.job)
    items = items_of(run)
    _lay_out(lease, collection, items)
    errands = due_errands(run, items, settings.asking)
    _Collector(lease, collection, settings, endpoint).work_through(errands)
    with transaction.atomic():
        if lease.state() == Job.State.CANCELLED:
            end_all(run)


def _lay_out(lease: Lease, collection: Collection, items: dict[str, list[Item]]) -> None:
    run, repetitions = collection.run, collection.repetitions
    while items and not lease.should_stop():
        with turn_to_write(), transaction.atomic():
            if not lease.is_held() or not lay_out(run, items, repetitions, 2000):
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
