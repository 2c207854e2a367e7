"""Storing frozen results in short steps, and showing them all at once: see `tomlab.jobs.steps`."""

from collections.abc import Mapping, Sequence
from functools import partial

from django.db import IntegrityError, transaction

from runs.models import Sitting, Test
from scoring.models import FrozenSitting, FrozenTest, Snapshot
from tomlab.backups.databases import reserve_ids
from tomlab.errors import ConflictError
from tomlab.jobs.leases import Lease, LeaseLost
from tomlab.jobs.steps import backed_by_job, write_in_steps
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

JOB_KIND = "discard snapshot"
_Part = tuple[Test | None, bytes, Mapping[int, bytes]]  # a test, its head, and its sittings by id


def name_taken(name: str) -> ConflictError:
    return ConflictError(f'Results are frozen as "{name}" already. Choose another name.')


def store_snapshot(study: Study, name: str, parts: Sequence[_Part], *, by: Actor) -> Snapshot:
    (pk,) = reserve_ids(Snapshot, 1)

    def stage() -> Study:
        try:
            study.snapshots.create(pk=pk, name=name, by=by.user, is_staged=True)
        except IntegrityError:
            raise name_taken(name) from None
        return study

    with backed_by_job(JOB_KIND, stage, by=by, snapshot=pk) as lease:
        for test, head, sittings in parts:
            assert test
            frozen = FrozenTest.objects.create(
                snapshot_id=pk, test=test, original_test_id=test.pk, packed=head
            )
            rows = (
                FrozenSitting(frozen_test=frozen, sitting_id=sitting, packed=packed)
                for sitting, packed in sittings.items()
            )
            # SQLite would keep a statement for each size of step, with a copy of its rows.
            store = partial(FrozenSitting.objects.bulk_create, batch_size=1)
            write_in_steps(lease, rows, store, size=50)
        with transaction.atomic():
            # An erasure takes this lock too: it is either over by now, or will find these rows.
            Study.objects.select_for_update(no_key=True).get(pk=study.pk)
            left = Sitting.objects.filter(run__test__study=study).values_list("pk", flat=True)
            if {sitting for _, _, sittings in parts for sitting in sittings} - set(left):
                raise ConflictError("A sitting was deleted meanwhile. Freeze the results again.")
            if not Snapshot._base_manager.filter(pk=pk).update(is_staged=False):
                raise LeaseLost
            record(by, "froze the results", study, snapshot=pk)
    return study.snapshots.get(pk=pk)


def discard_snapshot(lease: Lease) -> None:
    """The job behind freezing that was cut off."""
    staged = Snapshot._base_manager.filter(
        study=lease.job.study, pk=lease.job.arguments["snapshot"], is_staged=True
    )
    held = FrozenSitting.objects.filter(frozen_test__snapshot__in=staged)
    ids = list(held.values_list("pk", flat=True))
    write_in_steps(lease, ids, lambda some: FrozenSitting.objects.filter(pk__in=some).delete())
    staged.delete()
