import pytest

from tomlab.errors import InputError
from tomlab.tables import header_key, parse_number, read_table


def known(cell):
    return header_key(cell) in {"story", "question", "answer"}


def table_of(text, **options):
    return read_table(text.encode(), "answers.csv", **options)


@pytest.mark.parametrize("hint", [None, known])
@pytest.mark.parametrize(
    "title",
    ["Story\n", "Pilot,,\n,,\n", "Exported:,today\n", "Pilot\nLab,North\n\n", "# one\n# two\n"],
)
def test_title_rows_are_skipped(title, hint):
    table = table_of(title + "story,question,answer\n1,1,yes\n1,2,no\n", known=hint)
    assert (table.headers, len(table.rows)) == (["story", "question", "answer"], 2)


def test_known_headers_are_found_below_a_title_as_wide_as_they():
    table = table_of("Pilot,spring,draft\nstory,question,answer\n1,1,yes\n", known=known)
    assert [row.number for row in table.rows] == [3]


def test_an_answer_that_reads_like_a_header_is_still_an_answer():
    table = table_of("who,what\nP1,story\nP2,no\n", known=known)
    assert (table.headers, len(table.rows)) == (["who", "what"], 2)


def test_the_first_of_several_header_rows_is_the_header():
    assert (
        table_of("story,question,Q1\nStory,Question,Answer\n1,1,x\n", known=known).headers[2]
        == "Q1"
    )


def test_an_unnamed_column_with_values_is_kept():
    table = table_of(",answer\n0,yes\n1,no\n")
    assert table.headers == ["", "answer"]
    assert table.where(table.rows[0], 0) == "answers.csv, row 2, column without a name"


def test_a_header_repeated_by_joining_files_is_no_row():
    assert [row.number for row in table_of("id,answer\n1,a\nid,answer\n2,b\n").rows] == [2, 4]


def test_columns_match_whatever_their_case_and_spacing():
    table = table_of(" Story ID ,QUESTION-id,Score:\n1,2,3\n")
    assert [table.column(name) for name in ("story_id", "question id", "score")] == [0, 1, 2]
    assert table.column("absent", "score", "story_id") == 2
    assert table.column("absent") is None
    assert table.where(table.rows[0], 2) == 'answers.csv, row 2, column "Score:"'


def test_question_ids_that_differ_in_their_gaps_stay_apart():
    assert len({header_key(name) for name in ("Q1_11", "Q11_1", "Q111", "Q1.11")}) == 4


def test_a_duplicate_header_is_an_error_only_when_asked_for():
    table = table_of("id,note,Note\n1,a,b\n")
    assert table.column("id") == 0
    with pytest.raises(InputError, match='2 columns named "note"'):
        table.column("note")


def test_a_missing_column_is_reported_with_those_there_are():
    with pytest.raises(InputError, match=r'no column "score"\. Its columns are "id", "answer"'):
        table_of("id,answer\n1,a\n").require("score", "points")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1", 1),
        ("1.0", 1),
        ("1,0", 1),
        (" 1 ", 1),
        ("−2", -2),
        (",5", 0.5),
        ("0,125", 0.125),
        ("1e2", 100),
    ],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "NA", "nan", "inf", "1e999", "1_0", "1,234", "1.2.3", "²"])
def test_what_is_no_clear_number_is_none(text):
    assert parse_number(text) is None
