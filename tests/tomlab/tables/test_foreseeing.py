import json

import pytest
import yaml

from tests.tomlab.tables.test_workbooks import workbook, written
from tomlab.errors import InputError
from tomlab.tables import read_sheets

ROWS = [["id", "answer"], *([f"P{number}", "a], {b\n- c"] for number in range(450))]
ENTRIES = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
BLANK = dict.fromkeys(ROWS[0], "")
FILES = {
    "keyed.json": lambda: json.dumps({"data": ENTRIES}).encode(),
    "list.json": lambda: json.dumps([*ENTRIES, BLANK], indent=1).encode(),
    "rows.json": lambda: json.dumps(ROWS).encode(),
    "lines.jsonl": lambda: "\n".join(map(json.dumps, ENTRIES)).encode(),
    "list.yaml": lambda: yaml.safe_dump(ENTRIES, sort_keys=False).encode(),
    "plain.xlsx": lambda: written(ROWS),
    "spaced.xlsx": lambda: workbook({"Empty": [], "S": [[""], *ROWS, *[["", ""]] * 9]}),
}


@pytest.fixture(autouse=True)
def _small_files_count_as_large(monkeypatch):
    for name in ("_LARGE_TEXT", "_LARGE_SHEET"):
        monkeypatch.setattr(f"tomlab.tables.foreseeing.{name}", 10_000)


def foreseen(data, name):
    seen = []
    read_sheets(data, name, foresee=lambda *glimpse: seen.append(glimpse))
    return seen


@pytest.mark.parametrize("name", FILES)
def test_the_first_rows_and_the_length_are_known_beforehand(name):
    ((first, length),) = foreseen(FILES[name](), name)
    assert length == 451 and 190 < len(first.rows) < 210
    assert [row.cells for row in first.rows] == ROWS[: len(first.rows)]


def test_a_sheet_that_can_be_left_out_or_is_hidden_refuses_nothing():
    def hide(sheet):
        sheet.sheet_state = "hidden"
        sheet.parent.active = 1

    for change in (None, hide):
        assert not foreseen(workbook({"Large": ROWS, "Small": ROWS[:3]}, change), "a.xlsx")


def test_a_damaged_file_keeps_its_own_message():
    with pytest.raises(InputError, match=r"line 1, character .*not valid JSON"):
        foreseen(json.dumps(ENTRIES).encode()[:-9], "a.json")
