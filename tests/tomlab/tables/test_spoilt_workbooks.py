from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from tests import spoiling
from tests.tomlab.tables.making import old_excel, open_document, repeated, workbook
from tests.tomlab.tables.test_readers import assert_table_or_input_error

ROWS = [["a", "b", "c"], ["x", 1.5, date(2020, 1, 2)], [None, True, "=A1"]]
EXCEL = workbook({"S": ROWS}, lambda sheet: sheet.merge_cells("A2:A3"))
PLAIN_EXCEL = spoiling.written([["a", "b"], ["x", "y"]], "xlsx")
OPEN_DOCUMENT = open_document(repeated("a", 1, 2) + repeated("") + repeated("x", 2, 2))
OLD_EXCEL = old_excel({(0, 0): 1, (0, 1): 2.5, (1, 0): 3})


@spoiling.examples(200)
@given(st.one_of(map(spoiling.archives, (EXCEL, PLAIN_EXCEL, OPEN_DOCUMENT))))
def test_a_workbook_that_is_spoilt_inside_gives_a_table_or_an_input_error(data):
    assert_table_or_input_error(data, "a.xlsx")


@spoiling.examples(30)
@given(
    st.sampled_from([at for at, byte in enumerate(OLD_EXCEL) if 0 < byte < 255]),
    st.binary(min_size=1, max_size=4),
)
def test_a_damaged_old_excel_file_gives_a_table_or_an_input_error(at, damage):
    assert_table_or_input_error(OLD_EXCEL[:at] + damage + OLD_EXCEL[at + len(damage) :], "a.xls")
