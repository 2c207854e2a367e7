"""Excel and OpenDocument workbooks."""

import io
from datetime import datetime, time
from functools import lru_cache
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Row, Sheet, about_hidden, place_name, with_shown
from tomlab.tables.measuring import Extras, ShownCell
from tomlab.tables.old_excel import is_old_excel, open_apart
from tomlab.tables.unpacking import inspect_archive

_ZIP = b"PK\x03\x04"


def is_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP) or is_old_excel(data)


def read_workbook(data: bytes, filename: str, *, keep_shown: bool = False) -> list[Sheet]:
    """The sheets that the workbook shows, with the values that it last calculated."""
    try:
        extras: dict[str, Extras] = {}
        if data.startswith(_ZIP):
            extras = inspect_archive(data, filename)
        else:
            open_apart(data, filename)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            return _shown_sheets(workbook, extras, filename, keep_shown)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise InputError(f"{filename} has a password. Save a copy without one.") from None
    # A panic in calamine's Rust code arrives as a BaseException that cannot be imported.
    except BaseException as error:
        raise InputError(
            f"{filename} is damaged, or is not an Excel or OpenDocument workbook. Open it in "
            "your spreadsheet program and save it again as .xlsx or CSV."
        ) from error


def _shown_sheets(
    workbook: CalamineWorkbook, extras: dict[str, Extras], filename: str, keep_shown: bool
) -> list[Sheet]:
    listed = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
    # "Very hidden" sheets are an add-in's own, and no menu unhides them.
    hidden = tuple(sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Hidden)
    sheets = []
    for name in shown:
        place = place_name(filename, name)
        rows = _read_rows(
            workbook.get_sheet_by_name(name), extras.get(name, Extras()), place, keep_shown
        )
        sheets.append(Sheet(name, rows, filename, hidden_sheets=hidden))
    if hidden and not any(sheet.rows for sheet in sheets):
        raise InputError(" ".join([f"{filename} shows nothing.", *about_hidden(hidden)]))
    return sheets


def _read_rows(sheet: CalamineSheet, extras: Extras, place: str, keep_shown: bool) -> list[Row]:
    unread, as_text = extras.unread, _text_with_clock if keep_shown else _text
    corners = [*unread, sheet.end or (0, 0)]
    height, width = (1 + max(axis) for axis in zip(*corners, strict=True))
    limits.check_shape(place, rows=height, columns=width)
    grid = [
        [value if type(value) is str else as_text(value) for value in values]
        for values in (sheet.to_python(skip_empty_area=False) if sheet.end else [])
    ]
    if unread:
        grid += [[] for _ in range(height - len(grid))]
        grid = [cells + [""] * (width - len(cells)) for cells in grid]
        for (row, column), text in unread.items():
            grid[row][column] = text
    if keep_shown:
        _add_shown(grid, extras.shown)
    _refuse_nul(grid, place)
    merged = sheet.merged_cell_ranges or []
    limits.check_shape(
        place, cells=sum(max(min(end[0], height) - start[0], 0) for start, end in merged)
    )
    _fill_merged_rows(grid, merged)
    return [
        Row(number, cells) for number, cells in enumerate(grid, 1) if any(map(str.strip, cells))
    ]


def _add_shown(grid: list[list[str]], shown: list[ShownCell]) -> None:
    for top, left, height, width, text in shown:
        for cells in grid[top : top + height]:
            cells[left : left + width] = [with_shown(c, text) for c in cells[left : left + width]]


def _refuse_nul(grid: list[list[str]], place: str) -> None:
    """A workbook can hold that character, which PostgreSQL cannot."""
    if "\0" in place:
        raise ValueError("a sheet's name is damaged")
    for number, cells in enumerate(grid, 1):
        if "\0" in "".join(cells):
            column = next(at for at, cell in enumerate(cells, 1) if "\0" in cell)
            raise InputError(
                f"{place}, row {number}, column {column}: there is an invisible NUL character, "
                "which cannot be stored. Type that cell again."
            )


def _fill_merged_rows(
    grid: list[list[str]], merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """A story merged down beside its questions belongs to each of their rows."""
    for (top, left), (bottom, _) in merged:
        if top < len(grid) and left < len(grid[top]):
            for cells in grid[top + 1 : bottom + 1]:
                if any(cells):
                    cells[left] = cells[left] or grid[top][left]


@lru_cache(maxsize=1024, typed=True)
def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        # Excel shows 15 digits; any more are the noise of binary fractions.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _text_with_clock(value: Any) -> str:
    """The best guess where a time's format is not known, as in .xls."""
    if isinstance(value, time) and not value.second:
        return with_shown(_text(value), f"{value.hour}:{value.minute:02}")
    return _text(value)
