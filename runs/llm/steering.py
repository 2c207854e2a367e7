"""Pausing, resuming, cancelling and extending a run that tomlab collects."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from runs.llm import sittings
from runs.llm.models import Collection, Grid
from runs.llm.planning import calls_per_repetition, check_size
from runs.llm.starting import LAID_OUT_AT_ONCE
from runs.responses import Response, Run
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import cancel_job, pause_job, resume_job
from tomlab.jobs.models import Job
from tomlab.labs.audit import Actor, record


def locked_job(run: Run) -> Job:
    """The collecting job takes the same lock whenever it stores answers."""
    return Job.objects.select_for_update().get(pk=run.job_id or 0)


@transaction.atomic
def pause_run(run: Run, *, by: Actor) -> None:
    pause_job(locked_job(run), by=by)


@transaction.atomic
def cancel_run(run: Run, *, by: Actor) -> None:
    """Keep what was obtained and release it for rating. The rest stays missing."""
    job = locked_job(run)
    if job.state == Job.State.FAILED:
        Job.objects.filter(pk=job.pk).update(state=Job.State.PAUSED)
    cancel_job(job, by=by)
    sittings.end_all(run)


@transaction.atomic
def resume_run(run: Run, *, by: Actor) -> None:
    """Ask for whatever is missing, after a pause, a cancellation or an error."""
    job = locked_job(run)
    if not job.is_active and job.state != Job.State.DONE:
        go_on(run, job, by)


@transaction.atomic
def retry_failed(run: Run, *, by: Actor) -> int:
    """Ask again for the responses that failed, and return how many they are."""
    job = locked_job(run)
    failed = Response.objects.filter(sitting__run=run, status=Response.Status.FAILED)
    if count := failed.update(status=Response.Status.MISSING):
        record(by, "retried a run's failed calls", job.study, run=run.pk, responses=count)
        Job.objects.filter(pk=job.pk).update(done=max(0, job.done - count))
        go_on(run, job, by)
    return count


@transaction.atomic
def set_repetitions(run: Run, repetitions: int, *, by: Actor) -> None:
    """Add repetitions up to this number in all, with the run's own wordings and settings."""
    job = locked_job(run)
    collection = Collection.objects.get(run=run)
    if repetitions == collection.repetitions:
        return
    if repetitions < collection.repetitions:
        raise ConflictError(
            f"Repetitions: the run already has {collection.repetitions:,}. Give a higher number."
        )
    items = sittings.items_of(run)
    check_size(repetitions * calls_per_repetition(items, run.settings["asking"]))
    Collection.objects.filter(run=run).update(repetitions=repetitions)
    Job.objects.filter(pk=job.pk).update(total=repetitions * sum(map(len, items.values())))
    if job.lease is None:  # or else the job may be laying out sittings itself
        sittings.lay_out(run, items, repetitions, LAID_OUT_AT_ONCE)
    record(by, "added repetitions to a run", job.study, run=run.pk, repetitions=repetitions)
    go_on(run, job, by)


@transaction.atomic
def set_token_cap(run: Run, cap: int | None, *, by: Actor) -> None:
    """Set the cap of the run's whole grid."""
    if cap is not None and not 1 <= cap <= 10**15:
        raise InputError("Cap on tokens: give 1 or more, or leave it empty.")
    if Grid.objects.filter(collections__run=run).exclude(token_cap=cap).update(token_cap=cap):
        record(by, "changed a cap on tokens", run.test.study, run=run.pk, cap=cap)


def go_on(run: Run, job: Job, by: Actor) -> None:
    if job.is_attended and by.via != "command":
        raise InputError(
            "This run was started by `tomlab collect`, which has its key. "
            "Give the same command again to go on."
        )
    if not job.is_attended and not Collection.objects.get(run=run).connection_id:
        raise InputError(
            f'The connection "{run.settings["connection"]}" has been removed. Start a new run.'
        )
    sittings.reopen_incomplete(run)
    resume_job(job, by=by)


ACTIONS: dict[str, Callable[..., object]] = {
    "pause": pause_run,
    "resume": resume_run,
    "cancel": cancel_run,
    "retry": retry_failed,
}


def grid_of(run: Run, action: str) -> QuerySet[Run]:
    """The runs that "all" means for an action. Only its own button revives a cancelled one."""
    runs = Run.objects.filter(collection__grid__collections__run=run, job__isnull=False)
    return runs if action == "cancel" else runs.exclude(job__state=Job.State.CANCELLED)
