"""Excel workbooks in which text stays text."""

import io
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

from tomlab.errors import InputError
from tomlab.tables.cells import Cell, plain_rows
from tomlab.tables.grid import quoted

_MOST_CHARACTERS = 32_767
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_NAME = 31
# Excel rounds a number to 15 digits.
_LARGEST_EXACT = 10**15
_ROWS_MEASURED = 100
_USE_ANOTHER = "Export as CSV or JSON instead, which keep everything."


def write_workbook(
    sheets: Mapping[str, tuple[Sequence[str], Iterable[Sequence[object]]]], *, out: BinaryIO
) -> None:
    """Write one sheet for each name, from its columns and rows."""
    import xlsxwriter

    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(packed, options) as workbook:
            taken: set[str] = set()
            for name, (columns, rows) in sheets.items():
                sheet = workbook.add_worksheet(_sheet_name(name, taken))
                _write_sheet(workbook, sheet, columns, rows)
    out.write(packed.getbuffer())


def _sheet_name(wanted: str, taken: set[str]) -> str:
    name = base = (
        re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)[:_LONGEST_NAME].strip("' ") or "data"
    )
    count = 1
    while name.lower() in taken:
        count += 1
        name = f"{base[: _LONGEST_NAME - 6]} ({count})"
    taken.add(name.lower())
    return name


def _write_sheet(
    workbook: Any, sheet: Any, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    if len(columns) > _MOST_COLUMNS:
        raise InputError(f"Excel holds at most {_MOST_COLUMNS:,} columns. {_USE_ANOTHER}")
    remaining = plain_rows(rows, len(columns))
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
        if index >= _MOST_ROWS:
            raise InputError(f"Excel holds at most {_MOST_ROWS:,} rows. {_USE_ANOTHER}")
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
    if len(text) > _MOST_CHARACTERS / 2 and len(text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
        raise InputError(
            f"Row {row + 1}, column {quoted(header)} has more than the {_MOST_CHARACTERS:,} "
            f"characters that an Excel cell holds. {_USE_ANOTHER}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such text into the file as XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
