"""Handing out a file that a function writes."""

import tempfile
from collections.abc import Callable
from typing import BinaryIO, cast

from django.http import FileResponse


def attachment(
    write: Callable[[BinaryIO], object], *, filename: str, content_type: str
) -> FileResponse:
    # Written out first, so that an error becomes a message and not a file that ends early.
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115 (the response closes it)
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=filename, content_type=content_type)
