"""The file that a command is given, and the numbers, labels and outcomes in its columns."""

import re
import sys
import unicodedata
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tomlab.errors import InputError
from tomlab.tables import Row, Table, header_key, parse_number, read_file, read_table
from tomlab.tables.charsets import ENCODING_HELP, legacy_text
from tomlab.tables.grid import about_hidden, quoted

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", ".", "-", "–", "—"}
_OUTCOMES = {
    **dict.fromkeys(("1", "true", "yes", "correct", "right", "wahr", "ja", "richtig"), 1),
    **dict.fromkeys(("0", "false", "no", "incorrect", "wrong", "falsch", "nein"), 0),
}
_DECIMAL_COMMA = re.compile(r"[-+−]?(0?,\d+|\d+,(\d{1,2}|\d{4,}))")
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_SUMMARIES = {"total", "sum", "mean", "average", "sd", "summe", "gesamt", "mittelwert"}
_LARGEST_VALUE = 1e100


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, Excel, JSON or YAML table")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet to read in a workbook")
    parser.add_argument("--encoding", default="", metavar="NAME", help=ENCODING_HELP)
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def open_table(options: Mapping[str, Any], expected: Iterable[str]) -> Table:
    """The table that the options of `add_file_options` name."""
    data, name = read_file(options["file"]), Path(options["file"]).name
    keys, encoding = set(map(header_key, expected)), options["encoding"]
    table = read_table(
        data,
        name,
        known=lambda cell: header_key(cell) in keys,
        sheet=options["sheet"],
        encoding=encoding,
    )
    if text := legacy_text(data, name, encoding):
        print(text, file=sys.stderr)
    for note in about_hidden(table.hidden_sheets):
        print(note, file=sys.stderr)  # only commands come here, and --json must stay pure
    if not table.rows:
        raise InputError(f"{table.place} has a header but no rows.")
    last = table.rows[-1]
    is_alone = sum(row.cells[0] == last.cells[0] for row in table.rows) == 1
    if is_alone and header_key(last.cells[0]) in _SUMMARIES:
        raise InputError(
            f"{table.where(last)}: {quoted(last.cells[0])} looks like a summary of the rows above, "
            "which would be counted as data. Delete the row, or give it another name."
        )
    return table


def split_list(text: str) -> list[str]:
    """The names in an option such as --by model,language."""
    return [name.strip() for name in text.split(",") if name.strip()]


def distinct_columns(table: Table, names: list[str]) -> list[int]:
    positions = [table.require(name) for name in names]
    for position, count in Counter(positions).items():
        if count > 1:
            raise InputError(f"The column {quoted(table.headers[position])} is named twice.")
    return positions


def is_missing_mark(text: str) -> bool:
    return text.strip().casefold() in _MISSING


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def canonical(text: str) -> str:
    """One spelling for "1", "1.0" and "1,0", and for "Yes" and "yes "."""
    value = parse_number(text)
    return tidy(text).casefold() if value is None else f"{value + 0:.15g}"


def label_column(table: Table, column: int, *, required: bool = True) -> list[str]:
    """Labels that differ only in case, spacing or a final stop get their commonest spelling."""
    cells = [row.cells[column] for row in table.rows]
    commonest: dict[str, str] = {}
    spellings = sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0]))
    label = {cell: commonest.setdefault(_label_key(cell), tidy(cell)) for cell, _ in spellings}
    if required and "" in commonest:
        raise InputError(
            *(
                f"{table.where(row, column)} is empty. Fill it in, or delete the row."
                for row in table.rows
                if not label[row.cells[column]]
            )
        )
    return [label[cell] for cell in cells]


def number_column(table: Table, column: int) -> list[float | None]:
    """Empty cells and marks such as NA are missing values."""
    cells = {row.cells[column] for row in table.rows}
    # One unmistakable decimal comma settles what 1,234 means in the same column.
    comma = any(_DECIMAL_COMMA.fullmatch(cell.strip()) for cell in cells)
    values = {cell: parse_number(cell, decimal_comma=comma) for cell in cells}
    wrong = {
        cell: _number_problem(cell, value, comma)
        for cell, value in values.items()
        if not is_missing_mark(cell)
    }
    _refuse(table, column, {cell: problem for cell, problem in wrong.items() if problem})
    return [values[row.cells[column]] for row in table.rows]


def doubts_about_points(table: Table, column: int) -> list[str]:
    """A warning if every point in the column could be a German thousands separator."""
    pointed = {row.cells[column].strip() for row in table.rows if "." in row.cells[column]} - {"."}
    if not pointed or not all(map(_THOUSANDS_POINT.fullmatch, pointed)):
        return []
    return [
        f"The point in values such as {min(pointed)} was read as a decimal point. If it separates "
        "thousands, remove it from the file."
    ]


def outcome_column(table: Table, column: int) -> list[int | None]:
    cells = {row.cells[column] for row in table.rows}
    outcomes = {cell: _OUTCOMES.get(canonical(cell)) for cell in cells}
    problem = "is not an outcome. Write 1 or 0 (or true or false), or leave the cell empty."
    wrong = (cell for cell in cells if outcomes[cell] is None and not is_missing_mark(cell))
    _refuse(table, column, dict.fromkeys(wrong, problem))
    return [outcomes[row.cells[column]] for row in table.rows]


def refuse_stray_text(table: Table, columns: list[int]) -> None:
    """Among numbered ratings, a word is more likely a slip than a category."""
    cells = Counter(row.cells[column] for row in table.rows for column in columns)
    numbers = {cell for cell in cells if parse_number(cell) is not None}
    texts = {cell for cell in cells.keys() - numbers if not is_missing_mark(cell)}
    if sum(cells[cell] for cell in texts) < sum(cells[cell] for cell in numbers):
        problem = "is not a number like the other ratings. Correct it, or name the --scale."
        for column in columns:
            _refuse(table, column, dict.fromkeys(texts, problem))


def with_rows(table: Table, rows: list[Row]) -> Table:
    return Table(table.filename, table.sheet, table.headers, rows, table.unit)


def _label_key(cell: str) -> str:
    key = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return key.removesuffix(".") or key


def _number_problem(cell: str, value: float | None, comma: bool) -> str:
    if value is None and parse_number(cell, decimal_comma=True) is not None:
        return "could have a decimal comma or a thousands separator. Write it as 1.234 or 1234."
    if value is None:
        return "is not a number. Correct it, or leave the cell empty if the value is missing."
    if comma and _THOUSANDS_POINT.fullmatch(cell.strip()):
        return "has a point, but others here have a decimal comma. Use no thousands separators."
    if abs(value) > _LARGEST_VALUE or 0 < abs(value) < 1 / _LARGEST_VALUE:
        return "is too large or too small to calculate with. Correct it."
    return ""


def _refuse(table: Table, column: int, problems: dict[str, str]) -> None:
    if problems:
        raise InputError(
            *(
                f"{table.where(row, column)}: {quoted(cell)} {problems[cell]}"
                for row in table.rows
                if (cell := row.cells[column]) in problems
            )
        )
