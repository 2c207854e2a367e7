"""Laying out what a new participant is asked, and in which order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from django.db.models import Count

from runs.definitions.models import Test, Wording
from runs.definitions.schemes import SkipRule
from runs.portal.models import HOLDING_A_PLACE, Participant
from runs.portal.phrases import standard_checks
from runs.portal.plan import OnlinePlan
from runs.portal.route import Check, Route, Step
from runs.responses import Response
from runs.variants.assigning import one_version_each
from runs.variants.templates import SCENARIO

_SECTIONS_OF = "story"  # stories with one value of this tag are sections of a longer one


def choose_wordings(
    test: Test, language: str, newcomer: Participant | None = None
) -> list[Wording]:
    """The one place that decides what a participant's sitting holds. In the test's order."""
    wordings = list(test.current_wordings(language))
    if not test.experiment_definition:
        return wordings
    return one_version_each(wordings, *(_versions_given(newcomer) if newcomer else ()))


def _versions_given(newcomer: Participant) -> tuple[Counter[int], Counter[int]]:
    """By story: to those in the newcomer's group and condition, and to everyone with a place."""
    responses = Response.objects.filter(
        sitting__participant__portal=newcomer.portal_id,
        sitting__participant__state__in=HOLDING_A_PLACE,
    )
    rows = responses.values_list(
        "wording__question__story", "sitting__participant__group", "sitting__participant__condition"
    )
    alike: Counter[int] = Counter()
    everyone: Counter[int] = Counter()
    for story, group, condition, count in rows.annotate(Count("sitting", distinct=True)):
        everyone[story] += count
        alike[story] += count * ((group, condition) == (newcomer.group, newcomer.condition))
    return alike, everyone


def lay_out(
    test: Test, plan: OnlinePlan, language: str, wordings: Sequence[Wording], chance: Random
) -> Route:
    stories = [list(own) for _, own in groupby(wordings, lambda w: w.question.story_id)]
    blocks: dict[object, list[list[Wording]]] = {}
    for place, story in enumerate(stories):
        whole = story[0].question.story.tags.get(_SECTIONS_OF) if plan.shuffle else None
        blocks.setdefault(whole or place, []).append(story)
    ordered = list(blocks.values())
    if plan.shuffle:
        chance.shuffle(ordered)
    rule = test.scheme.skip if plan.skip_after_no else None
    checks = _checks(plan, language)
    steps, number = [Step(kind="instructions", label="Instructions")], 0
    for place, block in enumerate(ordered, 1):
        for story in block:
            number += 1
            own = story[0].question.story
            label = f"Scenario {own.tags[SCENARIO]}" if test.experiment else f"Story {own.code}"
            steps += _story_steps(story, label, number, rule, plan.one_at_a_time)
        steps += (
            Step(kind="check", label=f"Attention check {count}", check=check)
            for count, check in enumerate(checks, 1)
            if max(1, count * len(ordered) // (len(checks) + 1)) == place
        )
    return Route(
        steps=steps,
        can_go_back=not plan.one_at_a_time,
        require_answers=plan.require_answers,
        word_limit=plan.word_limit,
        record_behaviour=plan.record_behaviour,
    )


def _story_steps(
    story: list[Wording], label: str, number: int, rule: SkipRule | None, one_at_a_time: bool
) -> Iterator[Step]:
    """Under the skip rule, a page ends at the gate: the next one depends on its answer."""
    gate = next((w for w in story if rule and w.question.role == rule.after), None)
    cut = story.index(gate) + 1 if gate else len(story)
    follow_ups = [w for w in story[cut:] if rule and w.question.role in rule.roles]
    pages = [[w] for w in story] if one_at_a_time else [story[:cut], story[cut:]]
    for page in filter(None, pages):
        yield Step(
            kind="story",
            label=label,
            story=number,
            wordings=[w.pk for w in page],
            gate=gate.pk if gate else None,
            follow_ups=[w.pk for w in page if w in follow_ups],
            is_gate=gate in page,
        )


def _checks(plan: OnlinePlan, language: str) -> list[Check]:
    return standard_checks(language)[: plan.attention_checks] + [
        Check(text=own.text[language], options=own.options[language], accepted=own.accepted)
        for own in plan.questions
        if own.purpose == "check"
    ]
