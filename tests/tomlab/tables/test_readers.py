import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tomlab.errors import InputError
from tomlab.tables import MAX_FILE_BYTES, read_document, read_file, read_table, write_table


def test_a_path_that_is_no_file_is_explained(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_file(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_file(tmp_path)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 100 MB"):
        read_file(tmp_path / "large.csv")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\n,,\n", "is empty"),
        (b"%PDF-1.7", "is a PDF"),
        (b"<!DOCTYPE html><html>", "is a web page"),
        (b"\x00\xff\x13\x00\x00\x80", "not a table"),
        (b"a," * 20_000 + b"a\n", "more than 20,000 columns"),
        (b"a\n" * 1_100_000, "more than 1,048,576 rows"),
        (b"a," * 19_000 + b"\n" + b"1,2\n" * 2_000, "more than 20,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_or_too_large_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data, "a.csv")


def assert_table_or_input_error(data, filename):
    with contextlib.suppress(InputError):
        table = read_table(data, filename, known="a".__eq__)
        for row in table.rows:
            assert len(row.cells) == len(table.headers)
            assert all(type(cell) is str and b"\0" not in cell.encode() for cell in row.cells)
    with contextlib.suppress(InputError):
        read_document(data, filename)


PIECES = [
    *(bytes([byte]) for byte in b',;\t"\n\r a1[]{}:-&*!?|#\\\x00\xe4'),
    *(
        b'"a":',
        b"- a: ",
        b"<<: ",
        b"&x ",
        b"*x",
        b"sep=",
        b"\xff\xfe",
        b"null",
        b"\\ud800",
        b"---\n",
    ),
]
NAMES = st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.yaml"])
VALUES = st.recursive(
    st.sampled_from(["1", "null", '"a"', "true"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.dictionaries(st.sampled_from(["0", "1", "columns", "data"]), inner).map(
            lambda entry: "{" + ",".join(f'"{k}": {v}' for k, v in entry.items()) + "}"
        )
    ),
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join) | st.binary(), NAMES)
def test_any_bytes_give_a_table_or_an_input_error(data, filename):
    assert_table_or_input_error(data, filename)


@settings(max_examples=200)
@given(VALUES, NAMES)
def test_any_nesting_gives_a_table_or_an_input_error(text, filename):
    assert_table_or_input_error(text.encode(), filename)


@given(st.integers(0, 5000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_gives_a_table_or_an_input_error(position, damage):
    out = io.BytesIO()
    write_table(["a", "b"], [["x", 1]], format="xlsx", out=out)
    data = out.getvalue()
    assert_table_or_input_error(data[:position] + damage + data[position + len(damage) :], "a.xlsx")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("false-belief-thesis/ToM_tests.csv", 12),
        ("faux-pas-eai/stories.csv", 176),
        ("faux-pas-eai/model-answers.xlsx", 23),
        ("benchmarks/tombench-faux-pas.jsonl", 80),
        ("mindreading/mind-ca.csv", 6191),
        ("surveys/limesurvey.csv", 12),
        ("surveys/microsoft-forms.xlsx", 3),
    ],
)
def test_real_files_give_their_documented_rows(real_data, name, rows):
    table = read_table(read_file(real_data / name), name)
    assert len(table.rows) == rows
    assert not any("_x000D_" in cell for row in table.rows for cell in row.cells)
