"""The one reader that all uploads share, and the writers that all exports share."""

from tomlab.tables.documents import read_document
from tomlab.tables.grid import Row, Sheet, Table, header_key
from tomlab.tables.headers import find_table
from tomlab.tables.limits import (
    MAX_ANSWER_CHARACTERS,
    MAX_FILE_BYTES,
    MAX_RESPONSES_PER_UPLOAD,
    check_file_size,
)
from tomlab.tables.numbers import parse_number
from tomlab.tables.reading import read_file, read_sheets, read_table
from tomlab.tables.writing import FORMATS, write_table
from tomlab.tables.writing_excel import write_workbook

__all__ = [
    "FORMATS",
    "MAX_ANSWER_CHARACTERS",
    "MAX_FILE_BYTES",
    "MAX_RESPONSES_PER_UPLOAD",
    "Row",
    "Sheet",
    "Table",
    "check_file_size",
    "find_table",
    "header_key",
    "parse_number",
    "read_document",
    "read_file",
    "read_sheets",
    "read_table",
    "write_table",
    "write_workbook",
]
