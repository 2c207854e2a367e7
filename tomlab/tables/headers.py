"""Find the table in a sheet: its header, below any titles, and the rows that belong to it."""

from collections.abc import Callable
from itertools import pairwise

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Row, Sheet, Table, place_name, quoted
from tomlab.tables.numbers import parse_number

Known = Callable[[str], bool]

_ROWS_SEARCHED = 30


def find_table(sheet: Sheet, *, known: Known | None = None) -> Table:
    """The sheet without its titles, empty rows and empty columns, and with short rows padded.

    `known` says whether a cell looks like a header that the caller expects.
    """
    place = place_name(sheet.filename, sheet.name)
    filled = [row for row in sheet.rows if any(map(str.strip, row.cells))]
    if not filled:
        raise InputError(f"{place or 'The sheet'} is empty.")
    start = header_position(filled, known) if sheet.unit == "row" else 0
    header, rows = filled[start].cells, filled[start + 1 :]
    limits.check_shape(place, rows=len(rows), columns=len(header))
    if sheet.unit == "row" and len(header) > 1:
        # Files that were joined end to end repeat their header.
        rows = [row for row in rows if row.cells != header]
    if any(len(row.cells) != len(header) for row in rows):
        rows = _evened(rows, len(header), place)
    kept = [
        position
        for position, name in enumerate(header)
        if name.strip() or any(row.cells[position].strip() for row in rows)
    ]
    if len(kept) < len(header):
        rows = [Row(row.number, [row.cells[position] for position in kept]) for row in rows]
    headers = [header[position].strip() for position in kept]
    return Table(
        sheet.filename, sheet.name, headers, rows, sheet.unit, hidden_sheets=sheet.hidden_sheets
    )


def header_position(rows: list[Row], known: Known | None) -> int:
    top = rows[:_ROWS_SEARCHED]
    by_shape = next(position for position in range(len(top)) if not _is_title(top, position))
    if known is None:
        return by_shape
    hits = [count_known(row, known) for row in top]
    for position, count in enumerate(hits):
        if position == by_shape:
            is_header = count >= 2 or count == max(hits) > 0
        else:
            # One answer that happens to read "story" does not make its row the header.
            is_header = count > hits[by_shape] and count >= min(2, _filled(top[position]))
            is_header = is_header and (count >= 2 or position < by_shape)
        if is_header:
            return position
    return by_shape


def count_known(row: Row, known: Known) -> int:
    return sum(1 for cell in set(map(str.strip, row.cells)) if cell and known(cell))


def _filled(row: Row) -> int:
    return sum(1 for cell in row.cells if cell.strip())


def _is_title(top: list[Row], position: int) -> bool:
    """Whether this row is a note above a fuller row that could be the header."""
    row, below = top[position], top[position + 1 :]
    own, widest = _filled(row), max(map(_filled, below), default=0)
    if own >= widest:
        return False
    wider = next(index for index, later in enumerate(below) if _filled(later) > own)
    if own == 1:
        # pandas leaves its index unnamed; and a column of answers may have a stray note beside it.
        is_indexed = widest == 2 and len(row.cells) == 2 and not row.cells[0].strip()
        is_table = sum(_filled(later) > 1 for later in below[wider:]) > len(below[wider:]) / 2
        return not is_indexed and (is_table or widest > 2)
    fullest = next(later for later in below if _filled(later) == widest)
    if any(parse_number(cell) is not None for cell in fullest.cells):
        return False
    is_set_apart = below[wider].number - row.number > wider + 1
    return is_set_apart or 2 * own <= widest or row.cells[0].rstrip().endswith(":")


def _evened(rows: list[Row], width: int, place: str) -> list[Row]:
    problems = [
        f"{place}, row {row.number} has {len(row.cells)} cells, but the header has {width}. If "
        f"the text near {quoted(_likely_split(row.cells, width))} holds the separator, put it in "
        "quotation marks; if the header lacks a name, add it."
        for row in rows
        if len(row.cells) > width and _overflows(row.cells, width)
    ]
    problems += _broken_rows(rows, width, place)
    if problems:
        raise InputError(*problems)
    return [Row(row.number, row.cells[:width] + [""] * (width - len(row.cells))) for row in rows]


def _overflows(cells: list[str], width: int) -> bool:
    """Surplus empty cells are harmless, unless a comma in a sentence has pushed them out."""
    if any(map(str.strip, cells[width:])):
        return True
    spaced = [cell[0] == " " for cell in cells[1:] if cell.strip()]
    return any(spaced) and not all(spaced)


def _likely_split(cells: list[str], width: int) -> str:
    spaced = (cell for cell in cells[1:] if cell.startswith(" ") and cell.strip())
    return next(spaced, None) or next(filter(str.strip, cells[width:]), "")


def _broken_rows(rows: list[Row], width: int, place: str) -> list[str]:
    """In a file of full rows, two short ones that add up to a full one were a single row."""
    if sum(len(row.cells) < width for row in rows) > max(2, len(rows) / 10):
        return []
    return [
        f"{place}, rows {first.number} and {second.number} look like one row with a line break "
        "in a cell. Put that cell in quotation marks or, if they are two rows, give each all "
        f"{width} cells."
        for first, second in pairwise(rows)
        if len(first.cells) + len(second.cells) == width + 1
        and 1 < len(first.cells) < width
        and len(rows) > 2
    ]
