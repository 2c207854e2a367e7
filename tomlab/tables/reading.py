"""Read any table file: tell its format, and hand it to that format's reader."""

import re
from os import PathLike
from pathlib import Path, PurePath

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.decoding import decode
from tomlab.tables.delimited import read_delimited
from tomlab.tables.documents import JSON_LINES_SUFFIXES, YAML_SUFFIXES
from tomlab.tables.foreseeing import Foresight
from tomlab.tables.foreseeing.documents import foresee_json, foresee_yaml
from tomlab.tables.foreseeing.workbooks import foresee_workbook
from tomlab.tables.grid import Sheet, Table, about_hidden, header_key, quoted
from tomlab.tables.headers import Known, count_known, find_table, header_position
from tomlab.tables.parsing_json import parse_json, parse_json_lines
from tomlab.tables.parsing_yaml import parse_yaml
from tomlab.tables.records import sheet_of_entries, sheets_of_document
from tomlab.tables.workbooks import is_workbook, read_workbook

_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)*\{\s*"[^"\n]*"\s*:')
_OTHER_FORMATS = {
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a word processor's document",
    b"$FL2": "an SPSS file",
    b"$FL3": "an SPSS file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed file",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b"<?xml": "an XML file",
}


def read_file(path: str | PathLike[str]) -> bytes:
    file = Path(path)
    try:
        if file.is_dir():
            raise InputError(f"{file} is a folder. Name a file in it.")
        limits.check_file_size(file.stat().st_size, str(file))
        with file.open("rb") as stream:
            # A pipe does not know its size beforehand.
            data = stream.read() if file.is_file() else stream.read(limits.MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {file}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    limits.check_file_size(len(data), str(file))
    return data


def read_sheets(
    data: bytes, filename: str, *, keep_shown: bool = False, foresee: Foresight | None = None
) -> list[Sheet]:
    """Every sheet that holds anything, at least one, with each cell as verbatim text.

    With `keep_shown`, a workbook's cells remember for `grid.as_shown` how they are formatted.
    `foresee` is internal: it sees the first rows of very large tables before the rest is in memory.
    """
    limits.check_file_size(len(data), filename)
    if is_workbook(data):
        if foresee:
            foresee_workbook(data, filename, foresee)
        sheets = read_workbook(data, filename, keep_shown=keep_shown)
    else:
        sheets = _read_text(data, filename, foresee)
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"{filename} is empty.")
    return sheets


def read_table(
    data: bytes,
    filename: str,
    *,
    known: Known | None = None,
    sheet: str | None = None,
    keep_shown: bool = False,
) -> Table:
    """The table on the named sheet, or else on the one with the most `known` headers."""
    sheets = read_sheets(data, filename, keep_shown=keep_shown)
    if sheet:
        return find_table(_named(sheets, sheet, filename), known=known)
    table = find_table(_likeliest(sheets, known, filename), known=known)
    table.other_sheets = tuple(other.name for other in sheets if other.name != table.sheet)
    return table


def _read_text(data: bytes, filename: str, foresee: Foresight | None) -> list[Sheet]:
    for signature, kind in _OTHER_FORMATS.items():
        if data[: len(signature)].lower() == signature.lower():
            raise InputError(f"{filename} is {kind}. Save the table as CSV or as .xlsx instead.")
    text = decode(data, filename)
    if not text.strip():
        return []
    suffix = PurePath(filename).suffix.lower()
    if suffix in YAML_SUFFIXES:
        if foresee:
            foresee_yaml(text, filename, foresee)
        return sheets_of_document(parse_yaml(text, filename), filename)
    if suffix not in (".json", *JSON_LINES_SUFFIXES) and not _LOOKS_LIKE_JSON.match(text):
        return [read_delimited(text, filename, foresee)]
    if foresee:
        foresee_json(text, filename, foresee)
    if suffix in JSON_LINES_SUFFIXES and not text.lstrip().startswith("["):
        return [sheet_of_entries(parse_json_lines(text, filename), filename, unit="line")]
    return sheets_of_document(parse_json(text, filename), filename)


def _named(sheets: list[Sheet], name: str, filename: str) -> Sheet:
    exact = [sheet for sheet in sheets if sheet.name == name]
    alike = [sheet for sheet in sheets if header_key(sheet.name) == header_key(name)]
    if exact or alike:
        return (exact or alike)[0]
    names = ", ".join(quoted(sheet.name) for sheet in sheets if sheet.name)
    others = f"Its sheets are {names}." if names else "It is a single table, without sheets."
    others = " ".join([others, *about_hidden(sheets[0].hidden_sheets)])
    raise InputError(f"{filename} has no sheet {quoted(name)} with anything on it. {others}")


def _likeliest(sheets: list[Sheet], known: Known | None, filename: str) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    headers = [sheet.rows[header_position(sheet.rows, known)] for sheet in sheets]
    keys = [set(map(header_key, header.cells)) - {""} for header in headers]
    best = max(
        range(len(sheets)),
        key=lambda i: (
            count_known(headers[i], known) if known else 0,
            len(keys[i]) > 1 and sheets[i].rows[-1] is not headers[i],
            len(sheets[i].rows),
        ),
    )
    twins = [sheet for sheet, own in zip(sheets, keys, strict=True) if own == keys[best]]
    if len(twins) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in twins)
        raise InputError(
            f"{filename} has several sheets with the same columns: {names}. Put their rows on one "
            "sheet, or save the one you mean as a file of its own."
        )
    return sheets[best]
