"""An .xls file cannot be measured unopened, and calamine aborts when memory runs out.

So it is first opened in a process of its own, under a cap on memory.
"""

import json
import subprocess
import sys

from tomlab.errors import InputError

# A sheet's name, its first filled rows with their numbers, and how many more it has.
Beginning = tuple[str, list[tuple[int, list[str]]], int]

_TRIAL = """
import contextlib, io, itertools, json, sys, python_calamine as calamine
with contextlib.suppress(Exception):
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20, 500 * 2**20))
sheets, first_rows = [], int(sys.argv[1])
with contextlib.suppress(BaseException):
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for sheet in book.sheets_metadata if first_rows else []:
        if sheet.visible == calamine.SheetVisibleEnum.Visible:
            rows = enumerate(book.get_sheet_by_name(sheet.name).iter_rows(), 1)
            rows = ((number, row) for number, row in rows if row.count("") < len(row))
            first = [(n, list(map(str, row))) for n, row in itertools.islice(rows, first_rows)]
            sheets.append((sheet.name, first, sum(1 for _ in rows)))
print(json.dumps(sheets))
"""


def is_old_excel(data: bytes) -> bool:
    return data.startswith(b"\xd0\xcf\x11\xe0")


def open_apart(data: bytes, filename: str, *, first_rows: int = 0) -> list[Beginning]:
    """Refuse a file that does not fit. With `first_rows`, return the start of each shown sheet."""
    command = [sys.executable, "-P", "-c", _TRIAL, str(first_rows)]
    trial = subprocess.run(command, input=data, capture_output=True)
    if trial.returncode:
        raise InputError(
            f"{filename} is damaged, is too large to be read as .xls, or has stray cells far below "
            "or to the right of the table. Delete any such cells, and save it as .xlsx or CSV."
        )
    sheets: list[Beginning] = json.loads(trial.stdout)
    return sheets
