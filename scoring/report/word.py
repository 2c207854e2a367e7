"""The report as a Word file, with tables that can be pasted into a manuscript."""

import io
import re
from collections.abc import Iterable
from typing import Any

from scoring.report.contents import Heading, Report
from scoring.results.blocks import Paragraph, ShownTable
from scoring.results.figures import WIDTH, Chart
from tomlab.stats.apa import emphasised

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A line could break after a hyphen.
_HYPHEN_FOR_MINUS = re.compile(r"(?<![^\s(\[])-(?=\.?\d)")
_TEXT_INCHES, _TALLEST_INCHES = 6.27, 8  # of A4, within its margins
_FONT = "Times New Roman"
# By style: its size, and the space before and after it, in points.
_SIZES = {
    "Normal": (11, 0, 8),
    "Title": (20, 0, 4),
    "Heading 1": (15, 20, 6),
    "Heading 2": (12, 14, 4),
    "Caption": (11, 14, 4),
    "Table Text": (9.5, 2, 2),
    "Note": (9.5, 4, 12),
}


def report_word(report: Report) -> bytes:
    document = _empty_document()
    document.core_properties.title = _clean(report.title)[:255]
    document.add_paragraph(_clean(report.title), "Title")
    document.add_paragraph(_clean(report.subtitle))
    for _, number, content in report.blocks:
        match content:
            case Heading():
                document.add_heading(_clean(content.text), content.level)
            case Paragraph():
                _write(document.add_paragraph(), content.pieces)
            case ShownTable():
                _caption(document, f"Table {number}", content.title)
                _table(document, content)
                _note(document, content.note)
            case Chart():
                _caption(document, f"Figure {number}", content.title)
                _figure(document, content)
                _note(document, content.note)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _empty_document() -> Any:
    from docx import Document
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches, Mm, Pt, RGBColor

    document: Any = Document()
    document.core_properties.author, document.core_properties.comments = "tomlab", ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Inches(1)
    for name, (size, before, after) in _SIZES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        for inherited in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size, style.font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1
    document.styles["Caption"].font.bold = False
    document.styles["Caption"].paragraph_format.keep_with_next = True
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _mark(footer._p, "w:fldSimple", instr="PAGE").append(footer.add_run("1")._r)
    return document


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _write(paragraph: Any, pieces: Iterable[tuple[str, bool]]) -> None:
    for text, is_italic in pieces:
        paragraph.add_run(_HYPHEN_FOR_MINUS.sub("−", _clean(text))).italic = is_italic or None


def _caption(document: Any, label: str, title: str) -> None:
    paragraph = document.add_paragraph(style="Caption")
    paragraph.add_run(f"{label}\n").bold = True
    _write(paragraph, [(title, True)])


def _note(document: Any, note: str) -> None:
    pieces = [("Note. ", True), *emphasised(note)] if note else []
    _write(document.add_paragraph(style="Note"), pieces)


def _figure(document: Any, chart: Chart) -> None:
    from docx.shared import Inches

    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    width = Inches(min(_TEXT_INCHES, _TALLEST_INCHES * WIDTH / chart.height))
    picture = paragraph.add_run().add_picture(io.BytesIO(chart.file("png")), width=width)
    picture._inline.docPr.set("descr", _clean(f"{chart.title}. {chart.note}"))


def _table(document: Any, table: ShownTable) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches

    made, style = document.add_table(0, len(table.columns)), document.styles["Table Text"]
    made.autofit = False
    for column, width in zip(made.columns, _widths(table), strict=True):
        column.width = Inches(width)
    body = (
        [emphasised("\n".join(filter(None, (cell.text, cell.detail)))) for cell in row]
        for row in table.rows
    )
    for at, texts in enumerate([[[head] for head in table.heads], *body]):
        row = made.add_row()
        _mark(row._tr.get_or_add_trPr(), "w:cantSplit")
        if at == 0:
            _mark(row._tr.get_or_add_trPr(), "w:tblHeader")
        for place, (cell, pieces) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style.style_id  # by name, each look-up searches all styles
            paragraph.alignment = None if place < table.left else WD_ALIGN_PARAGRAPH.RIGHT
            is_tied = at in (0, len(table.rows)) or len(table.rows) <= 15
            paragraph.paragraph_format.keep_with_next = is_tied or None
            _write(paragraph, pieces)
            if at in (0, len(table.rows)):
                _rule(cell, ("top", "bottom") if at == 0 else ("bottom",))


def _widths(table: ShownTable) -> list[float]:
    """No number or word is broken while the page has room. What is left goes to the text."""
    least, most = [], []
    for at, head in enumerate(table.columns):
        texts = {text for row in table.rows for text in (row[at].text, row[at].detail)}
        pieces = head.split()
        for text in texts:
            pieces += text.split() if at < table.left or len(text) > 20 else [text]
        least.append(max(_inches(piece[:20]) for piece in [*pieces, ""]))
        most.append(max(least[-1], *(_inches(text[:50]) for text in (*texts, head))))
    spare, wanted = _TEXT_INCHES - sum(least), sum(most) - sum(least)
    share = min(max(spare / wanted, 0), 1) if wanted else 0
    needs = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [_TEXT_INCHES * need / sum(needs) for need in needs]


def _inches(text: str) -> float:
    """Of a cell that holds it on one line, by the rough widths of the font's letters."""
    ems = sum(
        0.31 if c in " .,()[]’ijlrt" else 0.8 if c in "%mw" or c.isupper() else 0.53 for c in text
    )
    return 0.17 + ems * _SIZES["Table Text"][0] / 72


def _rule(cell: Any, sides: Iterable[str]) -> None:
    borders = _mark(cell._tc.get_or_add_tcPr(), "w:tcBorders")
    for side in sides:
        _mark(borders, f"w:{side}", val="single", sz="6", color="000000")


def _mark(parent: Any, tag: str, **attributes: str) -> Any:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    element = OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.append(element)
    return element
