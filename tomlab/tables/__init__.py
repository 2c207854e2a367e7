"""The one reader that all uploads share, and the writers that all exports share."""

from tomlab.tables.grid import Row, Sheet, Table, find_table, header_key, parse_number
from tomlab.tables.limits import (
    MAX_ANSWER_CHARACTERS,
    MAX_FILE_BYTES,
    MAX_RESPONSES_PER_UPLOAD,
    check_file_size,
)
from tomlab.tables.readers import read_document, read_file, read_sheets, read_table
from tomlab.tables.writers import FORMATS, write_table, write_workbook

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
