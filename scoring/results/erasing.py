"""Taking people out of frozen results and reasons, and out of files that wait for download."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import yaml
from django.db import transaction
from django.db.models import Count, F, QuerySet

from runs.models import Sitting, Test
from runs.uploads.traces import ERASED, names_any
from scoring.results.models import FrozenSitting, FrozenTest, Printout
from tomlab.jobs.models import Job

if TYPE_CHECKING:  # functions import it themselves, or every start would load all that results need
    from scoring.results.editions import PackedTest


@transaction.atomic
def erase_from_snapshots(
    test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int]
) -> None:
    """Call it holding the study's row lock, which `freeze` takes as well."""
    held = FrozenSitting.objects.filter(sitting_id__in=sittings.values("pk"))
    for frozen, count in held.order_by().values_list("frozen_test").annotate(Count("pk")):
        FrozenTest.objects.filter(pk=frozen).update(erased=F("erased") + count)
    held.delete()
    _erase_from_reasons(test, sittings)
    if emptied_runs:
        _erase_sources(test, emptied_runs)
    # With its job gone, a worker that is making one stores nothing.
    printouts = Printout.objects.filter(job__study=test.study_id)
    Job.objects.filter(pk__in=printouts.values("job")).delete()


def _erase_sources(test: Test, runs: Collection[int]) -> None:
    """An upload's source may be named after its file, and that after a person."""
    for head in _rewritten_heads(test.pk):
        head.account.runs[:] = [
            replace(run, source=ERASED) if run.id in runs else run for run in head.account.runs
        ]


def _erase_from_reasons(test: Test, sittings: QuerySet[Sitting]) -> None:
    """The reason for excluding someone or something else may speak of them."""
    others = test.exclusions.exclude(sitting__in=sittings)
    if not others:
        return
    from scoring.results.editions import PackedSitting, pack, unpack

    staying = Sitting.objects.filter(run__test=test).exclude(pk__in=sittings)
    labels = set(
        sittings.exclude(label__in=staying.values("label")).values_list("label", flat=True)
    )
    naming = [one.pk for one in others if names_any(one.reason, labels)]
    test.exclusions.filter(pk__in=naming).update(reason=ERASED)
    for head in _rewritten_heads(test.pk):
        head.dataset.exclusions = [
            (what, ERASED if names_any(why, labels) else why)
            for what, why in head.dataset.exclusions
        ]
    for frozen in FrozenSitting.objects.filter(sitting_id__in=others.values("sitting")):
        content: PackedSitting = unpack(PackedSitting, frozen.packed)
        if names_any(content.record.excluded_for, labels):
            content.record.excluded_for = ERASED
            frozen.packed = pack(content)
            frozen.save(update_fields=["packed"])


def _rewritten_heads(test_id: int) -> Iterator["PackedTest"]:
    """Each is stored again with what the loop's body changes in it."""
    from scoring.results.editions import PackedTest, pack, unpack

    for frozen in FrozenTest.objects.filter(test=test_id):
        yield (head := unpack(PackedTest, frozen.packed))
        frozen.packed = pack(head)
        frozen.save(update_fields=["packed"])


def without_example(examples: dict, text: str) -> dict:
    return {level: [one for one in texts if one != text] for level, texts in examples.items()}


def erase_example_from_snapshots(test_id: int, text: str) -> None:
    """Frozen results hold the test with its manual."""
    for head in _rewritten_heads(test_id):
        document = yaml.safe_load(head.materials.test_file)
        for question in (q for story in document["stories"] for q in story["questions"]):
            for worded in question["wordings"].values():
                if "examples" in worded:
                    worded["examples"] = without_example(worded["examples"], text)
        file = yaml.safe_dump(document, allow_unicode=True, sort_keys=False)
        head.materials = replace(head.materials, test_file=file)
