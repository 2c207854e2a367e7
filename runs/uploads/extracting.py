"""From a file's bytes to its parts."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from runs.uploads.choices import Choices
from runs.uploads.counting import Tally
from runs.uploads.guessing import is_id_header, is_known_header
from runs.uploads.identifiers import code_addresses, identifies, withhold_identifiers
from runs.uploads.jspsych import is_jspsych, jspsych_part
from runs.uploads.parts import Part, distinct
from runs.uploads.questions import Questions
from runs.uploads.surveys import tidy_survey
from tomlab.errors import InputError
from tomlab.tables import Row, Sheet, Table, find_table, header_key, read_sheets
from tomlab.tables.foreseeing import Glimpse
from tomlab.tables.grid import about_hidden

_PLAIN_SHEET_NAME = re.compile(
    r"(sheet|tabelle|blatt|feuil|hoja|data|daten|answers|responses|antworten|results|formresponses"
    r"|formularantworten|run|rep|repetition|wave|page|part)?\d*"
)
_LONGEST_PLAIN_HEADER = 15


def names_a_source(sheet: str) -> bool:
    """Whether somebody chose this sheet's name, as they do with a sheet for each model."""
    return not _PLAIN_SHEET_NAME.fullmatch(header_key(sheet))


def extract(data: bytes, filename: str, tally: Tally) -> list[Part]:
    questions, choices = tally.questions, tally.choices
    sheets = read_sheets(
        data, PurePath(filename).name, keep_shown=True, foresee=partial(_foresee, tally)
    )
    hidden = about_hidden(sheets[0].hidden_sheets)
    if choices.sheet:
        names = ", ".join(f'"{sheet.name}"' for sheet in sheets if sheet.name)
        sheets = [sheet for sheet in sheets if _is_chosen(sheet, choices)]
        if not sheets:
            others = f"Its sheets are {names}." if names else "It is a single table."
            raise InputError(f'{filename} has no sheet "{choices.sheet}". {others}', *hidden)
    parts = [_part(sheet, questions, choices) for sheet in sheets]
    for part in parts:
        part.notes += hidden
        for position, header in enumerate(part.table.headers):
            if is_id_header(header):
                code_addresses(part, position, questions.test.study_id)
        withhold_identifiers(part, questions)
    tally.add(parts)
    return parts


def _foresee(tally: Tally, glimpses: list[Glimpse]) -> None:
    ahead = []
    for first, later in glimpses:
        # The whole file gives the better message. Of jsPsych's rows, few are answers.
        with suppress(InputError):
            if _is_chosen(first, tally.choices) and not is_jspsych(find_table(first)):
                ahead.append((_part(first, tally.questions, tally.choices), later))
    tally.refuse_excess(ahead)


def _is_chosen(sheet: Sheet, choices: Choices) -> bool:
    return not choices.sheet or header_key(sheet.name) == header_key(choices.sheet)


def _part(sheet: Sheet, questions: Questions, choices: Choices) -> Part:
    if choices.no_header or _lacks_header(sheet, questions):
        return _without_header(sheet)
    table = find_table(sheet, known=lambda cell: is_known_header(cell, questions))
    if is_jspsych(table):
        return jspsych_part(table)
    named = [header or f"Column {place}" for place, header in enumerate(table.headers, 1)]
    part = Part(replace(table, headers=distinct(named)))
    renamed = zip(part.table.headers, named, strict=True)
    part.labels = {header: original for header, original in renamed if header != original}
    tidy_survey(part)
    return part


def _lacks_header(sheet: Sheet, questions: Questions) -> bool:
    """A workbook's sheet with a column for each question, and nothing like a header above them."""
    if not sheet.name or sheet.unit != "row":
        return False
    if _width(sheet) not in {len(questions.asked_in(code)) for code in questions.languages}:
        return False
    first = [cell.strip() for cell in sheet.rows[0].cells if cell.strip()]
    is_numbered = len(set(first)) == len(first) > 1 and all(cell[-1].isdigit() for cell in first)
    words = [cell for cell in first if not cell.isdecimal()]
    known = sum(is_known_header(cell, questions) for cell in words)
    known += len(
        {identifies(cell) for cell in words if len(cell) <= _LONGEST_PLAIN_HEADER} - {None}
    )
    return not is_numbered and known < min(2, len(first))


def _width(sheet: Sheet) -> int:
    return max(
        max(place for place, cell in enumerate(row.cells, 1) if cell.strip()) for row in sheet.rows
    )


def _without_header(sheet: Sheet) -> Part:
    width = _width(sheet)
    rows = [
        Row(row.number, row.cells[:width] + [""] * (width - len(row.cells))) for row in sheet.rows
    ]
    headers = [f"Column {place}" for place in range(1, width + 1)]
    return Part(Table(sheet.filename, sheet.name, headers, rows, sheet.unit), has_header=False)
