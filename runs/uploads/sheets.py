"""A sheet is an upload whose test is made from it, and anew when its draft is corrected."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.urls import reverse

from runs.cleanup import discard_draft, owns_its_test
from runs.definitions.outlines import Outline, fingerprint, outline_of
from runs.definitions.tests import create_test, delete_test, remake_test, stand_in
from runs.models import Test, Upload
from runs.models.vocabulary import DEFAULT_LANGUAGE, language_code
from runs.uploads import uploads
from runs.uploads.columns import IGNORE, Layout, Use, layout_of, parse_use
from runs.uploads.memory import choices_for_more, runs_of, with_earlier_mapping
from runs.uploads.parts import PartChoices, UploadChoices, checked_choices, option
from runs.uploads.plans import readings_of
from runs.uploads.questions import Questions
from runs.uploads.raters import is_named, with_named_raters
from runs.uploads.scales import Mapped, codes_beside, guess_scale, scale_of, scheme_on
from runs.uploads.sheet_columns import answer_rows, guess_sheet, is_unnamed
from runs.uploads.sheet_outlines import SheetStories, has_unowned_repeats
from tomlab.backups.archive import delete_study
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study
from tomlab.labs.studies import create_study
from tomlab.tables import header_key
from tomlab.tables.grid import quoted
from tomlab.tables.parts import FilePart, distinct
from tomlab.tables.side_by_side import MODEL_NAME

_LONGEST_NAME = 190
_ONE_RATER = "Rater 1"
# What the test has for as long as no column is known to hold answers.
_NOTHING_YET = Outline.model_validate(
    {
        "stories": [
            {
                "id": "sheet",
                "text": {"en": ""},
                "questions": [{"id": "1", "wordings": {"en": {"text": stand_in("sheet")}}}],
            }
        ]
    }
)


def name_from(filename: str) -> str:
    return " ".join(PurePath(filename).stem[:_LONGEST_NAME].split()) or "Sheet"


@contextmanager
def new_study(name: str, *, keep: bool = True, by: Actor) -> Iterator[Study]:
    """A study that stays only if all goes well with its sheet."""
    study, went_well = create_study(name=name, by=by), False
    try:
        yield study
        went_well = True
    finally:
        if not (keep and went_well) and not study.sources.exists():
            delete_study(study, confirmation=study.slug, by=by)


def receive_sheet(
    study: Study,
    name: str,
    files: Iterable[tuple[str, bytes]],
    choices: UploadChoices,
    *,
    by: Actor,
) -> Upload:
    """Make a test called `name` and a draft. If the study has that test, the sheet adds to it."""
    files = list(files)
    if choices.scale:
        scheme_on(choices.scale)
    name = " ".join(name.split()) or _free_name(study, name_from(files[0][0] if files else ""))
    for draft in uploads.uploads_of(study).filter(test__name=name, state=Upload.State.DRAFT):
        if draft.is_open and owns_its_test(draft):
            discard_draft(draft, by=by)
    if test := study.tests.filter(name=name).first():
        return _add_to(test, files, choices, by)
    test = create_test(study=study, outline=_NOTHING_YET.model_copy(update={"name": name}), by=by)
    try:
        parts = uploads.read_files(test, files, choices)
        outline, choices = _draw_up(test, parts, choices)
        test, choices = _make(test, outline, choices, by)
        return uploads.create_draft(test, parts, choices, by=by)
    except BaseException:
        delete_test(test, by=by)
        raise


def correct_upload(upload: Upload, choices: UploadChoices, *, by: Actor) -> None:
    """Correct any draft. A sheet's test follows, unless someone has edited or used it meanwhile."""
    if not (upload.is_open and owns_its_test(upload)):
        _require_scale(upload.test, choices)
        uploads.correct_draft(upload, choices)
        return
    outline, choices = _draw_up(upload.test, uploads.parts_of(upload), choices)
    with transaction.atomic():
        Test.objects.select_for_update(no_key=True).filter(pk=upload.test_id).first()
        if not owns_its_test(upload):
            raise ConflictError("Someone has just changed this sheet's test. Try again.")
        test, choices = _make(upload.test, outline, choices, by)
        uploads.correct_draft(upload, choices)
    upload.test = test


def next_page(upload: Upload) -> str:
    """From a stored sheet: to its raters' agreement, to a second rater, or to a first round."""
    study, raters = upload.test.study.slug, upload.report.get("raters", 0)
    if raters > 1:
        return reverse("test-agreement", args=[study, upload.test_id])
    if raters:
        return reverse("rounds", args=[study])
    return reverse("new-round", args=[study], query={"test": upload.test_id})


def _add_to(
    test: Test, files: list[tuple[str, bytes]], choices: UploadChoices, by: Actor
) -> Upload:
    """The same files are read as they were before, so that they add only what is new."""
    _require_scale(test, choices)
    names = [PurePath(name).name for name, _ in files]
    if same := [u for u in test.uploads.filter(state=Upload.State.STORED) if u.filenames == names]:
        said = choices.model_dump(exclude_defaults=True)
        choices = checked_choices(**choices_for_more(same[-1], runs_of(same[-1])) | said)
    parts = uploads.read_files(test, files, choices)
    choices = with_earlier_mapping(test, parts, choices)
    mapped = [(own.part, own.uses) for own in readings_of(parts, Questions(test), choices)]
    choices = choices.model_copy(update={"scores_by": _scores_by(mapped, choices)})
    return uploads.create_draft(test, parts, choices, by=by)


def _free_name(study: Study, name: str) -> str:
    return distinct([*study.tests.values_list("name", flat=True), name])[-1]


def _require_scale(test: Test, choices: UploadChoices) -> None:
    own = scale_of(test.scheme)
    if choices.scale and scale_of(scheme_on(choices.scale)) != own:
        raise InputError(
            f"The test {quoted(test.name)} exists, with the scale {','.join(own)}. "
            f"Leave out {option('scale')}, or name a new test."
        )


def _draw_up(
    test: Test, parts: list[FilePart], choices: UploadChoices
) -> tuple[Outline, UploadChoices]:
    """The test, and choices with a use for every column, so that the rest is like any upload."""
    language = language_code(choices.language or DEFAULT_LANGUAGE)
    if not language:
        raise InputError(f"{quoted(choices.language)} is no language. Use a code such as en or de.")
    stories, questions = SheetStories(language), Questions(test)
    guesses: dict[str, list[Use]] = {}
    mapped: list[tuple[FilePart, list[Use]]] = []
    for number, part in enumerate(parts):
        if part.shape not in guesses:
            guesses[part.shape] = _guess(part, choices, questions)
        if not choices.parts.get(number, PartChoices()).leave_out:
            mapped.append((part, stories.add(part, guesses[part.shape])))
    outline = Outline.model_construct(
        name=test.name,
        scheme=scheme_on(choices.scale or guess_scale(mapped, choices.not_rated)),
        stories=stories.outlines() or _NOTHING_YET.stories,
    )
    shapes = {p.shape: dict(zip(p.table.headers, map(str, own), strict=True)) for p, own in mapped}
    as_ids = {"story-text", "question-text"} - {use.kind for _, own in mapped for use in own}
    settled = {
        "shapes": choices.shapes | shapes,
        "columns": {
            header: use.removesuffix("-text") if use in as_ids else use
            for header, use in choices.columns.items()
        },
        "language": choices.language and language,
        "scores_by": _scores_by(mapped, choices),
        "rows_alone": any(has_unowned_repeats(*pair) for pair in mapped),
    }
    if not choices.made_test:  # only at first, so that the lead can take these back
        settled |= _who_answered(mapped, choices)
        if choices.scale:
            settled["not_rated"] = [*choices.not_rated, *codes_beside(choices.scale, mapped)]
    return outline, choices.model_copy(update=settled)


def _who_answered(mapped: Mapped, choices: UploadChoices) -> dict[str, Any]:
    """A file with one respondent may be named after them, and reports print its source."""
    kinds = {use.kind for _, uses in mapped for use in uses}
    if choices.source or choices.kind or "source" in kinds or not mapped:
        return {}
    names = (PurePath(part.table.filename).stem for part, _ in mapped)
    if "respondent" not in kinds and all(map(MODEL_NAME.search, names)):
        return {"kind": "model"}
    (part, uses), *others = mapped
    if "respondent" in kinds and not others:
        at = uses.index(Use("respondent"))
        is_one = len({row.cells[at].strip() for row in answer_rows(part, uses)}) == 1
    elif kinds & {"story", "question"}:
        is_one = not has_unowned_repeats(part, uses)
    else:
        is_one = len(part.table.rows) == 1
    return {"source": "Respondent"} if is_one and not (others or part.tool) else {}


def _scores_by(mapped: Mapped, choices: UploadChoices) -> str:
    """A sheet's scores are imported even if nothing says whose they are."""
    if choices.scores_by not in ("", _ONE_RATER):
        return choices.scores_by
    uses = [use for _, own in mapped if Use("rater") not in own for use in own]
    is_needed = not choices.raters and any(use.kind == "score" and not use.rater for use in uses)
    return _ONE_RATER if is_needed else ""


def _make(
    test: Test, outline: Outline, choices: UploadChoices, by: Actor
) -> tuple[Test, UploadChoices]:
    with transaction.atomic():
        remake_test(test, outline, by)
        test = Test.objects.select_related("study").get(pk=test.pk)
        return test, choices.model_copy(update={"made_test": fingerprint(outline_of(test))})


def _guess(part: FilePart, choices: UploadChoices, questions: Questions) -> list[Use]:
    """What the lead says of a column comes first, then the raters' names, then what was before."""
    before = choices.shapes.get(part.shape, {})
    by_key = {header_key(header): text for header, text in choices.columns.items()}
    said = {}
    for at, header in enumerate(part.table.headers):
        if text := by_key.get(header_key(header)):
            said[at] = _parsed(text, questions)
        elif header in before and not is_named(header, choices):
            use = _parsed(before[header], questions)
            said[at] = IGNORE if is_unnamed(use, choices) else use
    uses = guess_sheet(part, said, choices)
    if layout_of(uses) == Layout.PER_RESPONDENT:  # its questions have no names yet
        return uses
    named = with_named_raters(uses, part, questions, choices)
    return [uses[at] if at in said else use for at, use in enumerate(named)]


def _parsed(text: str, questions: Questions) -> Use:
    try:
        return parse_use(text, questions)
    except InputError:  # the plan reports it, unless the new test has that question
        return IGNORE
