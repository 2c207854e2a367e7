"""Leaving a story, question or sitting out of the totals."""

from django.db import transaction
from django.utils import timezone

from runs.models import Question, Sitting, Story, Test
from scoring.results.models import Exclusion
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record

TARGETS = ("story", "question", "sitting")


def find_target(test: Test, kind: str, pk: int) -> Story | Question | Sitting:
    found: Story | Question | Sitting | None
    if kind == "story":
        found = test.stories.filter(pk=pk).first()
    elif kind == "question":
        found = Question.objects.filter(story__test=test, pk=pk).first()
    else:
        found = Sitting.objects.visible().filter(run__test=test, pk=pk).first()
    if found is None:
        raise InputError(f'The test "{test}" has no such {kind}.')
    return found


@transaction.atomic
def exclude(test: Test, target: Story | Question | Sitting, *, reason: str, by: Actor) -> Exclusion:
    if not reason.strip():
        raise InputError("Give a reason for the exclusion; readers of the results will see it.")
    kind = type(target).__name__.lower()
    exclusion, is_new = Exclusion.objects.get_or_create(
        test=test, lifted_at=None, **{kind: target}, defaults={"reason": reason.strip()}
    )
    if is_new:
        record(by, f"excluded a {kind}", test.study, test=test.pk, **{kind: target.pk})
    return exclusion


@transaction.atomic
def lift_exclusion(exclusion: Exclusion, *, by: Actor) -> None:
    if Exclusion.objects.filter(pk=exclusion.pk, lifted_at=None).update(lifted_at=timezone.now()):
        test = exclusion.test
        record(by, "lifted an exclusion", test.study, test=test.pk, exclusion=exclusion.pk)
