from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; frame-ancestors 'none'"
)

_Handler = Callable[[HttpRequest], HttpResponse]


def protective_headers(get_response: _Handler) -> _Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        # Lab computers are shared: a lead's pages must not wait in the cache for a rater.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware
