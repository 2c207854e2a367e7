"""Where a run stands. Nothing here is an answer, so a lead who is blind may see it."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, Sum
from django.db.models.functions import Lower

from runs.llm.models import Call, Collection
from runs.llm.replies import KNOWN_FINISH_REASONS
from runs.responses import Response, Run
from tomlab.jobs.models import Job

_STATE_WORDS = {"pending": "waiting", "running": "collecting", "failed": "stopped"}


@dataclass(frozen=True)
class Progress:
    state: str
    message: str
    done: int
    total: int
    statuses: dict[str, int]
    repetitions: int
    rate: float | None  # responses a second
    seconds_left: float | None
    at_once: int | None
    tokens: int
    tokens_are_estimated: bool
    grid_tokens: int
    token_cap: int | None
    failed_attempts: int
    failures: dict[str, int]  # reason -> responses that are still failed for it
    unsplit: int
    odd_finish_reasons: list[str]
    served_models: list[str]
    has_changed_address: bool
    without_probabilities: int


def state_word(job: Job) -> str:
    return _STATE_WORDS.get(job.state, job.state)


def progress_of(run: Run) -> Progress:
    collection = Collection.objects.select_related("grid", "run__job").get(run=run)
    job = collection.run.job
    assert job
    counts = Response.objects.filter(sitting__run=run).values_list("status").annotate(Count("pk"))
    statuses = {**dict.fromkeys(Response.Status.values, 0), **dict(counts)}
    done = sum(statuses.values()) - statuses["missing"]
    statuses["missing"] = job.total - done
    is_running = job.state == Job.State.RUNNING
    rate = job.details.get("rate") if is_running else None
    calls = Call.objects.filter(sitting__run=run, failure="")
    kinds = list(
        calls.values("served_model", "address", finish=Lower("finish_reason")).annotate(
            unsplit=Count("pk", filter=Q(is_unsplit=True))
        )
    )
    return Progress(
        state=job.state,
        message=job.message,
        done=done,
        total=job.total,
        statuses=statuses,
        repetitions=collection.repetitions,
        rate=rate,
        seconds_left=(job.total - done) / rate if rate else None,
        at_once=job.details.get("at_once") if is_running else None,
        tokens=collection.tokens,
        tokens_are_estimated=collection.tokens_are_estimated,
        grid_tokens=collection.grid.collections.aggregate(all=Sum("tokens"))["all"],
        token_cap=collection.grid.token_cap,
        failed_attempts=collection.setbacks,
        failures=_failures(run) if statuses["failed"] else {},
        unsplit=sum(kind["unsplit"] for kind in kinds),
        odd_finish_reasons=sorted({kind["finish"] for kind in kinds} - KNOWN_FINISH_REASONS),
        served_models=sorted({kind["served_model"] for kind in kinds} - {""}),
        has_changed_address=len({kind["address"] for kind in kinds}) > 1,
        without_probabilities=calls.filter(request__has_key="logprobs", probabilities=[]).count()
        if run.settings["option_probabilities"]
        else 0,
    )


def _failures(run: Run) -> dict[str, int]:
    failed = Call.responses.through.objects.filter(
        response__sitting__run=run, response__status=Response.Status.FAILED
    )
    latest = dict(failed.order_by("call").values_list("response", "call__failure"))
    return dict(Counter(latest.values()).most_common(5))


def rough_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} h"
