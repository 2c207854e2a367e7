import pytest

from tests.tomlab.tables.making import written
from tests.tomlab.tables.national import ANSWERS, SAVED_AS
from tests.tomlab.tables.test_delimited import as_csv, content
from tomlab.errors import InputError
from tomlab.tables import read_document
from tomlab.tables.charsets import ENCODINGS, legacy_text

ENGLISH = ["She thinks that the key is still in the drawer.", "No, he did not know.", "Yes"]


def table_of(answers):
    return [["id", "answer"], *([f"P{number}", text] for number, text in enumerate(answers))]


def saved(rows, encoding, separator=";"):
    return as_csv(rows, separator).replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(("language", "encoding"), SAVED_AS)
@pytest.mark.parametrize("english_lines", [0, 9_000])
def test_a_file_as_excel_saves_it_comes_back_unchanged(language, encoding, english_lines):
    rows = table_of(ENGLISH * (english_lines // 3) + ANSWERS[language] + ENGLISH[:english_lines])
    assert content(saved(rows, encoding)) == rows


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_english_with_typographic_signs_comes_back_unchanged(encoding):
    rows = table_of([*ENGLISH, "She doesn’t know – he moved it.", "He said “sorry”."])
    assert content(saved(rows, encoding, ",")) == rows


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("answer", ["Tür", "schön", "Äpfel für die Mädchen", "größer"])
def test_one_word_tells_western_encodings_apart(encoding, answer):
    assert content(f"id,answer\n1,{answer}\n".encode(encoding))[1] == ["1", answer]


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("Czech", "mac_latin2"),
        ("Polish", "ISO-8859-2"),
        ("Russian", "KOI8-R"),
        ("German", "latin1"),
    ],
)
def test_a_named_encoding_replaces_the_guess(language, name):
    rows = table_of(ANSWERS[language])
    assert content(saved(rows, name), encoding=name) == rows


def test_a_named_encoding_holds_for_a_document_too():
    assert read_document("a: шторы".encode("koi8-r"), "a.yaml", encoding="koi8-r") == {"a": "шторы"}


@pytest.mark.parametrize("name", ENCODINGS)
def test_unicode_stays_unicode_whatever_is_named(name):
    assert content("id,answer\n1,Tür\n", encoding=name)[1] == ["1", "Tür"]


@pytest.mark.parametrize("name", ["klingon", "unicode_escape", "zip", "a\0"])
def test_an_unknown_encoding_is_refused_with_those_there_are(name):
    with pytest.raises(InputError, match=r"no encoding .* cp1252, mac-roman"):
        content("id,answer\n1,a\n", encoding=name)


def test_a_file_that_cannot_be_in_the_named_encoding_is_refused_with_the_line():
    with pytest.raises(InputError, match=r"line 3.*is not in cp1252"):
        content("id,answer\n1,a\n2,für\n".encode("cp850"), encoding="windows-1252")


@pytest.mark.parametrize(("first", "later"), [(["Tür"], 1), (["Tür"], 9), (["ключ"] * 2, 1)])
def test_mixed_encodings_are_refused_with_the_line(first, later):
    data = saved(table_of(first), "utf-8") + "P9;Tür\r\n".encode("cp1252") * later
    with pytest.raises(InputError, match=rf"line {len(first) + 2}.*mixes two text encodings"):
        content(data)


def test_the_encoding_is_told_with_the_lines_that_show_it():
    long = "a" * 99 + ANSWERS["Polish"][1] + "z" * 99
    data = saved(table_of([*ENGLISH, *ANSWERS["Polish"], long]), "cp1250")
    found = legacy_text(data, "a.csv", "windows-1250")
    assert found.label == "Central European (Windows), cp1250"
    assert found.lines[:3] == [f"P{n};{text}" for n, text in enumerate(ANSWERS["Polish"], 3)]
    assert found.lines[3:] == ["…" + "a" * 38 + ANSWERS["Polish"][1] + "z" * 41 + "…"]


@pytest.mark.parametrize(
    "data", [b"a,b", "Tür".encode(), "Tür".encode("utf-16"), written([["Tür"]])], ids=len
)
def test_there_is_nothing_to_tell_about_unicode_or_a_workbook(data):
    assert legacy_text(data, "a.csv", "cp1252") is None
