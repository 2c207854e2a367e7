import io
import json

import pytest
import xlsxwriter
import yaml

from tests.tomlab.tables.making import (
    old_excel,
    open_document,
    open_row,
    repeated,
    workbook,
    written,
)
from tomlab.errors import InputError
from tomlab.tables import read_sheets

ROWS = [["id", 'the "answer"'], *([f"P{number}", "a], {b\n- c"] for number in range(450))]
ENTRIES = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
COLUMNS = {name: [entry[name] for entry in ENTRIES] for name in ROWS[0]}
BLANK = dict.fromkeys(ROWS[0], "")
DOCUMENTS = {
    "list": ENTRIES,
    "rows": ROWS,
    "joined": [ENTRIES[:300], ENTRIES[300:]],
    "keyed": {"title": "All", "waves": list(range(900)), "data": ENTRIES, "then": ["x"] * 300},
    "columns": COLUMNS,
    "indexed": {name: dict(enumerate(column)) for name, column in COLUMNS.items()},
    "split": {"columns": ROWS[0], "index": list(range(450)), "data": ROWS[1:]},
}


def as_yaml(document, **options):
    return yaml.safe_dump(document, sort_keys=False, **options).encode()


FILES = {
    **{f"{name}.json": json.dumps(value, indent=1).encode() for name, value in DOCUMENTS.items()},
    **{f"{name}.yaml": as_yaml(value) for name, value in DOCUMENTS.items()},
    "flow.yaml": as_yaml([*ENTRIES, BLANK], default_flow_style=True),
    "lines.jsonl": "\n".join(map(json.dumps, [*ENTRIES, BLANK])).encode(),
    "plain.xlsx": written(ROWS),
    "spaced.xlsx": workbook({"Empty": [], "S": [[""], *ROWS, *[["", ""]] * 9]}),
    "plain.ods": open_document("".join(map(open_row, ROWS)) + repeated("", 1_000_000, 2)),
    "plain.xls": old_excel({(r, c): x for r, row in enumerate(ROWS) for c, x in enumerate(row)}),
}


@pytest.fixture(autouse=True)
def _small_files_count_as_large(monkeypatch):
    for name in ("documents._LARGE", "workbooks._LARGE_EXCEL", "workbooks._LARGE_OLD_EXCEL"):
        monkeypatch.setattr(f"tomlab.tables.foreseeing.{name}", 100)
    monkeypatch.setattr("tomlab.tables.foreseeing.documents._WINDOW", 1_000)
    monkeypatch.setattr("tomlab.tables.foreseeing.outlining._VALUES_BETWEEN_LOOKS", 70)


def looks(data, name):
    """For each look, the length of each table by its name; and the last look's first rows."""
    lengths, firsts = [], []

    def foresee(glimpses):
        lengths.append({first.name: len(first.rows) + later for first, later in glimpses})
        firsts[:] = [[row.cells for row in first.rows] for first, _ in glimpses]

    read_sheets(data, name, foresee=foresee)
    return lengths, firsts


@pytest.mark.parametrize("name", FILES)
def test_the_first_rows_and_the_length_are_known_beforehand(name):
    lengths, (first,) = looks(FILES[name], name)
    assert list(lengths[-1].values()) == [451]
    assert 190 < len(first) < 360 and first[:190] == ROWS[:190]
    assert max(length for look in lengths for length in look.values()) == 451


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (workbook({"S": ROWS, "A & B": ROWS[:4]}), "a.xlsx"),
        (open_document(repeated("a", 451, 2), **{"A & B": repeated("b", 4)}), "a.ods"),
        (json.dumps({"S": ENTRIES, "A & B": ENTRIES[:3]}).encode(), "a.json"),
    ],
    ids=["xlsx", "ods", "json"],
)
def test_each_table_has_its_own_length(data, name):
    assert looks(data, name)[0][-1] == {"S": 451, "A & B": 4}


def test_a_hidden_sheet_is_not_counted():
    def hide(sheet):
        sheet.sheet_state = "hidden"
        sheet.parent.active = 1

    assert looks(workbook({"Hidden": ROWS * 2, "S": ROWS}, hide), "a.xlsx")[0] == [{"S": 451}]


def test_a_long_list_in_a_cell_is_neither_rows_nor_columns():
    entry = {"id": "P1", "gaze": list(range(25_000)), "events": ENTRIES}
    assert looks(json.dumps([entry] * 3).encode(), "a.json")[0][-1] == {"": 4}


LOGGED = {"id": "P1", "gaze": list(range(1, 900))}
UNANSWERED = dict.fromkeys(ROWS[0], float("nan"))
FOUR_ROWS = {
    "logged.jsonl": "\n".join([json.dumps(LOGGED)] * 3).encode(),
    "logged.yaml": yaml.safe_dump_all([LOGGED] * 3).encode(),
    "logged.json": json.dumps({**LOGGED, "columns": ROWS[0], "data": ROWS[1:4]}).encode(),
    "unanswered.json": json.dumps(ENTRIES[:3] + [UNANSWERED] * 300).encode(),
}


@pytest.mark.parametrize("name", FOUR_ROWS)
def test_what_makes_no_row_is_not_counted(name):
    assert looks(FOUR_ROWS[name], name)[0][-1] == {"": 4}


@pytest.mark.parametrize("inline", [False, True])
def test_rows_of_empty_texts_are_not_counted(inline):
    """Formulas that were filled down, and then pasted as values, leave these."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"constant_memory": inline}) as book:
        sheet = book.add_worksheet("S")
        for number, (name, _) in enumerate([*ROWS, *[["", ""], [" ", ""]] * 50]):
            sheet.write_string(number, 0, "")
            sheet.write_string(number, 1, name)
    assert looks(out.getvalue(), "a.xlsx")[0] == [{"S": 451}]


@pytest.mark.parametrize("name", ["list.json", "keyed.json", "flow.yaml"])
def test_a_damaged_file_keeps_its_own_message(name):
    with pytest.raises(InputError, match=r"line \d+.*not valid (JSON|YAML)"):
        looks(FILES[name][:-9], name)
