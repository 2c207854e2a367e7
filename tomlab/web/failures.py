"""The pages for requests that cannot be served."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    # An exception may bring a page of its own, to offer a way forward.
    template = getattr(exception, "template_name", "403.html")
    context = {"reason": str(exception), **getattr(exception, "context", {})}
    return render(request, template, context, status=403)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    explanation = (
        "This form is out of date, so nothing was changed. "
        "Go back, reload the page and send it again. tomlab needs cookies to be allowed."
    )
    return render(request, "403.html", {"reason": explanation}, status=403)
