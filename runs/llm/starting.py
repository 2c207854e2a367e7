"""Starting the runs of a grid."""

from uuid import UUID

from django.db import IntegrityError, transaction

from runs.llm import sittings
from runs.llm.models import Collection, Grid
from runs.llm.planning import Cell, Plan, check_plan
from runs.responses import Run, Source
from tomlab.errors import InputError
from tomlab.jobs.control import start_job
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

JOB_KIND = "collect"
LAID_OUT_AT_ONCE = 20_000  # responses; the jobs lay out any further repetitions


@transaction.atomic
def start_grid(plan: Plan, *, request_key: UUID | None = None, by: Actor) -> list[Run]:
    """Start a run for each model and prompt version. Runs on one connection take turns."""
    check_plan(plan)
    if by.via != "command" and not all(target.connection for target in plan.targets):
        raise InputError("Models: choose a connection for each.")
    try:
        with transaction.atomic():
            grid = plan.test.grids.create(token_cap=plan.token_cap, request_key=request_key)
    except IntegrityError:  # it was sent before
        return list(plan.test.runs.filter(collection__grid__request_key=request_key))
    return [_start_run(plan, cell, grid, by) for cell in plan.cells]


def _start_run(plan: Plan, cell: Cell, grid: Grid, by: Actor) -> Run:
    study = plan.test.study
    job = start_job(
        study=study,
        kind=JOB_KIND,
        arguments={},
        total=plan.repetitions * sum(map(len, plan.items.values())),
        lane=f"grid {grid.pk} on {cell.connection.pk if cell.connection else 'an address'}",
        # The command's key is in its own environment, so no other worker can do the job.
        is_attended=cell.connection is None,
        by=by,
    )
    run = Run.objects.create(
        test=plan.test,
        source=_source(study, cell.label),
        method=Run.Method.API,
        settings=cell.settings.model_dump(mode="json"),
        factors=cell.settings.factors(),
        job=job,
    )
    Collection.objects.create(
        run=run,
        grid=grid,
        connection=cell.connection,
        repetitions=plan.repetitions,
        concurrency=plan.concurrency,
    )
    sittings.lay_out(run, plan.items, plan.repetitions, LAID_OUT_AT_ONCE // len(plan.cells))
    record(by, "started a run", study, run=run.pk, test=plan.test.pk)
    return run


def _source(study: Study, label: str) -> Source:
    source, _ = Source.objects.get_or_create(study=study, label=label)
    if source.kind == Source.Kind.PEOPLE:
        raise InputError(f'Models: in this study, "{label}" is the name of a group of people.')
    source.kind = Source.Kind.MODEL
    source.save()
    return source
