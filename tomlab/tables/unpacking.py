"""Measure a zipped workbook before it is loaded."""

import io
import zipfile

from tomlab.tables import limits


def inspect_archive(data: bytes, filename: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), filename)
