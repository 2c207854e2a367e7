from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def shareable_url(request: HttpRequest, path: str) -> str:
    """The address of `path` for someone else to open."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def printable_url(path: str) -> str:
    """The same for a command, which has no request to go by."""
    return (settings.PUBLIC_URL or "http://127.0.0.1:8000") + path


def is_on_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
