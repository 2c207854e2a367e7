import json

import pytest

from tomlab.errors import InputError
from tomlab.tables import limits, read_document, read_sheets, read_table


def content(text, filename):
    table = read_table(text.encode(), filename)
    return [table.headers, *(row.cells for row in table.rows)]


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.json", '[{"id": "007", "score": 1.10}, {"score": NaN, "id": "None"}]'),
        ("a.txt", '[{"id": "007", "score": 1.10}, {"id": "None"}]'),
        ("a.json", '{"version": 2, "rows": [{"id": "007", "score": 1.10}, {"id": "None"}]}'),
        ("a.json", '[["id", "score"], ["007", 1.10], ["None", null]]'),
        ("a.json", '{"id": ["007", "None"], "score": [1.10, null]}'),
        ("a.json", '{"id": {"0": "007", "1": "None"}, "score": {"0": 1.10, "1": null}}'),
        ("a.json", '{"columns": ["id", "score"], "data": [["007", 1.10], ["None", null]]}'),
        ("a.json", '{"id": "007", "score": 1.10}\n{"id": "None"}\n'),
        ("a.jsonl", '{"id": "007", "score": 1.10}\r\n\r\n{"id": "None", "score": null}'),
        ("a.YAML", "- id: 007\n  score: 1.10\n- id: None\n  score:\n"),
    ],
)
def test_every_shape_of_json_and_yaml_gives_the_same_table(filename, text):
    assert content(text, filename) == [["id", "score"], ["007", "1.10"], ["None", ""]]


def test_nested_values_become_json_text():
    nested = {"Q0": "weiß", "n": [1, 2.5, True, None]}
    (_, (cell,)) = content(json.dumps([{"response": nested}]), "a.json")
    assert json.loads(cell) == nested


def test_places_count_lines_in_json_lines_and_entries_in_json():
    lines = read_table(b'{"a": 1}\n\n{"a": 2}\n', "a.jsonl")
    entries = read_table(b'[{"a": 1}, {"a": 2}]', "a.json")
    assert lines.where(lines.rows[1]) == "a.jsonl, line 3"
    assert entries.where(entries.rows[1]) == "a.json, entry 2"


def test_each_list_of_entries_is_a_sheet():
    sheets = read_sheets(b'{"stories": [{"a": 1}], "questions": [{"b": 2}]}', "a.json")
    assert [sheet.name for sheet in sheets] == ["stories", "questions"]


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.yaml", "1: [No, 007, 1.10, true, 12:30, 'null', '', null]"),
        ("a.json", '{"1": ["No", "007", 1.10, true, "12:30", "null", "", null]}'),
    ],
)
def test_scalars_in_a_document_stay_text(filename, text):
    expected = {"1": ["No", "007", "1.10", "true", "12:30", "null", "", None]}
    assert read_document(text.encode(), filename) == expected


def test_yaml_aliases_and_merges_give_independent_copies():
    document = read_document(b"a: &x {k: [1], m: 2}\nb: {<<: *x, m: 3}\n", "a.yaml")
    assert document["b"] == {"k": ["1"], "m": "3"}
    assert document["b"]["k"] is not document["a"]["k"]


@pytest.mark.parametrize("filename", ["a.json", "a.yaml"])
def test_fifty_levels_are_read_and_more_are_refused(filename):
    assert read_document(b"[" * 50 + b"]" * 50, filename)
    for depth in (51, 100_000):
        with pytest.raises(InputError, match="more than 50 deep"):
            read_document(b"[" * depth + b"]" * depth, filename)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
DEEP_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("filename", "text", "message"),
    [
        ("a.yaml", "a: 1\nb: 2\na: 3\n", 'line 3: "a" appears twice'),
        ("a.json", '{"a": {"b": 1},\n"b": 2,\n"a": 3}', 'line 3: "a" appears twice'),
        ("a.yaml", "a: 1\nb: Who said: it\n", "line 2: this is not valid YAML"),
        ("a.yaml", 'a: "open\nb: 2\nc: 3\n', "line 1: this is not valid YAML"),
        ("a.yaml", "a: 1\nb: \x07\n", "line 2: there is an invisible control character"),
        ("a.yaml", "a: !!python/name:os.getcwd\n", 'line 1: text that begins with "!"'),
        ("a.yaml", "a: &x [*x]\n", "line 1: this is not valid YAML.*recursive"),
        ("a.yaml", "a: 1\nb: *smiles*\n", "line 2: this is not valid YAML.*quotation marks"),
        ("a.yaml", 'a: 1\nb: "\\0"\n', "line 2: a NUL character"),
        ("a.yaml", DEEP_ALIASES, "more than 50 deep"),
        ("a.json", '{"a": 1,\n}', "line 2, character 1: this is not valid JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": "\\ud83d"}', "line 2.*half of an emoji"),
        ("a.json", " \n", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_document_is_refused_with_its_line(filename, text, message):
    with pytest.raises(InputError, match=message):
        read_document(text.encode(), filename)


def test_aliases_that_repeat_too_much_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARSER_BYTES", 100 * limits.MEGABYTE)
    with pytest.raises(InputError, match="too large"):
        read_document(ALIAS_BOMB.encode(), "a.yaml")


def test_escaped_emoji_and_backslashes_are_read():
    assert read_document(rb'["\ud83d\ude00", "\\ud83d"]', "a.json") == ["😀", r"\ud83d"]
