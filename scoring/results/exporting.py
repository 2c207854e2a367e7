"""Handing out a study's tables."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import BinaryIO, cast

from django.http import FileResponse

from runs.models import Test
from scoring.rating.sight import require_sight
from scoring.results.tables import TABLES, ExportTable, Row
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study
from tomlab.tables import FORMATS, write_table


def find_table(name: str) -> ExportTable:
    if name not in TABLES:
        raise InputError(f'There is no table "{name}". The tables are: {", ".join(TABLES)}.')
    return TABLES[name]


def table_rows(table: ExportTable, tests: Sequence[Test], *, by: Actor) -> Iterator[Row]:
    if not table.blind:
        for test in tests:
            require_sight(by.user, test)
    return chain.from_iterable(map(table.rows, tests))


def export(
    study: Study, name: str, *, format: str, out: BinaryIO, test: Test | None = None, by: Actor
) -> None:
    table = find_table(name)
    if format not in FORMATS:
        raise InputError(f'There is no format "{format}". The formats are: {", ".join(FORMATS)}.')
    rows = table_rows(table, [test] if test else list(study.tests.all()), by=by)
    write_table(table.columns, rows, format=format, out=out, name=name)
    record(by, "exported a table", study, table=name, format=format)


def download(study: Study, name: str, *, format: str, test: Test | None, by: Actor) -> FileResponse:
    # Written out first, so that an error becomes a message and not a file that ends early.
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115 (the response closes it)
    try:
        export(study, name, format=format, out=file, test=test, by=by)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    filename = f"{study.slug}-{name}.{format}"
    return FileResponse(file, as_attachment=True, filename=filename, content_type=FORMATS[format])
