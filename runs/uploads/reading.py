"""Reading one part under the lead's choices, and saying what was left out or looks wrong."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from runs.uploads.cells import find_language
from runs.uploads.choices import Choices, PartChoices, option
from runs.uploads.guessing import guess_uses
from runs.uploads.identifiers import CODED
from runs.uploads.parts import Part, listed
from runs.uploads.questions import Item, Questions, is_among, text_key
from runs.uploads.rows import FileSitting, Gathering
from runs.uploads.surveys import BOOKKEEPING
from runs.uploads.uses import IGNORE, Layout, Use, check_uses, layout_of, parse_use
from tomlab.errors import InputError
from tomlab.tables import MAX_RESPONSES_PER_UPLOAD, header_key
from tomlab.tables.grid import quoted

_KEY_COLUMN = re.compile(r"(correctanswer|answerkey|key)\d*")


@dataclass
class Reading:
    part: Part
    own: PartChoices
    guessed: list[Use]
    uses: list[Use]
    source: str = ""
    sittings: list[FileSitting] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def layout(self) -> Layout | None:
        return layout_of(self.uses)

    @property
    def place(self) -> str:
        return self.part.table.place

    def headers_used_as(self, kind: str) -> list[str]:
        pairs = zip(self.part.table.headers, self.uses, strict=True)
        return [header for header, use in pairs if use.kind == kind]


def map_columns(part: Part, own: PartChoices, questions: Questions, choices: Choices) -> Reading:
    guessed = guess_uses(part, questions)
    for position, use in enumerate(guessed):
        if not _is_needed(use, part, position, questions, choices, own):
            guessed[position] = IGNORE
    said = {**choices.shapes.get(part.shape, {}), **choices.columns}
    by_key = {header_key(header): text for header, text in said.items()}
    reading = Reading(part, own, guessed, list(guessed))
    corrected = {}
    for position, header in enumerate(part.table.headers):
        if text := said.get(header) or by_key.get(header_key(header)):
            try:
                corrected[position] = _allowed(parse_use(text, questions), part, header)
            except InputError as error:
                reading.problems.append(f"{reading.place}, column {quoted(header)}: {error}")
    # A use that the lead gives to one column is taken from the column that was guessed to have it.
    claimed = {use for use in corrected.values() if use.kind not in ("attribute", "finished")}
    reading.uses = [
        corrected.get(position, IGNORE if use in claimed else use)
        for position, use in enumerate(guessed)
    ]
    return reading


def too_many(responses: int) -> list[str]:
    if responses <= MAX_RESPONSES_PER_UPLOAD:
        return []
    return [
        f"This upload would make at least {responses:,} responses, and tomlab takes "
        f"{MAX_RESPONSES_PER_UPLOAD:,} at a time. Split it by respondent, or send fewer files or "
        "sheets at once."
    ]


def _is_needed(
    use: Use, part: Part, position: int, questions: Questions, choices: Choices, own: PartChoices
) -> bool:
    header = part.table.headers[position]
    if header in part.withheld:
        return use.kind == "respondent" and part.withheld[header] in CODED
    if use.kind not in ("language", "source", "repetition"):
        return True
    values = {row.cells[position].strip() for row in part.table.rows} - {""}
    is_export = "sitting" in part.table.headers
    if use.kind == "language":
        is_open = len(questions.languages) > 1 and not choices.language
        return bool(values) and (is_open or (len(values) > 1 and not part.tool))
    if use.kind == "source":
        tells_apart = len(values) > 1 and (is_export or header_key(header) != "source")
        return bool(values) and (tells_apart or not (choices.source or own.source))
    return bool(values) and not (is_export and header == "run")


def _allowed(use: Use, part: Part, header: str) -> Use:
    kind = part.withheld.get(header)
    if kind and use != IGNORE and not (use.kind == "respondent" and kind in CODED):
        raise InputError(f"tomlab does not store {kind}. If it holds none, rename the column.")
    return use


def read_part(reading: Reading, questions: Questions, choices: Choices) -> None:
    part, layout = reading.part, reading.layout
    assert layout
    reading.notes += [*part.notes, *_columns_left_out(reading, choices)]
    try:
        check_uses(reading.place, part.table.headers, reading.uses, questions)
        gathering = Gathering(part, reading.uses, layout, questions, choices)
        sittings = gathering.gather()
        reading.notes += gathering.notes()
        if not sittings:
            raise InputError(f"{reading.place} has no rows of answers.")
        if layout == Layout.PER_RESPONDENT:
            gathering.shown |= _labelled_questions(reading, questions)
            reading.warnings += _matched_by_order(reading, questions)
        _settle_languages(reading, sittings, gathering, questions, choices)
    except InputError as error:
        reading.problems += error.problems
        return
    reading.sittings = sittings
    reading.warnings += _differing_texts(gathering, {s.language for s in sittings}, questions)


def _columns_left_out(reading: Reading, choices: Choices) -> list[str]:
    part, notes = reading.part, []
    why: dict[str, list[str]] = defaultdict(list)
    for header, use in zip(part.table.headers, reading.uses, strict=True):
        if use.kind == "respondent" and header in part.withheld:
            notes.append(f"Replaced the {part.withheld[header]} in {quoted(header)} by codes.")
        elif header in part.withheld:
            why[f"tomlab never stores {part.withheld[header]}"].append(header)
        elif use == IGNORE and part.suggested.get(header) in (BOOKKEEPING, "language", "finished"):
            why[f"{part.tool}'s own records"].append(header)
        elif use == IGNORE and _KEY_COLUMN.fullmatch(text_key(header)):
            why["the test has its own key"].append(header)
        elif use == IGNORE:
            why["not matched to a question, nor chosen as an attribute"].append(header)
    for reason, headers in why.items():
        noun = "column" if len(headers) == 1 else "columns"
        notes.append(f"Left out {noun} {listed(list(map(quoted, headers)))}: {reason}.")
    scored = reading.headers_used_as("score") + reading.headers_used_as("total")
    if scored and not choices.scores_by and reading.layout != Layout.TOTALS:
        reading.warnings.append(
            f"The scores in {listed(list(map(quoted, scored)), 3)} were left out. To import them, "
            f"name who gave them with {option('scores_by')}."
        )
    if not part.has_header:
        notes.append("There is no header: each row is read as a sitting, from the first on.")
    return notes


def _labelled_questions(reading: Reading, questions: Questions) -> set[tuple[Item, str]]:
    labels, pairs = reading.part.labels, zip(reading.part.table.headers, reading.uses, strict=True)
    return {
        (questions.by_name[use.item], labels.get(header, header))
        for header, use in pairs
        if use.kind == "answer" and (labels.get(header, "").strip() or questions.with_text(header))
    }


def _matched_by_order(reading: Reading, questions: Questions) -> list[str]:
    part, names = reading.part, []
    for header, use, guess in zip(part.table.headers, reading.uses, reading.guessed, strict=True):
        if use == guess and use.kind == "answer":
            ids = questions.with_id(header) or questions.with_id(header.partition(" ")[0])
            alike = questions.with_text(part.labels.get(header, header))
            if len(alike) > 1 and len(set(ids) & set(alike)) != 1:
                names.append(use.item)
    if not names:
        return []
    return [
        f"Questions that read alike are matched in the test's order: {listed(names)}. Check that "
        "the file has the stories in that order."
    ]


def _settle_languages(
    reading: Reading,
    sittings: list[FileSitting],
    gathering: Gathering,
    questions: Questions,
    choices: Choices,
) -> None:
    usual = find_language(choices.language, questions.languages) or _language_of_texts(
        gathering, questions
    )
    if not usual and not all(sitting.language for sitting in sittings):
        usual = questions.languages[0]
        reading.warnings.append(
            f'The file does not say its language, so "{usual}" is assumed. If that is wrong, '
            f"choose another with {option('language')}."
        )
    for sitting in sittings:
        named = sitting.language
        language = find_language(named, questions.languages) if named else usual
        if not language:
            raise InputError(
                f"{reading.place} has answers in the language {quoted(named)}, but the test is in "
                f"{', '.join(questions.languages)}. Add that language to the test, or leave out "
                f"the column {quoted(reading.headers_used_as('language')[0])}."
            )
        sitting.language = language
        answered = (item for item, answer in sitting.answers.items() if answer.text)
        if strays := [item.name for item in answered if language not in item.wordings]:
            raise InputError(
                f'{reading.place} answers {listed(strays)}, which the test lacks in "{language}". '
                "Add the wording to the test, or choose another language."
            )


def _language_of_texts(gathering: Gathering, questions: Questions) -> str | None:
    fitting = set(questions.languages)
    for item, shown in gathering.shown:
        key = text_key(shown)
        fitting &= {code for code, text in item.texts.items() if text_key(text) in key} or fitting
    return min(fitting) if len(fitting) == 1 else None


def _differing_texts(gathering: Gathering, languages: set[str], questions: Questions) -> list[str]:
    """The answers are stored under the test's wording, so the lead must know of another."""
    told = {
        story
        for story, text in gathering.told
        if not is_among(text, _in(languages, questions.stories[story][0].story_texts))
    }
    # A survey's label often has the story, or an instruction, around the question.
    holds = str.__contains__ if gathering.layout == Layout.PER_RESPONDENT else str.__eq__
    shown = {
        item
        for item, text in gathering.shown
        if not any(holds(text_key(text), text_key(own)) for own in _in(languages, item.texts))
    }
    differing = {
        "story": [story for story in questions.stories if story in told],
        "question": [item.name for item in questions.items if item in shown],
    }
    return [
        f"The file's {noun} text differs from the test's for {listed(names)}. The answers are "
        "stored under the test's wording: check that they answer it."
        for noun, names in differing.items()
        if names
    ]


def _in(languages: set[str], texts: dict[str, str]) -> list[str]:
    return [text for language, text in texts.items() if language in languages]
