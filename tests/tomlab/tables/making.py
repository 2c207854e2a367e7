"""Workbooks of each format, for tests."""

import io
import struct
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import xlsxwriter

_OPEN_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'


def workbook(sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def written(rows):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet("S")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return out.getvalue()


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return out.getvalue()


def open_document(rows, **more):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    tables = "".join(
        f'<table:table table:name="{escape(name)}">{own}</table:table>'
        for name, own in {"S": rows, **more}.items()
    )
    return zipped(
        {
            "mimetype": kind,
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{tables}</office:spreadsheet></office:body></office:document-content>",
        }
    )


def repeated(text, rows=1, columns=1):
    value = f' office:value-type="string"><text:p>{text}</text:p' if text else ""
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}"{value}></table:table-cell></table:table-row>'
    )


def open_row(cells):
    return "".join(
        ["<table:table-row>"]
        + [_OPEN_CELL.format(escape(cell).replace("\n", "</text:p><text:p>")) for cell in cells]
        + ["</table:table-row>"]
    )


def excel_of_xml(sheets, texts):
    """Far quicker than a library. `sheets` has the rows' XML, which may use shared `texts`."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbered = list(enumerate(sheets, 1))
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in numbered)
    link = f'<Relationship Id="{{}}" Type="{links}/{{}}" Target="{{}}"/>'
    targets = "".join(link.format(f"r{n}", "worksheet", f"worksheets/{n}.xml") for n, _ in numbered)
    book = link.format("book", "officeDocument", "xl/workbook.xml")
    sheet = "<worksheet><sheetData>{}</sheetData></worksheet>"
    shared = "".join(f"<si><t>{escape(text)}</t></si>" for text in texts)
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}">'
            f"<sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": f"<Relationships>{targets}</Relationships>",
            "xl/sharedStrings.xml": f"<sst>{shared}</sst>",
            **{f"xl/worksheets/{n}.xml": sheet.format(sheets[name]) for n, name in numbered},
        }
    )


def old_excel(cells, ones=(0, 0)):
    """The least .xls file with these cells by (row, column), and below row 0 a block of ones."""
    records = [_begin(5), _record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S"), _record(10)]
    records.append(_begin(16))
    for (row, column), value in cells.items():
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            records.append(
                _record(0x204, place + struct.pack("<HB", len(value), 0) + value.encode())
            )
        else:
            records.append(_record(0x203, place + struct.pack("<d", value)))
    height, width = ones
    run = struct.pack("<HI", 0, 1 << 2 | 2) * width
    for row in range(1, height + 1):
        records.append(
            _record(0xBD, struct.pack("<HH", row, 0) + run + struct.pack("<H", width - 1))
        )
    return _compound_file(b"".join([*records, _record(10)]))


def _record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def _begin(kind):
    return _record(0x809, struct.pack("<HH12x", 0x600, kind))


def _compound_file(stream):
    """Sectors of 4,096 bytes: those that chain the others, the folder, and then the stream's."""
    sectors = len(stream) // 4096 + 1
    chains = sectors // 1000 + 1
    first = chains + 1

    def entry(name, kind, child, start, size):
        label = (name + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", label, len(label), kind, 1, -1, -1, child, start, size
        )

    def numbers(*values):
        return struct.pack(f"<{len(values)}i", *values)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += numbers(1, chains, chains, 0, 4096, -2, 0, -2, 0, *range(chains))
    chain = numbers(*[-3] * chains, -2, *range(first + 1, first + sectors), -2)
    folder = entry("Root Entry", 5, 1, 0, 0) + entry("Workbook", 2, -1, first, sectors * 4096)
    return (
        header.ljust(512, b"\xff").ljust(4096, b"\0")
        + chain.ljust(chains * 4096, b"\xff")
        + folder.ljust(4096, b"\0")
        + stream.ljust(sectors * 4096, b"\0")
    )
