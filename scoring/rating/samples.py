"""Storing a sample with its draws, and machines' proposals."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from runs.models import Response
from scoring.models import Draw, Proposal, Sample, Slot
from tomlab.core.database import insert_rows
from tomlab.jobs.leases import Lease
from tomlab.jobs.steps import write_in_steps


def store_sample(sample: Sample, draws: Iterable[tuple[int, int | None, float]]) -> None:
    """Each draw is a slot, the response that stands for it if one does, and its probability."""
    sample.is_drawn = True
    sample.save()
    fields = ["sample", "slot", "response", "probability"]
    insert_rows(Draw, fields, ((sample.pk, *draw) for draw in draws))


def store_proposals(
    lease: Lease, fields: Sequence[str], rows: Iterable[Sequence[Any]], **same: object
) -> None:
    """The first field is "slot" or "response". One that has been erased meanwhile gets none."""
    answers = {"slot": Slot, "response": Response}[fields[0]]._base_manager

    def write(batch: list[Sequence[Any]]) -> None:
        still_there = answers.filter(pk__in=[row[0] for row in batch])
        ids = set(still_there.values_list("pk", flat=True))
        insert_rows(Proposal, fields, (row for row in batch if row[0] in ids), same=same)

    write_in_steps(lease, rows, write)


def discard_proposals(lease: Lease, proposals: QuerySet[Proposal]) -> None:
    ids = list(proposals.values_list("pk", flat=True))
    write_in_steps(lease, ids, lambda some: Proposal.objects.filter(pk__in=some).delete())
