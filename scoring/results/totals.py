"""The totals of a test's sittings."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from runs.definitions.schemes import MAIN_SCALE
from runs.definitions.wordings import wordings_of
from runs.models import ImportedTotal, Question, Sitting, Test
from scoring.results.excluding import excluded_stories, standing_exclusions
from scoring.results.scores import ScoredResponse, scored_responses
from scoring.results.totalling import Answer, Total, totals_of
from tomlab.together import rows_per


class SittingTotals(NamedTuple):
    sitting: Sitting
    totals: dict[str, Total]  # by scale


@rows_per("run__test")
def sittings_of() -> QuerySet[Sitting]:
    return Sitting.objects.visible().prefetch_related("run__source").order_by("run", "pk")


@rows_per("sitting__run__test")
def _from_files() -> QuerySet[ImportedTotal, tuple[int, float]]:
    return ImportedTotal.objects.values_list("sitting", "points")


def sitting_totals(test: Test, scored: list[ScoredResponse] | None = None) -> list[SittingTotals]:
    """For each sitting that is not excluded. Pass the test's scored responses if you have them."""
    exclusions = standing_exclusions(test)
    stories, questions = excluded_stories(test, exclusions), {e.question_id for e in exclusions}
    answers = defaultdict(list)
    for response in scored_responses(test) if scored is None else scored:
        question = response.wording.question
        if response.scores and question.pk not in questions and question.story_id not in stories:
            values = {name: score.value for name, score in response.scores.items()}
            answers[response.sitting_id].append(_answer(question, values))

    # A file's total cannot follow a change in what counts, so it is not used after one.
    is_whole = not (test.drop_failed_controls or any(stories | questions))
    imported = dict(_from_files(test)) if is_whole else {}
    full_marks = _full_marks(test) if imported else {}
    left_out = {exclusion.sitting_id for exclusion in exclusions}
    found = []
    for sitting in sittings_of(test):
        if sitting.pk in left_out:
            continue
        asked = answers[sitting.pk]
        totals = totals_of(test.scheme, asked, drop_failed_controls=test.drop_failed_controls)
        by_scale = {total.scale: total for total in totals}
        if sitting.pk in imported and not (main := by_scale[MAIN_SCALE]).complete:
            maximum = main.maximum or full_marks.get(sitting.language, 0)
            points = imported[sitting.pk]
            by_scale[MAIN_SCALE] = main._replace(
                points=int(points) if points.is_integer() else points,
                maximum=maximum,
                complete=True,
                imported=True,
            )
        found.append(SittingTotals(sitting, by_scale))
    return found


def _answer(question: Question, values: dict[str, int | None]) -> Answer:
    story = question.story
    return Answer(story.pk, story.kind, question.role, question.type, question.all_tags, values)


def _full_marks(test: Test) -> dict[str, int]:
    """The main scale's maximum in each language, for a sitting that was asked everything."""
    asked = defaultdict(list)
    for wording in (one for one in wordings_of(test).values() if one.is_current):
        unscored = dict.fromkeys(c.name for c in wording.question.criteria(test.scheme))
        asked[wording.story_text.language].append(_answer(wording.question, unscored))
    return {
        language: total.maximum
        for language, answers in asked.items()
        for total in totals_of(test.scheme, answers)
        if total.scale == MAIN_SCALE
    }
