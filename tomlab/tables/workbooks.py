"""Excel and OpenDocument workbooks.

calamine reads the values. Error cells, formulas without a result and the way a number is shown
come from the XML (for .xls, the last from xlrd), since calamine does not give them.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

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

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")
_OPEN = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_OFFICE, _TABLE, _TEXT = _OPEN % "office", _OPEN % "table", _OPEN % "text"
_OPEN_NUMBERS = ("float", "percentage", "currency", "date", "time")

# The short date (14, 22) follows the reader's computer, so it gets the unambiguous order.
_BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm"},
    **{37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 45: "mm:ss", 46: "[h]:mm:ss"},
    **{39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)"},
}
_LONGEST_CODE = 255  # in Excel
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*]|general|am/pm|y+|m+|d+|h+|s+'
    r"|[#0] [?#]+/[?#]+|[0#?][0#?,]*(?:\.[0#?]*)?|\.[0#?]+|.",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"\.?[0#?]")
_OF_TIME = re.compile(r"y+|m+|d+|h+|s+|am/pm|\[(h+|m+|s+)]")
_UNKNOWN = re.compile(r"e|@|general|\[[<>=].*|.*,")  # exponents, conditions, scaling by thousands
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


@dataclass
class _Extras:
    """Texts by row and column, both counted from 0."""

    unread: dict[tuple[int, int], str] = field(default_factory=dict)
    shown: dict[tuple[int, int], str] = field(default_factory=dict)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def parse_workbook(data: bytes, filename: str, keep_shown: bool) -> list[Sheet]:
    """The sheets that the workbook shows, with the values that it last calculated."""
    try:
        extras = _extras(data, filename, keep_shown) if data.startswith(_ZIP) else {}
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            if keep_shown and data.startswith(_OLD_EXCEL):
                extras = _old_excel_extras(data)
            return _shown_sheets(workbook, extras, filename)
    except (InputError, MemoryError):
        raise
    except PasswordError:
        raise InputError(f"{filename} has a password. Save a copy without one.") from None
    # A panic in calamine's Rust code arrives as a BaseException that cannot be imported.
    except BaseException as error:
        raise InputError(
            f"{filename} is damaged, is not an Excel or OpenDocument workbook, or has stray cells "
            "far below or to the right of the table. Open it in your spreadsheet program, delete "
            "any such cells, and save it again as .xlsx or CSV."
        ) from error


def _shown_sheets(
    workbook: CalamineWorkbook, extras: dict[str, _Extras], filename: str
) -> list[Sheet]:
    listed = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
    # "Very hidden" sheets are an add-in's own, and no menu unhides them.
    hidden = tuple(sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Hidden)
    sheets, cells, characters = [], 0, 0
    for name in shown:
        place, own = place_name(filename, name), extras.get(name, _Extras())
        rows = _read_rows(workbook.get_sheet_by_name(name), own, place)
        sheets.append(Sheet(name, rows, filename, hidden_sheets=hidden))
        # A text that many cells share costs little here, but in full when it is stored.
        characters += sum(sum(map(len, row.cells)) for row in rows)
        cells += sum(len(row.cells) for row in rows)
        limits.check_unpacked_size(characters, filename)
        limits.check_shape(filename, cells=cells)
    if hidden and not any(sheet.rows for sheet in sheets):
        raise InputError(" ".join([f"{filename} shows nothing.", *about_hidden(hidden)]))
    return sheets


def _read_rows(sheet: CalamineSheet, extras: _Extras, place: str) -> list[Row]:
    corners = [*extras.unread, sheet.end or (0, 0)]
    height, width = (1 + max(axis) for axis in zip(*corners, strict=True))
    limits.check_shape(place, rows=height, columns=width)
    grid: dict[int, list[str]] = defaultdict(lambda: [""] * width)
    left = sheet.start[1] if sheet.start else 0  # calamine gives the empty rows above, not these
    for row, values in enumerate(sheet.iter_rows()):
        if values.count("") < len(values):
            grid[row][left : left + len(values)] = map(_text, values)
    for (row, column), text in extras.unread.items():
        grid[row][column] = text
    limits.check_density(place, cells=height * width, filled=len(grid) * width)
    for (row, column), text in extras.shown.items():
        if row in grid and column < width:
            grid[row][column] = with_shown(grid[row][column], text)
    # A story merged down beside its questions belongs to each of their rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in range(top + 1, min(bottom + 1, height)):
            if top in grid and row in grid and column < width:
                grid[row][column] = grid[row][column] or grid[top][column]
    rows = [Row(row + 1, grid[row]) for row in sorted(grid) if any(map(str.strip, grid[row]))]
    _refuse_nul(rows, place)
    return rows


def _refuse_nul(rows: list[Row], place: str) -> None:
    """A workbook can hold that character, which PostgreSQL cannot."""
    if "\0" in place:
        raise ValueError("a sheet's name is damaged")
    for row in rows:
        if "\0" in "".join(row.cells):
            column = next(at for at, cell in enumerate(row.cells, 1) if "\0" in cell)
            raise InputError(
                f"{place}, row {row.number}, column {column}: there is an invisible NUL "
                "character, which cannot be stored. Type that cell again."
            )


@lru_cache(maxsize=4096, typed=True)  # which also keeps a repeated text once
def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        # Excel shows 15 digits; any more are the noise of binary fractions.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _old_excel_extras(data: bytes) -> dict[str, _Extras]:
    import xlrd  # here, since few files need it

    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
    except xlrd.compdoc.CompDocError:
        return {}  # calamine also opens containers that xlrd cannot, such as with large sectors
    day_zero = datetime.fromisoformat("1904-01-01" if book.datemode else "1899-12-30")
    codes = {key: own.format_str for key, own in book.format_map.items()} | _BUILT_IN
    codes[0] = codes[14] = ""  # no format, and the short date
    formats = {xf.xf_index: codes.get(xf.format_key) for xf in book.xf_list}
    if not any(formats.values()):
        return {}
    sheets: dict[str, _Extras] = defaultdict(_Extras)
    for sheet in book.sheets():
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                is_number = cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)
                code = formats.get(cell.xf_index)
                if is_number and code and (shown := formatted(str(cell.value), code, day_zero)):
                    sheets[sheet.name].shown[row, column] = shown
    return sheets


def _extras(data: bytes, filename: str, keep_shown: bool) -> dict[str, _Extras]:
    """By the name of the sheet."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), filename)
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if len(names) < len(archive.namelist()):
            raise zipfile.BadZipFile("two parts share a name")
        if "xl/workbook.xml" in names:
            return _excel_extras(
                lambda key: archive.read(names[key]) if key in names else b"", keep_shown
            )
        if "mimetype" in names and b"spreadsheet" in archive.read(names["mimetype"]):
            return _open_extras(archive.open(names["content.xml"])) if keep_shown else {}
    raise InputError(
        f"{filename} is a zip archive, or a document that is not an .xlsx or .ods workbook. Unpack "
        "it, or save the table as .xlsx or CSV."
    )


def _excel_extras(read: Callable[[str], bytes], keep_shown: bool) -> dict[str, _Extras]:
    book = ElementTree.fromstring(read("xl/workbook.xml"))
    links = ElementTree.fromstring(read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lower().lstrip("/") for link in links}
    formats = _format_codes(read("xl/styles.xml") or b"<styleSheet/>") if keep_shown else {}
    extras = {}
    for sheet in book.iterfind(".//{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
            xml = read(target if target.startswith("xl/") else f"xl/{target}")
            # Most sheets have no format, formula or error, and need not be parsed twice.
            if formats or any(sign in xml for sign in (b"f>", b'"e"', b"'e'")):
                extras[sheet.get("name", "")] = _excel_sheet_extras(xml, book, formats)
    return extras


def _excel_sheet_extras(xml: bytes, book: Element, formats: dict[str, str]) -> _Extras:
    # A script that cannot calculate asks Excel to, and stores 0 as each formula's value.
    uncalculated = any(p.get("fullCalcOnLoad") in ("1", "true") for p in book.iterfind("{*}calcPr"))
    is_1904 = any(p.get("date1904") in ("1", "true") for p in book.iterfind("{*}workbookPr"))
    day_zero = datetime.fromisoformat("1904-01-01" if is_1904 else "1899-12-30")
    extras = _Extras()
    for place, cell in _excel_cells(xml):
        kind, style = cell.get("t", "n"), cell.get("s", "")
        texts = {part.tag.rpartition("}")[2]: part.text or "" for part in cell}
        value, formula = texts.get("v", ""), texts.get("f")
        has_result = not (uncalculated and value == "0") and (value or kind == "str")
        if formula and not has_result:
            # Most likely an answer that began with "=", which a script took for a formula.
            extras.unread[place] = f"={formula}"
        elif kind == "e":
            extras.unread[place] = value
        elif kind == "n" and style in formats:
            shown = formatted(value, formats[style], day_zero)
            if shown not in ("", value):
                extras.shown[place] = shown
    return extras


def _excel_cells(xml: bytes) -> Iterator[tuple[tuple[int, int], Element]]:
    """A row or cell that does not say where it is follows the one before."""
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] == "row":
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column += 1
                if address := _ADDRESS.match(cell.get("r", "").upper()):
                    row, column = int(address[2]), _column_number(address[1])
                yield (row - 1, column - 1), cell
            element.clear()


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _open_extras(xml: IO[bytes]) -> dict[str, _Extras]:
    """OpenDocument stores the text that a number shows. A row or a cell may repeat."""
    sheets, extras, top = {}, _Extras(), 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag == f"{_TEXT}s":
            element.text = " "
        elif element.tag == f"{_TABLE}table":
            sheets[element.get(f"{_TABLE}name", "")] = extras
            extras, top = _Extras(), 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(top, top + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            top, left = rows.stop, 0
            for cell in element:
                columns = range(left, left + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                left = columns.stop
                if cell.get(f"{_OFFICE}value-type") in _OPEN_NUMBERS:
                    shown = "".join(
                        "".join(p.itertext()) for p in cell.findall(f"{_TEXT}p")
                    ).strip()
                    if shown not in ("", cell.get(f"{_OFFICE}value")):
                        extras.shown.update(dict.fromkeys(product(rows, columns), shown))
            element.clear()
    return sheets


def _format_codes(styles: bytes) -> dict[str, str]:
    """By the number of each cell style that has a format, from a workbook's styles.xml."""
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    root = ElementTree.fromstring(styles)
    for own in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.get("numFmtId", "")] = own.get("formatCode", "")
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(style): code
        for style, code in enumerate(used)
        if code.lower() not in ("", "general", "@") and len(code) <= _LONGEST_CODE
    }


@lru_cache(maxsize=1024)
def formatted(value: str, code: str, day_zero: datetime) -> str:
    """A number as Excel shows it under a format code (ECMA-376, part 1, 18.8.30 and 18.8.31).

    Empty where the code is beyond this function, or hides the number.
    """
    with suppress(ArithmeticError, ValueError):
        number = Decimal(f"{float(value):.15g}")
        sections = _sections(code)
        has_own_sign = number < 0 and len(sections) > 1 and "@" not in sections[1]
        tokens = sections[has_own_sign]
        if any(_UNKNOWN.fullmatch(token.lower()) for token in tokens if token != ","):
            return ""
        if any(_OF_TIME.fullmatch(token.lower()) for token in tokens):
            return _as_time(number, tokens, day_zero) if number >= 0 else ""
        text = _as_number(abs(number), tokens)
        return f"-{text}" if text and number < 0 and not has_own_sign else text
    return ""


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and a locale, such as [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _as_number(number: Decimal, tokens: list[str]) -> str:
    if sum(bool(_DIGITS.match(token)) for token in tokens) != 1:
        return ""
    number *= 100 ** tokens.count("%")
    return "".join(_digits(number, t) if _DIGITS.match(t) else _literal(t) for t in tokens).strip()


def _digits(number: Decimal, pattern: str) -> str:
    if "/" in pattern:
        largest = 10 ** len(pattern.partition("/")[2]) - 1
        whole, rest = divmod(Fraction(number).limit_denominator(largest), 1)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    before, point, after = pattern.partition(".")
    rounded = number.quantize(Decimal(10) ** -len(after), ROUND_HALF_UP)
    units, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return units.lstrip("0").zfill(before.count("0")) + point + decimals


def _as_time(days: Decimal, tokens: list[str], day_zero: datetime) -> str:
    if any(map(_DIGITS.match, tokens)):  # parts of a second
        return ""
    seconds = round(days * 86_400)
    moment = day_zero + timedelta(seconds=seconds)
    fields = [token.lower() for token in tokens if _OF_TIME.fullmatch(token.lower())]
    hour = (moment.hour % 12 or 12) if "am/pm" in fields else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "am/pm": "%p"}
    units = ["", *(field.lstrip("[")[0] for field in fields), ""]
    texts = []
    for before, code, after in zip(units, fields, units[2:], strict=False):
        if code[0] == "[":
            texts.append(str(seconds // _SECONDS_IN[code[1]]).zfill(len(code) - 2))
        elif code in ("m", "mm") and (before == "h" or after == "s"):
            texts.append(str(moment.minute).zfill(len(code)))
        elif code in names or code[0] == "y":
            texts.append(moment.strftime(names.get(code, "%Y")))
        else:
            texts.append(str(numbers[code[0]]).zfill(len(code)))
    return "".join(
        texts.pop(0) if _OF_TIME.fullmatch(token.lower()) else _literal(token) for token in tokens
    ).strip()
