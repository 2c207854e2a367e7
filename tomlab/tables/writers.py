"""Write a table as CSV, Excel, JSON or SPSS. In each, text stays text."""

import codecs
import json
import math
import re
import shutil
import tempfile
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain, count, islice
from numbers import Integral, Real
from pathlib import Path
from types import NoneType
from typing import Any, BinaryIO

from tomlab.errors import InputError
from tomlab.tables.documents import as_json
from tomlab.tables.grid import quoted

Cell = str | int | float | bool | None

FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "sav": "SPSS", "json": "JSON"}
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
_ALREADY_PLAIN = frozenset({str, int, bool, type(None)})

_EXCEL_CHARACTERS = 32_767
_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_LONGEST_SHEET_NAME = 31
# Excel rounds a number to 15 digits.
_LARGEST_EXACT = 10**15
_ROWS_MEASURED = 100
_USE_ANOTHER = "Export as CSV or JSON instead, which keep everything."

_SPSS_BYTES = 32_767
_LONGEST_VARIABLE = 64
_LONGEST_LABEL = 255
_LONGEST_VALUE_LABEL = 120
_LONGEST_FILE_LABEL = 64
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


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
        _write_spss(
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
        _require_width(block, len(columns))
        lines: Iterable[str] = map(
            ",".join, zip(*map(_spelled, zip(*block, strict=True)), strict=True)
        )
        if len(columns) < 2:  # an empty line would be no row
            lines = (line or '""' for line in (lines if columns else [""] * len(block)))
        out.write(("\r\n".join(lines) + "\r\n").encode(errors="replace"))


def _spelled(column: Sequence[Any]) -> Iterable[str]:
    """A tidy table repeats most of its cells, so each distinct one is spelled once."""
    kinds = set(map(type, column)) - {str, NoneType}
    if len(kinds) < 2 and kinds <= {int, bool, float}:  # as keys, True, 1 and 1.0 would be one
        return map({cell: _csv_cell(_plain(cell)) for cell in set(column)}.__getitem__, column)
    return map(_csv_cell, map(_plain, column))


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
    for row in _plain_rows(rows, len(columns)):
        entry = encode(dict(zip(columns, row, strict=True)))
        out.write((separator + entry).encode(errors="replace"))
        separator = ",\n"
    out.write(b"\n]\n")


def _plain_rows(rows: Iterable[Sequence[object]], width: int) -> Iterator[Sequence[Cell]]:
    for row in rows:
        _require_width([row], width)
        if not _ALREADY_PLAIN.issuperset(map(type, row)):
            row = list(map(_plain, row))
        yield row  # type: ignore[misc]


def _require_width(rows: Iterable[Sequence[object]], width: int) -> None:
    if others := set(map(len, rows)) - {width}:
        raise ValueError(f"A row has {min(others)} cells for {width} columns.")


def _plain(value: object) -> Cell:
    if type(value) in _ALREADY_PLAIN:
        return value  # type: ignore[return-value]
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list):
        return as_json(value)
    return str(value)


def write_workbook(
    sheets: Mapping[str, tuple[Sequence[str], Iterable[Sequence[object]]]], *, out: BinaryIO
) -> None:
    """Write one sheet for each name, from its columns and rows."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as packed:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(packed, options) as workbook:
            taken: set[str] = set()
            for name, (columns, rows) in sheets.items():
                sheet = workbook.add_worksheet(_sheet_name(name, taken))
                _write_sheet(workbook, sheet, columns, rows)
        packed.seek(0)
        shutil.copyfileobj(packed, out)


def _sheet_name(wanted: str, taken: set[str]) -> str:
    name = base = (
        re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)[:_LONGEST_SHEET_NAME].strip("' ") or "data"
    )
    turn = 1
    while name.lower() in taken:
        turn += 1
        name = f"{base[: _LONGEST_SHEET_NAME - 6]} ({turn})"
    taken.add(name.lower())
    return name


def _write_sheet(
    workbook: Any, sheet: Any, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    if len(columns) > _EXCEL_COLUMNS:
        raise InputError(f"Excel holds at most {_EXCEL_COLUMNS:,} columns. {_USE_ANOTHER}")
    remaining = _plain_rows(rows, len(columns))
    first = list(islice(remaining, _ROWS_MEASURED))
    # Cells formatted as text keep 007 and =1+1 when someone types into them later.
    text, bold = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})
    for position, header in enumerate(columns):
        values = [row[position] for row in first if row[position] is not None]
        width = max(len(str(value)) for value in [header, *values])
        is_text = all(isinstance(value, str) for value in values)
        sheet.set_column(position, position, min(max(width + 2, 9), 60), text if is_text else None)
        _write_text(sheet, 0, position, header, header, bold)
    sheet.freeze_panes(1, 0)
    for index, row in enumerate(chain(first, remaining), 1):
        if index >= _EXCEL_ROWS:
            raise InputError(f"Excel holds at most {_EXCEL_ROWS:,} rows. {_USE_ANOTHER}")
        for position, value in enumerate(row):
            if value is not None and value != "":
                _write_cell(sheet, index, position, value, columns[position])


def _write_cell(sheet: Any, row: int, column: int, value: Cell, header: str) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGEST_EXACT):
        sheet.write_number(row, column, value)
    else:
        _write_text(sheet, row, column, str(value), header)


def _write_text(sheet: Any, row: int, column: int, text: str, header: str, *style: Any) -> None:
    # Excel counts an emoji as two characters.
    if len(text) > _EXCEL_CHARACTERS / 2 and len(text.encode("utf-16-le")) > 2 * _EXCEL_CHARACTERS:
        raise InputError(
            f"Row {row + 1}, column {quoted(header)} has more than the {_EXCEL_CHARACTERS:,} "
            f"characters that an Excel cell holds. {_USE_ANOTHER}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such text into the file as XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _write_spss(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    out: BinaryIO,
    name: str,
    labels: Mapping[str, str],
    levels: Mapping[str, Mapping[int, str]],
) -> None:
    import pandas
    import pyreadstat

    coded = _coded(rows, len(columns))
    variables = _variable_names(columns)
    series, value_labels, formats, measures = {}, {}, {}, {}
    for position, variable in enumerate(variables):
        values, codes = coded.pop(0)
        kinds = {type(value) for value in values if value is not None and value != ""}
        measures[variable] = "nominal" if str in kinds or kinds <= {bool} else "scale"
        if str in kinds or (not kinds and "" in values):
            texts = pandas.Categorical(_texts(values, codes, columns[position]))
            series[variable] = pandas.Series(texts.take(codes))
            continue
        numbers = [None if value is None or value == "" else float(value) for value in values]
        series[variable] = pandas.Series(pandas.Series(numbers, dtype="float64").array.take(codes))
        formats[variable] = "F12.3" if float in kinds else "F8.0"
        if kinds == {bool}:
            value_labels[variable] = {0.0: "false", 1.0: "true"}
        elif named := levels.get(columns[position]):
            value_labels[variable] = {
                float(value): _shortened(label, _LONGEST_VALUE_LABEL)
                for value, label in named.items()
            }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.sav"
        pyreadstat.write_sav(
            pandas.DataFrame(series, copy=False),
            str(path),
            file_label=_shortened(name, _LONGEST_FILE_LABEL),
            column_labels=[_shortened(labels.get(c, c), _LONGEST_LABEL) for c in columns],
            variable_value_labels=value_labels,
            variable_format=formats,
            variable_measure=measures,
            # Otherwise every answer is padded to the length of the longest.
            row_compress=True,
        )
        with path.open("rb") as written:
            shutil.copyfileobj(written, out)


def _coded(rows: Iterable[Sequence[object]], width: int) -> list[tuple[list[Cell], array]]:
    """Of each column: its distinct cells, and which of them each row has. That fits in memory."""
    distinct: list[dict[Any, int]] = [defaultdict(count().__next__) for _ in range(width)]
    codes, remaining = [array("i") for _ in range(width)], _plain_rows(rows, width)
    while block := list(islice(remaining, 1_000)):
        for cells, known, own in zip(zip(*block, strict=True), distinct, codes, strict=True):
            # By themselves, True, 1 and 1.0 would be one key.
            own.extend(map(known.__getitem__, zip(map(type, cells), cells, strict=True)))
    return [([cell for _, cell in known], own) for known, own in zip(distinct, codes, strict=True)]


def _variable_names(columns: Sequence[str]) -> list[str]:
    """Names that SPSS accepts. A changed name's original stays as the variable's label."""
    names: dict[str, str] = {}
    for column in columns:
        latin = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        base = re.sub(r"\W+", "_", latin).strip("_")
        if not base[:1].isalpha() or base.lower() in _RESERVED:
            base = f"v_{base}".rstrip("_")
        name, turn = base[:_LONGEST_VARIABLE].rstrip("_"), 1
        while name.lower() in names:
            turn += 1
            name = f"{base[: _LONGEST_VARIABLE - 6]}_{turn}"
        names[name.lower()] = name
    return list(names.values())


def _texts(values: list[Cell], codes: array, header: str) -> list[str]:
    texts = ["" if value is None else str(value) for value in values]
    for code, text in enumerate(texts):
        if len(text.encode()) > _SPSS_BYTES:
            number = codes.index(code) + 1
            raise InputError(
                f"Row {number}, column {quoted(header)} has more than the {_SPSS_BYTES:,} bytes "
                "that SPSS holds in one value. Export as CSV or JSON instead."
            )
    return texts


def _shortened(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
