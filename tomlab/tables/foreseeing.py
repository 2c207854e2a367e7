"""A large table's first rows and its length, so that it can be refused before it is in memory.

Nothing is reported from here: where a file is odd or damaged, reading it whole says so.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Sheet
from tomlab.tables.parsing_json import outer_values
from tomlab.tables.parsing_yaml import parse_yaml
from tomlab.tables.records import sheets_of_document
from tomlab.tables.unpacking import shown_parts
from tomlab.tables.workbooks import read_workbook

# A table's first rows, and the number of all its rows.
Glimpse = tuple[Sheet, int]

_FIRST_ROWS = 200
_LARGE_TEXT = 10 * limits.MEGABYTE
_LARGE_SHEET = 25 * limits.MEGABYTE
_YAML_ENTRY = re.compile(r"\n-\s")
_FILLED_CELL = re.compile(rb"<v>[^<]|<t[ >]")
_END_OF_ROW = b"</row>"


def glimpse_json(text: str, filename: str) -> Glimpse | None:
    """Of a list, or of a value on each line."""
    if len(text) < _LARGE_TEXT:
        return None
    with suppress(InputError, RecursionError):
        entries = filter(_is_filled, outer_values(text, filename))
        first = list(islice(entries, _FIRST_ROWS))
        return _of_entries(first, sum(1 for _ in entries), filename)
    return None


def glimpse_yaml(text: str, filename: str) -> Glimpse | None:
    """Of a list whose dashes begin their lines."""
    if len(text) < _LARGE_TEXT:
        return None
    starts = _YAML_ENTRY.finditer(text)
    if cut := next(islice(starts, _FIRST_ROWS, None), None):
        with suppress(InputError):
            first = parse_yaml(text[: cut.start()], filename)
            if isinstance(first, list):
                return _of_entries(first, 1 + sum(1 for _ in starts), filename)
    return None


def _is_filled(entry: Any) -> bool:
    return any(entry.values()) if isinstance(entry, dict) else bool(entry)


def _of_entries(first: list[Any], later: int, filename: str) -> Glimpse | None:
    if not later:
        return None
    (sheet,) = sheets_of_document(first, filename)
    return (sheet, len(sheet.rows) + later) if sheet.rows else None


def glimpse_workbook(data: bytes, filename: str) -> Glimpse | None:
    """Of an .xlsx file with one table. Among several, the user may yet leave the large one out."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), filename)
        parts = {part.filename.lower(): part for part in archive.infolist()}

        def read(key: str) -> bytes:
            with archive.open(parts[key]) as stream:
                return stream.read(parts[key].file_size)

        if max(part.file_size for part in parts.values()) < _LARGE_SHEET:
            return None
        shown = [key for _, key in shown_parts(read)]
        (large,) = (key for key in shown if parts[key].file_size >= _LARGE_SHEET)
        with archive.open(parts[large]) as stream:
            rows = _filled_rows(stream)
            first = _END_OF_ROW.join([*islice(rows, _FIRST_ROWS), b"</sheetData></worksheet>"])
            later = sum(1 for _ in rows)
        shortened = _zipped(parts, lambda key: first if key == large else read(key))
        (sheet,) = (sheet for sheet in read_workbook(shortened, filename) if sheet.rows)
        return sheet, len(sheet.rows) + later
    return None


def _filled_rows(stream: IO[bytes]) -> Iterator[bytes]:
    """Each row's XML without its end. The first brings the start of the sheet, so it is kept."""
    rest, is_first = b"", True
    while len(rest) < _LARGE_SHEET and (chunk := stream.read(limits.MEGABYTE)):
        *rows, rest = (rest + chunk).split(_END_OF_ROW)
        for row in rows:
            if is_first or _FILLED_CELL.search(row):
                yield row
            is_first = False


def _zipped(parts: dict[str, zipfile.ZipInfo], read: Callable[[str], bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for key, part in parts.items():
            archive.writestr(part.filename, read(key))
    return out.getvalue()
