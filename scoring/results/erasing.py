"""Taking people out of frozen results, and out of files that wait for download."""

from collections.abc import Collection
from dataclasses import replace

import yaml
from django.db import transaction
from django.db.models import Count, F, QuerySet

from runs.models import Sitting, Test
from runs.uploads.traces import ERASED
from scoring.results.models import FrozenSitting, FrozenTest, Printout
from tomlab.jobs.models import Job


@transaction.atomic
def erase_from_snapshots(
    test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int]
) -> None:
    """Call it holding the study's row lock, which `freeze` takes as well."""
    held = FrozenSitting.objects.filter(sitting_id__in=sittings.values("pk"))
    for frozen, count in held.order_by().values_list("frozen_test").annotate(Count("pk")):
        FrozenTest.objects.filter(pk=frozen).update(erased=F("erased") + count)
    held.delete()
    if emptied_runs:
        _erase_sources(test, emptied_runs)
    # With its job gone, a worker that is making one stores nothing.
    printouts = Printout.objects.filter(job__study=test.study_id)
    Job.objects.filter(pk__in=printouts.values("job")).delete()


def _erase_sources(test: Test, runs: Collection[int]) -> None:
    """An upload's source may be named after its file, and that after a person."""
    # Here, or every start would load all that results need.
    from scoring.results.editions import PackedTest, pack, unpack

    for frozen in FrozenTest.objects.filter(test=test):
        head: PackedTest = unpack(PackedTest, frozen.packed)
        facts = [
            replace(run, source=ERASED) if run.id in runs else run for run in head.account.runs
        ]
        frozen.packed = pack(replace(head, account=replace(head.account, runs=facts)))
        frozen.save(update_fields=["packed"])


def without_example(examples: dict, text: str) -> dict:
    return {level: [one for one in texts if one != text] for level, texts in examples.items()}


def erase_example_from_snapshots(test_id: int, text: str) -> None:
    """Frozen results hold the test with its manual."""
    # Here, or every start would load all that results need.
    from scoring.results.editions import PackedTest, pack, unpack

    for frozen in FrozenTest.objects.filter(test=test_id):
        head: PackedTest = unpack(PackedTest, frozen.packed)
        document = yaml.safe_load(head.materials.test_file)
        for question in (q for story in document["stories"] for q in story["questions"]):
            for worded in question["wordings"].values():
                if "examples" in worded:
                    worded["examples"] = without_example(worded["examples"], text)
        file = yaml.safe_dump(document, allow_unicode=True, sort_keys=False)
        frozen.packed = pack(replace(head, materials=replace(head.materials, test_file=file)))
        frozen.save(update_fields=["packed"])
