"""Reading a test from a file of any format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from runs.definitions import columns as mapping
from runs.definitions.cells import split_cell, unguarded
from runs.definitions.documents import experiment_from, is_nested_test, outline_from, read_scheme
from runs.definitions.findings import Findings, by_ids, listed
from runs.definitions.fitting import cautions
from runs.definitions.outline import Outline
from runs.definitions.schemes import DEFAULT_SCHEME, Scheme, built_in_scheme
from runs.definitions.tabular import TableReader
from runs.definitions.validation import MOST_WORDINGS, validated
from runs.definitions.vocabulary import DEFAULT_LANGUAGE, language_code, says_yes
from runs.variants.checking import with_experiment
from runs.variants.tabular import holds_templates, read_templates, template_types
from tomlab.errors import InputError
from tomlab.tables import Table, check_file_size, read_document, read_table
from tomlab.tables.grid import about_hidden, as_shown, quoted

MOST_COLUMNS = 1_000
_DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class Choices:
    """What the lead says about a file. What they leave open comes from the file."""

    name: str = ""
    scheme: Scheme | None = None
    language: str = ""  # of text for which the file names none
    sheet: str = ""
    template_type: str = ""  # in a table of templates, read only those of this type
    corrections: Sequence[str] = ()  # each HEADER=MEANING
    columns: dict[int, mapping.Column] = field(default_factory=dict)  # the same, by position


@dataclass
class Reading:
    """What was understood of a file. `outline` is None if there are problems."""

    outline: Outline | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    table: Table | None = None
    columns: list[mapping.Column] = field(default_factory=list)
    guessed: list[mapping.Column] = field(default_factory=list)  # before any correction
    scheme: Scheme | None = None
    template_types: dict[str, int] = field(default_factory=dict)

    def require_outline(self) -> Outline:
        if self.outline is None:
            raise InputError(*self.problems)
        return self.outline


def uploaded_bytes(file: UploadedFile) -> bytes:
    check_file_size(file.size or 0, file.name or "The file")
    data: bytes = file.read()
    return data


def read_test(data: bytes, filename: str, choices: Choices) -> Reading:
    reading = Reading()
    try:
        language = language_code(choices.language or DEFAULT_LANGUAGE)
        if language is None:
            raise InputError(
                f"{quoted(choices.language)} is no language. Use a code such as en or de."
            )
        is_document = PurePath(filename).suffix.lower() in _DOCUMENT_SUFFIXES
        if is_document and is_nested_test(document := read_document(data, filename)):
            outline = outline_from(document, filename, language)
            findings = Findings(by_ids(outline, filename))
        else:
            outline, findings = _read_rows(data, filename, choices, language, reading)
        if choices.template_type and not reading.template_types:
            raise InputError(f"{filename} is no table of templates with types to choose from.")
        name = choices.name.strip() or outline.name or PurePath(filename).stem
        reading.outline = validated(chosen(outline, name, choices.scheme), findings)
        reading.notes = findings.notes + cautions(reading.outline)
    except InputError as error:
        reading.problems = error.problems
    return reading


def chosen(outline: Outline, name: str, scheme: Scheme | None) -> Outline:
    """The outline under this name and scheme, less the settings which that scheme lacks."""
    outline = outline.model_copy(update={"name": name or outline.name})
    if scheme is None:
        return outline
    offered = {criterion.name for criterion in scheme.criteria if criterion.optional}
    settings = {
        "optional_criteria": [name for name in outline.optional_criteria if name in offered],
        "drop_failed_controls": outline.drop_failed_controls and bool(scheme.control_roles),
    }
    return outline.model_copy(update={"scheme": scheme, **settings})


def _read_rows(
    data: bytes, filename: str, choices: Choices, language: str, reading: Reading
) -> tuple[Outline, Findings]:
    table = read_table(
        data, filename, known=mapping.is_known_header, sheet=choices.sheet or None, keep_shown=True
    )
    if len(table.rows) > MOST_WORDINGS or len(table.headers) > MOST_COLUMNS:
        raise InputError(
            f"{table.place} is too large for a test, which has at most {MOST_WORDINGS:,} rows and "
            f"{MOST_COLUMNS:,} columns. Split it. Answers are uploaded under Responses."
        )
    if table.unit == "row" and not table.sheet:
        for row in table.rows:
            row.cells = [unguarded(cell) for cell in row.cells]
    named = [
        choices.columns.get(at) or mapping.named_column(h) for at, h in enumerate(table.headers)
    ]
    facts = _test_facts(table, named)
    scheme = choices.scheme or _scheme_in(facts, table)
    head: dict[str, Any] = {n: facts.get(n, "") for n in ("name", "description", "provenance")}
    outline = Outline.model_construct(
        **head,
        scheme=scheme,
        optional_criteria=split_cell(facts.get("optional_criteria", "")),
        drop_failed_controls=bool(says_yes(facts.get("drop_failed_controls", ""))),
    )
    if holds_templates(table):
        _read_as_shown(table, named)
        reading.template_types = template_types(table)
        templates = read_templates(table, language, choices.template_type)
        experiment = experiment_from(templates.document, table.place)
        outline = with_experiment(outline, experiment, table.place)
        return outline, Findings(by_ids(outline, table.place), notes=templates.notes)
    reading.guessed = mapping.guess_columns(table, scheme)
    columns = [choices.columns.get(at, guess) for at, guess in enumerate(reading.guessed)]
    columns = mapping.corrected(table, columns, choices.corrections, scheme)
    reading.table, reading.columns, reading.scheme = table, columns, scheme
    _read_as_shown(table, columns)
    if "scheme" not in facts:  # tomlab's own exports mean every id as it stands
        _mend_ids(table, columns)
    reader = TableReader(table, columns, language)
    outline.stories = reader.stories()
    reader.findings.notes += _notes_on(table, columns)
    return outline, reader.findings


def _read_as_shown(table: Table, columns: Sequence[mapping.Column | None]) -> None:
    """Ids keep their values, by which uploads and updates find them however they are formatted."""
    for at, column in enumerate(columns):
        if not (column and column.meaning.endswith("_id")):
            for row in table.rows:
                row.cells[at] = as_shown(row.cells[at])


def _mend_ids(table: Table, columns: list[mapping.Column]) -> None:
    """pandas and SPSS write the whole numbers 1, 2, 3 as 1.0, 2.0, 3.0."""
    for at in (at for at, column in enumerate(columns) if column.meaning.endswith("_id")):
        if all(re.fullmatch(r"\s*([0-9]+\.0)?\s*", row.cells[at]) for row in table.rows):
            for row in table.rows:
                row.cells[at] = row.cells[at].partition(".")[0]


def _test_facts(table: Table, columns: list[mapping.Column | None]) -> dict[str, str]:
    return {
        column.meaning.removeprefix("test_"): next(
            (cell for row in table.rows if (cell := row.cells[at].strip())), ""
        )
        for at, column in enumerate(columns)
        if column and column.meaning in mapping.TEST_MEANINGS
    }


def _scheme_in(facts: dict[str, str], table: Table) -> Scheme:
    if text := facts.get("scheme"):
        return read_scheme(text, f'{table.place}, column "test_scheme"')
    return built_in_scheme(DEFAULT_SCHEME)


def _notes_on(table: Table, columns: list[mapping.Column]) -> list[str]:
    def headers(meaning: str) -> str:
        return listed(
            quoted(header)
            for at, header in enumerate(table.headers)
            if header and columns[at].meaning == meaning
            if any(row.cells[at].strip() for row in table.rows)
        )

    notes = [f"Columns read as tags: {headers('tag')}."] if headers("tag") else []
    if others := listed(map(quoted, table.other_sheets)):
        notes.append(f"Only the sheet {quoted(table.sheet)} was read. Sheets left out: {others}.")
    notes += about_hidden(table.hidden_sheets)
    if headers("ignore"):
        notes.append(f"Columns left out: {headers('ignore')}.")
    if not any(column.meaning == "answer" for column in columns):
        notes.append('There is no column "answer", so raters will see no key.')
    return notes
