"""What every request passes through."""

import ipaddress
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from tomlab.core.precedence import going_first

_log = logging.getLogger("tomlab.requests")

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; frame-ancestors 'none'"
)

_Handler = Callable[[HttpRequest], HttpResponse]


def behind_proxies(get_response: _Handler) -> _Handler:
    """Take the visitor's address and scheme from the lab's own proxies, and from nobody else."""
    if not settings.PROXIES:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        # Each proxy adds to the right. What stands further left, a visitor may have made up.
        chain = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        with suppress(ValueError):
            visitor = chain[-min(settings.PROXIES, len(chain))].strip()
            request.META["REMOTE_ADDR"] = str(ipaddress.ip_address(visitor))
        if settings.PUBLIC_URL.startswith("https://"):
            # A proxy that names no scheme would otherwise be sent to HTTPS for ever.
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def log_requests(get_response: _Handler) -> _Handler:
    """A line for each request, by its route's pattern: the address itself may be a secret."""
    if not _log.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = get_response(request)
        match = request.resolver_match
        if not (match and match.url_name == "health" and response.status_code == 200):
            route = f"/{match.route}" if match else "(no route)"
            took = (time.monotonic() - began) * 1000
            _log.info("%s %s %s %.0f ms", request.method, route, response.status_code, took)
        return response

    return middleware


class RefuseImpossibleAddresses(MiddlewareMixin):
    """A database cannot even look for a null character, or for an id beyond 64 bits."""

    def process_view(
        self, request: HttpRequest, view: object, positional: object, route: dict[str, object]
    ) -> HttpResponse | None:
        is_api = request.path.startswith("/api/")
        if any(isinstance(value, int) and value >= 2**63 for value in route.values()):
            if not is_api:
                raise Http404
            return JsonResponse({"problems": ["Nothing has such an id."]}, status=404)
        if is_api and ("\0" in request.path or "%00" in request.META.get("QUERY_STRING", "")):
            problem = "The address holds a null character (%00). Leave it out."
            return JsonResponse({"problems": [problem]}, status=400)
        return None


def ahead_of_long_work(get_response: _Handler) -> _Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with going_first(is_save=request.method == "POST"):
            return get_response(request)

    return middleware


def protective_headers(get_response: _Handler) -> _Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        # Lab computers are shared: a lead's pages must not wait in the cache for a rater.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware
