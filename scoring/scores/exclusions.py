"""Leaving a story, question, sitting or scenario out of the totals."""

from collections.abc import Callable, Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from runs.models import Question, Sitting, Story, Test, Wording
from runs.models.experiments import SCENARIO
from scoring.models import Exclusion
from scoring.models.results import ExclusionRule
from scoring.scores.exclusion_rules import ruled_out
from scoring.scores.final import ScoredResponse, ScoredTest
from scoring.scores.versions import shared_wordings
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record

Target = Story | Question | Sitting | str  # a scenario has no row, only its id


def find_target(test: Test, kind: str, pk: int) -> Target:
    """A scenario is found by any of its versions."""
    found: Target | None
    if kind == "scenario":
        version = test.stories.filter(pk=pk).first()
        found = version.tags[SCENARIO] if version and test.experiment_definition else None
    elif kind == "story":
        found = test.stories.filter(pk=pk).first()
    elif kind == "question":
        found = Question.objects.filter(story__test=test, pk=pk).first()
    else:
        found = Sitting.objects.visible().filter(run__test=test, pk=pk).first()
    if found is None:
        raise InputError(f'The test "{test}" has no such {kind}.')
    return found


@transaction.atomic
def exclude(
    test: Test, target: Target, *, ground: str = "", reason: str = "", by: Actor
) -> Exclusion:
    """`ground` is one of `GROUNDS`. Excluding it again corrects whichever of the two is given."""
    why = {name: text for name, text in (("ground", ground), ("reason", reason.strip())) if text}
    if not why:
        raise InputError("Choose a reason for the exclusion from the list, or write a note.")
    kind = "scenario" if isinstance(target, str) else type(target).__name__.lower()
    exclusion, is_new = Exclusion.objects.get_or_create(
        test=test, lifted_at=None, **{kind: target}, defaults=why
    )
    if is_new:
        which = target if isinstance(target, str) else target.pk
        record(by, f"excluded a {kind}", test.study, test=test.pk, **{kind: which})
    elif Exclusion.objects.filter(pk=exclusion.pk).exclude(**why).update(**why):
        exclusion.refresh_from_db()
        record(
            by, "changed an exclusion's reason", test.study, test=test.pk, exclusion=exclusion.pk
        )
    return exclusion


def left_out_sittings(
    test: Test, exclusions: Sequence[Exclusion], scored: ScoredTest | None = None
) -> dict[int, Exclusion | ExclusionRule]:
    """Each with the first rule that it fits, or else with its own exclusion."""
    found: dict[int, Exclusion | ExclusionRule]
    found = {one.sitting_id: one for one in exclusions if one.sitting_id}
    for rule, sittings in reversed(ruled_out(test, scored).items()):
        found.update(dict.fromkeys(sittings, rule))
    return found


def exclusion_of(test: Test) -> Callable[[ScoredResponse], bool]:
    exclusions = standing_exclusions(test)
    wordings = uncounted_wordings(test, exclusions, shared_wordings(test))
    sittings = left_out_sittings(test, exclusions)
    return lambda scored: scored.wording.id in wordings or scored.sitting_id in sittings


def uncounted_wordings(
    test: Test, exclusions: Sequence[Exclusion], wordings: Mapping[int, Wording]
) -> frozenset[int]:
    stories, questions = excluded_stories(test, exclusions), {e.question_id for e in exclusions}
    return frozenset(
        pk
        for pk, wording in wordings.items()
        if wording.question_id in questions or wording.question.story_id in stories
    )


def standing_exclusions(test: Test) -> list[Exclusion]:
    standing = Exclusion.objects.filter(test=test, lifted_at=None)
    return list(standing.select_related("story", "question__story"))


def excluded_stories(test: Test, exclusions: Sequence[Exclusion]) -> set[int]:
    """The ids of those that are left out themselves, or with their scenario."""
    stories = {exclusion.story_id for exclusion in exclusions if exclusion.story_id}
    if scenarios := {exclusion.scenario for exclusion in exclusions if exclusion.scenario}:
        tagged = test.stories.values_list("pk", "tags")
        stories |= {pk for pk, tags in tagged if tags[SCENARIO] in scenarios}
    return stories


@transaction.atomic
def lift_exclusion(exclusion: Exclusion, *, by: Actor) -> None:
    if Exclusion.objects.filter(pk=exclusion.pk, lifted_at=None).update(lifted_at=timezone.now()):
        test = exclusion.test
        record(by, "lifted an exclusion", test.study, test=test.pk, exclusion=exclusion.pk)
