"""The tidy tables that a study exports."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce

from runs.models import Manual, Response, Sitting, Test, Wording
from runs.models.tests import manuals_in_force
from scoring.machine_raters.verdicts import machine_ratings
from scoring.models import (
    Assignment,
    Card,
    Decision,
    Rater,
    Rating,
    Slot,
    Submission,
)
from scoring.models.machines import finished_look
from scoring.results.versions import model_versions, own_factors
from scoring.scores.exclusions import (
    exclusion_of,
)
from scoring.scores.final import ScoredTest
from scoring.scores.finals import Finals
from scoring.scores.totals import sitting_totals, sittings_of
from scoring.scores.versions import shared_wordings
from scoring.second_look.ranking import Doubt, doubts_of

Row = tuple[object, ...]
_Some = Collection[int] | None  # ids, or all

SITTING_COLUMNS = ("test", "source", "run", "sitting", "language")
QUESTION_COLUMNS = ("variant", "story_id", "question_id")
_RESPONSE = (*SITTING_COLUMNS, *QUESTION_COLUMNS, "response", "status")


class ExportTable(NamedTuple):
    description: str
    columns: tuple[str, ...]
    rows: Callable[[Test], Iterator[Row]]
    blind: bool = False  # it tells no source and no rating
    highest_first: str = ""  # the column by which each test's rows come, and all are merged


def _sitting_cells(test: Test, sitting: Sitting) -> Row:
    return test.name, sitting.run.source.label, sitting.run_id, sitting.label, sitting.language


def cells_by_sitting(test: Test) -> dict[int, Row]:
    """Its `SITTING_COLUMNS`, in the order of the ids."""
    sittings = Sitting.objects.visible().filter(run__test=test).order_by("pk")
    rows = sittings.values_list("pk", "run__source__label", "run", "label", "language")
    return {pk: (test.name, *cells) for pk, *cells in rows}


def question_cells(test: Test, wording: Wording) -> Row:
    story = wording.question.story
    return test.variant_of(story), story.code, wording.question.code


def _responses_of(test: Test, sittings: _Some) -> QuerySet[Response]:
    if sittings is not None:
        return Response.objects.filter(sitting__in=sittings)
    return Response.objects.visible().filter(sitting__run__test=test)


def _response_cells(test: Test) -> Callable[[int, Wording, str, str], Row]:
    sittings = cells_by_sitting(test)
    codes: dict[int, Row] = {}

    def cells(sitting_id: int, wording: Wording, text: str, status: str) -> Row:
        if wording.id not in codes:
            codes[wording.id] = question_cells(test, wording)
        return *sittings[sitting_id], *codes[wording.id], text, status

    return cells


def _responses_with_slots(
    test: Test, sittings: _Some
) -> Iterator[tuple[int, int | None, Wording, Row]]:
    wordings, cells = shared_wordings(test), _response_cells(test)
    places = {pk: place for place, pk in enumerate(wordings)}
    responses = _responses_of(test, sittings).order_by("sitting")
    rows = responses.values_list("pk", "holding__slot", "sitting", "wording", "text", "status")
    # A sitting at a time, so that the answers are never all in memory.
    for _, own in groupby(rows.iterator(), key=itemgetter(2)):
        for pk, slot, sitting, wording, text, status in sorted(own, key=lambda r: places[r[3]]):
            yield pk, slot, wordings[wording], cells(sitting, wordings[wording], text, status)


def _questions(test: Test) -> Iterator[Row]:
    responses = Response.objects.filter(sitting__run__test=test)
    manuals, asked = (
        manuals_in_force(test),
        set(responses.values_list("wording", flat=True).distinct()),
    )
    for wording in shared_wordings(test).values():
        if wording.is_current or wording.pk in asked:
            question, text = wording.question, wording.story_text
            yield (
                test.name,
                question.story.code,
                question.code,
                text.language,
                text.text,
                wording.text,
                manuals[wording.pk].key,
                question.story.kind,
                question.role,
                question.type,
                wording.revision,
                wording.is_current,
                test.variant_of(question.story),
                "\n".join(wording.options),
            )


def response_rows(test: Test, sittings: _Some = None) -> Iterator[Row]:
    found = _responses_with_slots(test, sittings)
    return ((*cells, wording.revision) for _, _, wording, cells in found)


def _counted_ratings(
    test: Test, slots: QuerySet[Slot], labels: dict[int, str]
) -> dict[int | None, list[tuple[Row, int]]]:
    """By slot, with the manual's revision. One query that joins it all takes twice as long."""
    rated = Assignment.objects.filter(card__in=slots.values("card"), state=Assignment.State.RATED)
    rows = rated.values_list("counted", "rater", "rater__kind", "card__round__number")
    given_by = {
        counted: (round, labels[rater], "person")
        for counted, rater, kind, round in rows
        if kind == Rater.Kind.PERSON
    }
    manuals = Manual.objects.filter(wording__question__story__test=test)
    revisions = dict(manuals.values_list("pk", "revision"))

    @cache  # there are few different ones
    def cells(who: Row, criterion: str, value: int, manual: int) -> tuple[Row, int]:
        return (*who, criterion, value), revisions[manual]

    ratings = Rating.objects.filter(slot__in=slots.values("pk")).order_by("pk")
    given = ratings.values_list("submission", "slot", "criterion", "value", "manual")
    of_slot: dict[int | None, list[tuple[Row, int]]] = defaultdict(list)
    for submission, slot, criterion, value, manual in given.iterator():
        if who := given_by.get(submission):
            of_slot[slot].append(cells(who, criterion, value, manual))
    return of_slot


def imported_ratings(cards: QuerySet[Card]) -> QuerySet[Rating]:
    return Rating.objects.filter(
        slot__card__in=cards.exclude(response=None),
        submission__counted_for__rater__kind=Rater.Kind.IMPORTED,
    )


def rating_rows(test: Test, sittings: _Some = None) -> Iterator[Row]:
    labels = dict(Rater.objects.filter(study=test.study_id).values_list("pk", "label"))
    responses = _responses_of(test, sittings)
    slots, cards = Slot.objects.filter(card__test=test).order_by(), test.cards.all()
    if sittings is not None:
        slots = Slot.objects.filter(holdings__response__in=responses).order_by()
        cards = Card.objects.filter(response__in=responses)
    of_slot = _counted_ratings(test, slots, labels)
    of_response: dict[int, list[Row]] = defaultdict(list)
    imported = imported_ratings(cards).order_by("pk")
    for response, rater, criterion, value in imported.values_list(
        "slot__card__response", "submission__counted_for__rater", "criterion", "value"
    ):
        # Without an answer's id: in a file's ratings, each response counts.
        of_response[response].append(
            (None, labels[rater], "imported", criterion, value, None, None, None)
        )
    for response, given in machine_ratings(test, responses).items():
        of_response[response] += (
            (None, label, "machine", criterion, value, None, revision, None)
            for label, criterion, value, revision in given
        )
    repeats = set(slots.filter(card__is_repeat=True).values_list("pk", flat=True))
    control_roles = test.scheme.control_roles
    picked = slots.exclude(card__route=Card.Route.USUAL)
    routes, usual = dict(picked.values_list("pk", "card__route")), Card.Route.USUAL.value
    from_files = slots.filter(card__response__isnull=False)
    routes |= dict.fromkeys(from_files.values_list("pk", flat=True), "imported")
    for pk, slot, wording, cells in _responses_with_slots(test, sittings):
        is_control, route = wording.question.role in control_roles, routes.get(slot or 0, usual)
        for own, revision in of_slot.get(slot, ()):
            yield *cells, *own, slot, revision, slot in repeats, is_control, route
        for rating in of_response.get(pk, ()):
            yield *cells, *rating, is_control, route


def doubt_rows(test: Test, doubts: Iterable[Doubt]) -> Iterator[Row]:
    cells, is_excluded = _response_cells(test), exclusion_of(test)
    for (scored, criterion, value, origin, _), suggested, doubt in doubts:
        response = cells(scored.sitting_id, scored.wording, scored.text, scored.status)
        yield *response, criterion, value, origin.value, is_excluded(scored), suggested, doubt


def _second_look(test: Test) -> Iterator[Row]:
    return doubt_rows(test, doubts_of(test, Finals(test)) if finished_look(test) else ())


def score_rows(
    test: Test, sittings: _Some = None, scored: ScoredTest | None = None
) -> Iterator[Row]:
    cells, is_excluded, scored = (
        _response_cells(test),
        exclusion_of(test),
        scored or ScoredTest(test),
    )
    for sitting in scored.sittings if sittings is None else sittings:
        for one in scored.responses(sitting):
            excluded = is_excluded(one)
            response = cells(sitting, one.wording, one.text, one.status)
            for criterion, score in one.scores.items():
                yield *response, criterion, score.value, str(score.origin), excluded


def _totals(test: Test) -> Iterator[Row]:
    for sitting, totals in sitting_totals(test):
        cells = _sitting_cells(test, sitting)
        for total in totals.values():
            yield *cells, total.scale, total.points, total.maximum, total.complete, total.imported


def _factors(test: Test) -> Iterator[Row]:
    versions = model_versions(test)
    for sitting in sittings_of(test):
        # Sorted, since PostgreSQL does not keep the order of a JSON object's keys.
        for name, value in sorted(own_factors(sitting, versions).items()):
            yield *_sitting_cells(test, sitting), name, str(value)


def _decisions(test: Test) -> Iterator[Row]:
    for *cells, at in Decision.objects.filter(slot__card__test=test).values_list(
        Case(When(slot__card__response=None, then="slot")),  # as in `ratings`, none for a file's
        "slot__wording__question__story__code",
        "slot__wording__question__code",
        Coalesce("slot__card__response__text", "slot__text"),
        "criterion",
        "value",
        "reason",
        "way",
        "by__username",
        "at",
    ):
        yield test.name, *cells, at.isoformat(timespec="seconds")


def submissions_of(test: Test) -> QuerySet[Submission]:
    here = Submission.objects.filter(assignment__rater__kind=Rater.Kind.PERSON)
    return here.filter(assignment__card__test=test).order_by("pk")


def history_rows(test: Test, submissions: _Some = None) -> Iterator[Row]:
    sent = submissions_of(test)
    if submissions is not None:
        sent = Submission.objects.filter(pk__in=submissions).order_by("pk")
    rows = list(
        sent.values_list(
            *("pk", "at", "counted_for", "assignment__card", "assignment__rater__label", "action"),
            *("independent", "flagged", "note", "seconds"),
        )
    )
    ratings = Rating.objects.filter(submission__in=sent.values("pk")).order_by("submission", "pk")
    given = ratings.values_list("submission", "slot", "criterion", "value").iterator()
    rating = next(given, None)
    for pk, at, counted, card, rater, action, *notes in rows:
        own: list[Row] = []
        while rating and rating[0] <= pk:
            if rating[0] == pk:
                own.append(rating[1:])
            rating = next(given, None)
        rest = *notes, counted is not None, at.isoformat(timespec="seconds")
        for cells in own or [(None, None, None)]:
            yield test.name, card, rater, action, *cells, *rest


TABLES = {
    "totals": ExportTable(
        "A row per sitting and scale.",
        (*SITTING_COLUMNS, "scale", "points", "maximum", "complete", "imported"),
        _totals,
    ),
    "scores": ExportTable(
        "The final score of each response on each criterion, and where it came from.",
        (*_RESPONSE, "criterion", "value", "origin", "excluded"),
        score_rows,
    ),
    "ratings": ExportTable(
        "Each rater’s independent rating of each response, scores from files and machine ratings.",
        (
            *_RESPONSE,
            "round",
            "rater",
            "rater_kind",
            "criterion",
            "value",
            "answer_id",
            "manual_revision",
            "repeated",
            "control",
            "route",
        ),
        rating_rows,
    ),
    "responses": ExportTable("Every answer, verbatim.", (*_RESPONSE, "revision"), response_rows),
    "questions": ExportTable(
        "The stories, questions and keys.",
        (
            "test",
            "story_id",
            "question_id",
            "language",
            "story",
            "question",
            "answer",
            "kind",
            "role",
            "type",
            "revision",
            "current",
            "variant",
            "options",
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
            "test",
            "answer_id",
            "story_id",
            "question_id",
            "response",
            "criterion",
            "value",
            "reason",
            "way",
            "decided_by",
            "at",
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
            "test",
            "card",
            "rater",
            "action",
            "answer_id",
            "criterion",
            "value",
            "independent",
            "flagged",
            "note",
            "seconds",
            "counted",
            "at",
        ),
        history_rows,
    ),
}
