"""Storing outcomes. Storing one again changes nothing, and no text is ever replaced."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from django.db import connection
from django.db.models import F

from runs.llm.asking import Outcome
from runs.llm.models import Call, Collection
from runs.llm.replies import Reply
from runs.llm.sittings import end_complete
from runs.responses import Response, Sitting
from tomlab.bulk import batches, insert_rows
from tomlab.jobs.working import shutting_down

_NO_REPLY = Reply("", Response.Status.FAILED)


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
