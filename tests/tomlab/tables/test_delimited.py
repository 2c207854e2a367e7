import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tomlab.errors import InputError
from tomlab.tables import read_sheets, read_table

HEADERS = ["respondent", "response", "score"]
ROWS = [
    ["P1", "Nein, sie weiß es nicht; er schon", "1,5"],
    ["P2", 'Er sagte "schön"\nund ging', "0"],
    ["007", "None", "NA"],
    ["P4", "  Müller’s café ", ""],
]


def as_csv(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def content(data, **options):
    table = read_table(data.encode() if isinstance(data, str) else data, "a.csv", **options)
    return [table.headers, *(row.cells for row in table.rows)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_separator_line_end_and_quoting_reads_alike(separator, line_end, quoting):
    text = as_csv([HEADERS, *ROWS], separator, quoting=quoting).replace("\n", line_end)
    assert content(text) == [HEADERS, *ROWS]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"]
)
def test_any_encoding_reads_alike(encoding):
    assert content(as_csv([HEADERS, *ROWS], ";").encode(encoding)) == [HEADERS, *ROWS]


def test_a_line_end_unlike_the_files_own_stays_in_its_cell():
    assert content('id,answer\n1,"a\r\nb"\n')[1] == ["1", "a\r\nb"]


@pytest.mark.parametrize(
    "text",
    [
        "sep=:\nid:answer\n1:a,b\n",
        '"id" "answer"\n1 "a,b"\n2 "c"\n',
        'id, answer\n1, "a,b"\n',
        '```csv\nid,answer\n1,"a,b"\n```\n',
        "id;answer;;\n1;a,b;;\n;;;\n",
        ";id;;answer\n\n;1;;a,b\n",
        "Pilot study, spring\n\nid;answer\n1;a,b\n2;c\n",
    ],
)
def test_typed_and_decorated_files_read_like_the_clean_one(text):
    assert content(text)[:2] == [["id", "answer"], ["1", "a,b"]]


def test_a_single_column_is_not_split_at_its_commas():
    assert content("answer\nYes, she did\nNo\nMaybe\n")[1:] == [["Yes, she did"], ["No"], ["Maybe"]]


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    (sheet,) = read_sheets(b'sep=,\nid,answer\n1,"two\nlines"\n\n2,x\n', "a.csv")
    assert [row.number for row in sheet.rows] == [1, 2, 4]


def test_short_rows_are_padded():
    assert content("a,b,c\n1,2,3\n4\n5,6,7,,\n")[2:] == [["4", "", ""], ["5", "6", "7"]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('1,"never closed,1\n2,b,0\n', "row 2: a cell begins with a quotation mark"),
        ('1,a,1\n2,"Yes" she said,0\n', "row 3: a cell begins with a quotation mark"),
        ('1,"opens,1\n2,b,0\n3,closes",1\n', "row 2: a quotation mark opens a cell that runs on"),
        ("1,a,1\n2,Yes, she did,0\n", 'row 3 has 4 cells, but the header has 3.*"she did"'),
        ("1,a,1\n2,Yes, she did,\n", "row 3 has 4 cells"),
        ("1,a,1\n2,first line\nsecond line,0\n3,c,1\n", "rows 3 and 4 look like one row"),
        ("1,a\0,1\n", "line 2: there is a NUL"),
    ],
)
def test_what_would_shift_or_swallow_cells_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        content("id,answer,score\n" + rows)


def test_all_overlong_rows_are_reported_at_once():
    with pytest.raises(InputError) as error:
        content("id,answer\n1,a,2\n2,b\n3,c,4\n")
    assert len(error.value.problems) == 2


def test_a_quotation_mark_inside_a_cell_is_text():
    assert content('id\tanswer\n1\ta 5" nail\n')[1] == ["1", 'a 5" nail']


def test_an_answer_that_holds_a_table_does_not_decide_the_separator():
    rows = [["P1", "Here:\n" + "| a | b; c | d |\n" * 20, "1"]]
    assert content(as_csv([HEADERS, *rows])) == [HEADERS, *rows]


CELLS = st.text(st.sampled_from("ab ,;\t|\"\n'ü😀1"), max_size=8)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(cells, separator):
    rows = [[f"P{number}", *pair] for number, pair in enumerate(cells)]
    # Where each line of a cell makes a whole row, stray quotation marks would give the same file.
    for lines in (separator.join(row).splitlines() for row in rows):
        assume(
            len(lines) == 1
            or {line.count(separator) - line.count(separator + " ") for line in lines} != {2}
        )
    assert content(as_csv([HEADERS, *rows], separator)) == [HEADERS, *rows]
