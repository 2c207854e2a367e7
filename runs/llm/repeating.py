"""Giving the same command again: it takes up its unfinished runs rather than starting others."""

from django.db import transaction
from django.db.models import Prefetch

from runs.llm import sittings, steering
from runs.llm.models import Collection, Grid
from runs.llm.planning import Plan, check_plan
from runs.llm.starting import start_grid
from runs.responses import Response, Run
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.labs.audit import Actor


@transaction.atomic
def start_or_resume(plan: Plan, *, may_resume: bool = True, by: Actor) -> tuple[list[Run], bool]:
    """The plan's runs, ready to be worked on, and whether they existed before."""
    check_plan(plan)
    if not (runs := _unfinished_runs(plan) if may_resume else []):
        return start_grid(plan, by=by), False
    for run in runs:
        steering.set_repetitions(run, plan.repetitions, by=by)
        take_up(run, plan, by=by)
    return runs, True


def runs_to_follow_up(plan: Plan) -> list[Run]:
    """The latest runs with the plan's settings, other than cancelled ones."""
    check_plan(plan)
    collected = plan.test.runs.filter(collection__isnull=False)
    earlier = list(collected.exclude(job__state=Job.State.CANCELLED).order_by("-pk"))
    runs = []
    for cell in plan.cells:
        wanted = cell.settings.model_dump(mode="json")
        run = next((run for run in earlier if run.settings == wanted), None)
        if run is None:
            raise InputError(
                f"There is no run of {cell.label} with these settings to follow up. Give the "
                "options that started it."
            )
        runs.append(run)
    return runs


@transaction.atomic
def take_up(run: Run, plan: Plan, *, by: Actor) -> None:
    """Set it to ask for what failed or is missing, within the plan's limits."""
    steering.set_token_cap(run, plan.token_cap, by=by)
    Collection.objects.filter(run=run).update(concurrency=plan.concurrency)
    steering.retry_failed(run, by=by)
    steering.resume_run(run, by=by)


def _unfinished_runs(plan: Plan) -> list[Run]:
    wanted = [cell.settings.model_dump(mode="json") for cell in plan.cells]
    collections = Collection.objects.select_related("run__job").order_by("pk")
    grids = Grid.objects.filter(test=plan.test).order_by("-pk")
    for grid in grids.prefetch_related(Prefetch("collections", collections)):
        members = list(grid.collections.all())
        runs = [member.run for member in members]
        if (
            [run.settings for run in runs] == wanted
            and all(member.repetitions <= plan.repetitions for member in members)
            and _are_unfinished(runs)
            and sittings.items_of(runs[0]) == plan.items
        ):
            return runs
    return []


def _are_unfinished(runs: list[Run]) -> bool:
    """A run that someone cancelled is over; one with failed responses is not."""
    states = {run.job.state if run.job else Job.State.CANCELLED for run in runs}
    if Job.State.CANCELLED in states:
        return False
    failed = Response.objects.filter(sitting__run__in=runs, status=Response.Status.FAILED)
    return states != {Job.State.DONE} or failed.exists()
