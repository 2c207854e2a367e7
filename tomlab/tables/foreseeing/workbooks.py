"""Going through a workbook without loading it: a copy with only the first rows is read instead."""

import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from tomlab.tables import limits
from tomlab.tables.foreseeing import FIRST_ROWS, Foresight, Glimpse
from tomlab.tables.grid import Row, Sheet
from tomlab.tables.old_excel import is_old_excel, open_apart
from tomlab.tables.unpacking import END_OF_SHARED_TEXT, shown_parts
from tomlab.tables.workbooks import read_workbook

# A cell takes at least 6 bytes in .xls and 15 in .xlsx; in .ods it can repeat at no cost.
_LARGE_OLD_EXCEL = 6 * limits.MAX_RESPONSES_PER_UPLOAD
_LARGE_EXCEL = 15 * limits.MAX_RESPONSES_PER_UPLOAD
_SMALL_PART = 5 * limits.MEGABYTE
_LONGEST_ROW = 25 * limits.MEGABYTE
_MOST_CELLS_KEPT = limits.MAX_RESPONSES_PER_UPLOAD * 5 // 4

_SHARED = "xl/sharedstrings.xml"
_EXCEL_ROW = re.compile(rb"<(?:[\w.-]+:)?row(?:\s[^>]*)?(?<!/)>")
_END_OF_EXCEL_ROW = re.compile(rb"</(?:[\w.-]+:)?row>")
_EXCEL_VALUE = re.compile(rb"<(?:[\w.-]+:)?(?:v|t(?: [^>]*)?)(?<!/)>\s*+[^<]")
_USE_OF_SHARED = re.compile(rb"""( t=["']s["'][^>]*>\s*<(?:[\w.-]+:)?v>)(\d+)""")
_SHARED_TEXT = re.compile(rb"<(?:[\w.-]+:)?si[\s>/]")

_OPEN_TABLE = re.compile(rb'<table:table\s[^>]*?table:name="([^"]*)"')
_OPEN_ROW = re.compile(rb"<table:table-row(?:\s[^>]*)?(?<!/)>")
_END_OF_OPEN_ROW = re.compile(rb"</table:table-row>")
_OPEN_VALUE = re.compile(rb"<table:table-cell\s[^>]*office:value-type=[^>]*>")
_REPEATS = re.compile(rb'table:number-(?:rows|columns)-repeated="(\d+)"')


def foresee_workbook(data: bytes, filename: str, foresee: Foresight) -> None:
    if not is_old_excel(data):
        try:
            glimpses = _of_archive(data, filename)
        except Exception:
            return
        foresee(glimpses)
    elif len(data) > _LARGE_OLD_EXCEL:
        foresee(
            [
                Glimpse(Sheet(name, [Row(*row) for row in rows], filename), later)
                for name, rows, later in open_apart(data, filename, first_rows=FIRST_ROWS)
                if rows
            ]
        )


def _of_archive(data: bytes, filename: str) -> list[Glimpse]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), filename)
        copy = _Shortening(archive, {part.filename.lower(): part for part in archive.infolist()})
        if "content.xml" in copy.parts:
            copy.shorten_open_document()
        elif sum(p.file_size for key, p in copy.parts.items() if "sheet" in key) > _LARGE_EXCEL:
            copy.shorten_excel()
        if not copy.later.total():
            return []
        sheets = read_workbook(copy.zipped(), filename)
    return [Glimpse(sheet, copy.later[sheet.name]) for sheet in sheets if sheet.rows]


@dataclass
class _Shortening:
    archive: zipfile.ZipFile
    parts: dict[str, zipfile.ZipInfo]
    shortened: dict[str, bytes] = field(default_factory=dict)
    kept: Counter[str] = field(default_factory=Counter)
    later: Counter[str] = field(default_factory=Counter)
    cells_kept: int = 0

    def shorten_excel(self) -> None:
        numbers: dict[int, int] = {}

        def renumbered(use: re.Match[bytes]) -> bytes:
            return b"%s%d" % (use[1], numbers.setdefault(int(use[2]), len(numbers)))

        blanks = self._blank_shared_texts()
        for name, key in shown_parts(self._read):
            pieces = []
            for before, row in self._rows(key, _EXCEL_ROW, _END_OF_EXCEL_ROW):
                pieces.append(before)
                if _is_filled(row, blanks) and self._take(name, 1):
                    self.cells_kept += len(_EXCEL_VALUE.findall(row))
                    pieces.append(_USE_OF_SHARED.sub(renumbered, row))
            self.shortened[key] = b"".join(pieces)
        if numbers:
            texts = enumerate(self._rows(_SHARED, _SHARED_TEXT, END_OF_SHARED_TEXT))
            used = {number: text for number, (_, text) in texts if number in numbers}
            self.shortened[_SHARED] = b"".join(
                [b"<sst>", *map(used.__getitem__, numbers), b"</sst>"]
            )

    def _blank_shared_texts(self) -> set[int]:
        if _SHARED not in self.parts:
            return set()
        texts = enumerate(self._rows(_SHARED, _SHARED_TEXT, END_OF_SHARED_TEXT))
        return {number for number, (_, text) in texts if text and not _EXCEL_VALUE.search(text)}

    def shorten_open_document(self) -> None:
        pieces, name = [], ""
        for before, row in self._rows("content.xml", _OPEN_ROW, _END_OF_OPEN_ROW):
            pieces.append(before)
            for found in _OPEN_TABLE.findall(before):
                name = html.unescape(found.decode())
            tag, _, cells = row.partition(b">")
            if _OPEN_VALUE.search(cells) and (times := self._take(name, _repeats(tag))):
                self.cells_kept += times * sum(map(_repeats, _OPEN_VALUE.findall(cells)))
                pieces.append(b'<table:table-row table:number-rows-repeated="%d">' % times + cells)
        self.shortened["content.xml"] = b"".join(pieces)

    def zipped(self) -> bytes:
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for key, part in self.parts.items():
                if key in self.shortened or part.file_size < _SMALL_PART:
                    archive.writestr(part.filename, self.shortened.get(key) or self._read(key))
        return out.getvalue()

    def _take(self, sheet: str, rows: int) -> int:
        """How many of these filled rows to keep. The rest are counted."""
        room = FIRST_ROWS - self.kept[sheet] if self.cells_kept < _MOST_CELLS_KEPT else 0
        taken = min(rows, room)
        self.kept[sheet] += taken
        self.later[sheet] += rows - taken
        return taken

    def _read(self, key: str) -> bytes:
        with self.archive.open(self.parts[key]) as stream:
            return stream.read(self.parts[key].file_size)

    def _rows(
        self, key: str, start: re.Pattern[bytes], end: re.Pattern[bytes]
    ) -> Iterator[tuple[bytes, bytes]]:
        """Each element's XML with whatever stands before it, and at last what follows them."""
        with self.archive.open(self.parts[key]) as stream:
            for piece in _pieces(stream, end):
                cut = found.start() if (found := start.search(piece)) else len(piece)
                yield piece[:cut], piece[cut:]


def _is_filled(row: bytes, blanks: set[int]) -> bool:
    if blanks and all(int(use[2]) in blanks for use in _USE_OF_SHARED.finditer(row)):
        row = _USE_OF_SHARED.sub(b"", row)
    return bool(_EXCEL_VALUE.search(row))


def _pieces(stream: IO[bytes], end: re.Pattern[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(limits.MEGABYTE):
        text, start = rest + chunk, 0
        for found in end.finditer(text):
            yield text[start : found.end()]
            start = found.end()
        if len(rest := text[start:]) > _LONGEST_ROW:
            raise ValueError("there is no end to a row")
    yield rest


def _repeats(tag: bytes) -> int:
    return int(found[1]) if (found := _REPEATS.search(tag)) else 1
