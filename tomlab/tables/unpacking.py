"""Look into a zipped workbook before it is loaded.

calamine fills the whole rectangle between a sheet's outermost cells and copies a shared text into
each cell that uses it, so a file of a few kilobytes could take all of the server's memory.
"""

import copy
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime
from xml.etree import ElementTree

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import place_name
from tomlab.tables.measuring import ExcelBook, Extras, measure_excel_sheet, measure_open_document
from tomlab.tables.number_formats import format_codes

END_OF_SHARED_TEXT = re.compile(rb"</(?:[\w.-]+:)?si\s*>|<(?:[\w.-]+:)?si\s*/>")
_DECLARED_COUNT = re.compile(rb"""uniqueCount\s*=\s*["']\+?(\d+)""")


def inspect_archive(data: bytes, filename: str) -> dict[str, Extras]:
    """Refuse what is too large, and return by sheet what calamine does not read."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), filename)
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if len(names) < len(archive.namelist()):
            raise zipfile.BadZipFile("two parts share a name")
        parts = {
            key: _unpack(archive, name)
            for key, name in names.items()
            if not key.startswith(("xl/media/", "pictures/"))
        }
    if "xl/workbook.xml" in parts:
        return _inspect_excel(parts, filename)
    if b"spreadsheet" in parts.get("mimetype", b""):
        return measure_open_document(parts["content.xml"], filename)
    raise InputError(
        f"{filename} is a zip archive, or a document that is not an .xlsx or .ods workbook. Unpack "
        "it, or save the table as .xlsx or CSV."
    )


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """An archive may understate a size, so ask for one byte more than it declares."""
    part = copy.copy(archive.getinfo(name))
    declared = part.file_size
    part.file_size += 1
    with archive.open(part) as stream:
        content = stream.read(declared + 1)
    if len(content) > declared:
        raise zipfile.BadZipFile("a part is larger than declared")
    return content


def shown_parts(read: Callable[[str], bytes]) -> Iterator[tuple[str, str]]:
    """Each visible sheet's name, and that of its part in lower case."""
    links = ElementTree.fromstring(read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lower().lstrip("/") for link in links}
    for sheet in ElementTree.fromstring(read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
            yield sheet.get("name", ""), target if target.startswith("xl/") else f"xl/{target}"


def _inspect_excel(parts: dict[str, bytes], filename: str) -> dict[str, Extras]:
    workbook = ElementTree.fromstring(parts["xl/workbook.xml"])
    shared = parts.get("xl/sharedstrings.xml", b"")
    if declared := _DECLARED_COUNT.search(shared):
        limits.check_shape(filename, cells=int(declared[1]))
    lengths = list(map(len, END_OF_SHARED_TEXT.split(shared)))
    # A script that cannot calculate asks Excel to, and stores 0 as each formula's value.
    calculation = workbook.find("{*}calcPr")
    uncalculated = calculation is not None and calculation.get("fullCalcOnLoad") in ("1", "true")
    is_1904 = any(p.get("date1904") in ("1", "true") for p in workbook.iterfind("{*}workbookPr"))
    day_zero = datetime.fromisoformat("1904-01-01" if is_1904 else "1899-12-30")
    formats = format_codes(parts.get("xl/styles.xml", b"<styleSheet/>"))
    book = ExcelBook(lengths, uncalculated, formats, day_zero)
    extras, cells, characters = {}, 0, 0
    for name, key in shown_parts(parts.__getitem__):
        size = measure_excel_sheet(parts[key], book)
        place = place_name(filename, name)
        limits.check_shape(place, rows=size.rows, columns=size.columns)
        limits.check_density(place, cells=size.rows * size.columns, filled=size.filled)
        cells, characters = cells + size.rows * size.columns, characters + size.characters
        limits.check_shape(filename, cells=cells)
        limits.check_unpacked_size(characters, filename)
        extras[name] = size.extras
    return extras
