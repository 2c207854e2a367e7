"""How large a sheet will be in memory, from its XML."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from tomlab.tables import limits

# (row, column), counted from 0 -> text
UnreadCells = dict[tuple[int, int], str]

_UNUSUAL_CELL = re.compile(rb'<(?:c(?! r="[A-Z]++\d++")|f|[\w.-]++:c)[\s>/]')
_COLUMN = re.compile(rb'<c r="([A-Z]+)')
_ROW = re.compile(rb'<c r="[A-Z]+(\d+)')
_SHARED_TEXT = re.compile(rb' t="s"[^>]*><v>(\d+)<')
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
# Above this, look closely: cells that hold only formatting cost nothing.
_SURELY_SMALL = limits.MAX_CELLS // 10


@dataclass
class Size:
    rows: int = 0
    columns: int = 0
    filled: int = 0
    characters: int = 0
    unread: UnreadCells = field(default_factory=dict)


def measure_excel_sheet(xml: bytes, shared_lengths: list[int], *, uncalculated: bool) -> Size:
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
            characters = sum(map(shared_lengths.__getitem__, map(int, used)))
            return Size(rows, columns, rows * columns, len(xml) + characters)
    sheet = _ExcelSheet(shared_lengths, uncalculated, Size(characters=len(xml)))
    _parse(xml, sheet)
    return sheet.size


def measure_open_document(xml: bytes, filename: str) -> None:
    document = _OpenDocument(filename)
    _parse(xml, document)
    cells = document.earlier_cells + document.size.rows * document.size.columns
    limits.check_density(filename, cells=cells, filled=document.size.filled)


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
    shared_lengths: list[int]
    uncalculated: bool
    size: Size
    row: int = 0
    column: int = 0
    kind: str = ""
    inside: str = ""
    content: dict[str, str] = field(default_factory=dict)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.inside = tag.rpartition(":")[2]
        if self.inside == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif self.inside == "c":
            self.column, self.kind, self.content = self.column + 1, attributes.get("t", ""), {}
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
        has_result = not (self.uncalculated and value == "0") and (value or self.kind == "str")
        if formula and not has_result:
            # Most likely an answer that began with "=", which a script took for a formula.
            size.unread[self.row - 1, self.column - 1] = f"={formula}"
        elif self.kind == "e":
            size.unread[self.row - 1, self.column - 1] = value
        elif self.kind == "s" and value:
            size.characters += self.shared_lengths[int(value)]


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

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier_cells += self.size.rows * self.size.columns
            self.size.rows = self.size.columns = self.row = 0
        elif tag == "table:table-row":
            self.row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.cell_repeats
            if any("value" in name or "formula" in name for name in attributes):
                self.size.rows, self.size.columns = self.row, max(self.size.columns, self.column)
                self.size.filled += self.row_repeats * self.cell_repeats
                self._count(sum(map(len, attributes.values())))
        elif tag == "text:s":
            self._count(abs(int(attributes.get("text:c", 1))))

    def text(self, text: str) -> None:
        if not text.isspace():
            self._count(len(text))

    def end(self, tag: str) -> None:
        if tag == "table:table-row":
            rows, columns = self.size.rows, self.size.columns
            cells = self.earlier_cells + rows * columns
            limits.check_shape(self.filename, rows=rows, columns=columns, cells=cells)
            limits.check_unpacked_size(self.size.characters, self.filename)
            self.row_repeats = self.cell_repeats = 1

    def _count(self, characters: int) -> None:
        self.size.characters += characters * self.row_repeats * self.cell_repeats
