"""The tidy tables that a study exports."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from runs.models import Manual, Response, Sitting, Test, Wording
from runs.models.tests import manuals_in_force, wordings_of
from scoring.machine_raters.verdicts import machine_ratings
from scoring.models import (
    Assignment,
    Decision,
    ImportedRating,
    Rater,
    Rating,
    Round,
    Slot,
    Submission,
    Way,
)
from scoring.scores.exclusions import excluded_stories, standing_exclusions
from scoring.scores.final import ScoredResponse, scored_responses
from scoring.scores.rules import corrections
from scoring.scores.totals import sitting_totals, sittings_of
from scoring.second_look.looks import doubts_of
from tomlab.core.together import rows_per, shared, stream_per

Row = tuple[object, ...]

SITTING_COLUMNS = ("test", "source", "run", "sitting", "language")
_RESPONSE = (*SITTING_COLUMNS, "variant", "story_id", "question_id", "response", "status")


class ExportTable(NamedTuple):
    description: str
    columns: tuple[str, ...]
    rows: Callable[[Test], Iterator[Row]]
    blind: bool = False  # it tells no source and no rating
    highest_first: str = ""  # the column by which the rows of all tests are ordered together


def _sitting_cells(test: Test, sitting: Sitting) -> Row:
    return test.name, sitting.run.source.label, sitting.run_id, sitting.label, sitting.language


def _response_cells(test: Test) -> Callable[[int, Wording, str, str], Row]:
    sittings = {sitting.pk: _sitting_cells(test, sitting) for sitting in sittings_of(test)}
    codes: dict[int, Row] = {}

    def cells(sitting_id: int, wording: Wording, text: str, status: str) -> Row:
        if wording.id not in codes:
            story = wording.question.story
            codes[wording.id] = test.variant_of(story), story.code, wording.question.code
        return *sittings[sitting_id], *codes[wording.id], text, status

    return cells


@stream_per("sitting__run__test")
def _response_rows() -> QuerySet[Response, tuple[int, Any, int, int, str, str]]:
    responses = Response.objects.visible().order_by("sitting")
    return responses.values_list("pk", "holding__slot", "sitting", "wording", "text", "status")


def _responses_with_slots(test: Test) -> Iterator[tuple[int, int | None, Wording, Row]]:
    wordings, cells = wordings_of(test), _response_cells(test)
    places = {pk: place for place, pk in enumerate(wordings)}
    # A sitting at a time, so that the answers are never all in memory.
    for _, own in groupby(_response_rows(test), key=itemgetter(2)):
        for pk, slot, sitting, wording, text, status in sorted(own, key=lambda r: places[r[3]]):
            yield pk, slot, wordings[wording], cells(sitting, wordings[wording], text, status)


@rows_per("sitting__run__test")
def _asked_wordings() -> QuerySet[Response, tuple[int]]:
    return Response.objects.values_list("wording").distinct()


def _questions(test: Test) -> Iterator[Row]:
    manuals, asked = manuals_in_force(test), {pk for (pk,) in _asked_wordings(test)}
    for wording in wordings_of(test).values():
        if wording.is_current or wording.pk in asked:
            question, text = wording.question, wording.story_text
            yield (
                *(test.name, question.story.code, question.code, text.language, text.text),
                *(wording.text, manuals[wording.pk].key, question.story.kind, question.role),
                *(question.type, wording.revision, wording.is_current),
                *(test.variant_of(question.story), "\n".join(wording.options)),
            )


def _responses(test: Test) -> Iterator[Row]:
    return ((*cells, wording.revision) for _, _, wording, cells in _responses_with_slots(test))


def _rater_labels(study_id: int) -> dict[int, str]:
    return dict(Rater.objects.filter(study=study_id).values_list("pk", "label"))


def _raters_by_submission(study_id: int) -> dict[int | None, int]:
    rated = Assignment.objects.filter(rater__study=study_id, state=Assignment.State.RATED)
    return dict(rated.values_list("counted", "rater"))


def _round_numbers(study_id: int) -> dict[int, int]:
    return dict(Round.objects.filter(study=study_id).values_list("pk", "number"))


@rows_per("wording__question__story__test")
def _manual_revisions() -> QuerySet[Manual, tuple[int, int]]:
    return Manual.objects.values_list("pk", "revision")


@rows_per("card__test")
def _repeated_slots() -> QuerySet[Slot, tuple[int]]:
    return Slot.objects.filter(card__is_repeat=True).order_by().values_list("pk")


@stream_per("slot__card__test")
def _rating_rows() -> QuerySet[Rating, tuple[int, int, str, int, int, int]]:
    ratings = Rating.objects.order_by("pk")
    return ratings.values_list(
        "submission", "slot", "criterion", "value", "manual", "slot__card__round"
    )


@rows_per("response__sitting__run__test")
def _imported_rows() -> QuerySet[ImportedRating, tuple[int, int, str, int]]:
    imported = ImportedRating.objects.order_by("pk")
    return imported.values_list("response", "rater", "criterion", "value")


def _counted_ratings(test: Test, labels: dict[int, str]) -> dict[int | None, list[Row]]:
    """By slot. Narrow queries: one that joins it all takes twice as long on a large study."""
    raters = shared(test, _raters_by_submission, test.study_id)
    rounds = shared(test, _round_numbers, test.study_id)
    revisions, repeats = dict(_manual_revisions(test)), {pk for (pk,) in _repeated_slots(test)}
    of_slot: dict[int | None, list[Row]] = defaultdict(list)
    for submission, slot, criterion, value, manual, round in _rating_rows(test):
        if submission in raters:
            given = rounds[round], labels[raters[submission]], "person", criterion, value
            of_slot[slot].append((*given, slot, revisions[manual], slot in repeats))
    return of_slot


def _ratings(test: Test) -> Iterator[Row]:
    labels = shared(test, _rater_labels, test.study_id)
    of_slot = _counted_ratings(test, labels)
    of_response: dict[int, list[Row]] = defaultdict(list)
    for response, rater, criterion, value in _imported_rows(test):
        of_response[response].append(
            (None, labels[rater], "imported", criterion, value, None, None, None)
        )
    for response, given in machine_ratings(test).items():
        of_response[response] += (
            (None, label, "machine", criterion, value, None, revision, None)
            for label, criterion, value, revision in given
        )
    control_roles = test.scheme.control_roles
    none: list[Row] = []
    for pk, held_in, wording, cells in _responses_with_slots(test):
        is_control = wording.question.role in control_roles
        for rating in of_slot.get(held_in, none) + of_response.get(pk, none):
            yield *cells, *rating, is_control


def _exclusion_of(test: Test) -> Callable[[ScoredResponse], bool]:
    exclusions = standing_exclusions(test)
    stories = excluded_stories(test, exclusions)

    def is_excluded(scored: ScoredResponse) -> bool:
        question = scored.wording.question
        return question.story_id in stories or any(
            e.question_id == question.pk or e.sitting_id == scored.sitting_id for e in exclusions
        )

    return is_excluded


def _second_look(test: Test) -> Iterator[Row]:
    cells, is_excluded = _response_cells(test), _exclusion_of(test)
    for (scored, criterion, value, origin, _), suggested, doubt in doubts_of(test):
        response = cells(scored.sitting_id, scored.wording, scored.text, scored.status)
        yield *response, criterion, value, origin.value, is_excluded(scored), suggested, doubt


def _scores(test: Test) -> Iterator[Row]:
    cells, is_excluded = _response_cells(test), _exclusion_of(test)
    for scored in scored_responses(test):
        excluded = is_excluded(scored)
        response = cells(scored.sitting_id, scored.wording, scored.text, scored.status)
        for criterion, score in scored.scores.items():
            yield *response, criterion, score.value, score.origin.value, excluded


def _totals(test: Test) -> Iterator[Row]:
    for sitting, totals in sitting_totals(test):
        cells = _sitting_cells(test, sitting)
        for total in totals.values():
            yield *cells, total.scale, total.points, total.maximum, total.complete, total.imported


def _factors(test: Test) -> Iterator[Row]:
    for sitting in sittings_of(test):
        # Sorted, since PostgreSQL does not keep the order of a JSON object's keys.
        for name, value in sorted((sitting.run.factors | sitting.factors).items()):
            yield *_sitting_cells(test, sitting), name, str(value)


@rows_per("slot__card__test")
def _decision_rows() -> QuerySet[Decision, tuple]:
    return Decision.objects.values_list(
        *("slot", "slot__wording__question__story__code", "slot__wording__question__code"),
        *("slot__text", "criterion", "value", "reason", "way", "by__username", "at"),
    )


def _decisions(test: Test) -> Iterator[Row]:
    for *cells, at in _decision_rows(test):
        yield test.name, *cells, at.isoformat(timespec="seconds")
    for *cells, by, when in corrections(test).values_list(
        *("response__wording__question__story__code", "response__wording__question__code"),
        *("response__text", "criterion", "value", "reason", "by__username", "at"),
    ):
        yield (
            test.name,
            None,
            *cells,
            Way.LEAD.value,
            by,
            when and when.isoformat(timespec="seconds"),
        )


@rows_per("assignment__card__test")
def _submission_rows() -> QuerySet[Submission, tuple]:
    return Submission.objects.order_by("pk", "ratings__pk").values_list(
        *("at", "counted_for", "assignment__card", "assignment__rater__label", "action"),
        *("ratings__slot", "ratings__criterion", "ratings__value", "independent"),
        *("flagged", "note", "seconds"),
    )


def _rating_history(test: Test) -> Iterator[Row]:
    for at, counted, *cells in _submission_rows(test):
        yield test.name, *cells, counted is not None, at.isoformat(timespec="seconds")


TABLES = {
    "totals": ExportTable(
        "A row per sitting and scale.",
        (*SITTING_COLUMNS, "scale", "points", "maximum", "complete", "imported"),
        _totals,
    ),
    "scores": ExportTable(
        "The final score of each response on each criterion, and where it came from.",
        (*_RESPONSE, "criterion", "value", "origin", "excluded"),
        _scores,
    ),
    "ratings": ExportTable(
        "Each rater’s independent rating of each response, scores from files and machine ratings.",
        (
            *(*_RESPONSE, "round", "rater", "rater_kind", "criterion", "value"),
            *("answer_id", "manual_revision", "repeated", "control"),
        ),
        _ratings,
    ),
    "responses": ExportTable("Every answer, verbatim.", (*_RESPONSE, "revision"), _responses),
    "questions": ExportTable(
        "The stories, questions and keys.",
        (
            *("test", "story_id", "question_id", "language", "story", "question", "answer"),
            *("kind", "role", "type", "revision", "current", "variant", "options"),
        ),
        _questions,
        blind=True,
    ),
    "factors": ExportTable(
        "What sets sittings apart, such as the model, the prompt version or a group.",
        (*SITTING_COLUMNS, "factor", "value"),
        _factors,
    ),
    "decisions": ExportTable(
        "Each adjudicated value with its reason, oldest first.",
        (
            *("test", "answer_id", "story_id", "question_id", "response"),
            *("criterion", "value", "reason", "way", "decided_by", "at"),
        ),
        _decisions,
    ),
    "second-look": ExportTable(
        "The scores, most doubtful first. Empty until a second look is run under Machine help.",
        (*_RESPONSE, "criterion", "value", "origin", "excluded", "suggested", "doubt"),
        _second_look,
        highest_first="doubt",
    ),
    "rating-history": ExportTable(
        "All that raters sent, with revisions, skips, flags and notes.",
        (
            *("test", "card", "rater", "action", "answer_id", "criterion", "value"),
            *("independent", "flagged", "note", "seconds", "counted", "at"),
        ),
        _rating_history,
    ),
}
