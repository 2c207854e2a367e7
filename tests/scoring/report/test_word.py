import io

import docx

from scoring.report.contents import Block, Report
from scoring.report.word import report_word
from scoring.results.blocks import Paragraph, ShownTable, plain_row


def word_of(content):
    return docx.Document(io.BytesIO(report_word(Report("Title", "", [Block("", 1, content)]))))


def test_a_crowded_table_wraps_its_names_and_no_number():
    numbers = ["84.6 (10.7)", "75.0 (14.8)", "U = 79.5", "[-1.00, -.22]", "< .001", ".002"]
    row = plain_row("Story comprehension", "one model against all the people", *numbers)
    columns = ["Test", "Model", "Its mean", "People’s", "Statistic", "Effect", "p", "Holm’s p"]
    (table,) = word_of(ShownTable("Crowded", columns, [row], left=2)).tables
    widths = [column.width.pt for column in table.columns]
    # In Times, "< .001" is 2.564 em and "Holm’s" 3.0; the type has 9.5 points, a margin 5.4.
    assert widths[6] >= 2.564 * 9.5 + 10.8
    assert widths[7] >= 3.0 * 9.5 + 10.8
    assert sum(widths) <= 6.27 * 72


def test_a_negative_number_has_a_minus_sign_and_a_name_keeps_its_hyphen():
    word = word_of(Paragraph("gpt-4 had -0.5 [-.9, 1]"))
    assert word.paragraphs[-1].text == "gpt-4 had −0.5 [−.9, 1]"


def test_a_table_without_a_note_announces_none():
    word = word_of(ShownTable("Bare", ["Name"], [plain_row("one")]))
    assert not any("Note" in paragraph.text for paragraph in word.paragraphs)
