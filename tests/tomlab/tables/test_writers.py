import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pyreadstat
import pytest

from tomlab.errors import InputError
from tomlab.tables import FORMATS, read_table, write_table, write_workbook, writers

ANSWERS = [
    "None",
    "007",
    "=1+1",
    " Tür 😀 ",
    'a;b, "c"\nd',
    "<r>&</r>",
    "http://a.example",
    "{=A1}",
]


def written(columns, rows, format, **options):
    out = io.BytesIO()
    write_table(columns, iter(rows), format=format, out=out, **options)
    return out.getvalue()


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_csv_guards_text_but_not_numbers():
    row = ["=1+1", " @a", "-1", "+", -1, -0.5, True, None, float("nan"), "a=b"]
    header, cells = csv_rows(written(["=h", *"abcdefghi"], [row], "csv"))
    assert header[0] == "'=h"
    assert cells == ["'=1+1", "' @a", "'-1", "'+", "-1", "-0.5", "true", "", "", "a=b"]


def test_csv_keeps_text_and_rows_that_are_empty():
    texts = [text for text in ANSWERS if text != "=1+1"] + [""]
    assert csv_rows(written(["a"], [[text] for text in texts], "csv"))[1:] == [[t] for t in texts]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_rows_are_written_as_they_come(format):
    out = io.BytesIO()

    def rows():
        yield ["first"]
        yield [b"first" in out.getvalue()]

    write_table(["a"], rows(), format=format, out=out)
    assert b"true" in out.getvalue()


def test_json_keeps_types_and_has_no_nan():
    row = ["007", 1, 0.1, False, float("nan"), datetime(2024, 3, 1, tzinfo=UTC)]
    (entry,) = json.loads(written("abcdef", [row], "json"))
    assert list(entry.values()) == ["007", 1, 0.1, False, None, "2024-03-01T00:00:00+00:00"]


def test_excel_text_stays_text():
    data = written(["a", "n"], [[text, 1.5] for text in ANSWERS], "xlsx", name="a/b")
    rows = list(openpyxl.load_workbook(io.BytesIO(data))["a b"].iter_rows(min_row=2))
    assert [(a.value, a.data_type, n.value) for a, n in rows] == [(t, "s", 1.5) for t in ANSWERS]


@pytest.mark.parametrize("format", ["xlsx", "json"])
def test_answers_survive_export_and_upload(format):
    texts = [*ANSWERS, "a\r\nb", "_x000D_", "\x1b[0m", "x" * 32_767]
    table = read_table(written(["a"], [[text] for text in texts], format), f"a.{format}")
    assert [row.cells[0] for row in table.rows] == texts


@pytest.mark.parametrize("format", ["xlsx", "sav"])
@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 17_000], ids=["letters", "emoji"])
def test_a_cell_too_long_for_the_format_is_refused_not_cut(format, text):
    out = io.BytesIO()
    with pytest.raises(InputError, match=r'column "answer" has more than the 32,767.*CSV'):
        write_table(["answer"], [[text]], format=format, out=out)
    assert out.getvalue() == b""


def test_too_many_rows_for_excel_are_refused_not_cut(monkeypatch):
    monkeypatch.setattr(writers, "_EXCEL_ROWS", 3)
    assert written(["a"], [[1], [2]], "xlsx")
    with pytest.raises(InputError, match="at most 3 rows"):
        written(["a"], [[1], [2], [3]], "xlsx")


def test_sheet_names_are_made_valid_and_distinct():
    out = io.BytesIO()
    write_workbook({"a/b": (["x"], []), "A:B": (["x"], []), "c" * 40: (["x"], [])}, out=out)
    assert openpyxl.load_workbook(out).sheetnames == ["a b", "A B (2)", "c" * 31]


def test_spss_has_valid_names_labels_and_missing_values(tmp_path):
    columns = ["1.2 Größe", "to", "complete", "Complete"]
    long = "Tür 😀 " * 200 + "end"
    rows = [[long, 1.5, True, 1], ["007", None, False, 2]]
    (tmp_path / "a.sav").write_bytes(written(columns, rows, "sav", labels={"to": "Points"}))
    frame, meta = pyreadstat.read_sav(str(tmp_path / "a.sav"))
    assert list(frame.columns) == ["v_1_2_Groe", "v_to", "complete", "Complete_2"]
    assert meta.column_labels == ["1.2 Größe", "Points", "complete", "Complete"]
    assert list(frame["v_1_2_Groe"]) == [long, "007"]
    assert list(frame["v_to"].isna()) == [False, True]
    assert meta.variable_value_labels == {"complete": {0: "false", 1: "true"}}


def test_spss_keeps_equal_cells_of_different_kinds_apart_in_a_long_table(tmp_path):
    rows = [[cell] for cell in (1, True, 1.0, None, "one")] * 500
    (tmp_path / "a.sav").write_bytes(written(["a"], rows, "sav"))
    frame, _ = pyreadstat.read_sav(str(tmp_path / "a.sav"))
    assert list(frame["a"]) == ["1", "True", "1.0", "", "one"] * 500


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_without_rows_can_be_written(format):
    assert written(["a", "b"], [], format)


def test_an_unknown_format_is_refused_with_the_choices():
    with pytest.raises(InputError, match="csv, xlsx, json, sav"):
        written(["a"], [], "pdf")
