"""What a sheet's XML says and calamine does not: its size in memory, and how cells are shown."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from xml.parsers import expat

from tomlab.tables import limits
from tomlab.tables.number_formats import formatted

# (row, column), counted from 0 -> text
UnreadCells = dict[tuple[int, int], str]
# A number's row and column, counted from 0, how many of each it fills, and the text that it shows
ShownCell = tuple[int, int, int, int, str]

_UNUSUAL_CELL = re.compile(rb'<(?:c(?! r="[A-Z]++\d++")|f|[\w.-]++:c)[\s>/]')
_COLUMN = re.compile(rb'<c r="([A-Z]+)')
_ROW = re.compile(rb'<c r="[A-Z]+(\d+)')
_SHARED_TEXT = re.compile(rb' t="s"[^>]*><v>(\d+)<')
_STYLED_NUMBER = re.compile(
    rb"""(<c r=(?=[^<>]*?\ss=["'](\d+))[^<>]*+(?<!/)>\s*+<v>[^<]*+</v>\s*+</c>)"""
)
_OPEN_NUMBERS = ("float", "percentage", "currency", "date", "time")
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
# Above this, look closely: cells that hold only formatting cost nothing.
_SURELY_SMALL = limits.MAX_CELLS // 10


@dataclass
class Extras:
    unread: UnreadCells = field(default_factory=dict)
    shown: list[ShownCell] = field(default_factory=list)


@dataclass
class ExcelBook:
    shared_lengths: list[int]
    uncalculated: bool
    formats: dict[str, str]  # by a cell style's number
    day_zero: datetime


@dataclass
class Size:
    rows: int = 0
    columns: int = 0
    filled: int = 0
    characters: int = 0
    extras: Extras = field(default_factory=Extras)


def measure_excel_sheet(xml: bytes, book: ExcelBook) -> Size:
    """A sheet of plain cells is measured by searching, several times faster than by parsing."""
    if (
        b' t="e"' not in xml
        and not _UNUSUAL_CELL.search(xml)
        and xml.count(b"<c ") <= _SURELY_SMALL
    ):
        rows = max(map(int, set(_ROW.findall(xml))), default=0)
        columns = max((_column(name.decode()) for name in set(_COLUMN.findall(xml))), default=0)
        used = _SHARED_TEXT.findall(xml)
        if rows * columns <= _SURELY_SMALL and len(used) == xml.count(b'"s"') + xml.count(b"'s'"):
            characters = sum(map(book.shared_lengths.__getitem__, map(int, used)))
            size = Size(rows, columns, rows * columns, len(xml) + characters)
            found = _STYLED_NUMBER.findall(xml) if book.formats else []
            cells = b"".join(cell for cell, style in found if style.decode() in book.formats)
            _parse(b"<row>%s</row>" % cells, _ExcelSheet(book, Size(extras=size.extras)))
            return size
    sheet = _ExcelSheet(book, Size(characters=len(xml)))
    _parse(xml, sheet)
    return sheet.size


def measure_open_document(xml: bytes, filename: str) -> dict[str, Extras]:
    document = _OpenDocument(filename)
    _parse(xml, document)
    cells = document.earlier_cells + document.size.rows * document.size.columns
    limits.check_density(filename, cells=cells, filled=document.size.filled)
    return document.sheets


def _column(letters: str) -> int:
    number = 0
    for letter in letters[:8]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _parse(xml: bytes, reader: "_ExcelSheet | _OpenDocument") -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    parser.Parse(xml, True)


@dataclass
class _ExcelSheet:
    book: ExcelBook
    size: Size
    row: int = 0
    column: int = 0
    kind: str = ""
    style: str = ""
    inside: str = ""
    content: dict[str, str] = field(default_factory=dict)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.inside = tag.rpartition(":")[2]
        if self.inside == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif self.inside == "c":
            self.column, self.kind, self.content = self.column + 1, attributes.get("t", ""), {}
            self.style = attributes.get("s", "")
            if address := _ADDRESS.match(attributes.get("r", "").upper()):
                self.row, self.column = int(address[2]), _column(address[1])
        else:
            self.content.setdefault(self.inside, "")

    def text(self, text: str) -> None:
        if self.inside in ("v", "f"):
            self.content[self.inside] += text

    def end(self, tag: str) -> None:
        self.inside = ""
        if tag.rpartition(":")[2] != "c" or not self.content:
            return
        size, value, formula = self.size, self.content.get("v", ""), self.content.get("f")
        size.rows, size.columns = max(size.rows, self.row), max(size.columns, self.column)
        size.filled += 1
        has_result = not (self.book.uncalculated and value == "0") and (value or self.kind == "str")
        if formula and not has_result:
            # Most likely an answer that began with "=", which a script took for a formula.
            size.extras.unread[self.row - 1, self.column - 1] = f"={formula}"
        elif self.kind == "e":
            size.extras.unread[self.row - 1, self.column - 1] = value
        elif self.kind == "s" and value:
            size.characters += self.book.shared_lengths[int(value)]
        elif self.kind in ("", "n") and self.style in self.book.formats:
            shown = formatted(value, self.book.formats[self.style], self.book.day_zero)
            if shown not in ("", value):
                size.extras.shown.append((self.row - 1, self.column - 1, 1, 1, shown))
                size.characters += len(shown)


@dataclass
class _OpenDocument:
    """Here a row, a cell or a space may say how often it repeats."""

    filename: str
    earlier_cells: int = 0
    size: Size = field(default_factory=Size)
    row: int = 0
    column: int = 0
    row_repeats: int = 1
    cell_repeats: int = 1
    sheets: dict[str, Extras] = field(default_factory=dict)
    shown: list[str] | None = None  # the pieces of a number's text, while inside its cell
    value: str = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier_cells += self.size.rows * self.size.columns
            self.size.rows = self.size.columns = self.row = 0
            self.size.extras = self.sheets[attributes.get("table:name", "")] = Extras()
        elif tag == "table:table-row":
            self.row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.cell_repeats
            self.shown = [] if attributes.get("office:value-type") in _OPEN_NUMBERS else None
            self.value = attributes.get("office:value", "")
            if any("value" in name or "formula" in name for name in attributes):
                self.size.rows, self.size.columns = self.row, max(self.size.columns, self.column)
                self.size.filled += self.row_repeats * self.cell_repeats
                self._count(sum(map(len, attributes.values())))
        elif tag == "text:s":
            self.text(" ")
            self._count(abs(int(attributes.get("text:c", 1))))

    def text(self, text: str) -> None:
        if self.shown is not None:
            self.shown.append(text)
        if not text.isspace():
            self._count(len(text))

    def end(self, tag: str) -> None:
        if tag == "office:annotation" and self.shown:  # a comment stands before the cell's text
            self.shown.clear()
        elif tag == "table:table-cell" and self.shown:
            if (shown := "".join(self.shown).strip()) not in ("", self.value):
                height, width = self.row_repeats, self.cell_repeats
                corner = self.row - height, self.column - width
                self.size.extras.shown.append((*corner, height, width, shown))
            self.shown = None
        elif tag == "table:table-row":
            rows, columns = self.size.rows, self.size.columns
            cells = self.earlier_cells + rows * columns
            limits.check_shape(self.filename, rows=rows, columns=columns, cells=cells)
            limits.check_unpacked_size(self.size.characters, self.filename)
            self.row_repeats = self.cell_repeats = 1

    def _count(self, characters: int) -> None:
        self.size.characters += characters * self.row_repeats * self.cell_repeats
