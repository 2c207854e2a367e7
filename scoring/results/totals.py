"""The totals of a test's sittings."""

from collections import defaultdict
from typing import NamedTuple

from runs.definitions.schemes import MAIN_SCALE
from runs.models import ImportedTotal, Question, Sitting, Test
from scoring.results.excluding import excluded_stories
from scoring.results.scores import ScoredResponse, scored_responses
from scoring.results.totalling import Answer, Total, totals_of


class SittingTotals(NamedTuple):
    sitting: Sitting
    totals: dict[str, Total]  # by scale


def sittings_of(test: Test) -> list[Sitting]:
    sittings = Sitting.objects.visible().filter(run__test=test)
    return list(sittings.prefetch_related("run__source").order_by("run", "pk"))


def sitting_totals(test: Test, scored: list[ScoredResponse] | None = None) -> list[SittingTotals]:
    """For each sitting that is not excluded. Pass the test's scored responses if you have them."""
    exclusions = list(test.exclusions.filter(lifted_at=None))
    stories, questions = excluded_stories(test, exclusions), {e.question_id for e in exclusions}
    answers = defaultdict(list)
    for response in scored_responses(test) if scored is None else scored:
        question = response.wording.question
        if response.scores and question.pk not in questions and question.story_id not in stories:
            values = {name: score.value for name, score in response.scores.items()}
            answers[response.sitting_id].append(_answer(question, values))

    # A file's total cannot follow a change in what counts, so it is not used after one.
    is_whole = not (test.drop_failed_controls or any(stories | questions))
    from_files = ImportedTotal.objects.filter(sitting__run__test=test)
    imported = dict(from_files.values_list("sitting", "points")) if is_whole else {}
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
    for wording in test.current_wordings():
        unscored = dict.fromkeys(c.name for c in wording.question.criteria(test.scheme))
        asked[wording.story_text.language].append(_answer(wording.question, unscored))
    return {
        language: total.maximum
        for language, answers in asked.items()
        for total in totals_of(test.scheme, answers)
        if total.scale == MAIN_SCALE
    }
