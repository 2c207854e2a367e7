"""Write a table as CSV, Excel, JSON or SPSS."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from types import NoneType
from typing import Any, BinaryIO

from tomlab.errors import InputError
from tomlab.tables.cells import Cell, plain, plain_rows, require_width
from tomlab.tables.writing_excel import write_workbook
from tomlab.tables.writing_spss import write_spss

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "sav": "application/x-spss-sav",
}

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# Semicolons and tabs too: a German Excel would otherwise start a cell, or a formula, after them.
_NEEDS_QUOTES = ',"\n\r;\t'
_CELLS_AT_ONCE = 20_000


def write_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    format: str,
    out: BinaryIO,
    name: str = "data",
    labels: Mapping[str, str] | None = None,
    value_labels: Mapping[str, Mapping[int, str]] | None = None,
) -> None:
    """Write the rows to `out`, which stays open. None and NaN are missing values.

    `name` names the Excel sheet or SPSS file. `labels` describes columns to SPSS, and
    `value_labels` their numbers. A table that Excel or SPSS cannot hold in full raises InputError
    before anything is written.
    """
    if format == "csv":
        _write_csv(columns, rows, out)
    elif format == "json":
        _write_json(columns, rows, out)
    elif format == "xlsx":
        write_workbook({name: (columns, rows)}, out=out)
    elif format == "sav":
        write_spss(
            columns, rows, out=out, name=name, labels=labels or {}, levels=value_labels or {}
        )
    else:
        raise InputError(f'There is no format "{format}". Choose one of {", ".join(FORMATS)}.')


def _write_csv(columns: Sequence[str], rows: Iterable[Sequence[object]], out: BinaryIO) -> None:
    out.write(codecs.BOM_UTF8)  # without it, Excel takes the file for Windows-1252
    remaining, size = chain([columns], rows), 2
    most = max(16, _CELLS_AT_ONCE // (len(columns) or 1))
    while block := list(islice(remaining, size)):
        size = min(2 * size, most)
        require_width(block, len(columns))
        lines: Iterable[str] = map(
            ",".join, zip(*map(_spelled, zip(*block, strict=True)), strict=True)
        )
        if len(columns) < 2:  # an empty line would be no row
            lines = (line or '""' for line in (lines if columns else [""] * len(block)))
        out.write(("\r\n".join(lines) + "\r\n").encode(errors="replace"))


def _spelled(column: Sequence[Any]) -> Iterable[str]:
    """A tidy table repeats most of its cells, so each distinct one is spelled once."""
    kinds = set(map(type, column)) - {str, NoneType}
    if kinds <= {int} or kinds == {bool}:  # as keys, True, 1 and 1.0 would be one
        return map({cell: _csv_cell(cell) for cell in set(column)}.__getitem__, column)
    return map(_csv_cell, map(plain, column))


def _csv_cell(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _FORMULA.match(value):
        value = "'" + value
    for character in _NEEDS_QUOTES:
        if character in value:
            return '"' + value.replace('"', '""') + '"'
    return value


def _write_json(columns: Sequence[str], rows: Iterable[Sequence[object]], out: BinaryIO) -> None:
    if len(set(columns)) < len(columns):
        raise InputError("Two columns have the same name, which JSON cannot hold. Export as CSV.")
    encode = json.JSONEncoder(ensure_ascii=False).encode
    out.write(b"[")
    separator = "\n"
    for row in plain_rows(rows, len(columns)):
        entry = encode(dict(zip(columns, row, strict=True)))
        out.write((separator + entry).encode(errors="replace"))
        separator = ",\n"
    out.write(b"\n]\n")
