import io
import struct
from datetime import date

import pytest
import xlsxwriter

from tests.tomlab.tables.making import (
    excel_of_xml,
    old_excel,
    open_document,
    repeated,
    workbook,
    written,
    zipped,
)
from tomlab.errors import InputError
from tomlab.tables import limits, read_sheets, read_table
from tomlab.tables.workbooks import parse_workbook


def cells(data):
    return [row.cells for row in read_sheets(data, "a.xlsx")[0].rows]


def test_cells_read_as_excel_shows_them():
    row = [1.0, 0.1 + 0.2, "007", "NA", " a ", True, date(2024, 3, 1), "#N/A", None, 12345678901234]
    assert cells(workbook({"S": [row]})) == [
        ["1", "0.3", "007", "NA", " a ", "TRUE", "2024-03-01", "#N/A", "", "12345678901234"]
    ]


def test_escaped_characters_are_decoded_once():
    assert cells(written([["a\r\nb", "_x000D_"]])) == [["a\r\nb", "_x000D_"]]


@pytest.mark.parametrize("make", [written, lambda rows: workbook({"S": rows})])
def test_an_answer_that_a_script_stored_as_a_formula_is_read_as_typed(make):
    assert cells(make([["answer"], ["=1+1"]])) == [["answer"], ["=1+1"]]


def test_a_calculated_formula_is_read_as_its_value():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet().write_formula(0, 0, "=1+1", None, 2)
    assert cells(out.getvalue()) == [["2"]]


def test_a_table_away_from_the_corner_keeps_its_row_numbers():
    data = workbook({"S": [[], ["Pilot"], [], [None, "id", "answer"], [None, 1, "yes"]]})
    table = read_table(data, "a.xlsx")
    assert table.where(table.rows[0], 1) == 'a.xlsx, sheet "S", row 5, column "answer"'


def test_a_cell_merged_over_rows_belongs_to_each():
    rows = [["story", "question"], ["Once", "Who?"], [None, "Why?"]]
    assert cells(workbook({"S": rows}, lambda s: s.merge_cells("A2:A3")))[2] == ["Once", "Why?"]


def test_the_sheet_is_chosen_by_its_headers_or_its_name():
    data = workbook({"Notes": [["a", "b"], [1, 2], [3, 4]], "Data": [["id", "answer"], [1, "x"]]})
    assert read_table(data, "a.xlsx", known="answer".__eq__).sheet == "Data"
    assert read_table(data, "a.xlsx", sheet="notes").sheet == "Notes"
    with pytest.raises(InputError, match='Its sheets are "Notes", "Data"'):
        read_table(data, "a.xlsx", sheet="Other")


def test_sheets_with_the_same_columns_are_not_silently_dropped():
    rows = [["id", "answer"], [1, "x"]]
    with pytest.raises(InputError, match='same columns: "A", "B"'):
        read_table(workbook({"A": rows, "B": rows}), "a.xlsx")


def test_hidden_and_empty_sheets_are_left_out():
    sheets = {"Hidden": [["x"]], "Empty": [], "Shown": [["y"]]}
    data = workbook(sheets, lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    assert [sheet.name for sheet in read_sheets(data, "a.xlsx")] == ["Shown"]
    assert read_table(data, "a.xlsx").hidden_sheets == ("Hidden",)
    with pytest.raises(InputError, match='Hidden sheets are left out: "Hidden"'):
        read_table(data, "a.xlsx", sheet="Hidden")


def test_a_workbook_whose_only_table_is_hidden_says_so():
    data = workbook({"Data": [["x"]], "Empty": []}, lambda s: setattr(s, "sheet_state", "hidden"))
    with pytest.raises(InputError, match=r'shows nothing.*"Data".*unhide it'):
        read_sheets(data, "a.xlsx")


def test_a_nul_character_is_refused_with_its_place():
    with pytest.raises(InputError, match='sheet "S", row 2, column 3: there is an invisible NUL'):
        read_sheets(written([["a"], ["b", "", "c\0"]]), "a.xlsx")


def test_the_format_is_told_by_content_not_by_name():
    assert read_table(written([["a", "b"]]), "a.csv").headers == ["a", "b"]
    assert read_table(b"a\tb\n", "a.xls").headers == ["a", "b"]


def test_open_document_sheets_are_read_despite_their_empty_margins():
    data = open_document(repeated("a", 2, 2) + repeated("", 1_048_000, 16_384))
    assert cells(data) == [["a", "a"], ["a", "a"]]


def test_old_excel_files_are_read():
    assert cells(old_excel({(0, 0): 1, (0, 1): 2.5})) == [["1", "2.5"]]


def test_formatting_far_away_does_not_count_as_size():
    data = workbook({"S": [["a"]]}, lambda s: setattr(s["XFD1000000"], "number_format", "0.0"))
    assert cells(data) == [["a"]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook({"S": [["a"]]}, lambda s: s.cell(1_000_000, 16_000, "x")), "stray cells"),
        (lambda: open_document(repeated("a", 1_000_000, 16_000)), "stray cells"),
        (lambda: workbook({"S": [["a"]]}, lambda s: s.cell(1_000_000, 15, "x")), "stray cells"),
        (lambda: open_document(repeated("", 999_999) + repeated("a", 1, 15)), "stray cells"),
        (lambda: old_excel({(0, 0): 1, (65_535, 65_535): 2}), "damaged"),
        (lambda: zipped({"answers.csv": "a,b"}), "zip archive"),
        (lambda: written([["a"]])[:-200], "damaged"),
    ],
)
def test_a_workbook_that_is_huge_or_damaged_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        read_sheets(make(), "a.xlsx")


@pytest.mark.parametrize(
    "make",
    [
        lambda: written([["x" * 32_000] * 200] * 100),
        lambda: open_document(repeated("x" * 32_000, 200, 100)),
    ],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(make, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARSER_BYTES", 100 * limits.MEGABYTE)
    with pytest.raises(InputError, match="too large"):
        read_sheets(make(), "a.xlsx")


def test_a_shared_text_counts_in_each_cell_of_each_sheet(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    row = "<row>" + '<c t="s"><v>0</v></c>' * 20 + "</row>"
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        parse_workbook(excel_of_xml({"A": row, "B": row}, ["x" * 32_000]), "a.xlsx", False)


def test_a_sparse_old_excel_file_is_refused():
    with pytest.raises(InputError, match="stray cells"):
        read_sheets(old_excel({(0, 0): 1, (65_535, 255): 2}), "a.xls")


def test_a_zip_bomb_is_refused_whether_or_not_it_declares_its_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    size = 2 * limits.MEGABYTE
    data = zipped({"xl/workbook.xml": " " * size})
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        parse_workbook(data, "a.xlsx", False)
    with pytest.raises(InputError, match="damaged"):
        read_sheets(data.replace(struct.pack("<I", size), struct.pack("<I", 10)), "a.xlsx")
