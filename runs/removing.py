"""Deleting sittings and runs that no round holds, and all else that is kept of people who go."""

from django.db import transaction
from django.db.models import QuerySet

from runs.definitions.models import Test
from runs.hooks import scoring
from runs.responses import Response, Run, Sitting, Source
from runs.uploads.models import Upload
from runs.uploads.traces import forget_in_uploads
from tomlab.bulk import batches, let_others_write
from tomlab.errors import ConflictError
from tomlab.jobs.control import cancel_job
from tomlab.keeping.remnants import note_remnants
from tomlab.labs.audit import Actor, record

_RESPONSES_PER_TRANSACTION = 1000


def delete_run(run: Run, *, by: Actor) -> None:
    """Delete a run with its responses and imported scores."""
    test = run.test
    with transaction.atomic():
        if run.job and run.job.is_active:
            raise ConflictError("This run is still collecting. Stop it first, then delete it.")
        if any(upload.is_storing for upload in test.uploads.select_related("job")):
            raise ConflictError(
                "An upload to this test is being stored. Try again when it is done."
            )
        hidden = hide_sittings(run.sittings.all(), "run")
        if run.job:
            cancel_job(run.job, by=by)
        uploads = set(test.uploads.filter(arrivals__sitting__run=run).values_list("pk", flat=True))
        record(by, "deleted a run", test.study, run=run.pk, test=test.pk, sittings=hidden)
    remove_sittings(run.sittings.filter(state=Sitting.State.STAGED))
    with transaction.atomic():
        Run.objects.filter(pk=run.pk, sittings=None).delete()
        emptied = test.uploads.filter(pk__in=uploads, arrivals=None)
        emptied.filter(state=Upload.State.STORED).update(state=Upload.State.UNDONE, report={})
        remove_unused(test)
        note_remnants()


def hide_sittings(sittings: QuerySet[Sitting], noun: str) -> int:
    """The first step of deleting them, and the only one that anybody sees. Needs a transaction."""
    if scoring().is_in_a_round(Response.objects.filter(sitting__in=sittings)):
        raise ConflictError(
            f"A round holds responses of this {noun}, so they cannot be deleted. To leave them out "
            "of the totals, exclude their sittings under Results."
        )
    forget_people(people_among(sittings))
    return sittings.update(state=Sitting.State.STAGED)


def people_among(sittings: QuerySet[Sitting]) -> QuerySet[Sitting]:
    """A source of unstated kind may be people, and is treated so."""
    return sittings.exclude(run__method=Run.Method.API).exclude(run__source__kind=Source.Kind.MODEL)


def forget_people(people: QuerySet[Sitting]) -> None:
    """Clear what deleting their sittings, all of one test, would leave. Needs a transaction."""
    runs = Run.objects.filter(pk__in=people.values("run")).select_related("test", "source")
    if not runs:
        return
    others = Sitting.objects.visible().filter(run__in=runs).exclude(pk__in=people)
    emptied = runs.filter(method=Run.Method.UPLOAD).exclude(pk__in=others.values("run"))
    forget_in_uploads(people, {run.source.label for run in emptied})
    scoring().forget_sittings(runs[0].test, people, {run.pk for run in emptied})


def remove_sittings(sittings: QuerySet[Sitting]) -> None:
    ids = list(sittings.values_list("pk", flat=True))
    each = Response.objects.filter(sitting__in=ids[:1]).count()
    for batch in batches(ids, max(1, _RESPONSES_PER_TRANSACTION // (each + 2))):
        Sitting.objects.filter(pk__in=batch, state=Sitting.State.STAGED).delete()
        let_others_write()


@transaction.atomic
def remove_unused(test: Test) -> None:
    """An uploaded run exists for its sittings' sake, and a source for its runs'."""
    list(Test.objects.select_for_update(no_key=True).filter(pk=test.pk).values_list("pk"))
    test.runs.filter(method=Run.Method.UPLOAD, sittings=None).delete()
    test.study.sources.filter(runs=None).delete()
