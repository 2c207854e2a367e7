"""The tidy tables that a study exports."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from runs.definitions.models import latest_manuals
from runs.models import Response, Sitting, Test, Wording
from scoring.adjudication.models import Decision
from scoring.rating.models import Assignment, ImportedRating, Rater, Rating, Round, Submission
from scoring.results.scores import scored_responses, wordings_of
from scoring.results.totals import sitting_totals, sittings_of

Row = tuple[object, ...]

SITTING_COLUMNS = ("test", "source", "run", "sitting", "language")
_RESPONSE = (*SITTING_COLUMNS, "variant", "story_id", "question_id", "response", "status")


class ExportTable(NamedTuple):
    description: str
    columns: tuple[str, ...]
    rows: Callable[[Test], Iterator[Row]]
    blind: bool = False  # it tells no source and no rating


def _sitting_cells(test: Test, sitting: Sitting) -> Row:
    return test.name, sitting.run.source.label, sitting.run_id, sitting.label, sitting.language


def _response_cells(test: Test) -> Callable[[int, Wording, str, str], Row]:
    sittings = {sitting.pk: _sitting_cells(test, sitting) for sitting in sittings_of(test)}
    codes: dict[int, Row] = {}

    def cells(sitting_id: int, wording: Wording, text: str, status: str) -> Row:
        if wording.id not in codes:
            codes[wording.id] = "", wording.question.story.code, wording.question.code
        return *sittings[sitting_id], *codes[wording.id], text, status

    return cells


def _responses_with_slots(test: Test) -> Iterator[tuple[int, int | None, Wording, Row]]:
    wordings, cells = wordings_of(test), _response_cells(test)
    responses = Response.objects.visible().filter(sitting__run__test=test)
    rows = responses.values_list("pk", "holding__slot", "sitting", "wording", "text", "status")
    places = {pk: place for place, pk in enumerate(wordings)}
    # A sitting at a time, so that the answers are never all in memory.
    for _, own in groupby(rows.order_by("sitting").iterator(), key=itemgetter(2)):
        for pk, slot, sitting, wording, text, status in sorted(own, key=lambda r: places[r[3]]):
            yield pk, slot, wordings[wording], cells(sitting, wordings[wording], text, status)


def _questions(test: Test) -> Iterator[Row]:
    manuals = latest_manuals(wording__question__story__test=test)
    responses = Response.objects.filter(sitting__run__test=test)
    asked = set(responses.values_list("wording", flat=True).distinct())
    for wording in wordings_of(test).values():
        if wording.is_current or wording.pk in asked:
            question, text = wording.question, wording.story_text
            yield (
                *(test.name, question.story.code, question.code, text.language, text.text),
                *(wording.text, manuals[wording.pk].key, question.story.kind, question.role),
                *(question.type, wording.revision, wording.is_current),
            )


def _responses(test: Test) -> Iterator[Row]:
    return ((*cells, wording.revision) for _, _, wording, cells in _responses_with_slots(test))


def _rater_labels(test: Test) -> dict[int, str]:
    return dict(Rater.objects.filter(study=test.study_id).values_list("pk", "label"))


def _counted_ratings(test: Test, labels: dict[int, str]) -> dict[int | None, list[Row]]:
    """By slot. Two narrow queries: one that joins it all takes twice as long on a large study."""
    assignments = Assignment.objects.filter(card__test=test, counted__isnull=False)
    rounds = dict(Round.objects.filter(study=test.study_id).values_list("pk", "number"))
    repeats = set(test.cards.filter(is_repeat=True).values_list("pk", flat=True))
    counted = {
        submission: (rounds[round], labels[rater], card in repeats)
        for submission, round, rater, card in assignments.values_list(
            "counted", "card__round", "rater", "card"
        ).iterator()
    }
    ratings = Rating.objects.filter(slot__card__test=test).order_by("pk")
    rows = ratings.values_list("submission", "slot", "criterion", "value", "manual__revision")
    of_slot: dict[int | None, list[Row]] = defaultdict(list)
    for submission, slot, criterion, value, revision in rows.iterator():
        if submission in counted:
            round, rater, is_repeat = counted[submission]
            of_slot[slot].append(
                (round, rater, "person", criterion, value, slot, revision, is_repeat)
            )
    return of_slot


def _ratings(test: Test) -> Iterator[Row]:
    labels = _rater_labels(test)
    of_slot = _counted_ratings(test, labels)
    of_response: dict[int, list[Row]] = defaultdict(list)
    imported = ImportedRating.objects.filter(response__sitting__run__test=test).order_by("pk")
    for response, rater, criterion, value in imported.values_list(
        "response", "rater", "criterion", "value"
    ):
        of_response[response].append(
            (None, labels[rater], "imported", criterion, value, None, None, None)
        )
    control_roles = test.scheme.control_roles
    for pk, held_in, wording, cells in _responses_with_slots(test):
        is_control = wording.question.role in control_roles
        for rating in (*of_slot.get(held_in, ()), *of_response.get(pk, ())):
            yield *cells, *rating, is_control


def _scores(test: Test) -> Iterator[Row]:
    cells = _response_cells(test)
    exclusions = list(test.exclusions.filter(lifted_at=None))
    for scored in scored_responses(test):
        question = scored.wording.question
        excluded = any(
            e.story_id == question.story_id
            or e.question_id == question.pk
            or e.sitting_id == scored.sitting_id
            for e in exclusions
        )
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
        for name, value in {**sitting.run.factors, **sitting.factors}.items():
            yield *_sitting_cells(test, sitting), name, str(value)


def _decisions(test: Test) -> Iterator[Row]:
    for *cells, at in Decision.objects.filter(slot__card__test=test).values_list(
        *("slot", "slot__wording__question__story__code", "slot__wording__question__code"),
        *("slot__text", "criterion", "value", "reason", "by__username", "at"),
    ):
        yield test.name, *cells, at.isoformat(timespec="seconds")


def _rating_history(test: Test) -> Iterator[Row]:
    submissions = Submission.objects.filter(assignment__card__test=test)
    for at, counted, *cells in submissions.order_by("pk", "ratings__pk").values_list(
        *("at", "counted_for", "assignment__card", "assignment__rater__label", "action"),
        *("ratings__slot", "ratings__criterion", "ratings__value", "independent"),
        *("flagged", "note", "seconds"),
    ):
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
        "Each rater’s independent rating of each response, and scores from files.",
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
            *("kind", "role", "type", "revision", "current"),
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
            *("criterion", "value", "reason", "decided_by", "at"),
        ),
        _decisions,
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
