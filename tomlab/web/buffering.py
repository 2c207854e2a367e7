"""Letting only whole requests through.

When a phone loses its connection in mid-request, gunicorn hands over what has come, and Django
takes half an answer for the answer. waitress, behind `tomlab serve`, waits for the rest by itself.
"""

from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from tomlab.tables.limits import MAX_FILE_BYTES, MEGABYTE

LARGEST_REQUEST = 256 * MEGABYTE  # above the limit for files, so that a page explains that one
_TOO_LARGE = f"This is too much to send at once. A file may have {MAX_FILE_BYTES // MEGABYTE} MB."
_CUT_OFF = "The request was cut off, so nothing was changed. Send it again."


def whole_requests_only(application: WSGIApplication) -> WSGIApplication:
    def buffered(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        length = int(environ.get("CONTENT_LENGTH") or 0)
        if length > LARGEST_REQUEST:
            return _refuse(start, "413 Content Too Large", _TOO_LARGE)
        with SpooledTemporaryFile(MEGABYTE) as body:
            if not _copy(environ["wsgi.input"], body, length):
                return _refuse(start, "400 Bad Request", _CUT_OFF)
            body.seek(0)
            environ["wsgi.input"] = body
            return application(environ, start)

    return buffered


def _copy(source: InputStream, target: IO[bytes], length: int) -> bool:
    with suppress(ConnectionError):
        while length and (chunk := source.read(min(length, MEGABYTE))):
            length -= target.write(chunk)
    return not length


def _refuse(start: StartResponse, status: str, sentence: str) -> Iterable[bytes]:
    start(status, [("Content-Type", "text/plain; charset=utf-8")])
    return [sentence.encode()]
