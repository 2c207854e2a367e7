"""The totals of a test's sittings."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from runs.definitions.schemes import MAIN_SCALE, Scheme
from runs.definitions.wordings import wordings_of
from runs.models import ImportedTotal, Question, Sitting, Test
from scoring.results.excluding import excluded_stories, standing_exclusions
from scoring.results.scores import ScoredResponse, scored_responses
from scoring.results.totalling import Answer, Total, totals_of
from tomlab.bulk import batches
from tomlab.together import rows_per


class SittingTotals(NamedTuple):
    sitting: Sitting
    totals: dict[str, Total]  # by scale


@rows_per("run__test")
def sittings_of() -> QuerySet[Sitting]:
    return Sitting.objects.visible().prefetch_related("run__source").order_by("run", "pk")


@rows_per("sitting__run__test")
def _from_files() -> QuerySet[ImportedTotal]:
    return ImportedTotal.objects.all()


def sitting_totals(test: Test, scored: list[ScoredResponse] | None = None) -> list[SittingTotals]:
    """For each sitting that is not excluded. Pass the test's scored responses if you have them."""
    exclusions = standing_exclusions(test)
    stories, questions = excluded_stories(test, exclusions), {e.question_id for e in exclusions}
    answers = _by_sitting(
        response
        for response in (scored_responses(test) if scored is None else scored)
        if response.wording.question_id not in questions
        and response.wording.question.story_id not in stories
    )

    # A file's total cannot follow a change in what counts, so it is not used after one.
    is_whole = not (test.drop_failed_controls or any(stories | questions))
    rules = ("", _rule(test.scheme))
    imported = {t.sitting_id: t for t in _from_files(test) if t.rule in rules} if is_whole else {}
    full_marks = _full_marks(test) if imported else {}
    left_out = {exclusion.sitting_id for exclusion in exclusions}
    found = []
    for sitting in sittings_of(test):
        if sitting.pk in left_out:
            continue
        asked = answers[sitting.pk]
        totals = totals_of(test.scheme, asked, drop_failed_controls=test.drop_failed_controls)
        by_scale = {total.scale: total for total in totals}
        if (given := imported.get(sitting.pk)) and not (main := by_scale[MAIN_SCALE]).complete:
            maximum = given.maximum or main.maximum or full_marks.get(sitting.language, 0)
            if given.points <= maximum and (main.maximum == maximum or not asked):
                points = int(given.points) if given.points.is_integer() else given.points
                by_scale[MAIN_SCALE] = main._replace(
                    points=points, maximum=maximum, complete=True, imported=True
                )
        found.append(SittingTotals(sitting, by_scale))
    return found


def pin_imported_totals(test: Test) -> None:
    """Note what each is out of, and under which rule, before the test changes."""
    loose = ImportedTotal.objects.filter(sitting__run__test=test, rule="")
    if not (sittings := list(loose.values_list("sitting", "sitting__language"))):
        return
    answers, full_marks = _by_sitting(scored_responses(test)), _full_marks(test)
    by_maximum = defaultdict(list)
    for pk, language in sittings:
        by_maximum[_maximum(test, answers[pk]) or full_marks.get(language, 0)].append(pk)
    for maximum, ids in by_maximum.items():
        for batch in batches(ids):
            loose.filter(sitting__in=batch).update(maximum=maximum, rule=_rule(test.scheme))


def _rule(scheme: Scheme) -> str:
    """Changes when the main scale adds up otherwise. Stored, so it names its fields itself."""
    scale = next(scale for scale in scheme.scales if scale.name == MAIN_SCALE)
    values = next(c.values for c in scheme.criteria if c.name == scale.criterion)
    select = scale.select
    chosen = [sorted(x) for x in (select.roles, select.kinds, select.types, select.tags.items())]
    rule = [scale.criterion, values, chosen, scale.reduce, scale.value, scale.gate]
    return hashlib.sha256(json.dumps(rule).encode()).hexdigest()


def _by_sitting(scored: Iterable[ScoredResponse]) -> dict[int, list[Answer]]:
    answers = defaultdict(list)
    for response in scored:
        if response.scores:
            values = {name: score.value for name, score in response.scores.items()}
            answers[response.sitting_id].append(_answer(response.wording.question, values))
    return answers


def _maximum(test: Test, answers: list[Answer]) -> int:
    return next(t.maximum for t in totals_of(test.scheme, answers) if t.scale == MAIN_SCALE)


def _answer(question: Question, values: dict[str, int | None]) -> Answer:
    story = question.story
    return Answer(story.pk, story.kind, question.role, question.type, question.all_tags, values)


def _full_marks(test: Test) -> dict[str, int]:
    """The main scale's maximum in each language, for a sitting that was asked everything."""
    asked = defaultdict(list)
    for wording in (one for one in wordings_of(test).values() if one.is_current):
        unscored = dict.fromkeys(c.name for c in wording.question.criteria(test.scheme))
        asked[wording.story_text.language].append(_answer(wording.question, unscored))
    return {language: _maximum(test, answers) for language, answers in asked.items()}
