"""What all pages share: their addresses, forms and errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tomlab.errors import InputError


def shareable_url(request: HttpRequest, path: str) -> str:
    """The address of `path` for someone else to open."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def printable_url(path: str) -> str:
    """The same for a command, which has no request to go by."""
    return (settings.PUBLIC_URL or "http://127.0.0.1:8000") + path


def is_on_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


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


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


@contextmanager
def problems_on(form: BaseForm) -> Iterator[None]:
    """Show an InputError above the form, and go on after the block."""
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            form.add_error(None, problem)


@contextmanager
def problems_as_messages(request: HttpRequest) -> Iterator[None]:
    """The same for a bare button: the problems appear on the next page."""
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            messages.error(request, problem)
