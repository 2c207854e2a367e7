"""The job that collects one run. It finds what is due in the database, so it can be run again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Sum

from runs.llm import prompts
from runs.llm.calls import CallLoop, CallOutcome, Errand, turn_to_write
from runs.llm.client import Endpoint
from runs.llm.connections import endpoint_of, endpoint_of_command
from runs.llm.prompts import PromptItem
from runs.llm.replies import ModelReply
from runs.llm.settings import RunSettings
from runs.models import Call, Collection, Grid, Response, Run, Sitting, Wording
from tomlab.core.database import batches, insert_rows
from tomlab.errors import InputError
from tomlab.jobs.leases import Lease, PauseJob
from tomlab.jobs.models import Job

_MISSING = Response.Status.MISSING
_NO_REPLY = ModelReply("", Response.Status.FAILED)


def collect(lease: Lease) -> None:
    collection = Collection.objects.select_related("run").filter(run__job=lease.job).first()
    if not collection:  # the run was deleted
        return
    run = collection.run
    settings = RunSettings.model_validate(run.settings)
    collector = _Collector(lease, collection, settings)
    items = items_of(run)
    while items and not lease.should_stop():
        with turn_to_write(), transaction.atomic():
            if not lease.is_held() or not lay_out(run, items, collection.repetitions, 2000):
                break
    collector.work_through(_due_errands(run, items, settings.asking))
    with transaction.atomic():
        if lease.state() == Job.State.CANCELLED:
            end_all(run)


def items_of(run: Run) -> dict[str, list[PromptItem]]:
    """By language, what the first repetition was asked. Later edits of the test change nothing."""
    wordings = Wording.objects.filter(responses__sitting__run=run, responses__sitting__label="1")
    items: dict[str, list[PromptItem]] = {}
    for wording in wordings.select_related("question__story", "story_text").order_by(
        "responses__pk"
    ):
        items.setdefault(wording.story_text.language, []).append(prompts.item_of(wording))
    return items


def lay_out(run: Run, items: dict[str, list[PromptItem]], repetitions: int, most: int) -> bool:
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


def reopen_incomplete(run: Run) -> None:
    ended = run.sittings.filter(_has_missing(), state=Sitting.State.ENDED)
    ended.update(state=Sitting.State.OPEN)


def end_all(run: Run) -> None:
    run.sittings.filter(state=Sitting.State.OPEN).update(state=Sitting.State.ENDED)


def store_outcomes(run_id: int, address: str, outcomes: Sequence[CallOutcome]) -> int:
    """Call inside a transaction that holds the job's lease. Return how many responses it filled."""
    sittings = {outcome.about for outcome in outcomes}
    missing = Response.objects.visible().filter(
        sitting__in=sittings,
        wording__in={item.wording_id for outcome in outcomes for item in outcome.items},
        status=_MISSING,
    )
    due = {(s, w): pk for s, w, pk in missing.values_list("sitting", "wording", "pk")}
    fresh, calls, links, fills = [], [], [], []
    for outcome in outcomes:
        ids = [due.pop((outcome.about, item.wording_id), None) for item in outcome.items]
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
    complete = Sitting.objects.filter(~_has_missing(), pk__in=sittings, state=Sitting.State.OPEN)
    complete.update(state=Sitting.State.ENDED)
    _count(run_id, fresh)
    return len(fills)


def _has_missing() -> Exists:
    return Exists(Response.objects.filter(sitting=OuterRef("pk"), status=_MISSING))


def _due_errands(run: Run, items: dict[str, list[PromptItem]], asking: str) -> Iterator[Errand]:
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
    sitting: Sitting, group: Sequence[PromptItem], texts: dict[tuple[int, int], str | None]
) -> Errand | None:
    due: list[PromptItem] = []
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


def _call(outcome: CallOutcome, address: str, is_unsplit: bool) -> Call:
    reply = outcome.reply or _NO_REPLY
    return Call(
        sitting_id=outcome.about,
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


def _count(run_id: int, outcomes: Sequence[CallOutcome]) -> None:
    collection = Collection.objects.filter(pk=run_id)
    collection.update(
        tokens=F("tokens") + sum(outcome.tokens for outcome in outcomes),
        setbacks=F("setbacks") + sum(len(outcome.setbacks) for outcome in outcomes),
    )
    if not all(outcome.is_counted_by_server for outcome in outcomes):
        collection.update(tokens_are_estimated=True)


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


class _Collector(CallLoop):
    def __init__(self, lease: Lease, collection: Collection, settings: RunSettings) -> None:
        responses = Response.objects.filter(sitting__run=collection.run)
        done = responses.exclude(status=_MISSING).count()
        super().__init__(lease, settings, _endpoint(collection, settings, lease.job), done)
        self._collection = collection

    def store(self, outcomes: Sequence[CallOutcome]) -> int:
        return store_outcomes(self._collection.pk, self.endpoint.address, outcomes)

    def token_allowance(self) -> int | None:
        """What the grid's other runs leave of its cap."""
        grid = Grid.objects.get(collections=self._collection)
        if grid.token_cap is None:
            return None
        others = grid.collections.exclude(pk=self._collection.pk)
        spent: int = others.aggregate(spent=Sum("tokens", default=0))["spent"]
        return grid.token_cap - spent - self._collection.tokens
